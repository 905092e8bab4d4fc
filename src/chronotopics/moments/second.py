"""M2 = (α0+1) E2 - α0 m1 m1ᵀ = Σ_j p_j β_j β_jᵀ, as an operator.

E2 is the mean of x⊗x over pairs of distinct tokens in a document. Documents under three tokens take no part.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute import Corpus, Documents, Shard, simd
from chronotopics.compute.products import project as project  # the map of the papers names it here
from chronotopics.compute.products import there_and_back
from chronotopics.compute.resident import beside, constant_beside, dot, in_pieces, on_host
from chronotopics.compute.simd import kernel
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


def outer_products(shard: Shard, block: Floats) -> Floats:
    """Σ_d w2 c (cᵀ block), for a padded block."""
    return there_and_back(shard.counts, tuple_weights(shard.documents).pair, block)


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

    def on_words(self, words: Ints) -> "EmpiricalSecondMoment":
        """Those rows and columns of M2."""
        means, diagonals = (each.take(words, axis=1) for each in (self.era_means, self.era_diagonals))
        return replace(self, corpus=self.corpus.on_words(words), era_means=means, era_diagonals=diagonals)

    @property
    def mean(self) -> Floats:
        return self.era_shares @ self.era_means

    @cached_property
    def deficit(self) -> Floats:
        return np.asarray((self.alpha0 + 1) * self.era_diagonals.sum(0))

    def __matmul__(self, block: Floats) -> Floats:
        ready = not on_host(block) or (simd.is_padded(block) and block.dtype == np.float64)
        padded = block if ready else simd.padded(block, np.float64)
        result = self.corpus.sum(outer_products, padded)[:, : block.shape[1]]
        deficit, means = constant_beside(block, self.deficit), constant_beside(block, self.era_means)
        centring = beside(block, self.alpha0 * self.era_shares[:, None]) * dot(means, block)

        def centre(words: slice) -> None:
            result[words, :] *= (self.alpha0 + 1) / self.mass
            result[words, :] -= deficit[words, None] * block[words, :] + means[:, words].T @ centring

        in_pieces(centre, block, self.corpus.backend.n_threads)
        return result
