import numpy as np
import pytest

from chronotopics.moments import tall
from chronotopics.threads import ROWS_PER_PIECE

# One piece; whole pieces; a last piece with fewer rows than columns.
HEIGHTS = [12, 2 * ROWS_PER_PIECE, 2 * ROWS_PER_PIECE + 3]


@pytest.mark.parametrize("n_rows", HEIGHTS)
def test_products_in_pieces_equal_whole_ones(n_rows):
    rng = np.random.default_rng(n_rows)
    first, second, small = rng.normal(size=(n_rows, 8)), rng.normal(size=(n_rows, 5)), rng.normal(size=(8, 3))
    np.testing.assert_allclose(tall.times(first, small, 2), first @ small, atol=1e-12)
    np.testing.assert_allclose(tall.inner(first, second, 2), first.T @ second, atol=1e-10)


@pytest.mark.parametrize("n_rows", HEIGHTS)
@pytest.mark.parametrize("smallest", [1, 1e-2, 1e-10, 0])
def test_the_basis_is_orthonormal_and_spans_the_block(n_rows, smallest):
    rng = np.random.default_rng(n_rows)
    rotation = np.linalg.qr(rng.normal(size=(8, 8)))[0]
    block = (rng.normal(size=(n_rows, 8)) * [1, 1, 1, 1, 1, 1, smallest, smallest]) @ rotation
    basis = tall.orthonormal(block, 3)
    np.testing.assert_allclose(basis.T @ basis, np.eye(8), atol=1e-9)
    np.testing.assert_allclose(basis @ (basis.T @ block), block, atol=1e-9)
    np.testing.assert_array_equal(basis, tall.orthonormal(block, 1))
