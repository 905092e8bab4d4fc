"""M2 = (α0+1) E2 - α0 m1 m1ᵀ = Σ_j p_j β_j β_jᵀ, as an operator.

E2 is the mean of x⊗x over pairs of distinct tokens in a document. Documents under three tokens take no part.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute import Corpus, Documents, Shard, simd
from chronotopics.compute.resident import beside, constant_beside, in_pieces, on_host
from chronotopics.compute.simd import LOOK_AHEAD, kernel, load, prefetch, store, zeros
from chronotopics.errors import ChronotopicsError

MIN_TOKENS = 3


class TupleWeights(NamedTuple):
    """Each document's weight u, and u divided by its number of ordered tokens, pairs and triples."""

    document: Floats
    single: Floats
    pair: Floats
    triple: Floats


def tuple_weights(documents: Documents) -> TupleWeights:
    """A document weighs as much as its tokens, times its own weight."""
    lengths = np.maximum(documents.lengths, MIN_TOKENS)
    single = np.where(documents.lengths >= MIN_TOKENS, documents.weights, 0.0)
    pair = single / (lengths - 1)
    return TupleWeights(single * lengths, single, pair, pair / (lengths - 2))


class SecondMoment(Protocol):
    @property
    def mean(self) -> Floats:
        """m1, of shape (n_words,)."""

    @property
    def deficit(self) -> Floats:
        """A vector d such that M2 + diag(d) has no negative eigenvalue."""

    def __matmul__(self, block: Floats) -> Floats:
        """M2 times a matrix of shape (n_words, n_columns)."""


@kernel
def _add_rows(
    indices: Ints, data: Floats, start: Any, stop: Any, block: Floats, out: Floats, at: Any, width: int
) -> None:
    """Add data[start:stop] @ block[indices[start:stop]] to row `at` of `out`, four rows at a time."""
    last, rest = len(data) - 1, stop - (stop - start) % 4
    for entry in range(start, rest, 4):
        a, b, c, d = indices[entry], indices[entry + 1], indices[entry + 2], indices[entry + 3]
        p, q, r, s = data[entry], data[entry + 1], data[entry + 2], data[entry + 3]
        ahead = min(entry + LOOK_AHEAD, last - 3)
        e, f, g, h = indices[ahead], indices[ahead + 1], indices[ahead + 2], indices[ahead + 3]
        for part in range(width):
            prefetch(block, e * width + part)
            prefetch(block, f * width + part)
            prefetch(block, g * width + part)
            prefetch(block, h * width + part)
            row = load(out, at * width + part) + load(block, a * width + part) * p
            row += load(block, b * width + part) * q
            row += load(block, c * width + part) * r
            store(out, at * width + part, row + load(block, d * width + part) * s)
    for entry in range(rest, stop):
        for part in range(width):
            row = load(block, indices[entry] * width + part) * data[entry]
            store(out, at * width + part, load(out, at * width + part) + row)


@kernel
def _project(indptr: Ints, indices: Ints, data: Floats, block: Floats, out: Floats, width: int) -> None:
    for doc in range(len(out)):
        _add_rows(indices, data, np.intp(indptr[doc]), np.intp(indptr[doc + 1]), block, out, doc, width)


def project(counts: Sparse, block: Floats) -> Floats:
    """counts @ block, for a padded block."""
    out = simd.aligned_zeros((counts.shape[0], block.shape[1]), block.dtype.type)
    _project(counts.indptr, counts.indices, counts.data, block, out, simd.width(block))
    return out


@kernel
def _outer_products(
    indptr: Ints,
    indices: Ints,
    data: Floats,
    weights: Floats,
    block: Floats,
    row: Floats,
    out: Floats,
    width: int,
) -> None:
    for doc in range(len(weights)):
        start, stop = np.intp(indptr[doc]), np.intp(indptr[doc + 1])
        for part in range(width):
            store(row, part, zeros(row))
        _add_rows(indices, data, start, stop, block, row, np.intp(0), width)
        for entry in range(start, stop):
            word, ahead = indices[entry] * width, indices[min(entry + LOOK_AHEAD, len(data) - 1)] * width
            weight = weights[doc] * data[entry]
            for part in range(width):
                prefetch(out, ahead + part)
                store(out, word + part, load(out, word + part) + load(row, part) * weight)


