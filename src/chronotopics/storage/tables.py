"""Tidy tables as Parquet for programs and as CSV for spreadsheets."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from chronotopics.storage.atomic import atomic_file, check_file_replaceable, reading

ROWS_AT_ONCE, CELLS_AT_ONCE = 100_000, 400_000  # so that a long table is never copied whole
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_COMMA, _QUOTE, _NOTHING = pa.array([",", '"', ""], pa.large_string())


def _as_text(cell: object) -> object:
    """A leading apostrophe stops a spreadsheet from running the cell."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def spreadsheet_safe(table: pd.DataFrame) -> pd.DataFrame:
    safe = table.copy()
    for name in table.select_dtypes(include=["object", "string", "category"]).columns:
        if (
            not isinstance(table[name].dtype, pd.StringDtype)
            or table[name].str.startswith(_FORMULA_STARTS).any()
        ):
            safe[name] = table[name].astype(object).map(_as_text)
    return safe.rename(columns=_as_text)


def _cells(column: "pd.Series[Any]") -> pa.Array:
    """As pandas writes them, ten times sooner. Arrow's own writer would quote all text, and write 1.0 as 1."""
    if column.dtype in (np.float32, np.float64, np.int32, np.int64):
        texts = pa.array(column.to_numpy(), from_pandas=True).cast(pa.large_string())
        if column.dtype.kind == "f" and (column == column.round()).any():
            texts = pc.replace_substring_regex(texts, r"^(-?\d+)$", r"\1.0")
    else:
        texts = pa.array(column.astype(str).astype(object), pa.large_string(), mask=column.isna().to_numpy())
        quoted = pc.binary_join_element_wise(_QUOTE, pc.replace_substring(texts, '"', '""'), _QUOTE, _NOTHING)
        texts = pc.if_else(pc.match_substring_regex(texts, '[",\r\n]'), quoted, texts)
    return texts.fill_null("")


def _lines(rows: pd.DataFrame) -> bytes:
    lines = pc.binary_join_element_wise(*(_cells(column) for _, column in rows.items()), _COMMA)
    return b"".join((line or b'""') + b"\n" for line in lines.cast(pa.large_binary()).to_pylist())


def write_csv(table: pd.DataFrame, path: str | Path) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as Windows-1252.
    with atomic_file(path) as scratch, scratch.open("wb") as file:
        file.write(
            spreadsheet_safe(table.iloc[:0]).to_csv(index=False, lineterminator="\n").encode("utf-8-sig")
        )
        step = max(CELLS_AT_ONCE // max(table.shape[1], 1), 1)
        for start in range(0, 0 if table.empty else len(table), step):
            file.write(_lines(spreadsheet_safe(table.iloc[start : start + step])))


def write_parquet(table: pd.DataFrame, path: str | Path) -> None:
    repetitive = [str(name) for name, kind in table.dtypes.items() if kind.kind != "f"]
    with atomic_file(path) as scratch:
        table.to_parquet(
            scratch,
            index=False,
            use_dictionary=repetitive,
            compression="zstd",
            write_page_checksum=True,
            row_group_size=ROWS_AT_ONCE,
        )


def read_parquet(path: str | Path, columns: Sequence[str] = ()) -> pd.DataFrame:
    """A table that `write_parquet` stored, or an error that says it is damaged."""
    with reading(path):
        table = pd.read_parquet(path, columns=list(columns) or None, page_checksum_verification=True)
    pa.default_memory_pool().release_unused()  # or Arrow keeps as much again
    return table


def write_table(table: pd.DataFrame, folder: str | Path, name: str) -> None:
    """Write `name`.csv and `name`.parquet."""
    write_csv(table, Path(folder) / f"{name}.csv")
    write_parquet(table, Path(folder) / f"{name}.parquet")


def _has_layout(table: pd.DataFrame, path: Path) -> bool:
    """Whether the file has the table's columns and no others, but for those of a model's mixture."""

    def layout(names: Iterable[object]) -> set[str]:
        return {
            re.sub(r"^((sub)?topic_\d+|background)$", "topic_", str(name).removeprefix("'")) for name in names
        }

    try:
        found = (
            pq.read_schema(path).names if path.suffix.lower() == ".parquet" else pd.read_csv(path, nrows=0)
        )
    except (OSError, ValueError):
        return False
    return layout(found) == layout(table)


def replace_tables(tables: dict[Path, pd.DataFrame], force: bool) -> None:
    """Write each as CSV or Parquet, by its name; or none, if a file there is not an earlier table of its kind."""
    for path, table in tables.items():
        check_file_replaceable(
            path, "an earlier result with the same columns", partial(_has_layout, table), force
        )
    for path, table in tables.items():
        (write_parquet if path.suffix.lower() == ".parquet" else write_csv)(table, path)
