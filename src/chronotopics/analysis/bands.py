"""Bands on each topic's share of the text and on the paths of its words, from halves of the sources.

All spreads are taken between square roots, whose noise is about the same at any level, and around the model's own
curve. A half is smoothed more than the whole, so its distance from that curve also stands in for smoothing bias.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from chronotopics.analysis.study import Study, Tables
from chronotopics.analysis.units import UnitFinder, about, describe_units, regrouped
from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.compute import Corpus
from chronotopics.errors import warn
from chronotopics.fitting.refits import topic_tokens
from chronotopics.fitting.resampling import halves
from chronotopics.fitting.start import lenient_weights
from chronotopics.inference.expected import period_topic_counts
from chronotopics.inference.refine import refine
from chronotopics.knots import interpolate
from chronotopics.model.fitted import Fitted
from chronotopics.model.pace import usage_quantiles
from chronotopics.model.tables import LABEL_RELEVANCE, top_word_ids
from chronotopics.model.topics import TopicModel
from chronotopics.moments.stages import take_moments
from chronotopics.progress import track
from chronotopics.temporal.prevalence import find_steps, smooth_prevalence

N_HALVES = 40  # with the topics held, which is cheap
WORDS_PER_TOPIC, WORD_DATES = 40, 12


@dataclass(frozen=True)
class _Shares:
    """Smooths the topics' shares over any set of documents, as the fit does."""

    periods: Ints
    tokens: Floats  # (n_docs, n_topics)
    model: TopicModel
    kernel: str
    steps: list[Ints]  # the model's own

    def roots(self, half: Bools) -> Floats:
        periods, which, n_documents = np.unique(self.periods[half], return_inverse=True, return_counts=True)
        counts = np.column_stack([np.bincount(which, column) for column in self.tokens[half].T]).astype(float)
        return np.sqrt(
            smooth_prevalence(periods, counts, n_documents, self.model.span, self.kernel, self.steps)
        )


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


def _refit_spreads(
    fitted: Fitted, corpus: Corpus, shares: _Shares, words: Ints, refits: int
) -> tuple[Floats, Floats]:
    """The variance that learning the topics adds to their shares, and that of the words' paths.

    Each refit starts from the model, so a band belongs to this topic; `stability` asks whether it would be found.
    """
    model, settings = fitted.model, fitted.settings
    paths = _word_roots(model.rates(), words)
    of_shares, of_words = np.zeros(model.prevalence.shape), np.zeros(paths.shape)
    for half in track(halves(corpus.documents, refits, settings.generator("refits")), "Refitting", refits):
        part = corpus.subset(half)
        again = refine(
            part, model.knots, model.wording, model.frequencies, settings, model.background_strength
        )
        # The half finds its own steps, so a doubtful date widens the band.
        periods, n_documents = np.unique(part.documents.periods, return_counts=True)
        counts = period_topic_counts(part, again.table, again.mixing)[:, : model.n_topics]
        smooth = smooth_prevalence(periods, counts, n_documents, model.span, settings.kernel)
        of_shares += (np.sqrt(smooth) - shares.roots(half)) ** 2
        moved = _word_roots(again.table.probabilities(), words)
        of_words += (interpolate(moved, again.table.knots, model.knots) - paths) ** 2
    return of_shares / refits, of_words / refits


def bands(study: Study, *, cluster: Sequence[str] = (), level: float = 0.9, refits: int = 20) -> Tables:
    fitted, model, corpus = study.fitted, study.fitted.model, study.need_corpus()
    units = UnitFinder(study, cluster).of_dates()
    draws = [
        list(halves(each.documents, N_HALVES, fitted.settings.generator("bands")))
        for each in regrouped(corpus, units)
    ]
    pooled = take_moments(corpus, fitted.settings)
    windowed = len(model.periods) > 1 and fitted.settings.starts_from_windows
    corpus = corpus.replace(weights=lenient_weights(pooled) if windowed else pooled.weights)
    tokens = topic_tokens(corpus, model)
    steps = find_steps(model.periods, model.period_counts, model.period_documents)
    shares = _Shares(corpus.documents.periods, tokens, model, fitted.settings.kernel, steps)
    roots, found = np.sqrt(model.prevalence), {}
    # Of two units that cross, each share and word takes the one that leaves it less sure.
    variance = np.max(
        [
            np.mean([(shares.roots(half) - roots) ** 2 for half in track(way, "Resampling")], 0)
            for way in draws
        ],
        0,
    )
    if fitted.settings.refine:
        words = _listed_words(model)
        spreads = [_refit_spreads(fitted, each, shares, words, refits) for each in regrouped(corpus, units)]
        of_shares, of_words = (np.max(each, axis=0) for each in zip(*spreads, strict=True))
        variance += of_shares
        paths = _word_roots(model.rates(), words)
        knot, topic, rank = np.indices(paths.shape).reshape(3, -1)
        found["word_bands"] = pd.DataFrame(
            {
                "topic": topic,
                "word": np.array(fitted.words, object)[words[topic, rank]],
                "period": fitted.describe_periods(model.knots)["period"].to_numpy()[knot],
                "probability": paths.ravel() ** 2,
                # A half and its complement stray about equally, so a pair counts once.
                **_limits(paths, of_words, stats.t.ppf((1 + level) / 2, refits // 2)),
                "level": level,
                **about(units),
            }
        ).sort_values(["topic", "word"], kind="stable", ignore_index=True)
    else:
        warn(
            "This model was not refined, so its words get no bands, and its shares' bands take the topics as known."
        )
    period, topic = np.indices(roots.shape).reshape(2, -1)
    table = {
        "topic": topic,
        "period": fitted.describe_periods(model.span)["period"].to_numpy()[period],
        "share": model.prevalence.ravel(),
        **_limits(roots, variance, stats.t.ppf((1 + level) / 2, N_HALVES // 2)),
        "level": level,
        **about(units),
    }
    return {"prevalence_bands": pd.DataFrame(table)} | found


def describe(fitted: Fitted, tables: Tables) -> str:
    table = tables["prevalence_bands"]
    lines = [
        f"Each topic's share of the text at the start, at its peak and at the end, "
        f"with {table['level'].iloc[0] * 100:g}% bands, {describe_units(table.iloc[0])}."
    ]
    for topic, rows in table.groupby("topic"):
        shown = rows.iloc[[0, int(rows["share"].argmax()), -1]] if len(rows) > 1 else rows
        cells = [
            f"{row['period']}: {row['share']:5.1%} ({row['low']:.1%} to {row['high']:.1%})"
            for row in shown.to_dict("records")
        ]
        lines.append(
            f"{topic:5}  " + "".join(f"{cell:{len(rows['period'].iloc[0]) + 26}}" for cell in cells).rstrip()
        )
    return "\n".join(lines)
