"""Who says it how? The words that set a group apart within a topic, net of time.

A word's tokens are shared among the topics as in the fit. Within one topic, its rate in a group is then set against
its rate in the others within stretches of time, and the stretches are pooled as Mantel and Haenszel do.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import exprel

from chronotopics.analysis.clustered import Estimates, most_cautious
from chronotopics.analysis.columns import group_labels, grouping_columns
from chronotopics.analysis.multiple import holm
from chronotopics.analysis.study import Study, Tables
from chronotopics.analysis.units import UnitFinder, about, describe_units
from chronotopics.arrays import Floats, Ints
from chronotopics.errors import ChronotopicsError, UnanswerableError, warn
from chronotopics.inference.assignment import Assignment
from chronotopics.model import tables
from chronotopics.model.fitted import Fitted

CANDIDATES = 300  # each topic's commonest words
N_STRETCHES = 24
MAX_CLUSTERS = 200  # more are joined, which keeps them independent
MIN_EFFECTIVE_CLUSTERS = 2.5
PRIOR_TOKENS = 0.5
MAX_WORK = 2_000_000  # cells × topics × groups; a cell is a group's text in one stretch and cluster
PRINTED_WORDS, PRINTED_LINES = 8, 40


def _cell_counts(study: Study, cells: Ints, words: dict[int, Ints]) -> dict[int, Floats]:
    """For each topic, each cell's tokens of its `words`, and in a last column all of its tokens."""
    sums = {topic: np.zeros((cells.max() + 1, len(ids) + 1), np.float32) for topic, ids in words.items()}
    posterior = study.fitted.model.posterior()
    for part in study.need_corpus().parts:
        assignment, rows = Assignment(part.load(), *posterior), part.documents.rows
        used, places = np.unique(cells[rows], return_inverse=True)
        into = sp.csr_array((np.ones(len(rows), np.float32), (places, np.arange(len(rows)))))
        for topic, ids in words.items():
            counts = into @ assignment.counts(topic)
            sums[topic][used] += np.column_stack([counts[:, ids].toarray(), counts.sum(1)])
    return sums


def _sum_by(keys: Ints, values: Floats, size: int) -> Floats:
    return np.asarray(
        sp.csr_array((np.ones(len(keys)), (keys, np.arange(len(keys)))), (size, len(keys))) @ values
    )


def rate_ratios(
    counts: Floats, tokens: Floats, inside: Ints, stretches: Ints, clusters: Ints
) -> Estimates | None:
    """Each word's log rate in the cells that are `inside` (1) over the others' (0); None if too few share a time."""
    n_stretches, n_clusters = stretches.max() + 1, clusters.max() + 1
    sides = inside * n_stretches + stretches
    exposure = _sum_by(sides, tokens, 2 * n_stretches).reshape(2, -1)
    said = _sum_by(sides, counts, 2 * n_stretches).reshape(2, n_stretches, -1)
    weights = exposure[::-1] / (exposure.sum(0) + 1e-12)
    pull = weights.ravel()[sides]
    parts = _sum_by(inside * n_clusters + clusters, pull * tokens, 2 * n_clusters).reshape(2, -1)
    if parts.sum(1).min() < 1:
        return None
    parts /= parts.sum(1, keepdims=True)
    effective = 1 / (parts**2).sum(1)  # clusters, on each side
    if effective.min() < MIN_EFFECTIVE_CLUSTERS:
        return None
    # Welch's degrees of freedom. A cluster may be on both sides, and then counts once.
    freedom = (1 / effective).sum() ** 2 / (1 / effective**2 / (effective - 1)).sum()
    freedom = min(freedom, parts.any(0).sum() - 1)
    theirs, ours = np.einsum("st,stw->sw", weights, said) + PRIOR_TOKENS / 2
    ratio = ours / theirs
    base = said.sum(0) / (exposure[0, :, None] + exposure[1, :, None] * ratio + 1e-12)
    residuals = counts - tokens[:, None] * np.concatenate([base, base * ratio])[sides]
    # A large cluster draws its own side's rate towards itself, so its residual is too small.
    pull = pull / np.sqrt(1 - parts[inside, clusters])
    influence = residuals * pull[:, None] / np.stack([-theirs, ours])[inside]
    variance = (_sum_by(clusters, influence, n_clusters) ** 2).sum(0)
    # One cluster's pet word has a vast ratio and a modest error. The difference of the rates is not misled by it,
    # so the ratio is given no more standard errors than the difference has.
    spread = (_sum_by(clusters, influence * np.sqrt([theirs, ours])[inside], n_clusters) ** 2).sum(0)
    variance = np.maximum(variance, spread / theirs / exprel(np.log(ratio) / 2) ** 2)
    # A word that one side hardly says shows no spread there, and is still uncertain. Shared tokens vary less than
    # whole ones, so the floor is half of a Poisson count's variance.
    floor = sum(
        np.average(weights[side], weights=exposure[side] * weights[side]) / total
        for side, total in enumerate((theirs, ours))
    )
    return Estimates(np.log(ratio), np.sqrt(np.maximum(variance, floor / 2)), np.full(len(ratio), freedom))


