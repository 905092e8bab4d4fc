"""Bands on a measure's curve and on the paths of the topics' words, from halves of the sources.

All spreads are taken between square roots, whose noise is about the same at any level, and around the curve of the
whole. A half's curve is smoothed more than that, and its words less, so the distance also shows the bias of smoothing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from chronotopics.analysis.measure import Measure, titled
from chronotopics.analysis.study import Study, Tables
from chronotopics.analysis.units import UnitFinder, Units, about, describe_units, regrouped
from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.compute import Corpus, simd
from chronotopics.errors import warn
from chronotopics.fitting.breaks import stored_breaks
from chronotopics.fitting.refits import topic_tokens
from chronotopics.fitting.resampling import dated_halves, halves
from chronotopics.fitting.update import weighted
from chronotopics.inference.em import EM, Pass
from chronotopics.inference.expected import period_topic_counts
from chronotopics.inference.mstep import MStep
from chronotopics.model.fitted import Fitted
from chronotopics.model.pace import usage_quantiles
from chronotopics.model.tables import LABEL_RELEVANCE, top_word_ids
from chronotopics.model.topics import TopicModel
from chronotopics.progress import track

N_HALVES = 40  # with the topics held, which is cheap
WORDS_PER_TOPIC, WORD_DATES = 40, 12
N_PASSES = 3  # of a refit, which starts from the model
ROUGHER = 20.0  # the factor on a refit's prior variances over time; chosen on planted corpora


def _listed_words(model: TopicModel) -> Ints:
    """(n_topics, n): the words that rank best at some date of each topic's life, by probability or by relevance."""
    n_words = min(WORDS_PER_TOPIC, model.n_words)
    dates = usage_quantiles(model, np.linspace(0.02, 0.98, WORD_DATES))
    distinct, which = np.unique(dates, return_inverse=True)
    ids = np.stack([top_word_ids(model, distinct, n_words, each)[0] for each in (1.0, LABEL_RELEVANCE)])
    by_rank = (ids[:, rows, topic].T.ravel() for topic, rows in enumerate(which.reshape(dates.shape)))
    return np.stack([pd.unique(words)[:n_words] for words in by_rank])


def _word_roots(topics: Floats, words: Ints) -> Floats:
    """(n_knots, n_topics, n)."""
    return np.sqrt(topics[:, words, np.arange(len(words))[:, None]], dtype=float)


def _limits(roots: Floats, variance: Floats, multiplier: float) -> dict[str, Floats]:
    margin = multiplier * np.sqrt(variance)
    low, high = np.clip([roots - margin, roots + margin], 0, 1) ** 2
    return {"low": low.ravel(), "high": high.ravel()}


def _held_roots(study: Study, measure: Measure, half: Bools) -> Floats:
    """Of a half's curves, with the measure and its steps as they are."""
    timeline, whole = measure[half].timeline(study.periods[half]), study.timeline
    return np.sqrt(timeline.curves(whole.span, study.fitted.settings.kernel, whole.steps))


def _refits(study: Study, corpus: Corpus, refits: int) -> Iterator[tuple[Bools, Corpus, EM]]:
    """Each starts from the model, so a band belongs to this topic; `stability` asks whether it would be found."""
    model, settings = study.fitted.model, study.fitted.settings
    assert model.variances is not None
    mstep = MStep.of(corpus, settings, model.knots, model.frequencies, stored_breaks(study.fitted))
    variances = simd.padded(model.variances * np.float32(ROUGHER), fill=1)
    for half in track(halves(corpus.documents, refits, settings.generator("refits")), "Refitting", refits):
        part = corpus.subset(half)
        em = EM(*model.posterior(), variances, model.background_strength)
        yield corpus.in_callers_order(half), part, em.run([Pass(part, mstep)] * N_PASSES)


def _refit_spreads(
    study: Study, measure: Measure, corpus: Corpus, words: Ints, refits: int
) -> tuple[Floats, Floats]:
    """The variance that learning the topics adds to their shares, and that of the words' paths."""
    model = study.fitted.model
    paths = _word_roots(model.rates(), words)
    of_shares, of_words = np.zeros(model.prevalence.shape), np.zeros(paths.shape)
    for half, part, again in _refits(study, corpus, refits):
        # The half finds its own steps, so a doubtful date widens the band.
        counts = period_topic_counts(part, again.table, again.mixing)[:, : model.n_topics]
        timeline = replace(measure[half].timeline(study.periods[half]), counts=counts)
        curves = timeline.curves(model.span, study.fitted.settings.kernel)
        of_shares += (np.sqrt(curves) - _held_roots(study, measure, half)) ** 2
        of_words += (_word_roots(again.table.probabilities(), words) - paths) ** 2
    # At one date a word's spread rests on a few sources, so half of it is taken from its other dates.
    of_dates = of_words.mean(2, keepdims=True) + 1e-30
    return of_shares / refits, (of_words + of_dates * (of_words / of_dates).mean(0)) / (2 * refits)


