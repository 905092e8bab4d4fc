"""Mini-batches of documents, each an unbiased estimate of T that is contracted without being formed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute import Shard
from chronotopics.moments.second import EmpiricalSecondMoment, tuple_weights


@dataclass(frozen=True)
class Batch:
    """The mean of T_x over a few documents. The terms for a repeated word stay in word space."""

    counts: Sparse  # (n_docs, n_entries): a column for each entry, so that its word is a row of `rows`
    rows: Floats  # W_i
    means: Floats  # Wᵀ m1 of each document's era
    alpha0: float

    @classmethod
    def of(cls, counts: Sparse, matrix: Floats, means: Floats, alpha0: float) -> "Batch":
        by_entry = counts.data.astype(matrix.dtype), np.arange(counts.nnz), counts.indptr
        return cls(
            sp.csr_array(by_entry, shape=(len(means), counts.nnz)), matrix[counts.indices], means, alpha0
        )

    def contract(self, vectors: Floats) -> Floats:
        """T(I, v_j, v_j) for each column."""
        counts, alpha0, vectors = self.counts, self.alpha0, vectors.astype(self.rows.dtype)
        lengths = counts.sum(1)[:, None]
        pair = 1 / (len(lengths) * lengths * (lengths - 1))
        triple = (alpha0 + 1) * (alpha0 + 2) / 2 * pair / (lengths - 2)
        mixed = alpha0 * (alpha0 + 1) / 2 * pair

        whitened, by_word = counts @ self.rows, self.rows @ vectors
        along, mean_along, squares = whitened @ vectors, self.means @ vectors, by_word * by_word
        pairs = along**2 - counts @ squares  # over distinct tokens
        by_word *= counts.T @ (mixed * mean_along - triple * along)
        squares *= counts.T @ triple
        by_word += squares
        return np.asarray(
            whitened.T @ (triple * pairs - 2 * mixed * mean_along * along)
            + self.means.T @ (alpha0**2 / len(lengths) * mean_along**2 - mixed * pairs)
            + 2 * (self.rows.T @ by_word),
            float,
        )


def _counts(shard: Shard) -> Sparse:
    return shard.counts


def _draw(moment: EmpiricalSecondMoment, shape: tuple[int, int], rng: np.random.Generator) -> Ints:
    """Documents in proportion to their weight in T. They are lined up by content, so their order has no say."""
    documents = moment.corpus.documents
    weights = tuple_weights(documents).document
    order = np.lexsort((documents.sources, documents.keys, documents.periods))
    edges = np.cumsum(weights[order])
    return np.asarray(order[np.searchsorted(edges, rng.random(shape) * edges[-1], side="right")])


def draw_batches(
    moment: EmpiricalSecondMoment, matrix: Floats, n_batches: int, size: int, rng: np.random.Generator
) -> Iterator[Batch]:
    counts = sp.vstack(list(moment.corpus.map(_counts)), format="csr")
    eras = np.searchsorted(moment.era_starts, moment.corpus.documents.periods, side="right")
    # A batch's noise is far above single precision's.
    matrix, means = (each.astype(np.float32) for each in (matrix, moment.era_means @ matrix))
    for docs in _draw(moment, (n_batches, size), rng):
        yield Batch.of(counts[docs], matrix, means[eras[docs]], moment.alpha0)
