"""The one place that touches CuPy: arrays on the device, and launches of the kernels in kernels.cu."""

from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from chronotopics.errors import ChronotopicsError

OnDevice: TypeAlias = Any  # a CuPy array

SOURCE = Path(__file__).with_name("kernels.cu")
LANES, THREADS_PER_BLOCK = 32, 128


def compiler_options(n_columns: int, lanes: int = LANES) -> tuple[str, ...]:
    return "-std=c++17", f"-DSLOTS={-(-n_columns // lanes)}"


class Device:
    def __init__(self, cupy: Any) -> None:
        self.xp = cupy
        self.out_of_memory: type[BaseException] = cupy.cuda.memory.OutOfMemoryError
        self._modules: dict[tuple[str, ...], Any] = {}

    def free_bytes(self) -> int:
        return int(self.xp.cuda.runtime.memGetInfo()[0] + self.xp.get_default_memory_pool().free_bytes())

    def put(self, array: NDArray[Any] | OnDevice, dtype: DTypeLike) -> OnDevice:
        if isinstance(array, self.xp.ndarray):
            return self.xp.ascontiguousarray(array, dtype)
        return self.xp.asarray(np.ascontiguousarray(array, dtype))

    def get(self, array: OnDevice) -> NDArray[Any]:
        return np.asarray(self.xp.asnumpy(array))

    def launch(self, name: str, n_docs: int, n_columns: int, *arguments: Any) -> None:
        """A warp for each document. Arrays must be contiguous, and of the types that the kernel declares."""
        options = compiler_options(n_columns)
        if options not in self._modules:  # CuPy keeps the compiled code on disk
            self._modules[options] = self.xp.RawModule(code=SOURCE.read_text("utf-8"), options=options)
        # Python's numbers would go as 64 bits.
        narrow = {int: np.int32, float: np.float32}
        values = tuple(
            narrow[type(x)](x) if type(x) in narrow else x for x in (n_docs, n_columns, *arguments)
        )
        n_blocks = max(-(-n_docs * LANES // THREADS_PER_BLOCK), 1)
        self._modules[options].get_function(name)((n_blocks,), (THREADS_PER_BLOCK,), values)


@cache
def open_device() -> Device:
    try:
        import cupy
    except ImportError as error:
        raise ChronotopicsError(
            f"The gpu backend needs an NVIDIA GPU and CuPy ({str(error).strip().splitlines()[0]}). "
            "Install it with pip install 'cupy-cuda12x[ctk]' (or cupy-cuda13x), or use the local backend."
        ) from error
    try:
        cause = "" if cupy.cuda.runtime.getDeviceCount() else "no device is visible"
    except RuntimeError as error:
        cause = str(error)
    if cause:
        raise ChronotopicsError(
            f"The gpu backend found no usable NVIDIA GPU ({cause}). Check nvidia-smi, or use the local backend."
        )
    return Device(cupy)
