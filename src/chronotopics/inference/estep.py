"""The E-step: φ_i ∝ β_i exp(ψ(γ)) and γ = α + Σ_i c_i φ_i (thesis, equation 9), one document at a time."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute import Corpus, Documents, Shard, simd
from chronotopics.compute.products import room_for_a_document, unpack
from chronotopics.compute.simd import (
    LANES,
    add_at,
    column_sums,
    eight_rows,
    inlined,
    kernel,
    load,
    load_columns,
    load_tile,
    maximum,
    prefetch,
    row_sums,
    store,
    take,
    total,
    zero_tile,
    zeros,
)
from chronotopics.inference.meaning import meaning_tokens
from chronotopics.knots import Placement, interpolate
from chronotopics.threads import in_threads

TINY = 1e-12  # added to every word's probability, so that a word which no topic has is merely uninformative
LEAST_ALPHA = 1e-6
NEXT_TO_NONE = 0.02  # of a token: exp(ψ) of less is lost beside TINY


def reordered(
    table: Floats, order: Ints, factor: Floats | float = 1.0, n_threads: int = 1, overwrite: bool = False
) -> Floats:
    """The topics `order` of a table of shape (n_knots, n_words, columns), times `factor`.

    To `overwrite` the table is safe because the result is no wider: a knot lands only on knots that have been read.
    """
    shape = (*table.shape[:2], len(order))
    result = table.reshape(-1)[: np.prod(shape)].reshape(shape) if overwrite else np.empty(shape, table.dtype)
    factors = np.broadcast_to(np.asarray(factor, table.dtype), shape)
    for knot, taken in enumerate(in_threads(lambda rows: rows.take(order, 1), list(table), n_threads)):
        np.multiply(taken, factors[knot], result[knot])
    return result


@dataclass(frozen=True)
class TopicTable:
    """Topics as the kernels read them: float32, on a padded last axis. A background is the last of them."""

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

    def probabilities(self, order: Ints | None = None, n_threads: int = 1, overwrite: bool = False) -> Floats:
        """(n_knots, n_words, n_topics), with the topics in `order`."""
        order = np.arange(self.n_topics) if order is None else order
        return reordered(self.rates, order, self.scales[:, None, order], n_threads, overwrite)


class Mixing(NamedTuple):
    """How a document's mixture is found."""

    periods: Ints
    alpha: Floats  # (len(periods), n_topics), interpolated between those periods
    iterations: int = 100
    tolerance: float = 1e-3  # on γ's mean change, in tokens
    discount: float | None = None  # None for exp(ψ(γ)); δ for the cheaper γ²/(γ + δ), which tends to γ - δ
    meaning: Floats | None = None  # (n_centres, n_topics): `centre_counts`, if the model has sentence vectors

    def priors(self, periods: Ints) -> Floats:
        """Padded α, which is positive even if α0 = 0."""
        return simd.padded(interpolate(self.alpha, self.periods, periods) + LEAST_ALPHA)

    def priors_of(self, documents: Documents) -> tuple[Floats, Ints]:
        """The same, with what their sentence vectors add, and each document's row in it."""
        alphas, rows = self.priors(documents.distinct_periods), documents.period_of
        if self.meaning is None or not documents.nearest.size:
            return alphas, rows
        own = alphas[rows, : self.alpha.shape[1]] + meaning_tokens(documents, self.meaning)
        return simd.padded(own), np.arange(len(rows))

    def regrouped(self, member: Floats) -> "Mixing":
        """`member` is (n_topics, n_groups)."""
        meaning = None if self.meaning is None else self.meaning @ member
        return self._replace(alpha=self.alpha @ member, meaning=meaning)


@inlined
def exp_digamma(x: float) -> float:
    """exp(ψ(x)), by ψ(x) = ψ(x + 4) - Σ 1/(x + i) and the asymptotic series."""
    y, ends = x + 3.5, x * (x + 3)
    inverses = (4 * x + 6) * (ends + 1) / (ends * (ends + 2))
    return (y + (1 / 24 - 37 / 5760 / (y * y)) / y) * math.exp(-inverses)


# A document's `block` holds its words' rows of the topics as tiles: (groups of eight words, width, 8, 8).
# `state` has these rows, each as long as a row of the topics.
_ALPHA, _THETA, _FOUND, _SUMS = range(4)


