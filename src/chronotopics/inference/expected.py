"""One pass over the documents: expected counts of each word in each topic, at each knot."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import HELD_FOLD, Corpus, Shard
from chronotopics.compute.resident import in_pieces, zeros_beside
from chronotopics.compute.simd import kernel
from chronotopics.inference.estep import Mixing, Scatter, TopicTable, posterior_of
from chronotopics.inference.meaning import centre_counts
from chronotopics.inference.prior import draws
from chronotopics.knots import place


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
        if weights[doc]:
            for column in range(sums.shape[1]):
                sums[np.uintp(labels[doc]), column] += weights[doc] * rows[doc, column]


def shard_expected_counts(
    shard: Shard, table: TopicTable, mixing: Mixing, knots: Ints, probe_words: Ints
) -> ExpectedCounts:
    documents, n_topics = shard.documents, table.n_topics
    periods = documents.distinct_periods
    (first, _), (_, last), _ = place(periods[[0, -1]], knots)
    sums = _empty(table, int(first), int(last - first) + 1, len(probe_words), periods)
    slots = np.full(table.rates.shape[1], -1, np.int32)
    slots[probe_words] = np.arange(len(probe_words))
    held, weights = (documents.folds == HELD_FOLD).view(np.int8), documents.weights.astype(np.float32)
    to = Scatter(documents.placed(knots[first:]), weights, sums.counts, held, slots, sums.held_counts)
    found, alpha = posterior_of(shard, table, mixing, to)
    _add_rows(found, weights, documents.period_of, sums.period_counts)
    _add_rows(found, weights * held, documents.period_of, sums.held_period_counts)
    with np.errstate(invalid="ignore"):  # in the padding, which is quicker to keep
        _add_rows(draws(found, alpha), weights, documents.period_of, sums.period_draws)
    if mixing.meaning is not None:
        gamma = (found + alpha)[:, :n_topics]
        sums.centre_counts = centre_counts(documents.nearest, gamma, weights, len(mixing.meaning))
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
    sums, labels = np.zeros((len(periods), table.n_topics)), np.searchsorted(periods, shard.documents.periods)
    _add_rows(posterior_of(shard, table, mixing)[0], shard.documents.weights.astype(np.float32), labels, sums)
    return sums


def period_topic_counts(corpus: Corpus, table: TopicTable, mixing: Mixing) -> Floats:
    """Tokens of each topic in each period that has documents. This is the text's own count: no weights apply."""
    whole = corpus.replace(weights=np.ones(len(corpus.documents)))
    return whole.sum(shard_period_counts, table, mixing, corpus.documents.distinct_periods)
