"""Who led? Each group's curve, when it took a subject up, and who had most of it in each era.

A group's periods are each above or below one line, which is the same for all groups. They are modelled as a stretch
that is seldom above it, then one that mostly is, then anything. Adoption is the start of the second stretch, and is
never dated to a period that is far below the line.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import betaln, logsumexp, softmax

from chronotopics.analysis.clustered import CrossedFit
from chronotopics.analysis.columns import group_labels, grouping_columns
from chronotopics.analysis.eras import era_edges, era_label
from chronotopics.analysis.measure import Measure, curve_table, titled
from chronotopics.analysis.scope import period_range
from chronotopics.analysis.study import Study, Tables
from chronotopics.analysis.units import (
    PERIOD,
    SOURCE,
    UnitFinder,
    Units,
    about,
    count,
    crossed,
    indicators,
    renumbered,
    source_numbers,
)
from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.errors import ChronotopicsError
from chronotopics.fitting.history import binned
from chronotopics.model.fitted import Fitted
from chronotopics.model.lives import LEEWAY

LINE = 0.25  # of the way from the lowest point of the corpus's curve to its highest
BEFORE, DURING, AFTER = (0.5, 5.0), (2.0, 1.0), (0.5, 0.5)  # Beta priors on how often a period is above it
N_DRAWS = 20
N_PRINTED = 5


def adoption_chances(heights: Floats) -> Floats:
    """(n_periods + 1, n_columns): the posterior of the period of adoption, with never in the last row.

    `heights` are shares over their line.
    """
    n_periods, above = len(heights), heights >= 1
    hits, counts = np.cumsum([np.zeros(above.shape[1], int), *above], axis=0), np.arange(n_periods + 1)
    before, during, after = (
        betaln(a + counts[:, None], b + counts) - betaln(a, b) for a, b in (BEFORE, DURING, AFTER)
    )
    first = before[hits, counts[:, None] - hits]
    last = after[hits[-1] - hits, n_periods - counts[:, None] - (hits[-1] - hits)]
    scores = first.copy()
    for start in range(n_periods):
        lengths, inside = counts[1 : n_periods - start + 1, None], hits[start + 1 :] - hits[start]
        likelihoods = during[inside, lengths - inside] + last[start + 1 :]
        scores[start] += logsumexp(likelihoods, axis=0, b=1 / lengths / (1 / lengths).sum())
    scores[1:-1] -= np.log(max(n_periods - 1, 1))  # as likely at some date as from the start, or never
    scores[:-1][heights < 1 / LEEWAY] = -np.inf
    return np.asarray(softmax(scores, axis=0))


def adoption(
    study: Study, own: Measure, periods: Ints, clusters: Ints, lines: Floats, level: float
) -> pd.DataFrame:
    """A row for each column of `own`. Several `clusters`, such as a region's countries, are weighted by lot."""
    (starts, bins), rng = binned(periods), study.fitted.settings.generator("leaders")
    draws = rng.exponential(size=(N_DRAWS if clusters.any() else 1, count(clusters)))
    series = (replace(own, weights=own.weights * each[clusters]).pooled(bins).shares for each in draws)
    chances = np.mean([adoption_chances((shares + 1e-12) / (lines + 1e-12)) for shares in series], axis=0)
    ever, passed = chances[-1] < 0.5, np.cumsum(chances[:-1], axis=0)
    earliest, at, latest = (
        (passed < part * passed[-1]).sum(0) for part in ((1 - level) / 2, 0.5, (1 + level) / 2)
    )
    dates = study.fitted.describe_periods(starts)
    found = {"period": at, "earliest": earliest, "latest": latest}
    table = pd.DataFrame({name: dates["period"].to_numpy()[places] for name, places in found.items()})
    table = table.assign(position=dates["position"].to_numpy()[at]).where(pd.Series(ever), axis=0)
    table.insert(0, "status", np.select([~ever, at == 0], ["never", "from the start"], "adopted"))
    return table.assign(threshold=lines, level=level).reset_index(names="topic")


def adoption_lines(study: Study, threshold: float | None) -> Floats:
    if threshold is not None:
        return np.full(study.curves.shape[1], threshold)
    return np.asarray(study.curves.min(0) + LINE * np.ptp(study.curves, axis=0))


def _curve(study: Study, own: Measure, periods: Ints) -> pd.DataFrame:
    """It also steps where the whole corpus does, which one group's text may be too little to show."""
    timeline = own.timeline(periods)
    steps = [np.union1d(*pair) for pair in zip(timeline.steps, study.timeline.steps, strict=True)]
    shares = timeline.curves(timeline.periods, study.fitted.settings.kernel, steps)
    return curve_table(
        study.fitted, timeline.periods, share=shares, raw=own.pooled(renumbered(periods)).shares
    )


