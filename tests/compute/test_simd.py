import os
import subprocess
import sys

import numpy as np
import pytest
from numba import njit

from chronotopics.compute import simd
from chronotopics.compute.simd import load, maximum, prefetch, store, total, zeros


@njit
def arithmetic(a, b, out, width):
    prefetch(a, 1, width)
    row = zeros(a, width)
    row += maximum(load(a, 1, width) * load(b, 0, width) - 2, load(b, 1, width) / 3.0)
    store(out, 1, row / (load(a, 0, width) + 5))
    return total(row)


@pytest.mark.parametrize(("dtype", "n_columns"), [(np.float32, 21), (np.float64, 8)])
def test_rows_compute_as_numpy_does(dtype, n_columns):
    a, b = simd.padded(np.random.default_rng(0).uniform(0, 3, (2, 2, n_columns)), dtype)
    out = np.zeros_like(a)
    row = np.maximum(a[1] * b[0] - 2, b[1] / 3)
    assert arithmetic(a, b, out, simd.width(a)) == pytest.approx(row.sum(), rel=1e-6)
    np.testing.assert_allclose(out, [np.zeros_like(row), row / (a[0] + 5)], rtol=1e-5)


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
