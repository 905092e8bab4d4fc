"""Add documents to a model without the old ones: EM on the batch, on top of the stored expected counts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus, simd
from chronotopics.compute.backends import one_blas_thread
from chronotopics.errors import ChronotopicsError
from chronotopics.inference.em import EM, Pass
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.inference.expected import period_topic_counts
from chronotopics.inference.mstep import Carried, MStep
from chronotopics.knots import (
    FINAL_KNOTS,
    MAX_TABLE_ENTRIES,
    choose_knots,
    interpolate,
    place,
    shares,
    stretch,
)
from chronotopics.model.regrouping import with_unborn_topic
from chronotopics.model.topics import TopicModel, text_shares
from chronotopics.moments.outliers import screening_weights
from chronotopics.moments.pooled import word_counts
from chronotopics.settings import ModelSettings
from chronotopics.temporal.prevalence import smooth_prevalence
from chronotopics.temporal.steps import Break, step_knots

N_PASSES = 3  # the stored counts hold the topics, so a batch settles quickly
BATCH_BLUR = (
    0.4  # the weight of the batch's word frequencies in its start, so that any topic can take a new word
)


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


def by_period(periods: Ints, own: Ints, values: Floats | Ints) -> Floats:
    spread = np.zeros((len(periods), *values.shape[1:]))
    spread[np.searchsorted(periods, own)] = values
    return spread


def widened(model: TopicModel, knots: Ints, n_words: int) -> Floats:
    """The model's wording at `knots`. A new word is in none of it, so at first it follows its document."""
    return np.pad(
        interpolate(model.wording, model.knots, knots), ((0, 0), (0, n_words - model.n_words), (0, 0))
    )


def even_mixing(model: TopicModel) -> Mixing:
    """The model's, with an even prior on the topics, so that the past does not decide what new text is about."""
    alpha = model.mixing.alpha.copy()
    alpha[:, : model.n_topics] = model.alpha0 / model.n_topics
    return model.mixing._replace(alpha=alpha)


def with_estimate(model: TopicModel, em: EM, mstep: MStep, tokens: Floats) -> TopicModel:
    """The model after further passes of `mstep`. `tokens` has a row for each of its periods."""
    counts, every = tokens[:, : model.n_topics], slice(model.n_components)
    return replace(
        model,
        knots=mstep.knots,
        wording=em.table.probabilities(),
        mixing=em.mixing,
        weights=text_shares(counts),
        period_tokens=tokens,
        prevalence=smooth_prevalence(
            model.periods, counts, model.period_documents, model.span, mstep.settings.kernel
        ),
        expected_counts=np.ascontiguousarray(em.sums.counts[..., every]),
        draws=mstep.draws(em.sums)[1],
        variances=em.variances[:, every],
    )


@one_blas_thread()
def update_model(
    model: TopicModel,
    batch: Corpus,
    settings: ModelSettings,
    breaks: Sequence[Break] = (),
    newborn: Sequence[Floats] = (),
) -> TopicModel:
    """The model with a `weighted` batch in it, whose columns are the model's words, then any new ones.

    Old documents keep the topics that their tokens were given, and each topic keeps its smoothness and its id.
    `newborn` has the wording that each further topic starts from.
    """
    for _ in newborn:
        model = with_unborn_topic(model)
    if model.draws is None or model.variances is None:
        raise ChronotopicsError(
            "This model was fitted without refinement, so it keeps no expected counts to add to. "
            "Fit it again with refinement, which is the default."
        )
    own, which, n_documents = np.unique(batch.documents.periods, return_inverse=True, return_counts=True)
    periods, n_words = np.union1d(model.periods, own), batch.n_words
    old_tokens = by_period(periods, model.periods, model.period_tokens)
    sizes = old_tokens.sum(1) + by_period(periods, own, np.bincount(which, batch.documents.tokens))
    knots = next_knots(model, periods, sizes, n_words, breaks)
    draws = by_period(periods, model.periods, model.draws)
    carried = Carried(_moved_counts(model, knots, n_words), periods, draws, model.mixing.meaning)
    seen = batch.sum(word_counts)
    frequencies = carried.counts.sum(0).sum(1) + seen
    grown = settings.model_copy(update={"n_topics": model.n_topics})
    mstep = MStep.of(batch, grown, knots, frequencies / frequencies.sum(), breaks, (periods, sizes))
    mstep = replace(mstep, carried=carried)

    at = place(own, knots)
    touched = knots[at.left.min() : at.right.max() + 1]
    start = widened(model, touched, n_words)
    for topic, wording in enumerate(newborn, model.n_topics - len(newborn)):
        start[..., topic] = wording
    start += (BATCH_BLUR * seen / seen.sum()).astype(np.float32)[:, None]
    em = EM(
        TopicTable.of(touched, start),
        even_mixing(model),
        simd.padded(model.variances, fill=1),
        model.background_strength,
    )
    em.run([Pass(batch, mstep)] * N_PASSES)

    documents = by_period(periods, model.periods, model.period_documents) + by_period(
        periods, own, n_documents
    )
    colouring = np.pad(model.diagnostics.colouring, ((0, n_words - model.n_words), (0, 0)))
    longer = replace(
        model,
        periods=periods,
        period_documents=documents.astype(np.int64),
        diagnostics=replace(model.diagnostics, colouring=colouring),
    )
    tokens = old_tokens + by_period(periods, own, period_topic_counts(batch, em.table, em.mixing))
    return with_estimate(longer, em, mstep, tokens)
