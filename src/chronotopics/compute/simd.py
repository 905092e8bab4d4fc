"""Eight numbers, or eight times eight, as one value in Numba code, held in vector registers.

Numba cannot keep a running sum in registers when its length is only known at run time, and that costs the
hot loops a factor of several. So matrices are padded to a multiple of eight columns, and kernels loop over a
row's `width` vectors. They keep the registers busy with a *tile*: the same vector of eight different rows.
LLVM cuts a tile to fit the processor's registers, whatever their size.
No size is part of a type, so one compilation serves any number of topics.

Vectors and tiles have +, -, * and / with their like, and with a number or a vector on the right.
Nothing here checks bounds.
"""

import math
import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import (
    intrinsic,
    is_jitted,
    lower_builtin,
    models,
    register_jitable,
    register_model,
    type_callable,
)

from chronotopics.arrays import Floats

LANES = 8
CACHE_LINE = 64
Function = TypeVar("Function", bound=Callable[..., Any])

# Products may fuse with sums, but sums keep their order: centred moments cancel.
_FLAGS = ("contract",)


# Kernels allocate nothing. Counting references to their arrays would make threads fight over the counters.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL. The caller provides all arrays."""
    compiled = njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # Numba found no folder that it can write, so each process compiles anew
        compiled.enable_caching()
    return cast(Function, compiled)


def awaits_compiling(module: ModuleType) -> bool:
    """Whether its kernels could be kept on disk, and none has been since its source was written."""
    source = Path(str(module.__file__))
    folders = {each.stats.cache_path for each in vars(module).values() if is_jitted(each)} - {None}
    indexes = [path for folder in folders for path in Path(folder).glob(f"{source.stem}.*.nbi")]
    return bool(folders) and all(path.stat().st_mtime < source.stat().st_mtime for path in indexes)


def inlined(function: Function) -> Function:
    """A part of a kernel, which Python does not call."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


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


def is_padded(matrix: Floats) -> bool:
    return matrix.shape[-1] % LANES == 0 and matrix.flags.c_contiguous


def width(matrix: Floats) -> int:
    """The vectors in a row."""
    if not is_padded(matrix):
        raise ValueError("kernels need a contiguous matrix from padded()")
    return int(matrix.shape[-1] // LANES)


class _Row(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, n_vectors: int) -> None:
        self.dtype, self.n_vectors = dtype, n_vectors
        super().__init__(f"Row({dtype}, {n_vectors})")


def _vector_type(row: _Row) -> Any:
    return ir.VectorType(
        ir.FloatType() if row.dtype.bitwidth == 32 else ir.DoubleType(), row.n_vectors * LANES
    )


class _RowModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, row: _Row) -> None:
        super().__init__(manager, row, _vector_type(row))


register_model(_Row)(_RowModel)
_ROWS = types.UniTuple(types.intp, LANES)


def _intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(function))


def _shuffle(builder: Any, first: Any, lanes: Sequence[int], second: Any = None) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes))
    return builder.shuffle_vector(first, first if second is None else second, mask)


def _repeated(context: Any, builder: Any, value: Any, kind: Any, row: _Row) -> Any:
    """A number or a vector, repeated to the size of `row`."""
    if kind == row:
        return value
    if isinstance(kind, _Row):
        return _shuffle(builder, value, [*range(LANES)] * row.n_vectors)
    number = context.cast(builder, value, kind, row.dtype)
    first = builder.insert_element(ir.Constant(_vector_type(row), None), number, ir.IntType(32)(0))
    return _shuffle(builder, first, [0] * first.type.count)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, n_vectors: int = 1) -> Any:
    """Of the vector or tile that the first two arguments name."""
    array, index = signature.args[:2]
    data = context.make_array(array)(context, builder, arguments[0]).data
    start = builder.bitcast(data, _vector_type(_Row(array.dtype, n_vectors)).as_pointer())
    return builder.gep(start, [context.cast(builder, arguments[1], index, types.intp)])


def _row_addresses(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    start = _address(context, builder, signature, arguments)
    return [builder.gep(start, [row]) for row in cgutils.unpack_tuple(builder, arguments[2])]


def _loader(n_vectors: int, lanes: Sequence[int] = ()) -> Callable[..., Any]:
    def typer(_: Any, array: Any, index: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            value = builder.load(_address(context, builder, signature, arguments, n_vectors), align=4)
            return _shuffle(builder, value, lanes) if lanes else value

        return _Row(array.dtype, len(lanes) // LANES or n_vectors)(array, index), emit

    return _intrinsic(typer)


# (array, index): that vector or tile of a contiguous array, counting across all its axes.
load, load_tile = _loader(1), _loader(LANES)
# A tile with one number of that vector all along each of its rows.
load_columns = _loader(1, [lane // LANES for lane in range(LANES**2)])


@_intrinsic
def store(_: Any, array: Any, index: Any, row: Any) -> Any:
    """Put a vector or a tile where `load` or `load_tile` finds it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments, row.n_vectors), align=4)
        return context.get_dummy_value()

    return (types.none(array, index, row), emit) if array.dtype == row.dtype else None


