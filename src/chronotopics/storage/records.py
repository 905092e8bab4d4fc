"""Dataclasses of arrays as one Parquet file: a column for each array, with shapes and plain values as JSON.

A column's rows are lists, which join to give the array in C order.
"""

import json
import math
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, cast, get_type_hints

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from chronotopics.storage.atomic import atomic_file, reading

Record = TypeVar("Record")
ENTRIES_PER_ROW = 2**20  # decoding a row takes about five times its size


def _field_names(kind: Any) -> list[str]:
    if is_dataclass(kind):
        return [field.name for field in fields(kind)]
    return list(getattr(kind, "_fields", []))


def _flatten(value: Any, path: str, columns: dict[str, Any]) -> Any:
    if isinstance(value, np.ndarray):
        columns[path] = pa.array(np.ravel(value))
        return {"array": path, "shape": value.shape}
    if names := _field_names(type(value)):
        value = {name: getattr(value, name) for name in names}
    if isinstance(value, dict):
        return {
            "fields": {
                key: _flatten(item, f"{path}.{key}".lstrip("."), columns) for key, item in value.items()
            }
        }
    return {"value": value.item() if isinstance(value, np.generic) else value}


def _read_array(file: Any, name: str, shape: list[int]) -> Any:
    flat, filled = np.empty(0), 0
    for group in range(file.num_row_groups):
        column = file.read_row_group(group, [f"{name}.list.element"])[0]
        values = column.chunk(0).flatten().to_numpy(zero_copy_only=False)
        if group == 0:
            flat = np.empty(math.prod(shape), values.dtype)
        flat[filled : filled + len(values)] = values
        filled += len(values)
    if filled != flat.size:
        raise ValueError(f"{name} has {filled} of its {flat.size} values")
    return flat.reshape(shape)


def _restore(layout: dict[str, Any], kind: Any, file: Any) -> Any:
    if "array" in layout:
        return _read_array(file, layout["array"], layout["shape"])
    if "value" in layout:
        return layout["value"]
    kinds = get_type_hints(kind) if _field_names(kind) else {}
    values = {name: _restore(item, kinds.get(name), file) for name, item in layout["fields"].items()}
    return kind(**values) if kinds else values


def write_record(record: Any, path: str | Path) -> None:
    columns: dict[str, Any] = {}
    layout = _flatten(record, "", columns)
    longest = max([1, *map(len, columns.values())])
    cuts = np.arange(0, longest + ENTRIES_PER_ROW, ENTRIES_PER_ROW)
    rows = {
        name: pa.LargeListArray.from_arrays(np.minimum(cuts, len(flat)), flat)
        for name, flat in columns.items()
    }
    table = pa.table(rows).replace_schema_metadata({"layout": json.dumps(layout)})
    with atomic_file(path) as scratch:
        pq.write_table(
            table,
            scratch,
            row_group_size=1,
            compression="zstd",
            compression_level=-1,  # floats hardly compress; this is twice as quick, for a twelfth more disk
            write_statistics=False,
            use_dictionary=False,
            write_page_checksum=True,
        )


def read_record(kind: type[Record], path: str | Path) -> Record:
    """The caller names the class, so a file can never choose what code runs."""
    with reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        return cast(Record, _restore(json.loads(file.schema_arrow.metadata[b"layout"]), kind, file))