def _era(study: Study, rows: Bools, groups: Ints, units: Units, level: float) -> pd.DataFrame:
    """Each group's share, and by how much its sources exceed all the text of their own periods."""
    measure, periods, groups = study.measure[rows], renumbered(study.periods[rows]), groups[rows]
    cells = crossed(periods, groups, source_numbers(study.need_documents())[rows])
    first, (present, which) = np.unique(cells, return_index=True)[1], np.unique(groups, return_inverse=True)
    excess = measure.pooled(cells).shares - measure.pooled(periods).shares[periods[first]]
    clusters = {name: renumbered(each[rows][first]) for name, each in units.items()}
    fit = CrossedFit(indicators(which[first]).toarray(), excess, clusters, measure.doubts(cells))
    found = fit.estimate(np.eye(len(present)))
    numbers = (measure.pooled(which).shares, found.value, *found.limits(level))
    group, topic = np.indices(found.value.shape).reshape(2, -1)
    columns = {
        name: each.ravel() for name, each in zip(("share", "excess", "low", "high"), numbers, strict=True)
    }
    table = pd.DataFrame({"group": present[group], "topic": topic} | columns)
    table = table.assign(rank=table.groupby("topic")["excess"].rank("min", ascending=False).astype(int))
    first_and_last = np.array([study.periods[rows].min(), study.periods[rows].max()])
    table.insert(2, "era", era_label(*study.fitted.describe_periods(first_and_last)["period"]))
    return table.sort_values(["topic", "rank"], kind="stable").assign(level=level)


def _of_column(
    study: Study, column: str, finder: UnitFinder, eras: list[Bools], lines: Floats, level: float
) -> Tables:
    codes, names = pd.factorize(group_labels(study.need_documents()[column]), sort=True)
    units, curves, dates = finder.of_groups(codes, column), [], []
    # The model of adoption has the noise of sources and periods in it already.
    coarser = crossed(0 * codes, *(each for name, each in units.items() if name not in (SOURCE, PERIOD)))
    for group in range(len(names)):
        rows = codes == group
        own, periods, clusters = study.measure[rows], study.periods[rows], coarser[rows]
        curves.append(_curve(study, own, periods).assign(group=group))
        dates.append(adoption(study, own, periods, renumbered(clusters), lines, level).assign(group=group))
    found = {
        "group_curves": pd.concat(curves),
        "adoption": pd.concat(dates).sort_values(["topic", "position"], kind="stable"),
        "leaders": pd.concat([_era(study, rows, codes, units, level) for rows in eras if rows.any()]),
    }
    for table in found.values():
        table.insert(0, "group", np.asarray(names)[table.pop("group")])
        table.insert(0, "column", column)
    return {name: table.assign(**about(units)) for name, table in found.items()}


def leaders(
    study: Study,
    *,
    by: Sequence[str],
    eras: Sequence[str],
    threshold: float | None,
    cluster: Sequence[str],
    level: float,
) -> Tables:
    study.need_time()
    edges = era_edges(study.fitted, span=study.timeline.span) + study.timeline.span[0]
    spans = [period_range(study, era) for era in eras] or [(first, end - 1) for first, end in pairwise(edges)]
    within = [(study.periods >= first) & (study.periods <= last) for first, last in spans]
    if not np.any(within):
        raise ChronotopicsError(f"None of the documents is in {' or '.join(eras)}.")
    finder, lines = UnitFinder(study, cluster), adoption_lines(study, threshold)
    found = [_of_column(study, name, finder, within, lines, level) for name in grouping_columns(study, by)]
    return {name: pd.concat([each[name] for each in found], ignore_index=True) for name in found[0]}


def describe(fitted: Fitted, answers: Tables) -> str:
    first = titled(fitted, answers["leaders"]).query("rank == 1").groupby(["column", "title"])
    usual = titled(fitted, answers["group_curves"]).groupby(["column", "title"])["raw"].mean()
    lines = ["Who led: the first groups to keep above a line, with intervals, and the leader of each era."]
    for (column, title), rows in titled(fitted, answers["adoption"]).groupby(["column", "title"], sort=False):
        dates = [
            f"{row['group']} {row['period']} ({row['earliest']} to {row['latest']})"
            if row["status"] == "adopted"
            else f"{row['group']} from its start in {row['period']}"
            for row in rows.dropna(subset="period")[:N_PRINTED].to_dict("records")
        ]
        eras = [
            f"{row['era']} {row['group']} {row['share']:.1%}"
            if row["share"] >= usual[column, title] / LEEWAY
            else f"{row['era']} hardly anyone"
            for row in first.get_group((column, title)).drop_duplicates("era").to_dict("records")
        ]
        lines += [
            f"{title}, by {column}: {rows['period'].count()} of {len(rows)} pass {rows['threshold'].iloc[0]:.1%}.",
            *[f"  first: {', '.join(dates)}"] * bool(dates),
            f"  most: {', '.join(eras)}",
        ]
    return "\n".join(lines)
