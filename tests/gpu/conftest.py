"""A stand-in for CuPy: NumPy arrays that refuse to mix with the host's, and the real kernels built for the CPU."""

import ctypes
import itertools
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.lib.mixins import NDArrayOperatorsMixin

from chronotopics.errors import ChronotopicsError
from chronotopics.gpu import device as real

TYPES = {"int": np.int32, "float": np.float32, "double": np.float64}
FUNCTIONS = "abs arange ascontiguousarray flatnonzero full hstack log maximum ones_like stack sum take tensordot zeros"


class Remote(NDArrayOperatorsMixin):
    """As strict as a CuPy array, and it counts the bytes that cross. Each device has its own subclass."""

    def __init__(self, array):
        self.array = np.asarray(array)

    @classmethod
    def wrapped(cls, value):
        if isinstance(value, np.ndarray | np.generic):
            return cls(value)
        if isinstance(value, tuple) and any(isinstance(each, np.ndarray) for each in value):
            return tuple(map(cls.wrapped, value))
        return cls.function(value) if callable(value) else value

    @classmethod
    def bare(cls, value):
        assert not isinstance(value, np.ndarray), "host and device arrays were mixed"
        if isinstance(value, list | tuple):
            return type(value)(map(cls.bare, value))
        return value.array if isinstance(value, cls) else value

    @classmethod
    def function(cls, function):
        return lambda *given, **named: cls.wrapped(
            function(*cls.bare(given), **{name: cls.bare(value) for name, value in named.items()})
        )

    @classmethod
    def upload(cls, array, device=None):
        cls.cupy.n_bytes_moved += array.nbytes
        return cls(array.copy())

    def download(self):
        self.cupy.n_bytes_moved += self.array.nbytes
        return np.array(self.array, order="C")

    def __getattr__(self, name):
        assert name not in ("item", "tolist"), "a copy that is not counted"
        if name.startswith("_"):
            raise AttributeError(name)
        return self.wrapped(getattr(self.array, name))

    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        return self.function(getattr(ufunc, method))(*inputs, **options)

    def __array__(self, *_, **__):
        raise TypeError("Implicit conversion to a NumPy array is not allowed.")

    def __array_namespace__(self, api_version=None):
        return self.cupy

    def __dlpack__(self, **options):
        assert options["dl_device"] == (1, 0)  # the CPU
        return self.download().__dlpack__(**options)

    def __getitem__(self, key):
        return self.wrapped(self.array[self.bare(key)])

    def __setitem__(self, key, value):
        self.array[self.bare(key)] = self.bare(value)

    def __len__(self):
        return len(self.array)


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
    pytest.importorskip("numpy", minversion="2.3")  # as the gpu extra asks
    if not shutil.which("g++"):
        pytest.skip("running the kernels on the CPU needs g++")
    folder = tmp_path_factory.mktemp("kernels")
    numbers = itertools.count()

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
        array = type(f"Remote{next(numbers)}", (Remote,), {})
        memory, runtime = SimpleNamespace(OutOfMemoryError=MemoryError), SimpleNamespace()
        runtime.memGetInfo = lambda: (free_bytes, free_bytes)
        array.cupy = SimpleNamespace(
            **{name: array.function(getattr(np, name)) for name in FUNCTIONS.split()},
            __name__="cupy",
            n_bytes_moved=0,
            ndarray=array,
            float32=np.float32,
            add=SimpleNamespace(at=array.function(np.add.at)),
            linalg=SimpleNamespace(qr=array.function(np.linalg.qr)),
            empty=lambda shape, dtype: array(np.full(shape, np.nan, dtype)),
            asarray=array.upload,
            asnumpy=array.download,
            cuda=SimpleNamespace(memory=memory, runtime=runtime),
            get_default_memory_pool=lambda: SimpleNamespace(free_bytes=int),
            RawModule=lambda code, options: build(lanes, options),
        )
        return real.Device(array.cupy)

    return make


@pytest.fixture(scope="session")
def gpu():
    try:
        return real.open_device()
    except ChronotopicsError as error:
        pytest.skip(str(error))