@_intrinsic
def eight_rows(_: Any, rows: Any, group: Any) -> Any:
    """That group of eight in an array of indices."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(rows)(context, builder, arguments[0]).data
        start = builder.bitcast(data, context.get_value_type(_ROWS).as_pointer())
        return builder.load(builder.gep(start, [arguments[1]]))

    return (_ROWS(rows, types.intp), emit) if rows.dtype == types.intp else None


@_intrinsic
def take(_: Any, array: Any, index: Any, rows: Any) -> Any:
    """A tile of the vectors `index` + `rows`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = [builder.load(at, align=4) for at in _row_addresses(context, builder, signature, arguments)]
        while len(parts) > 1:
            pairs = zip(parts[::2], parts[1::2], strict=True)
            parts = [_shuffle(builder, first, range(2 * first.type.count), second) for first, second in pairs]
        return parts[0]

    return _Row(array.dtype, LANES)(array, index, _ROWS), emit


def _putter(adding: bool) -> Callable[..., Any]:
    def typer(_: Any, array: Any, index: Any, rows: Any, tile: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            for row, at in enumerate(_row_addresses(context, builder, signature, arguments)):
                vector = _shuffle(builder, arguments[3], range(row * LANES, (row + 1) * LANES))
                vector = builder.fadd(builder.load(at, align=4), vector) if adding else vector
                builder.store(vector, at, align=4)
            return context.get_dummy_value()

        return (types.none(array, index, _ROWS, tile), emit) if tile == _Row(array.dtype, LANES) else None

    return _intrinsic(typer)


# (array, index, rows, tile): set, or add to, the vectors that `take` finds. Rows may repeat.
put, add_at = _putter(adding=False), _putter(adding=True)


@_intrinsic
def prefetch(_: Any, array: Any, index: Any, rows: Any) -> Any:
    """Ask for what `take` will soon need."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        number = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for at in _row_addresses(context, builder, signature, arguments):
            builder.call(function, [builder.bitcast(at, cgutils.voidptr_t), number(0), number(3), number(1)])
        return context.get_dummy_value()

    return types.none(array, index, _ROWS), emit


def _zeros(n_vectors: int) -> Callable[..., Any]:
    def typer(_: Any, array: Any) -> Any:
        row = _Row(array.dtype, n_vectors)
        return row(array), lambda context, *_: ir.Constant(context.get_value_type(row), None)

    return _intrinsic(typer)


# (array): zeros with its precision.
zeros, zero_tile = _zeros(1), _zeros(LANES)


def _folded(builder: Any, value: Any, size: int) -> Any:
    """Add its halves until `size` numbers are left."""
    while (half := value.type.count // 2) >= size:
        low, high = (_shuffle(builder, value, range(start, start + half)) for start in (0, half))
        value = builder.fadd(low, high, flags=_FLAGS)
    return value


@_intrinsic
def total(_: Any, row: Any) -> Any:
    """The sum of all entries."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(_folded(builder, arguments[0], 1), ir.IntType(32)(0))

    return row.dtype(row), emit


@_intrinsic
def column_sums(_: Any, tile: Any) -> Any:
    """The sum of a tile's vectors."""
    return _Row(tile.dtype, 1)(tile), lambda _, builder, __, arguments: _folded(builder, arguments[0], LANES)


# Lanes of two neighbouring vectors, whose sums halve the number of vectors. Only the last step crosses 128 bits.
_PAIRINGS = (
    ([0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
    ([0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]),
    ([0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]),
)


@_intrinsic
def row_sums(_: Any, tile: Any) -> Any:
    """A vector of the totals of a tile's vectors."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (value,) = arguments
        for pairing in _PAIRINGS:
            starts = range(0, value.type.count, 2 * LANES)
            masks = [[start + lane for start in starts for lane in lanes] for lanes in pairing]
            value = builder.fadd(*(_shuffle(builder, value, mask) for mask in masks))
        return value

    return (_Row(tile.dtype, 1)(tile), emit) if tile.n_vectors == LANES else None


def _result_type(row: Any, other: Any) -> Any:
    fits = isinstance(row, _Row) and (other in (row, _Row(row.dtype, 1)) or isinstance(other, types.Number))
    return row if fits else None


def _emitter(instruction: Callable[[Any, Any, Any], Any]) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        other = _repeated(context, builder, arguments[1], signature.args[1], signature.return_type)
        return instruction(builder, arguments[0], other)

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
