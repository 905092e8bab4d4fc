"""A few passes of EM from the tensor's topics, with the expected counts smoothed over time in each M-step."""

from dataclasses import dataclass

import numpy as np

from chronotopics import simd
from chronotopics.arrays import Floats, Ints
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.inference.expected import ExpectedCounts, expected_counts
from chronotopics.knots import choose_knots, shares
from chronotopics.progress import track
from chronotopics.shards import SAMPLE_TOKENS, Corpus, Documents
from chronotopics.shards.backends import all_in_threads
from chronotopics.temporal.smoother import Smoother, WordPrior
from chronotopics.temporal.smoothness import Probe, first_variances, improve_variances

N_PASSES = 14
TUNING_PASSES = (1, 3, 6, 10)  # and the last, for the scales that only its knots can resolve
FULL_PASSES = 2  # the passes before these see a sample of a large corpus
CAREFUL_PASSES = 4
INNER_ITERATIONS, QUICK_ITERATIONS = 8, 5  # on each document, in those last passes and before them
START_BLUR = 0.4  # the share of word frequencies mixed into the start, so that EM can undo a clipped zero
CONTRAST = 0.3  # pushes topics apart; it is a bias, so the last passes go without
FAITHFUL_PASSES = 2
DISCOUNT_TOKENS, MAX_DISCOUNT = 30.0, 2.0
WORKING_KNOTS, FINAL_KNOTS = 17, 49
MAX_TABLE_ENTRIES = 100_000_000


@dataclass(frozen=True)
class Refinement:
    table: TopicTable
    sums: ExpectedCounts
    variances: Floats  # (len(SCALES), n_topics)
    changes: Floats  # after each pass, about how much of a topic's overall word distribution moved


def refinement_mixing(documents: Documents, n_topics: int, alpha0: float) -> Mixing:
    """In a short document a topic's count is mostly the token being placed, so a part of it is discounted."""
    discount = min(DISCOUNT_TOKENS / max(documents.lengths.mean(), 1), MAX_DISCOUNT)
    return Mixing(
        np.zeros(1, np.int64), np.full((1, n_topics), alpha0 / n_topics), INNER_ITERATIONS, 0, discount
    )


@dataclass(frozen=True)
class MStep:
    """Turns expected counts at `knots` into topics."""

    knots: Ints
    smoother: Smoother
    prior: WordPrior
    n_topics: int
    n_threads: int = 1

    def __call__(self, counts: Floats, variances: Floats, contrast: float = 0) -> TopicTable:
        """For padded counts of shape (n_knots, n_words, columns), and padded variances."""
        ones = np.ones(counts.shape[1], np.float32)
        totals = np.array(all_in_threads(ones.dot, list(counts), self.n_threads))
        rates, sums = self.smoother.rates(counts, totals, self.prior, variances, contrast, self.n_threads)
        return TopicTable(self.knots, rates, simd.padded(1 / sums[:, : self.n_topics]), self.n_topics)

    def tune(self, sums: ExpectedCounts, variances: Floats, probe: Probe, scales: Ints) -> Floats:
        at_knots = shares(sums.periods, self.knots).T
        held = sums.held_counts, simd.padded(at_knots @ sums.held_period_counts)
        rest = (
            np.maximum(np.take(sums.counts, probe.words, axis=1) - sums.held_counts, 0),
            simd.padded(at_knots @ (sums.period_counts - sums.held_period_counts)),
        )
        return improve_variances(
            self.smoother, scales, variances, probe, self.prior, rest, held, self.n_threads
        )


def _overall(sums: ExpectedCounts, probe: Probe) -> Floats:
    """The probe words' probabilities in each topic, over all time."""
    totals = sums.period_counts.sum(0)
    return np.asarray(sums.counts[:, probe.words, : len(totals)].sum(0) / np.maximum(totals, 1e-9))


def refine(
    corpus: Corpus,
    start_knots: Ints,
    start_topics: Floats,
    frequencies: Floats,
    alpha0: float,
    *,
    kernel: str = "rbf",
    shortest: float = 0,
) -> Refinement:
    """Refine topics of shape (n_knots, n_words, n_topics). A corpus with one period gives a static model.

    All passes but the last hold few knots, which is quicker and leaves less room to memorise.
    """
    periods, tokens = corpus.documents.periods, corpus.documents.tokens
    n_topics = start_topics.shape[2]
    table = TopicTable.of(start_knots, (1 - START_BLUR) * start_topics + START_BLUR * frequencies[:, None])
    prior, probe = WordPrior.for_frequencies(frequencies), Probe.for_frequencies(frequencies)

    def mstep_with(n_knots: int) -> MStep:
        knots = choose_knots(periods, tokens, max(n_knots, 2))
        smoother = Smoother.on(knots, periods, tokens, kernel, shortest)
        return MStep(knots, smoother, prior, n_topics, corpus.backend.n_threads)

    most_knots = MAX_TABLE_ENTRIES // table.rates[0].size
    working, final = mstep_with(min(WORKING_KNOTS, most_knots // 2)), mstep_with(min(FINAL_KNOTS, most_knots))
    fine_scales = np.setdiff1d(final.smoother.scales, working.smoother.scales)
    scales_to_tune = dict.fromkeys(TUNING_PASSES, working.smoother.scales)
    scales_to_tune[N_PASSES - 1] = np.tile(fine_scales, 2)

    variances = first_variances(table.rates.shape[2])
    careful = refinement_mixing(corpus.documents, n_topics, alpha0)
    quick, sample = careful._replace(iterations=QUICK_ITERATIONS), corpus.sample(SAMPLE_TOKENS)
    overall, changes = start_topics[:, probe.words].mean(0), []
    for step in track(range(N_PASSES), "Refining"):
        remaining = N_PASSES - step
        mstep = final if remaining == 1 else working
        mixing = careful if remaining <= CAREFUL_PASSES else quick
        documents = corpus if remaining <= FULL_PASSES else sample
        scales = scales_to_tune.get(step, np.zeros(0, int))
        sums = expected_counts(documents, table, mixing, mstep.knots, probe.words if len(scales) else None)
        if len(scales):
            variances = mstep.tune(sums, variances, probe, scales)
        del table  # two arrays of this size are enough at any moment
        table = mstep(sums.counts, variances, CONTRAST if remaining > FAITHFUL_PASSES else 0)
        previous, overall = overall, _overall(sums, probe)
        changes.append((probe.weights @ np.abs(overall - previous)).mean() / 2)
        if remaining > 1:
            del sums
    return Refinement(table, sums, variances[:, :n_topics], np.array(changes, float))
