"""A stand-in for CuPy: NumPy arrays that refuse to mix with the host's, and the real kernels built for the CPU."""

import ctypes
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from chronotopics.errors import ChronotopicsError
from chronotopics.gpu import device as real

TYPES = {"int": np.int32, "float": np.float32, "double": np.float64}


class Remote(np.ndarray):
    def __array_ufunc__(self, ufunc, method, *inputs, out=None, **options):
        assert not any(type(x) is np.ndarray for x in (*inputs, *(out or ()))), (
            "host and device arrays were mixed"
        )
        inputs = [np.asarray(x) if isinstance(x, Remote) else x for x in inputs]
        options |= {"out": tuple(map(np.asarray, out))} if out else {}
        return np.asarray(getattr(ufunc, method)(*inputs, **options)).view(Remote)


def on_device(function):
    def call(first, *rest):
        assert not any(type(x) is np.ndarray for x in (first if isinstance(first, list) else [first]))
        return function(first, *rest).view(Remote)

    return call


def download(array):
    assert isinstance(array, Remote)
    return np.array(array, order="C")


def kernel(library, name):
    declared = re.search(rf"void {name}\((.*?)\)", real.SOURCE.read_text(), re.S)[1]

    def launch(grid, block, arguments):
        cells = []
        for (kind, pointer), value in zip(
            re.findall(r"(int|float|double)(\*?) ", declared), arguments, strict=True
        ):
            assert value.dtype == TYPES[kind]
            assert isinstance(value, Remote) == bool(pointer)
            assert value.flags.c_contiguous
            cells.append(np.array(value.ctypes.data if pointer else value))
        values = (ctypes.c_void_p * len(cells))(*(cell.ctypes.data for cell in cells))
        run = getattr(library, f"run_{name}")
        run.restype = ctypes.c_bool
        assert run(*grid, *block, values), "the lanes of a warp parted ways"

    return launch


@pytest.fixture(scope="session")
def emulate(tmp_path_factory):
    """Makes a device with so many lanes to a warp. One is quick, for up to 32 columns; 32 checks their teamwork."""
    if not shutil.which("g++"):
        pytest.skip("running the kernels on the CPU needs g++")
    folder = tmp_path_factory.mktemp("kernels")

    @cache
    def build(lanes, options):
        if lanes == 1:
            options = real.compiler_options(real.LANES, lanes)
        target, shim = folder / f"{lanes}{options[-1]}.so", Path(__file__).with_name("shim.cpp")
        flags = ["-O1", "-shared", "-fPIC", f"-DLANES={lanes}", f"-I{real.SOURCE.parent}", *options]
        subprocess.run(["g++", *flags, shim, "-o", target], check=True)
        library = ctypes.CDLL(target)
        return SimpleNamespace(get_function=lambda name: kernel(library, name))

    def make(lanes, free_bytes=1 << 30):
        names = ("zeros", "hstack", "stack", "flatnonzero", "ascontiguousarray")
        memory, runtime = SimpleNamespace(OutOfMemoryError=MemoryError), SimpleNamespace()
        runtime.memGetInfo = lambda: (free_bytes, free_bytes)
        cupy = SimpleNamespace(
            **{name: on_device(getattr(np, name)) for name in names},
            ndarray=Remote,
            empty=lambda shape, dtype: np.full(shape, np.nan, dtype).view(Remote),
            asarray=lambda array: array.copy().view(Remote),
            asnumpy=download,
            cuda=SimpleNamespace(memory=memory, runtime=runtime),
            get_default_memory_pool=lambda: SimpleNamespace(free_bytes=int),
            RawModule=lambda code, options: build(lanes, options),
        )
        return real.Device(cupy)

    return make


@pytest.fixture(scope="session")
def gpu():
    try:
        return real.open_device()
    except ChronotopicsError as error:
        pytest.skip(str(error))
