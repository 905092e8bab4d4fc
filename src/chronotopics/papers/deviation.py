"""Frobenius distances between raw moments (α0 = 0) of sets of documents, exactly and without forming a moment.

A document's sum over triples of distinct tokens is a tensor whose entries are falling factorials of its counts.
For documents a and b, let p, q and r be the products of their first, second and third falling factorials, word
by word, and S = Σ p. Then their pairs have the inner product S² + Σ (q - p²), and their triples
S³ + 3 S Σ (q - p²) + Σ (r - 3 q p + 2 p³).
"""

import numpy as np
import scipy.sparse as sp

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute.simd import kernel


@kernel
def _inner_products(
    by_doc: tuple[Ints, Ints, Floats],
    by_word: tuple[Ints, Ints, Floats],
    weights: tuple[Floats, Floats],
    cells: Ints,
    sums: Floats,
    products: Floats,
) -> None:
    """Over pairs with b ≤ a, counting b = a by half."""
    (doc_starts, words, counts), (word_starts, docs, other_counts) = by_doc, by_word
    pair, triple = weights
    for a in range(len(pair)):
        sums[: a + 1] = 0
        for entry in range(doc_starts[a], doc_starts[a + 1]):
            for other in range(word_starts[words[entry]], word_starts[words[entry] + 1]):
                b, x, y = docs[other], counts[entry], other_counts[other]
                if b > a:
                    break
                p = x * y
                q = p * (x - 1) * (y - 1)
                sums[b, 0] += p
                sums[b, 1] += q - p * p
                sums[b, 2] += q * (x - 2) * (y - 2) - 3 * q * p + 2 * p * p * p
        for b in range(a + 1):
            s, second, third, half = sums[b, 0], sums[b, 1], sums[b, 2], 0.5 if a == b else 1.0
            products[0, cells[a], cells[b]] += half * pair[a] * pair[b] * (s * s + second)
            products[1, cells[a], cells[b]] += (
                half * triple[a] * triple[b] * (s * (s * s + 3 * second) + third)
            )


class CellMoments:
    """Documents of three or more tokens, in numbered cells. Each weighs the same, as in the report's appendix B."""

    def __init__(self, counts: Sparse, cells: Ints) -> None:
        rows, columns = sp.csr_array(counts, dtype=float), sp.csc_array(counts, dtype=float)
        columns.sort_indices()
        by_doc, by_word = ((m.indptr.astype(int), m.indices.astype(int), m.data) for m in (rows, columns))
        lengths, half = rows.sum(1), np.zeros((2, cells.max() + 1, cells.max() + 1))
        pair = 1 / (lengths * (lengths - 1))
        _inner_products(
            by_doc, by_word, (pair, pair / (lengths - 2)), cells.astype(int), np.zeros((len(pair), 3)), half
        )
        self.products, self.sizes = half + half.swapaxes(1, 2), np.bincount(cells)

    def distances(self, first: Ints, second: Ints) -> Floats:
        """‖M2 - M2'‖ and ‖M3 - M3'‖, between the documents of two lists of cells."""
        weights = np.zeros(len(self.sizes))
        weights[first] += 1 / self.sizes[first].sum()
        weights[second] -= 1 / self.sizes[second].sum()
        return np.asarray(np.sqrt(np.maximum(self.products @ weights @ weights, 0)))