def outer_products(shard: Shard, block: Floats) -> Floats:
    """Σ_d w2 c (cᵀ block), in one pass, for a padded block."""
    counts, out = shard.counts, simd.aligned_zeros(block.shape, block.dtype.type)
    weights = tuple_weights(shard.documents).pair
    row = simd.aligned_zeros((1, block.shape[1]), block.dtype.type)
    _outer_products(counts.indptr, counts.indices, counts.data, weights, block, row, out, simd.width(block))
    return out


def sums_by_label(counts: Sparse, weights: Floats, labels: Ints, n_labels: int) -> Floats:
    """Σ_d weight_d c_d for each label, of shape (n_labels, n_words)."""
    sums = np.zeros((n_labels, counts.shape[1]))
    _sums_by_label(counts.indptr, counts.indices, counts.data, weights, labels.astype(np.int64), sums)
    return sums


@kernel
def _sums_by_label(
    indptr: Ints, indices: Ints, data: Floats, weights: Floats, labels: Ints, sums: Floats
) -> None:
    for doc in range(len(weights)):
        for entry in range(indptr[doc], indptr[doc + 1]):
            sums[labels[doc], indices[entry]] += weights[doc] * data[entry]


def word_sums(shard: Shard, era_starts: Ints) -> tuple[Floats, Floats]:
    """Σ w1 c and Σ w2 c in each era."""
    weights = tuple_weights(shard.documents)
    eras = np.searchsorted(era_starts, shard.documents.periods, side="right")
    n_eras = len(era_starts) + 1
    return (
        sums_by_label(shard.counts, weights.single, eras, n_eras),
        sums_by_label(shard.counts, weights.pair, eras, n_eras),
    )


@dataclass(frozen=True)
class EmpiricalSecondMoment:
    """M2 of a corpus, centred within eras.

    Centring on one mean would add α0 β Cov_t(p) βᵀ where prevalence changes over time.
    """

    corpus: Corpus
    alpha0: float
    era_starts: Ints  # the first period of each era but the first
    mass: float  # Σ u
    era_shares: Floats  # (n_eras,), sums to 1
    era_means: Floats  # (n_eras, n_words)
    era_diagonals: Floats  # (n_eras, n_words): Σ w2 c / Σ u

    @classmethod
    def of(cls, corpus: Corpus, alpha0: float, era_starts: Ints | None = None) -> "EmpiricalSecondMoment":
        era_starts = np.zeros(0, np.int64) if era_starts is None else era_starts
        singles, pairs = corpus.sum(word_sums, era_starts)
        masses = singles.sum(1)
        mass = float(masses.sum())
        if mass == 0:
            raise ChronotopicsError(
                f"No document has {MIN_TOKENS} or more tokens, which the method of moments needs. "
                "Use longer documents, or keep more words."
            )
        means = singles / np.where(masses > 0, masses, 1)[:, None]
        return cls(corpus, alpha0, era_starts, mass, masses / mass, means, pairs / mass)

    @property
    def mean(self) -> Floats:
        return self.era_shares @ self.era_means

    @cached_property
    def deficit(self) -> Floats:
        return np.asarray((self.alpha0 + 1) * self.era_diagonals.sum(0))

    def __matmul__(self, block: Floats) -> Floats:
        padded = simd.padded(block, np.float64) if on_host(block) else block
        result = self.corpus.sum(outer_products, padded)[:, : block.shape[1]]
        deficit, means = constant_beside(block, self.deficit), constant_beside(block, self.era_means)
        centring = beside(block, self.alpha0 * self.era_shares[:, None]) * (means @ block)

        def centre(words: slice) -> None:
            result[words, :] *= (self.alpha0 + 1) / self.mass
            result[words, :] -= deficit[words, None] * block[words, :] + means[:, words].T @ centring

        in_pieces(centre, block, self.corpus.backend.n_threads)
        return result
