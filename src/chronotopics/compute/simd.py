"""Eight numbers, or eight times eight, as one value in Numba code, held in vector registers.

Numba cannot keep a running sum in registers when its length is only known at run time, and that costs the
hot loops a factor of several. So matrices are padded to a multiple of eight columns, and kernels loop over a
row's `width` vectors. They keep the registers busy with a *tile*: the same vector of eight different rows.
No size is part of a type, so one compilation serves any number of topics.

Vectors and tiles have +, -, * and / with their like, and with a number or a vector on the right.
Nothing here checks bounds.
"""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from chronotopics.arrays import Floats

LANES = 8
CACHE_LINE = 64
LOOK_AHEAD = 8  # how many rows early a kernel asks for memory
Function = TypeVar("Function", bound=Callable[..., Any])

# Products may fuse with sums, but sums keep their order: centred moments cancel.
_FLAGS = ("contract",)


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL."""
    compiled = njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # Numba found no folder that it can write, so each process compiles anew
        compiled.enable_caching()
    return cast(Function, compiled)


def aligned_zeros(shape: tuple[int, ...], dtype: type[np.floating[Any]] = np.float32) -> Floats:
    """Zeros that start on a cache line. NumPy's own start 16 bytes in, so half of all vectors would straddle two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def padded(matrix: Floats, dtype: type[np.floating[Any]] = np.float32, fill: float = 0.0) -> Floats:
    """A copy whose last axis is filled up to a multiple of eight."""
    n_columns = matrix.shape[-1]
    result = aligned_zeros((*matrix.shape[:-1], n_columns + -n_columns % LANES), dtype)
    result[..., :n_columns], result[..., n_columns:] = matrix, fill
    return result


def width(matrix: Floats) -> int:
    """The vectors in a row."""
    if matrix.shape[-1] % LANES or not matrix.flags.c_contiguous:
        raise ValueError("kernels need a contiguous matrix from padded()")
    return int(matrix.shape[-1] // LANES)


class _Row(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, n_vectors: int) -> None:
        self.dtype, self.n_vectors = dtype, n_vectors
        super().__init__(f"Row({dtype}, {n_vectors})")


def _vector_type(row: _Row) -> Any:
    return ir.VectorType(ir.FloatType() if row.dtype.bitwidth == 32 else ir.DoubleType(), LANES)


class _RowModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, row: _Row) -> None:
        super().__init__(manager, row, ir.ArrayType(_vector_type(row), row.n_vectors))


register_model(_Row)(_RowModel)


def _intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(function))


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(
        vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes)
    )


def _vectors(context: Any, builder: Any, value: Any, kind: Any, row: _Row) -> list[Any]:
    """The vectors of `value`, repeated to match those of `row`."""
    if isinstance(kind, _Row):
        return [builder.extract_value(value, position % kind.n_vectors) for position in range(row.n_vectors)]
    number = context.cast(builder, value, kind, row.dtype)
    first = builder.insert_element(ir.Constant(_vector_type(row), None), number, ir.IntType(32)(0))
    return [_shuffle(builder, first, [0] * LANES)] * row.n_vectors


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any, row: _Row) -> list[Any]:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    start = builder.gep(data, [builder.mul(index, index.type(row.n_vectors * LANES))])
    start = builder.bitcast(start, _vector_type(row).as_pointer())
    return [builder.gep(start, [index.type(position)]) for position in range(row.n_vectors)]


def _loader(n_vectors: int) -> Callable[..., Any]:
    def typer(_: Any, array: Any, index: Any) -> Any:
        row = _Row(array.dtype, n_vectors)

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            addresses = _addresses(context, builder, signature, arguments, row)
            return cgutils.pack_array(builder, [builder.load(address, align=4) for address in addresses])

        return row(array, index), emit

    return _intrinsic(typer)


# (array, index): that vector or tile of a contiguous array, counting across all its axes.
load, load_tile = _loader(1), _loader(LANES)


@_intrinsic
def load_columns(_: Any, array: Any, index: Any) -> Any:
    """A tile with one number of vector `index` all along each of its rows."""
    vector, tile = _Row(array.dtype, 1), _Row(array.dtype, LANES)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (address,) = _addresses(context, builder, signature, arguments, vector)
        start = builder.bitcast(address, _vector_type(vector).element.as_pointer())
        numbers = [builder.load(builder.gep(start, [ir.IntType(32)(lane)])) for lane in range(LANES)]
        rows = [_vectors(context, builder, number, array.dtype, vector)[0] for number in numbers]
        return cgutils.pack_array(builder, rows)

    return tile(array, index), emit


