"""Tidy tables as Parquet for programs and as CSV for spreadsheets."""

from pathlib import Path

import pandas as pd

from chronotopics.storage.atomic import atomic_file, reading

ROWS_AT_ONCE = 100_000  # so that writing a long table does not copy it whole
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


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


def write_csv(table: pd.DataFrame, path: str | Path) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as Windows-1252.
    with atomic_file(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        for start in range(0, max(len(table), 1), ROWS_AT_ONCE):
            rows = spreadsheet_safe(table.iloc[start : start + ROWS_AT_ONCE])
            rows.to_csv(file, index=False, header=start == 0, lineterminator="\n")


def write_parquet(table: pd.DataFrame, path: str | Path) -> None:
    with atomic_file(path) as scratch:
        table.to_parquet(scratch, index=False, compression="zstd", write_page_checksum=True)


def read_parquet(path: str | Path) -> pd.DataFrame:
    """A table that `write_parquet` stored, or an error that says it is damaged."""
    with reading(path):
        return pd.read_parquet(path, page_checksum_verification=True)


def write_table(table: pd.DataFrame, folder: str | Path, name: str) -> None:
    """Write `name`.csv and `name`.parquet."""
    write_csv(table, Path(folder) / f"{name}.csv")
    write_parquet(table, Path(folder) / f"{name}.parquet")