@inlined
def _gather(
    rows: Ints, n_groups: int, rates: Floats, scales: Floats, at: tuple[int, int, float], block: Floats
) -> None:
    """Copy the document's rows of the topics at its time into `block`, which stays in cache."""
    left, right, fraction = at
    width = block.shape[1]
    first, second = left * rates.shape[1] * width, right * rates.shape[1] * width
    for group in range(n_groups):
        words, ahead = eight_rows(rows, group), eight_rows(rows, min(group + 2, n_groups))
        for part in range(width):
            prefetch(rates, first + part, ahead)
            tile = (
                take(rates, first + part, words) * (load(scales, left * width + part) * (1 - fraction)) + TINY
            )
            if right != left:
                tile += take(rates, second + part, words) * (load(scales, right * width + part) * fraction)
            store(block, group * width + part, tile)


@inlined
def _weigh(counts: Floats, block: Floats, state: Floats, weights: Floats, group: int) -> None:
    """Each word's count over Σ β θ."""
    width, sums = block.shape[1], zero_tile(block)
    for part in range(width):
        sums += load_tile(block, group * width + part) * load(state, _THETA * width + part)
    store(weights, group, load(counts, group) / row_sums(sums))


@inlined
def _solve(
    counts: Floats,
    block: Floats,
    state: Floats,
    weights: Floats,
    n_groups: int,
    n_topics: int,
    rule: tuple[int, float, float],
    soon: tuple[Floats, Ints, int, int],
) -> None:
    """From α and a first θ in `state`, find θ and the topics' counts.

    This needs no memory outside the cache, so meanwhile it asks for the rows that `_scatter` will `soon` add to.
    """
    (iterations, tolerance, discount), (out, rows, first, second) = rule, soon
    width = block.shape[1]
    for part in range(width):
        store(state, _FOUND * width + part, zeros(state))
    for step in range(iterations):
        _weigh(counts, block, state, weights, 0)
        for group in range(n_groups):
            if group + 1 < n_groups:  # just ahead, so that a long document's block is fetched once
                _weigh(counts, block, state, weights, group + 1)
            columns = load_columns(weights, group)
            if out.size and 2 * step <= width:  # a cache line holds two vectors
                prefetch(out, first + 2 * step, eight_rows(rows, group))
                if second != first:
                    prefetch(out, second + 2 * step, eight_rows(rows, group))
            for part in range(width):
                found = column_sums(load_tile(block, group * width + part) * columns)
                store(state, _SUMS * width + part, load(state, _SUMS * width + part) + found)
        change = zeros(state)
        for part in range(width):
            previous = load(state, _FOUND * width + part)
            found = load(state, _SUMS * width + part) * load(state, _THETA * width + part)
            change += maximum(found - previous, previous - found)
            gamma = found + load(state, _ALPHA * width + part)
            if discount >= 0:
                gamma = gamma * gamma / (gamma + (discount + TINY))
            store(state, _THETA * width + part, gamma)
            store(state, _FOUND * width + part, found)
            store(state, _SUMS * width + part, zeros(state))
        if discount < 0:
            for topic in range(n_topics):
                tokens = np.float64(state[_THETA, topic])
                state[_THETA, topic] = TINY + (exp_digamma(tokens) if tokens > NEXT_TO_NONE else 0.0)
        if total(change) < tolerance * n_topics:
            break


class Scatter(NamedTuple):
    """Where expected counts go: `counts` is (n_knots, n_words, columns), or empty to keep none."""

    at: Placement
    weights: Floats
    counts: Floats
    held_documents: Ints
    probe_slots: Ints  # each word's place in `held_counts`, or -1
    held_counts: Floats


@inlined
def _scatter(
    doc: int, rows: Ints, n_groups: int, weights: Floats, block: Floats, state: Floats, to: Scatter
) -> None:
    left, right, fraction = to.at.left[doc], to.at.right[doc], to.at.fraction[doc]
    out, width = to.counts, block.shape[1]
    first, second = left * out.shape[1] * width, right * out.shape[1] * width
    earlier, later = to.weights[doc] * (1 - fraction), to.weights[doc] * fraction
    for group in range(n_groups):
        words, columns = eight_rows(rows, group), load_columns(weights, group)
        for part in range(width):
            tile = load_tile(block, group * width + part) * load(state, _THETA * width + part) * columns
            add_at(out, first + part, words, tile * earlier)
            if right != left:
                add_at(out, second + part, words, tile * later)