@_intrinsic
def store(_: Any, array: Any, index: Any, row: Any) -> Any:
    """Put a vector or a tile where `load` or `load_tile` finds it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, signature, arguments, row)
        for address, vector in zip(
            addresses, _vectors(context, builder, arguments[2], row, row), strict=True
        ):
            builder.store(vector, address, align=4)
        return context.get_dummy_value()

    return (types.none(array, index, row), emit) if array.dtype == row.dtype else None


@_intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for a vector that will be needed soon."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        number = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        (address,) = _addresses(context, builder, signature, arguments, _Row(array.dtype, 1))
        builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), number(0), number(3), number(1)])
        return context.get_dummy_value()

    return types.none(array, index), emit


def _zeros(n_vectors: int) -> Callable[..., Any]:
    def typer(_: Any, array: Any) -> Any:
        row = _Row(array.dtype, n_vectors)
        return row(array), lambda context, *_: ir.Constant(context.get_value_type(row), None)

    return _intrinsic(typer)


# (array): zeros with its precision.
zeros, zero_tile = _zeros(1), _zeros(LANES)


@_intrinsic
def total(_: Any, row: Any) -> Any:
    """The sum of a vector's entries."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (vector,) = _vectors(context, builder, arguments[0], row, row)
        for half in (4, 2, 1):
            low, high = (_shuffle(builder, vector, list(range(start, start + half))) for start in (0, half))
            vector = builder.fadd(low, high)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return (row.dtype(row), emit) if row.n_vectors == 1 else None


@_intrinsic
def column_sums(_: Any, tile: Any) -> Any:
    """The sum of a tile's vectors."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = _vectors(context, builder, arguments[0], tile, tile)
        return cgutils.pack_array(builder, [reduce(partial(builder.fadd, flags=_FLAGS), vectors)])

    return _Row(tile.dtype, 1)(tile), emit


# Lanes of two vectors, whose sums halve the number of vectors. Only the last step crosses 128 bits.
_PAIRINGS = (
    ([0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
    ([0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]),
    ([0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]),
)


@_intrinsic
def row_sums(_: Any, tile: Any) -> Any:
    """A vector of the totals of a tile's vectors."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = _vectors(context, builder, arguments[0], tile, tile)
        for pairing in _PAIRINGS:
            masks = [ir.Constant(ir.VectorType(ir.IntType(32), LANES), lanes) for lanes in pairing]
            vectors = [
                builder.fadd(*(builder.shuffle_vector(first, second, mask) for mask in masks))
                for first, second in zip(vectors[::2], vectors[1::2], strict=True)
            ]
        return cgutils.pack_array(builder, vectors)

    return (_Row(tile.dtype, 1)(tile), emit) if tile.n_vectors == LANES else None


def _result_type(row: Any, other: Any) -> Any:
    fits = isinstance(row, _Row) and (other in (row, _Row(row.dtype, 1)) or isinstance(other, types.Number))
    return row if fits else None


def _emitter(instruction: Callable[[Any, Any, Any], Any]) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = (
            _vectors(context, builder, value, kind, signature.return_type)
            for value, kind in zip(arguments, signature.args, strict=True)
        )
        return cgutils.pack_array(
            builder, [instruction(builder, *pair) for pair in zip(left, right, strict=True)]
        )

    return emit


@_intrinsic
def maximum(_: Any, row: Any, other: Any) -> Any:
    emit = _emitter(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
    return (row(row, other), emit) if _result_type(row, other) else None


def _define_operator(name: str) -> None:
    """Straight to machine instructions: `overload` would compile a function for each pair of types."""
    emit = _emitter(lambda builder, a, b: getattr(builder, f"f{name[-3:]}")(a, b, flags=_FLAGS))
    for operation in (getattr(operator, name), getattr(operator, f"i{name}")):
        type_callable(operation)(lambda _: _result_type)
        for other in (_Row, types.Number):
            lower_builtin(operation, _Row, other)(emit)


for _name in ("add", "sub", "mul", "truediv"):
    _define_operator(_name)
