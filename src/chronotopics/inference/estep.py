"""The E-step: φ_i ∝ β_i exp(ψ(γ)) and γ = α + Σ_i c_i φ_i (thesis, equation 9), one document at a time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute import Corpus, Shard, simd
from chronotopics.compute.backends import by_rows
from chronotopics.compute.simd import LOOK_AHEAD, Width, kernel, load, maximum, prefetch, store, total, zeros
from chronotopics.knots import Placement, interpolate, place

TINY = 1e-12  # added to every word's probability, so that a word which no topic has is merely uninformative
LEAST_ALPHA = 1e-6
# θ starts at 1, but here where α is 0: only a document that is plainly on its subject then gets a dead topic.
DEAD_START = 1 / 512


def reordered(table: Floats, order: Ints, factor: Floats | float = 1.0, n_threads: int = 1) -> Floats:
    """The topics `order` of a table of shape (n_knots, n_words, columns), times `factor`."""
    result = np.empty((*table.shape[:2], len(order)), table.dtype)
    by_rows(
        lambda words: np.multiply(table[:, words].take(order, 2), factor, result[:, words]),
        table.shape[1],
        n_threads,
    )
    return result


@dataclass(frozen=True)
class TopicTable:
    """Topics as the kernels read them: float32, with the topics on a padded last axis."""

    knots: Ints
    rates: Floats  # (n_knots, n_words, columns)
    scales: Floats  # (n_knots, columns): rates times scales sum to 1 over words; 0 in the padding
    n_topics: int

    @classmethod
    def of(cls, knots: Ints, topics: Floats) -> "TopicTable":
        """From probabilities of shape (n_knots, n_words, n_topics)."""
        n_topics = topics.shape[2]
        return cls(knots, simd.padded(topics), simd.padded(np.ones((len(knots), n_topics))), n_topics)

    def check_columns(self, counts: Sparse) -> None:
        """The kernels check no bounds."""
        if counts.shape[1] != self.rates.shape[1]:
            raise ValueError(f"counts have {counts.shape[1]} words, and the topics {self.rates.shape[1]}")

    def probabilities(self, order: Ints | None = None, n_threads: int = 1) -> Floats:
        """(n_knots, n_words, n_topics), with the topics in `order`."""
        order = np.arange(self.n_topics) if order is None else order
        return reordered(self.rates, order, self.scales[:, None, order], n_threads)


class Mixing(NamedTuple):
    """How a document's mixture is found."""

    periods: Ints
    alpha: Floats  # (len(periods), n_topics), interpolated between those periods
    iterations: int = 100
    tolerance: float = 1e-3  # on γ's mean change, in tokens
    discount: float | None = None  # None for exp(ψ(γ)); δ for the cheaper γ²/(γ + δ), which tends to γ - δ

    def priors(self, periods: Ints) -> tuple[Floats, Ints]:
        """Padded α for each distinct period, and each document's row in it. It is positive even if α0 = 0."""
        distinct, rows = np.unique(periods, return_inverse=True)
        return simd.padded(interpolate(self.alpha, self.periods, distinct) + LEAST_ALPHA), rows


@kernel
def exp_digamma(x: float) -> float:
    """exp(ψ(x)), by ψ(x) = ψ(x + 4) - Σ 1/(x + i) and the asymptotic series."""
    y = x + 3.5
    return float(
        (y + (1 / 24 - 37 / 5760 / (y * y)) / y) * np.exp(-1 / x - 1 / (x + 1) - 1 / (x + 2) - 1 / (x + 3))
    )


@kernel
def _gather(
    words: Ints, rates: Floats, scales: Floats, at: tuple[int, int, float], block: Floats, width: Width
) -> None:
    """Copy the document's rows of the topics at its time into `block`, which stays in cache."""
    left, right, fraction = at
    first, second = left * rates.shape[1], right * rates.shape[1]
    earlier, later = load(scales, left, width) * (1 - fraction), load(scales, right, width) * fraction
    for entry in range(len(words)):
        ahead = words[min(entry + LOOK_AHEAD, len(words) - 1)]
        prefetch(rates, first + ahead, width)
        row = load(rates, first + words[entry], width) * earlier + TINY
        if right != left:
            prefetch(rates, second + ahead, width)
            row += load(rates, second + words[entry], width) * later
        store(block, entry, row)


@kernel
def _solve(
    counts: Floats, block: Floats, state: Floats, n_topics: int, rule: tuple[int, float, float], width: Width
) -> None:
    """`state` has the rows α, θ and the topics' counts; the last two are found here."""
    iterations, tolerance, discount = rule
    alpha, theta = load(state, 0, width), load(state, 1, width)
    found = zeros(state, width)
    for _ in range(iterations):
        previous, found = found, zeros(state, width)
        for entry in range(len(counts)):
            row = load(block, entry, width)
            found += row * (counts[entry] / total(row * theta))
        found *= theta
        gamma = found + alpha
        if discount >= 0:
            theta = gamma * gamma / (gamma + (discount + TINY))
        else:
            store(state, 1, gamma)
            for topic in range(n_topics):
                state[1, topic] = exp_digamma(np.float64(state[1, topic])) + TINY
            theta = load(state, 1, width)
        if total(maximum(found - previous, previous - found)) < tolerance * n_topics:
            break
    store(state, 1, theta)
    store(state, 2, found)