@inlined
def _scatter_held(doc: int, words: Ints, weights: Floats, block: Floats, state: Floats, to: Scatter) -> None:
    out, width, fraction = to.held_counts, block.shape[1], to.at.fraction[doc]
    for entry in range(len(words)):
        slot = to.probe_slots[words[entry]]
        if slot >= 0:
            place, weight = (entry & -LANES) * width + (entry & (LANES - 1)), to.weights[doc] * weights[entry]
            first, second = (
                (to.at.left[doc] * out.shape[1] + slot) * width,
                (to.at.right[doc] * out.shape[1] + slot) * width,
            )
            for part in range(width):
                row = load(block, place + part * LANES) * load(state, _THETA * width + part) * weight
                store(out, first + part, load(out, first + part) + row * (1 - fraction))
                store(out, second + part, load(out, second + part) + row * fraction)


@kernel
def _estep(
    csr: tuple[Ints, Ints, Floats],
    rates: Floats,
    scales: Floats,
    at: Placement,
    priors: tuple[Floats, Floats, Ints],
    n_topics: int,
    rule: tuple[int, float, float],
    to: Scatter,
    scratch: tuple[Ints, Floats, Floats, Floats, Floats],
    topic_counts: Floats,
) -> None:
    (indptr, indices, _), (alphas, first_theta, prior_of) = csr, priors
    rows, counts, weights, block, state = scratch
    width, per_knot = block.shape[1], block.shape[1] * rates.shape[1]
    for doc in range(len(prior_of)):
        if to.counts.size and not to.weights[doc]:
            continue
        n_groups = unpack(csr, doc, width, rows, counts)
        _gather(rows, n_groups, rates, scales, (at.left[doc], at.right[doc], at.fraction[doc]), block)
        for part in range(width):
            store(state, _ALPHA * width + part, load(alphas, prior_of[doc] * width + part))
            store(state, _THETA * width + part, load(first_theta, part))
        soon = to.counts, rows, to.at.left[doc] * per_knot, to.at.right[doc] * per_knot
        _solve(counts, block, state, weights, n_groups, n_topics, rule, soon)
        for part in range(width):
            store(topic_counts, doc * width + part, load(state, _FOUND * width + part))
        if to.counts.size:
            for group in range(n_groups):
                _weigh(counts, block, state, weights, group)
            _scatter(doc, rows, n_groups, weights, block, state, to)
            if to.held_documents[doc] and to.held_counts.size:
                _scatter_held(doc, indices[indptr[doc] : indptr[doc + 1]], weights, block, state, to)


def posterior_of(
    shard: Shard, table: TopicTable, mixing: Mixing, to: Scatter | None = None
) -> tuple[Floats, Floats]:
    """Each document's tokens by topic and its α, whose sum is γ. Both are padded."""
    at, counts = shard.documents.placed(table.knots), shard.counts
    table.check_columns(counts)
    if to is None:
        nothing = np.zeros((0, 0, 0), np.float32)
        to = Scatter(
            at, np.zeros(0, np.float32), nothing, np.zeros(0, np.int8), np.zeros(0, np.int32), nothing
        )
    alphas, alpha_of = mixing.priors_of(shard.documents)
    rule = (
        mixing.iterations,
        float(mixing.tolerance),
        -1.0 if mixing.discount is None else float(mixing.discount),
    )
    csr, width = (counts.indptr, counts.indices, counts.data), simd.width(table.rates)
    first_theta = simd.padded(np.ones((1, table.n_topics)))
    rows, values = room_for_a_document(counts)
    shapes = values.shape, (len(rows) // LANES, width, LANES, LANES), (_SUMS + 1, width * LANES)
    weights, block, state = map(simd.aligned_zeros, shapes)
    scratch, priors = (rows, values, weights, block, state), (alphas, first_theta, alpha_of)
    found = np.zeros((len(alpha_of), width * LANES), np.float32)
    _estep(csr, table.rates, table.scales, at, priors, table.n_topics, rule, to, scratch, found)
    return found, alphas.take(alpha_of, axis=0)


def run_estep(shard: Shard, table: TopicTable, mixing: Mixing, to: Scatter | None = None) -> Floats:
    """Each document's tokens by topic."""
    return posterior_of(shard, table, mixing, to)[0][:, : table.n_topics]


def shard_gamma(shard: Shard, table: TopicTable, mixing: Mixing) -> Floats:
    return np.asarray(np.add(*posterior_of(shard, table, mixing))[:, : table.n_topics])


def infer_gamma(corpus: Corpus, table: TopicTable, mixing: Mixing) -> Floats:
    """γ of shape (n_docs, n_topics), in the caller's order."""
    return corpus.in_callers_order(corpus.gather(shard_gamma, table, mixing))
