"""One pass over the documents: expected counts of each word in each topic, at each knot."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import HELD_FOLD, Corpus, Documents, Shard
from chronotopics.compute.resident import in_pieces, zeros_beside
from chronotopics.compute.simd import kernel
from chronotopics.inference.estep import Mixing, Scatter, TopicTable, run_estep
from chronotopics.inference.meaning import centre_counts
from chronotopics.inference.prior import draws
from chronotopics.knots import Placement, place


@dataclass
class ExpectedCounts:
    """Sums over documents. A shard's sums cover only the knots and periods that it touches.

    The counts by word lie where the table of topics does.
    """

    first_knot: int
    counts: Floats  # (n_knots, n_words, columns)
    held_counts: Floats  # the held-out fold's part of them, for the probe words
    periods: Ints
    period_counts: Floats  # (n_periods, n_topics): tokens of each topic
    held_period_counts: Floats
    period_draws: Floats  # how often each topic was drawn from the prior
    centre_counts: Floats | float = 0.0  # where the documents have sentence vectors

    def __iadd__(self, part: "ExpectedCounts") -> "ExpectedCounts":
        return self.add(part)

    def add(self, part: "ExpectedCounts", n_threads: int = 1) -> "ExpectedCounts":
        """Add a part whose knots and periods are among these."""
        start = part.first_knot - self.first_knot
        knots = slice(start, start + part.counts.shape[0])
        band = self.counts[knots, ...]

        def add_words(words: slice) -> None:
            band[:, words, :] += part.counts[:, words, :]

        in_pieces(add_words, band, n_threads, axis=1)
        self.held_counts[knots, ...] += part.held_counts
        rows = np.searchsorted(self.periods, part.periods)
        self.period_counts[rows] += part.period_counts
        self.held_period_counts[rows] += part.held_period_counts
        self.period_draws[rows] += part.period_draws
        self.centre_counts = self.centre_counts + part.centre_counts
        return self


def _empty(table: TopicTable, first_knot: int, n_knots: int, n_probes: int, periods: Ints) -> ExpectedCounts:
    _, n_words, n_columns = table.rates.shape
    counts, held_counts = (
        zeros_beside(table.rates, (n_knots, size, n_columns)) for size in (n_words, n_probes)
    )
    return ExpectedCounts(
        first_knot, counts, held_counts, periods, *np.zeros((3, len(periods), table.n_topics))
    )


@kernel
def _add_rows(rows: Floats, weights: Floats, labels: Ints, sums: Floats) -> None:
    for doc in range(len(rows)):
        for column in range(rows.shape[1]):
            sums[labels[doc], column] += weights[doc] * rows[doc, column]


def sum_by_period(documents: Documents, rows: Floats, weights: Floats, periods: Ints) -> Floats:
    """Σ weight × row over the documents of each of `periods`."""
    sums, labels = np.zeros((len(periods), rows.shape[1])), np.searchsorted(periods, documents.periods)
    _add_rows(np.ascontiguousarray(rows, np.float32), weights.astype(float), labels, sums)
    return sums


def shard_expected_counts(
    shard: Shard, table: TopicTable, mixing: Mixing, knots: Ints, probe_words: Ints
) -> ExpectedCounts:
    documents = shard.documents
    left, right, fraction = place(documents.periods, knots)
    periods, first = documents.distinct_periods, int(left.min())
    sums = _empty(table, first, int(right.max()) - first + 1, len(probe_words), periods)
    slots = np.full(table.rates.shape[1], -1, np.int32)
    slots[probe_words] = np.arange(len(probe_words))
    held = (documents.folds == HELD_FOLD).astype(np.int8)
    at, weights = Placement(left - first, right - first, fraction), documents.weights.astype(np.float32)
    found = run_estep(shard, table, mixing, Scatter(at, weights, sums.counts, held, slots, sums.held_counts))
    sums.period_counts = sum_by_period(documents, found, weights, periods)
    sums.held_period_counts = sum_by_period(documents, found, weights * held, periods)
    alphas, alpha_of = mixing.priors_of(documents)
    alpha = alphas[alpha_of, : table.n_topics]
    sums.period_draws = sum_by_period(documents, draws(found, alpha), weights, periods)
    if mixing.meaning is not None:
        sums.centre_counts = centre_counts(documents.nearest, found + alpha, weights, len(mixing.meaning))
    return sums


def expected_counts(
    corpus: Corpus, table: TopicTable, mixing: Mixing, knots: Ints, probe_words: Ints | None = None
) -> ExpectedCounts:
    """Read the topics in `table`, and gather counts at `knots`, which need not be the table's."""
    probe_words = np.zeros(0, np.int64) if probe_words is None else probe_words
    empty = partial(_empty, table, 0, len(knots), len(probe_words), corpus.documents.distinct_periods)
    sums = empty()
    for part in corpus.partial_sums(shard_expected_counts, table, mixing, knots, probe_words, start=empty):
        sums.add(part, corpus.backend.n_threads)
    return sums


def shard_period_counts(shard: Shard, table: TopicTable, mixing: Mixing, periods: Ints) -> Floats:
    return sum_by_period(shard.documents, run_estep(shard, table, mixing), shard.documents.weights, periods)


def period_topic_counts(corpus: Corpus, table: TopicTable, mixing: Mixing) -> Floats:
    """Tokens of each topic in each period that has documents. This is the text's own count: no weights apply."""
    whole = corpus.replace(weights=np.ones(len(corpus.documents)))
    return whole.sum(shard_period_counts, table, mixing, corpus.documents.distinct_periods)
