"""Products of sparse counts with dense blocks, eight entries at a time."""

import numpy as np

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute import simd
from chronotopics.compute.simd import (
    LANES,
    add_at,
    column_sums,
    eight_rows,
    inlined,
    kernel,
    load,
    load_columns,
    prefetch,
    store,
    take,
)


def room_for_a_document(counts: Sparse, dtype: type[np.floating] = np.float32) -> tuple[Ints, Floats]:
    """The `rows` and `values` that `unpack` fills, with a spare group for kernels that look ahead."""
    size = (int(np.diff(counts.indptr).max(initial=0)) // LANES + 2) * LANES
    return np.zeros(size, np.intp), simd.aligned_zeros((size,), dtype)


@inlined
def unpack(csr: tuple[Ints, Ints, Floats], doc: int, width: int, rows: Ints, values: Floats) -> int:
    """The number of a document's groups of eight entries. Word 0, with no count, fills the last."""
    indptr, indices, data = csr
    # Numba does not test an unsigned index for counting from the end.
    start, size = np.uintp(indptr[doc]), np.uintp(indptr[doc + 1] - indptr[doc])
    for entry in range(size):
        rows[entry], values[entry] = indices[start + entry] * width, data[start + entry]
    for entry in range(np.uintp(LANES)):
        rows[size + entry], values[size + entry] = 0, 0
    return (int(np.intp(size)) + LANES - 1) >> 3


@kernel
def _products(
    csr: tuple[Ints, Ints, Floats],
    block: Floats,
    by_doc: Floats,
    weights: Floats,
    by_word: Floats,
    room: tuple[Ints, Floats],
) -> None:
    """by_doc += counts @ block, and then by_word += countsᵀ @ (weights × by_doc), unless that is empty."""
    (rows, values), width = room, by_doc.shape[1] >> 3
    for doc in range(len(by_doc)):
        n_groups = unpack(csr, doc, width, rows, values)
        for group in range(n_groups):
            words, ahead, columns = (
                eight_rows(rows, group),
                eight_rows(rows, group + 1),
                load_columns(values, group),
            )
            for part in range(width):
                prefetch(block, part, ahead)
                found = column_sums(take(block, part, words) * columns)
                store(by_doc, doc * width + part, load(by_doc, doc * width + part) + found)
        for group in range(n_groups if by_word.size else 0):
            words, ahead, columns = (
                eight_rows(rows, group),
                eight_rows(rows, group + 1),
                load_columns(values, group),
            )
            for part in range(width):
                prefetch(by_word, part, ahead)
                add_at(by_word, part, words, columns * (load(by_doc, doc * width + part) * weights[doc]))


def _run(counts: Sparse, block: Floats, weights: Floats, n_words: int) -> tuple[Floats, Floats]:
    n_columns, dtype = LANES * simd.width(block), block.dtype.type
    by_doc, by_word = (simd.aligned_zeros((size, n_columns), dtype) for size in (counts.shape[0], n_words))
    csr = counts.indptr, counts.indices, counts.data
    _products(csr, block, by_doc, weights, by_word, room_for_a_document(counts, dtype))
    return by_doc, by_word


def project(counts: Sparse, block: Floats) -> Floats:
    """counts @ block, for a padded block."""
    return _run(counts, block, np.zeros(0), 0)[0]


def there_and_back(counts: Sparse, weights: Floats, block: Floats) -> Floats:
    """countsᵀ @ diag(weights) @ counts @ block, in one pass, for a padded block."""
    return _run(counts, block, weights, counts.shape[1])[1]