class Scatter(NamedTuple):
    """Where expected counts go: `counts` is (n_knots, n_words, columns), or empty to keep none."""

    at: Placement
    weights: Floats
    counts: Floats
    held_documents: Ints
    probe_slots: Ints  # each word's place in `held_counts`, or -1
    held_counts: Floats


@kernel
def _add(
    counts: Floats, left: int, right: int, fraction: float, word: int, row: Floats, width: Width
) -> None:
    first, second = left * counts.shape[1] + word, right * counts.shape[1] + word
    store(counts, first, load(counts, first, width) + row * (1 - fraction))
    if right != left:
        store(counts, second, load(counts, second, width) + row * fraction)


@kernel
def _scatter(
    doc: int, words: Ints, counts: Floats, block: Floats, state: Floats, to: Scatter, width: Width
) -> None:
    theta, out, held_out, slots = load(state, 1, width), to.counts, to.held_counts, to.probe_slots
    left, right, fraction = to.at.left[doc], to.at.right[doc], to.at.fraction[doc]
    weight, held = to.weights[doc], to.held_documents[doc]
    for entry in range(len(words)):
        ahead = words[min(entry + LOOK_AHEAD, len(words) - 1)]
        prefetch(out, left * out.shape[1] + ahead, width)
        prefetch(out, right * out.shape[1] + ahead, width)
        row = load(block, entry, width) * theta
        row *= weight * counts[entry] / total(row)
        _add(out, left, right, fraction, words[entry], row, width)
        if held and slots[words[entry]] >= 0:
            _add(held_out, left, right, fraction, slots[words[entry]], row, width)


@kernel
def _estep(
    csr: tuple[Ints, Ints, Floats],
    rates: Floats,
    scales: Floats,
    at: Placement,
    alphas: Floats,
    alpha_of: Ints,
    n_topics: int,
    rule: tuple[int, float, float],
    to: Scatter,
    width: Width,
) -> Floats:
    indptr, indices, data = csr
    n_docs, n_columns = len(alpha_of), rates.shape[2]
    topic_counts = np.empty((n_docs, n_columns), np.float32)
    block, state = (
        np.empty((np.diff(indptr).max(), n_columns), np.float32),
        np.zeros((3, n_columns), np.float32),
    )
    for doc in range(n_docs):
        words, counts = indices[indptr[doc] : indptr[doc + 1]], data[indptr[doc] : indptr[doc + 1]]
        _gather(words, rates, scales, (at.left[doc], at.right[doc], at.fraction[doc]), block, width)
        store(state, 0, load(alphas, alpha_of[doc], width))
        for topic in range(n_topics):
            state[1, topic] = 1.0 if state[0, topic] > np.float32(LEAST_ALPHA) else DEAD_START
        _solve(counts, block, state, n_topics, rule, width)
        store(topic_counts, doc, load(state, 2, width))
        if to.counts.size:
            _scatter(doc, words, counts, block, state, to, width)
    return topic_counts


def run_estep(shard: Shard, table: TopicTable, mixing: Mixing, to: Scatter | None = None) -> Floats:
    """Each document's tokens by topic, γ - α."""
    at, counts = place(shard.documents.periods, table.knots), shard.counts
    table.check_columns(counts)
    if to is None:
        nothing = np.zeros((0, 0, 0), np.float32)
        to = Scatter(
            at, np.zeros(0, np.float32), nothing, np.zeros(0, np.int8), np.zeros(0, np.int32), nothing
        )
    alphas, alpha_of = mixing.priors(shard.documents.periods)
    rule = (
        mixing.iterations,
        float(mixing.tolerance),
        -1.0 if mixing.discount is None else float(mixing.discount),
    )
    csr, width = (counts.indptr, counts.indices, counts.data), simd.width(table.rates)
    found = _estep(csr, table.rates, table.scales, at, alphas, alpha_of, table.n_topics, rule, to, width)
    return found[:, : table.n_topics]


def shard_gamma(shard: Shard, table: TopicTable, mixing: Mixing) -> Floats:
    alphas, alpha_of = mixing.priors(shard.documents.periods)
    return np.asarray(run_estep(shard, table, mixing) + alphas[alpha_of, : table.n_topics])


def infer_gamma(corpus: Corpus, table: TopicTable, mixing: Mixing) -> Floats:
    """γ of shape (n_docs, n_topics), in the caller's order."""
    return corpus.in_callers_order(corpus.gather(shard_gamma, table, mixing))
