"""Add documents to a model without the old ones: EM on the batch, on top of the stored expected counts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chronotopics import simd
from chronotopics.arrays import Floats, Ints
from chronotopics.errors import ChronotopicsError
from chronotopics.inference.estep import TopicTable
from chronotopics.inference.expected import expected_counts
from chronotopics.inference.model import TopicModel
from chronotopics.inference.refine import FINAL_KNOTS, MAX_TABLE_ENTRIES, MStep, refinement_mixing
from chronotopics.knots import choose_knots, interpolate, place, shares, stretch
from chronotopics.moments.outliers import screening_weights
from chronotopics.moments.pooled import word_counts
from chronotopics.settings import ModelSettings
from chronotopics.shards import Corpus
from chronotopics.shards.backends import one_blas_thread
from chronotopics.temporal.smoother import Smoother, WordPrior
from chronotopics.temporal.steps import Break, step_knots, stepped_prevalence, with_steps

N_PASSES = 3
START_BLUR = 0.4  # of the batch's word frequencies, so that a word can move to a topic that never had it


def shortest_scale(settings: ModelSettings) -> float:
    return 0 if settings.length_scale == "auto" else settings.length_scale


def weighted(corpus: Corpus, settings: ModelSettings) -> Corpus:
    """Down-weight near-copies, and documents that mostly repeat one word, without the fit's whitening."""
    if not settings.robust:
        return corpus
    return corpus.replace(weights=screening_weights(corpus))


def _thinned(knots: Ints, clock: Floats, kept: Ints, limit: int) -> Ints:
    """Drop the knots whose neighbours are closest, but for the two ends and those in `kept`."""
    while len(knots) > limit:
        gaps = np.where(np.isin(knots[1:-1], kept), np.inf, clock[2:] - clock[:-2])
        if not np.isfinite(gaps).any():
            break
        dropped = gaps.argmin() + 1
        knots, clock = np.delete(knots, dropped), np.delete(clock, dropped)
    return knots


def next_knots(
    model: TopicModel, periods: Ints, tokens: Floats, n_words: int, breaks: Sequence[Break] = ()
) -> Ints:
    """Knots for all `periods`, old and new, onto which the stored counts can be moved exactly.

    Counts can be merged but not split. So a knot is added only where no old document lay between its neighbours.
    """
    limit = max(min(FINAL_KNOTS, MAX_TABLE_ENTRIES // (n_words * model.n_topics)), len(model.knots), 2)
    between = np.searchsorted(model.knots, np.setdiff1d(model.periods, model.knots))
    free = ~np.isin(np.searchsorted(model.knots, periods), between) & ~np.isin(periods, model.knots)
    added = choose_knots(periods[free], tokens[free], limit) if free.any() else periods[:0]
    knots = np.union1d(model.knots, added)
    return _thinned(
        knots, np.interp(knots, *stretch(periods, tokens)), step_knots(breaks, model.periods), limit
    )


def _moved_counts(model: TopicModel, knots: Ints, n_words: int) -> Floats:
    """The stored counts at `knots`, padded for the kernels, with rows of zeros for the new words."""
    assert model.expected_counts is not None
    _, n_old_words, n_topics = model.expected_counts.shape
    moved = np.zeros((len(knots), n_words, n_topics + -n_topics % simd.LANES), np.float32)
    known, spread = moved[:, :n_old_words, :n_topics], shares(model.knots, knots).astype(np.float32)
    same = np.isin(model.knots, knots)
    for old in np.flatnonzero(same):
        known[spread[old].argmax()] = model.expected_counts[old]
    for old, new in np.argwhere(spread * ~same[:, None]):
        known[new] += spread[old, new] * model.expected_counts[old]
    return moved


def _by_period(periods: Ints, own: Ints, values: Floats | Ints) -> Floats:
    spread = np.zeros((len(periods), *values.shape[1:]))
    spread[np.searchsorted(periods, own)] = values
    return spread


def topics_for(model: TopicModel, knots: Ints, n_words: int) -> TopicTable:
    """The model's topics at `knots`. A new word is in none of them, so at first it follows its document."""
    topics = interpolate(model.topics, model.knots, knots)
    return TopicTable.of(knots, np.pad(topics, ((0, 0), (0, n_words - topics.shape[1]), (0, 0))))


@one_blas_thread()
def update_model(
    model: TopicModel, batch: Corpus, settings: ModelSettings, breaks: Sequence[Break] = ()
) -> TopicModel:
    """The model with a `weighted` batch in it, whose columns are the model's words, then any new ones.

    Old documents keep the topics that their tokens were given, and each topic keeps its smoothness and its id.
    """
    if model.expected_counts is None or model.variances is None:
        raise ChronotopicsError(
            "This model was fitted without refinement, so it keeps no expected counts to add to. "
            "Fit it again with refinement, which is the default."
        )
    n_words, n_topics = batch.n_words, model.n_topics
    own, which, n_documents = np.unique(batch.documents.periods, return_inverse=True, return_counts=True)
    periods = np.union1d(model.periods, own)
    old_counts = _by_period(periods, model.periods, model.period_counts)
    tokens = old_counts.sum(1) + _by_period(periods, own, np.bincount(which, batch.documents.tokens))

    knots = next_knots(model, periods, tokens, n_words, breaks)
    at = place(own, knots)
    touched = slice(at.left.min(), at.right.max() + 1)
    counts = _moved_counts(model, knots, n_words)
    before, totals, seen = (
        counts[touched].copy(),
        np.ones(n_words, np.float32) @ counts,
        batch.sum(word_counts),
    )
    frequencies = counts.sum(0).sum(1) + seen
    smoother = Smoother.on(knots, periods, tokens, settings.kernel, shortest_scale(settings))
    prior = WordPrior.for_frequencies(frequencies / frequencies.sum())
    mstep = MStep(knots, with_steps(smoother, knots, breaks), prior, n_topics, batch.backend.n_threads)
    variances = simd.padded(model.variances, fill=1)
    mixing = refinement_mixing(batch.documents, n_topics, model.alpha0)

    # Until the last pass, only the batch's words at the batch's knots are ever read.
    table, words = topics_for(model, knots[touched], n_words), np.flatnonzero(seen)
    table.rates[..., :n_topics] += (START_BLUR * seen / seen.sum()).astype(np.float32)[:, None]
    for remaining in reversed(range(N_PASSES)):
        sums = expected_counts(batch, table, mixing, knots[touched])
        counts[touched] = before + sums.counts
        if remaining:
            totals[touched] = np.ones(n_words, np.float32) @ counts[touched]
            some = np.take(counts, words, axis=1), totals, WordPrior(prior.counts[words], prior.total)
            table.rates[:, words] = mstep.smoother.rates(*some, variances)[0][touched]
    table = mstep(counts, variances)

    period_counts = old_counts + _by_period(periods, own, sums.period_counts)
    documents = _by_period(periods, model.periods, model.period_documents) + _by_period(
        periods, own, n_documents
    )
    colouring = model.diagnostics.colouring
    return replace(
        model,
        knots=knots,
        topics=table.probabilities(),
        weights=(period_counts.sum(0) + 1e-9) / (period_counts.sum() + n_topics * 1e-9),
        periods=periods,
        period_documents=documents.astype(np.int64),
        period_counts=period_counts,
        prevalence=stepped_prevalence(periods, period_counts, settings.kernel, breaks),
        expected_counts=np.ascontiguousarray(counts[..., :n_topics]),
        diagnostics=replace(
            model.diagnostics, colouring=np.pad(colouring, ((0, n_words - len(colouring)), (0, 0)))
        ),
    )
