"""A whole row of topics as one value in Numba code, held in vector registers.

Numba cannot keep a running sum in registers when its length is only known at run time, and that costs the
hot loops a factor of several. So matrices are padded to a multiple of eight columns, and kernels take
`width(matrix)`, whose *type* tells the compiler how long a row is. Rows have +, -, * and / with each other
and with a number on the right. Nothing here checks bounds.
"""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from chronotopics.arrays import Floats

LANES = 8
CACHE_LINE = 64
LOOK_AHEAD = 8  # how many rows early a kernel asks for memory
Width: TypeAlias = tuple[int, ...]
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


def width(matrix: Floats) -> Width:
    if matrix.shape[-1] % LANES or not matrix.flags.c_contiguous:
        raise ValueError("kernels need a contiguous matrix from padded()")
    return (0,) * int(matrix.shape[-1] // LANES)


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
    """The vectors of a row, or a number repeated to match them."""
    if isinstance(kind, _Row):
        return [builder.extract_value(value, position) for position in range(row.n_vectors)]
    number = context.cast(builder, value, kind, row.dtype)
    first = builder.insert_element(ir.Constant(_vector_type(row), None), number, ir.IntType(32)(0))
    return [_shuffle(builder, first, [0] * LANES)] * row.n_vectors


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any, row: _Row) -> list[Any]:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    start = builder.gep(data, [builder.mul(index, index.type(row.n_vectors * LANES))])
    start = builder.bitcast(start, _vector_type(row).as_pointer())
    return [builder.gep(start, [index.type(position)]) for position in range(row.n_vectors)]


@_intrinsic
def load(_: Any, matrix: Any, index: Any, row_width: Any) -> Any:
    """Row `index` of a contiguous array, counting rows across all its leading axes."""
    row = _Row(matrix.dtype, len(row_width))

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, signature, arguments, row)
        return cgutils.pack_array(builder, [builder.load(address, align=4) for address in addresses])

    return row(matrix, index, row_width), emit


@_intrinsic
def store(_: Any, matrix: Any, index: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, signature, arguments, row)
        for address, vector in zip(
            addresses, _vectors(context, builder, arguments[2], row, row), strict=True
        ):
            builder.store(vector, address, align=4)
        return context.get_dummy_value()

    return (types.none(matrix, index, row), emit) if matrix.dtype == row.dtype else None


@_intrinsic
def prefetch(_: Any, matrix: Any, index: Any, row_width: Any) -> Any:
    """Ask for a row that will be needed soon."""
    row = _Row(matrix.dtype, len(row_width))

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        number = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        addresses = _addresses(context, builder, signature, arguments, row)
        for address in addresses[:: CACHE_LINE // row.dtype.bitwidth]:
            builder.call(
                function, [builder.bitcast(address, cgutils.voidptr_t), number(0), number(3), number(1)]
            )
        return context.get_dummy_value()

    return types.none(matrix, index, row_width), emit


@_intrinsic
def zeros(_: Any, matrix: Any, row_width: Any) -> Any:
    """A row of zeros with the precision of `matrix`."""
    row = _Row(matrix.dtype, len(row_width))
    return row(matrix, row_width), lambda context, *_: ir.Constant(context.get_value_type(row), None)


@_intrinsic
def total(_: Any, row: Any) -> Any:
    """The sum of a row's entries."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = _vectors(context, builder, arguments[0], row, row)
        vector = reduce(lambda first, second: builder.fadd(first, second, flags=_FLAGS), vectors)
        for half in (4, 2, 1):
            low, high = (_shuffle(builder, vector, list(range(start, start + half))) for start in (0, half))
            vector = builder.fadd(low, high)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return row.dtype(row), emit


def _entrywise(instruction: Callable[[Any, Any, Any], Any]) -> Callable[..., Any]:
    def typer(_: Any, row: Any, other: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            left = _vectors(context, builder, arguments[0], row, row)
            right = _vectors(context, builder, arguments[1], other, row)
            return cgutils.pack_array(
                builder, [instruction(builder, *pair) for pair in zip(left, right, strict=True)]
            )

        return (row(row, other), emit) if other == row or isinstance(other, types.Number) else None

    return _intrinsic(typer)


maximum = _entrywise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _define_operator(name: str) -> None:
    operation = _entrywise(lambda builder, a, b: getattr(builder, f"f{name[-3:]}")(a, b, flags=_FLAGS))

    def choose(row: Any, other: Any) -> Any:
        def implementation(row: Any, other: Any) -> Any:
            return operation(row, other)

        return implementation if isinstance(row, _Row) else None

    for python_name in (name, f"i{name}"):
        overload(getattr(operator, python_name))(choose)


for _name in ("add", "sub", "mul", "truediv"):
    _define_operator(_name)
