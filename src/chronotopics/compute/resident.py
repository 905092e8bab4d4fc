"""Arrays that may lie on a device, in any library of the array API standard.

Those with an axis of words stay where `Backend.put` placed them. Small ones, from which the next step is decided,
come to the host.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from array_api_compat import array_namespace, device
from numpy.typing import NDArray

from chronotopics.arrays import Floats
from chronotopics.compute import simd
from chronotopics.compute.identity import ByIdentity
from chronotopics.threads import by_rows

Result = TypeVar("Result")
_constants: ByIdentity[dict[str, Any]] = ByIdentity()


def on_host(array: Any) -> bool:
    return isinstance(array, np.ndarray)


def namespace(array: Any) -> Any:
    return np if on_host(array) else array_namespace(array)  # NumPy's wrapper is needless, and slow to import


def to_host(array: Any) -> NDArray[Any]:
    return np.asarray(array if on_host(array) else np.from_dlpack(array, device="cpu"), order="C")


def beside(other: Any, array: NDArray[Any]) -> Any:
    """The host's `array`, where `other` is."""
    return array if on_host(other) else namespace(other).asarray(array, device=device(other))


def constant_beside(other: Any, array: NDArray[Any]) -> Any:
    """The same for an array that never changes, which then travels once."""
    if on_host(other):
        return array
    if (copies := _constants.get(array)) is None:
        copies = _constants[array] = {}
    if (where := f"{type(other)} {device(other)}") not in copies:
        copies[where] = beside(other, array.copy())  # a view would keep the array, and so its entry, alive
    return copies[where]


def dot(first: Any, second: Any) -> Any:
    """`first @ second`, for a small result of long sums. NumPy's operator would hold the GIL throughout."""
    return np.dot(first, second) if on_host(first) else first @ second


def zeros_beside(other: Any, shape: tuple[int, ...]) -> Floats:
    """In float32, for the kernels."""
    if on_host(other):
        return simd.aligned_zeros(shape)
    xp = namespace(other)
    zeros: Floats = xp.zeros(shape, dtype=xp.float32, device=device(other))
    return zeros


def in_pieces(function: Callable[[slice], Result], array: Any, n_threads: int, axis: int = 0) -> list[Result]:
    """`by_rows` on the host. A device takes all the rows at once."""
    return by_rows(function, array.shape[axis], n_threads) if on_host(array) else [function(slice(None))]
