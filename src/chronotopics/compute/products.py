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
    store,
    take,
)


def room_for_a_document(counts: Sparse, dtype: type[np.floating] = np.float32) -> tuple[Ints, Floats]:
    """The `rows` and `values` that `unpack` fills."""
    size = (int(np.diff(counts.indptr).max(initial=0)) // LANES + 2) * LANES
    return np.zeros(size, np.intp), simd.aligned_zeros((size,), dtype)


@inlined
def unpack(csr: tuple[Ints, Ints, Floats], doc: int, width: int, rows: Ints, values: Floats) -> int:
    """The number of a document's groups of eight entries. Word 0, with no count, fills the last."""
    indptr, indices, data = csr
    start, size = (
        np.uintp(indptr[doc]),
        np.uintp(indptr[doc + 1] - indptr[doc]),
    )  # unsigned indices never wrap
    for entry in range(size):
        rows[entry], values[entry] = indices[start + entry] * width, data[start + entry]
    for entry in range(np.uintp(LANES)):
        rows[size + entry], values[size + entry] = 0, 0
    return (int(np.intp(size)) + LANES - 1) >> 3


@kernel
def _product(
    csr: tuple[Ints, Ints, Floats], by_word: Floats, by_doc: Floats, rows: Ints, values: Floats, spread: bool
) -> None:
    width = by_word.shape[1] >> 3
    for doc in range(len(by_doc)):
        for group in range(unpack(csr, doc, width, rows, values)):
            words, columns = eight_rows(rows, group), load_columns(values, group)
            for part in range(width):
                own = load(by_doc, doc * width + part)
                if spread:
                    add_at(by_word, part, words, columns * own)
                else:
                    store(by_doc, doc * width + part, own + column_sums(take(by_word, part, words) * columns))


def _multiply(counts: Sparse, block: Floats, spread: bool) -> Floats:
    simd.width(block)
    out = simd.aligned_zeros((counts.shape[spread], block.shape[1]), block.dtype.type)
    by_word, by_doc = (out, block) if spread else (block, out)
    csr = counts.indptr, counts.indices, counts.data
    _product(csr, by_word, by_doc, *room_for_a_document(counts, block.dtype.type), spread)
    return out


def project(counts: Sparse, block: Floats) -> Floats:
    """counts @ block, for a padded block."""
    return _multiply(counts, block, spread=False)


def spread(counts: Sparse, block: Floats) -> Floats:
    """countsᵀ @ block, for a padded block."""
    return _multiply(counts, block, spread=True)