def _compare(
    study: Study, column: str, finder: UnitFinder, words: dict[int, Ints], level: float, n_words: int
) -> list[pd.DataFrame]:
    groups, names = pd.factorize(group_labels(study.need_documents()[column]), sort=True)
    periods, dates = np.unique(study.periods, return_inverse=True)
    stretches = dates * min(N_STRETCHES, len(periods)) // len(periods)
    units = finder.of_groups(groups, column)
    clusters = [each % MAX_CLUSTERS for each in units.values()]
    keys, cells = np.unique(np.column_stack([groups, stretches, *clusters]), axis=0, return_inverse=True)
    if len(keys) * len(words) * len(names) > MAX_WORK:
        raise ChronotopicsError(
            f"The wording of {len(names)} groups in {len(words)} topic(s) is too much to compare at once. "
            "Choose one topic, or a column with fewer values."
        )
    vocabulary, parts, tested = np.array(study.fitted.words, object), [], set()
    for topic, sums in _cell_counts(study, cells, words).items():
        counts = sums.astype(float)
        for group, name in enumerate(names):
            inside = keys[:, 0] == group
            ways = [
                rate_ratios(counts[:, :-1], counts[:, -1], inside.astype(int), keys[:, 1], way)
                for way in keys.T[2:]
            ]
            if all(ways):
                found = most_cautious(*filter(None, ways))
                low, high = found.limits(level)
                own, other = counts[inside].sum(0), counts[~inside].sum(0)
                whose = {"column": column, "group": name, "topic": topic, "word": vocabulary[words[topic]]}
                numbers = {"log_ratio": found.value, "std_error": found.error, "low": low, "high": high}
                rates = {"rate": own[:-1] / own[-1], "others_rate": other[:-1] / other[-1]}
                parts.append(pd.DataFrame(whose | rates | numbers | {"p_value": found.p_values}))
                tested.add(name)
    if untested := [name for name in names if name not in tested]:
        warn(
            f"The wording of {len(untested)} group(s) of {column!r} is not compared, since too few sources or clusters "
            f"share a time with the other groups': {', '.join(untested[:10])}. It is {describe_units(about(units))}."
        )
    if not parts:
        return []
    p_values = np.array([each["p_value"] for each in parts])
    # Of two groups, the second's tests are the first's.
    adjusted = holm(p_values[::2]).repeat(2, axis=0) if len(names) == 2 else holm(p_values)
    return [
        each.assign(p_adjusted=own, level=level, **about(units)).nlargest(n_words, "low")
        for each, own in zip(parts, adjusted, strict=True)
    ]


def wording(
    study: Study, *, by: Sequence[str], topic: int | None, cluster: Sequence[str], level: float, n_words: int
) -> Tables:
    study.need_corpus()
    fitted, finder = study.fitted, UnitFinder(study, cluster)
    topics = range(fitted.model.n_topics) if topic is None else [fitted.check_topic(topic)]
    words: dict[int, Ints] = {
        each: np.argsort(-fitted.model.average_topics[each], kind="stable")[:CANDIDATES] for each in topics
    }
    parts = [
        part
        for column in grouping_columns(study, by)
        for part in _compare(study, column, finder, words, level, n_words)
    ]
    if not parts:
        raise UnanswerableError("No group has enough sources or clusters at the same time as another.")
    return {"wording": pd.concat(parts, ignore_index=True)}


def describe(fitted: Fitted, answers: Tables) -> str:
    table, labels = answers["wording"], tables.titles(fitted)
    lines = [
        f"  topic {rows['topic'].iloc[0]} ({labels[rows['topic'].iloc[0]]}), {column} {group}: "
        + " ".join(
            row["word"] + "*" * (row["p_adjusted"] <= 0.05) for row in rows[:PRINTED_WORDS].to_dict("records")
        )
        for (_, column, group), rows in table[table["low"] > 0].groupby(["topic", "column", "group"])
    ]
    rest = [f"  and {len(lines) - PRINTED_LINES:,} more in the table."] * (len(lines) > PRINTED_LINES)
    title = "Words that a group uses more within a topic, net of time; * marks an adjusted p of 0.05 or less."
    units = [
        f"By {row['column']}, {describe_units(row)}."
        for row in table.drop_duplicates("column").to_dict("records")
    ]
    return "\n".join([title, *units, *lines[:PRINTED_LINES], *rest])
