import os
import subprocess
import sys

import numpy as np
import pytest
from numba import njit
from numba.core.dispatcher import Dispatcher

from chronotopics import TemporalLDA
from chronotopics.compute import simd
from chronotopics.compute.simd import (
    column_sums,
    load,
    load_columns,
    load_tile,
    maximum,
    prefetch,
    row_sums,
    store,
    total,
    zero_tile,
    zeros,
)
from chronotopics.corpus.planted import plant


@njit
def arithmetic(a, b, out):
    prefetch(a, 1)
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