def _word_bands(fitted: Fitted, words: Ints, variance: Floats, multiplier: float) -> pd.DataFrame:
    paths = _word_roots(fitted.model.rates(), words)
    knot, topic, rank = np.indices(paths.shape).reshape(3, -1)
    table = {
        "topic": topic,
        "word": np.array(fitted.words, object)[words[topic, rank]],
        "period": fitted.describe_periods(fitted.model.knots)["period"].to_numpy()[knot],
        "probability": paths.ravel() ** 2,
        **_limits(paths, variance, multiplier),
    }
    return pd.DataFrame(table).sort_values(["topic", "word"], kind="stable", ignore_index=True)


def _counted(study: Study) -> Measure:
    """The model's own curves are of the tokens, without the prior that is in a mixture."""
    if not study.is_of_model:
        return study.measure
    model = study.fitted.model
    if study.corpus is not None:
        tokens = study.corpus.in_callers_order(topic_tokens(study.corpus, model)).astype(float)
    else:
        gamma = study.shares * (study.topics.weights + model.alpha0)[:, None]
        tokens = gamma - model.alpha_at(study.periods)[:, : model.n_topics]
    tokens = tokens.clip(1e-12)
    return Measure(tokens / tokens.sum(1, keepdims=True), tokens.sum(1))


def _halves(study: Study, units: Units) -> Iterator[Iterator[Bools]]:
    """For each of the units."""
    generator = partial(study.fitted.settings.generator, "bands")
    if study.corpus is None:
        return (dated_halves(each, study.periods, N_HALVES, generator()) for each in units.values())
    ways = regrouped(study.corpus, units)
    return (map(way.in_callers_order, halves(way.documents, N_HALVES, generator())) for way in ways)


def _held_variance(study: Study, measure: Measure, units: Units) -> Floats:
    """Of two units that cross, each share takes the one that leaves it less sure."""
    roots, variance = np.sqrt(study.curves), np.zeros(study.curves.shape)
    for drawn in _halves(study, units):
        squares = ((_held_roots(study, measure, half) - roots) ** 2 for half in drawn)
        variance = np.maximum(variance, sum(track(squares, "Resampling", N_HALVES)) / N_HALVES)
    return variance


def _share_bands(study: Study, variance: Floats, level: float) -> pd.DataFrame:
    period, topic = np.indices(variance.shape).reshape(2, -1)
    table = {
        "topic": topic,
        "period": study.fitted.describe_periods(study.timeline.span)["period"].to_numpy()[period],
        "share": study.curves.ravel(),
        **_limits(np.sqrt(study.curves), variance, stats.t.ppf((1 + level) / 2, N_HALVES // 2)),
    }
    return pd.DataFrame(table)


def held_bands(study: Study, level: float) -> Tables:
    """With the topics taken as known, which needs no refit and no words."""
    units = UnitFinder(study, ()).of_dates()
    table = _share_bands(study, _held_variance(study, _counted(study), units), level)
    return {"prevalence_bands": table.assign(level=level, **about(units), refits=0)}


def bands(study: Study, *, cluster: Sequence[str] = (), level: float = 0.9, refits: int = 20) -> Tables:
    fitted, corpus, units = study.fitted, study.need_corpus(), UnitFinder(study, cluster).of_dates()
    measure, found = _counted(study), {}
    variance = _held_variance(study, measure, units)
    if study.is_of_model and fitted.settings.refine:
        words, ways = _listed_words(fitted.model), regrouped(weighted(corpus, fitted.settings), units)
        spreads = [_refit_spreads(study, measure, way, words, refits) for way in ways]
        of_shares, of_words = (np.max(each, axis=0) for each in zip(*spreads, strict=True))
        variance += of_shares
        # A half and its complement stray about equally, so a pair counts once.
        found["word_bands"] = _word_bands(fitted, words, of_words, stats.t.ppf((1 + level) / 2, refits // 2))
    elif study.is_of_model:
        warn(
            "This model was not refined, so its words get no bands, and its shares' bands take the topics as known."
        )
    asked = {"level": level, **about(units), "refits": refits if found else 0}
    found = {"prevalence_bands": _share_bands(study, variance, level)} | found
    return {name: each.assign(**asked) for name, each in found.items()}


def describe(fitted: Fitted, tables: Tables) -> str:
    table = titled(fitted, tables["prevalence_bands"])
    lines = [
        f"The share of the text at the start, at its peak and at the end, "
        f"with {table['level'].iloc[0] * 100:g}% bands, {describe_units(table.iloc[0])}."
    ]
    for title, rows in table.groupby("title", sort=False):
        shown = rows.iloc[[0, int(rows["share"].argmax()), -1]] if len(rows) > 1 else rows
        cells = [
            f"{row['period']}: {row['share']:5.1%} ({row['low']:.1%} to {row['high']:.1%})"
            for row in shown.to_dict("records")
        ]
        lines.append(
            "  " + "".join(f"{cell:{len(rows['period'].iloc[0]) + 26}}" for cell in cells) + str(title)
        )
    return "\n".join(lines)
