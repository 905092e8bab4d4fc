import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numba import njit
from numba.core.dispatcher import Dispatcher

from chronotopics import TemporalLDA
from chronotopics.compute import simd
from chronotopics.compute.corpus import kernel_ready
from chronotopics.compute.products import project, there_and_back
from chronotopics.compute.simd import (
    add_at,
    column_sums,
    eight_rows,
    load,
    load_columns,
    load_tile,
    maximum,
    prefetch,
    put,
    row_sums,
    store,
    take,
    total,
    zero_tile,
    zeros,
)
from chronotopics.corpus.planted import plant


@njit
def arithmetic(a, b, out):
    tile = zero_tile(a)
    tile += maximum(load_tile(a, 1) * load(b, 0) - 2, load_columns(b, 1) / 3.0)
    store(out, 0, tile / (load_tile(a, 0) + 5))
    store(out, 8, row_sums(tile))
    store(out, 9, column_sums(tile))
    return total(zeros(a) + column_sums(tile))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_vectors_and_tiles_compute_as_numpy_does(dtype):
    a, b = np.random.default_rng(0).uniform(0, 3, (2, 16, 8)).astype(dtype)
    out = np.zeros((10, 8), dtype)
    tile = np.maximum(a[8:] * b[0] - 2, b[1][:, None] / 3)
    assert arithmetic(a, b, out) == pytest.approx(tile.sum(), rel=1e-6)
    np.testing.assert_allclose(out, [*(tile / (a[:8] + 5)), tile.sum(1), tile.sum(0)], rtol=1e-5)


@njit
def by_rows(a, rows, added, replaced):
    chosen = eight_rows(rows, 1)
    prefetch(a, 1, chosen)
    add_at(added, 1, chosen, take(a, 1, chosen) * 2)
    put(replaced, 1, chosen, take(a, 1, chosen))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_scattered_rows_are_read_and_added_to_even_when_they_repeat(dtype):
    a = np.random.default_rng(0).uniform(0, 3, (16, 8)).astype(dtype)
    rows, (added, replaced, expected) = (
        np.array([0] * 8 + [14, 2, 2, 7, 0, 2, 9, 0]),
        np.zeros((3, 16, 8), dtype),
    )
    by_rows(a, rows, added, replaced)
    np.add.at(expected, rows[8:] + 1, 2 * a[rows[8:] + 1])
    np.testing.assert_allclose(added, expected, rtol=1e-6)
    np.testing.assert_array_equal(replaced, a * (expected > 0))


@given(st.integers(0, 6), st.integers(1, 30), st.integers(1, 3), st.floats(0, 1))
def test_products_with_counts_match_scipys(n_docs, n_words, width, density):
    rng = np.random.default_rng(0)
    counts = kernel_ready(
        sp.csr_array(rng.integers(1, 5, (n_docs, n_words)) * (rng.random((n_docs, n_words)) < density))
    )
    block, weights = rng.standard_normal((n_words, 8 * width)), rng.random(n_docs)
    np.testing.assert_allclose(project(counts, block), counts @ block, atol=1e-10)
    expected = counts.T @ (weights[:, None] * (counts @ block))
    np.testing.assert_allclose(there_and_back(counts, weights, block), expected, atol=1e-9)


def test_another_number_of_topics_compiles_nothing():
    def compiled_after(n_topics):
        model = TemporalLDA(n_topics, n_jobs=1).fit(corpus.counts, times=corpus.times)
        model.score(corpus.counts, times=corpus.times)
        modules = [module for name, module in list(sys.modules.items()) if name.startswith("chronotopics.")]
        kernels = {
            each for module in modules for each in vars(module).values() if isinstance(each, Dispatcher)
        }
        return sum(len(each.signatures) for each in kernels)

    corpus = plant(400, 120, 18, 4, length=40)
    assert 0 < compiled_after(3) == compiled_after(18)


@pytest.mark.parametrize("matrix", [np.zeros((2, 7)), np.zeros((2, 16))[:, :8]])
def test_a_matrix_that_kernels_would_overrun_is_refused(matrix):
    with pytest.raises(ValueError, match="padded"):
        simd.width(matrix)


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from chronotopics.compute.simd import kernel\n@kernel\ndef f(): return 7"
    )
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file in place of the folder stops even root
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    command = [sys.executable, "-c", "import mine; print(mine.f())"]
    assert subprocess.check_output(command, cwd=tmp_path, env=os.environ | places, text=True) == "7\n"
