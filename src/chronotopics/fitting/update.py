"""Add documents to a model without the old ones: EM on the batch, on top of the stored expected counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.compute import Corpus, simd
from chronotopics.compute.backends import one_blas_thread
from chronotopics.compute.resident import to_host
from chronotopics.errors import ChronotopicsError
from chronotopics.inference.em import EM, MStep, Pass, refinement_mixing
from chronotopics.inference.estep import TopicTable
from chronotopics.inference.refine import smoother_for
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
from chronotopics.model.tables import dormant
from chronotopics.model.topics import TopicModel, text_shares
from chronotopics.moments.outliers import screening_weights
from chronotopics.moments.pooled import word_counts
from chronotopics.settings import ModelSettings
from chronotopics.temporal.lifetimes import alive_at
from chronotopics.temporal.smoother import WordPrior
from chronotopics.temporal.steps import Break, step_knots, stepped_prevalence, with_steps

N_PASSES = 3  # the stored counts hold the topics, so a batch settles quickly
START_BLUR = 0.4  # of the batch's word frequencies, so that a word can move to a topic that never had it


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


def _revived(model: TopicModel, periods: Ints, counts: Floats, own: Ints) -> Bools | None:
    """The lifetimes at `periods`. A dead topic lives again in those of the batch's `own` where it is not dormant."""
    if (alive := model.alive_at(periods)) is None:
        return None
    in_use = ~dormant(counts / np.maximum(counts.sum(1, keepdims=True), 1e-9))
    return np.asarray(alive | in_use & np.isin(periods, own)[:, None])


def topics_for(model: TopicModel, knots: Ints, n_words: int) -> TopicTable:
    """The model's topics at `knots`. A new word is in none of them, so at first it follows its document."""
    topics = interpolate(model.rates(), model.knots, knots)
    if (alive := model.alive_at(knots)) is not None:
        # A dead topic's words fade with the language, and its subject must be known again if it returns.
        at, dead = np.nonzero(~alive)
        topics[at, :, dead] = model.average_topics[dead]
    return TopicTable.of(knots, np.pad(topics, ((0, 0), (0, n_words - topics.shape[1]), (0, 0))))


@dataclass(frozen=True, kw_only=True)
class _OnTopOfStored(MStep):
    """Adds a batch's counts, at the knots that it touches, to the stored ones.

    Between passes only the batch's words at those knots are read, so only they are smoothed.
    """

    counts: Floats  # at every knot: the stored counts and, after a pass, the batch's too
    touched: slice
    stored: Floats  # at the touched knots
    totals: Floats
    words: Ints
    table: TopicTable

    def __call__(self, counts: Floats, variances: Floats, contrast: float = 0) -> TopicTable:
        self.counts[self.touched] = self.stored + to_host(counts)
        self.totals[self.touched] = np.ones(counts.shape[1], np.float32) @ self.counts[self.touched]
        prior = WordPrior(self.prior.counts[self.words], self.prior.total)
        rates, _ = self.smoother.rates(
            np.take(self.counts, self.words, axis=1), self.totals, prior, variances
        )
        self.table.rates[:, self.words] = rates[self.touched]
        return self.table


@one_blas_thread()
def update_model(
    model: TopicModel,
    batch: Corpus,
    settings: ModelSettings,
    breaks: Sequence[Break] = (),
    newborn: Floats | None = None,
) -> TopicModel:
    """The model with a `weighted` batch in it, whose columns are the model's words, then any new ones.

    Old documents keep the topics that their tokens were given, and each topic keeps its smoothness and its id.
    `newborn` is the wording that one more topic starts from.
    """
    if model.expected_counts is None or model.variances is None:
        raise ChronotopicsError(
            "This model was fitted without refinement, so it keeps no expected counts to add to. "
            "Fit it again with refinement, which is the default."
        )
    model = model if newborn is None else with_unborn_topic(model)
    assert model.variances is not None
    n_words, n_topics = batch.n_words, model.n_topics
    own, which, n_documents = np.unique(batch.documents.periods, return_inverse=True, return_counts=True)
    periods = np.union1d(model.periods, own)
    old_counts = _by_period(periods, model.periods, model.period_counts)
    tokens = old_counts.sum(1) + _by_period(periods, own, np.bincount(which, batch.documents.tokens))

    knots = next_knots(model, periods, tokens, n_words, breaks)
    at = place(own, knots)
    touched = slice(at.left.min(), at.right.max() + 1)
    counts = _moved_counts(model, knots, n_words)
    seen = batch.sum(word_counts)
    frequencies = counts.sum(0).sum(1) + seen
    smoother = with_steps(smoother_for(settings, knots, periods, tokens), knots, breaks)
    grown = settings.model_copy(update={"n_topics": n_topics})
    whole = MStep.of(batch, grown, knots, smoother, frequencies / frequencies.sum())
    start = topics_for(model, knots[touched], n_words)
    if newborn is not None:
        start.rates[..., n_topics - 1] = newborn
    start.rates[..., :n_topics] += (START_BLUR * seen / seen.sum()).astype(np.float32)[:, None]
    mstep = _OnTopOfStored(
        knots[touched],
        smoother,
        whole.frequencies,
        n_topics,
        counts=counts,
        touched=touched,
        stored=counts[touched].copy(),
        totals=np.ones(n_words, np.float32) @ counts,
        words=np.flatnonzero(seen),
        table=start,
    )
    mixing = model.gated(refinement_mixing(batch.documents, n_topics, model.alpha0))
    if newborn is not None:
        mixing.alpha[:, -1] = model.alpha0 / n_topics
    each = Pass(batch, mixing, mstep)
    em = EM(start, simd.padded(model.variances, fill=1)).run([each] * N_PASSES)

    period_counts = old_counts + _by_period(periods, own, em.sums.period_counts)
    documents = _by_period(periods, model.periods, model.period_documents) + _by_period(
        periods, own, n_documents
    )
    alive = _revived(model, periods, period_counts, own)
    colouring = model.diagnostics.colouring
    return replace(
        model,
        knots=knots,
        topics=whole(counts, em.variances).probabilities(),
        weights=text_shares(period_counts),
        periods=periods,
        period_documents=documents.astype(np.int64),
        period_counts=period_counts,
        prevalence=stepped_prevalence(periods, period_counts, settings.kernel, breaks, alive),
        alive=None if alive is None else alive_at(alive, periods, np.arange(periods[0], periods[-1] + 1)),
        expected_counts=np.ascontiguousarray(counts[..., :n_topics]),
        diagnostics=replace(
            model.diagnostics, colouring=np.pad(colouring, ((0, n_words - len(colouring)), (0, 0)))
        ),
    )
