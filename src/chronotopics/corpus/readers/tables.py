"""Any table file as batches of rows."""

import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from chronotopics.corpus.readers.decoding import find_encoding, is_binary, open_text
from chronotopics.corpus.readers.delimited import delimited_rows
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.grid import grid_records
from chronotopics.corpus.readers.json_records import json_records
from chronotopics.corpus.readers.records import (
    BATCH_CHARACTERS,
    BATCH_ROWS,
    Record,
    as_text,
    distinct_names,
    in_batches,
)
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.progress import log

CREDIT_KEY = b"chronotopics.credit"
FORMAT_OF_SUFFIX = {
    ".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".psv": "csv", ".json": "json", ".jsonl": "jsonl",
    ".ndjson": "jsonl", ".parquet": "parquet", ".pq": "parquet", ".xlsx": "xlsx", ".xlsm": "xlsx",
}  # fmt: skip


def _sniff(file: File, stated: str, encoding: str) -> str:
    """A file's first bytes outrank its name."""
    head = file.head()
    if head.startswith(b"PAR1"):
        return "parquet"
    if head.startswith(b"PK\x03\x04") and "xl/workbook.xml" in zipfile.ZipFile(file.path).namelist():
        return "xlsx"
    if is_binary(head):
        raise ChronotopicsError(
            f"{file.name} is not in a format that can be read. "
            "Save it as CSV, xlsx, JSON, Parquet or plain text."
        )
    stated = FORMAT_OF_SUFFIX.get(file.suffix, "auto") if stated == "auto" else stated
    if stated in ("csv", "tsv", "json", "jsonl", "lines"):
        return stated
    with open_text(file.path, find_encoding(file.path, encoding)) as stream:
        return "json" if re.match(r'\s*(\{\s*"|\[\s*[{"])', stream.read(1000)) else "csv"


def _sheet_records(file: File, known_names: Collection[str]) -> Iterator[Record]:
    """The sheet with the most text, and every other that has the same columns."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    def records(sheet: Any) -> Iterator[Record]:
        sheet.reset_dimensions()  # some programs state them wrongly
        rows = (
            [unescape(cell) if isinstance(cell, str) else cell for cell in cells]
            for cells in sheet.iter_rows(values_only=True)
        )
        return grid_records(rows, known_names)

    with file.path.open("rb") as stream:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # about styles
                book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            tops = {sheet: top for sheet in sheets if (top := [c for _, c in islice(records(sheet), 200)])}
            if not tops:
                return
            best = max(tops, key=lambda s: sum(len(as_text(c)) for cells in tops[s] for c in cells.values()))
            alike = [sheet for sheet, top in tops.items() if set(top[0]) == set(tops[best][0])]
            if others := [sheet.title for sheet in tops if sheet not in alike]:
                warn(
                    f"Read the sheet {best.title} of {file.name}, and not {', '.join(others)}: "
                    "their columns differ."
                )
            for sheet in alike:
                extra = {"sheet": sheet.title} if len(alike) > 1 else {}
                yield from ((row, extra | cells) for row, cells in records(sheet))
        except (KeyError, SyntaxError, TypeError, zipfile.BadZipFile) as error:
            raise ChronotopicsError(f"{file.name} is damaged ({error}). Save it again, or as CSV.") from None


def _parquet_batches(file: File) -> Iterator[pd.DataFrame]:
    try:
        with pq.ParquetFile(file.path, buffer_size=2**20, pre_buffer=False) as table:
            groups = [table.metadata.row_group(n) for n in range(table.num_row_groups)]
            row_bytes = sum(group.total_byte_size for group in groups) / max(1, table.metadata.num_rows)
            row = 1
            for batch in table.iter_batches(int(min(BATCH_ROWS, 50 + BATCH_CHARACTERS / (1 + row_bytes)))):
                flat = pa.Table.from_batches([batch]).flatten()
                frame = flat.to_pandas(ignore_metadata=True, integer_object_nulls=True)
                frame.columns = distinct_names(frame.columns)
                frame.index = pd.RangeIndex(row, row := row + len(frame))
                yield frame.drop(columns="__index_level_0__", errors="ignore")
    except (pa.ArrowException, OSError) as error:
        cause = str(error).splitlines()[0]
        raise ChronotopicsError(
            f"{file.name} is not a whole Parquet file ({cause}). Write it again."
        ) from None


def _line_records(file: File, encoding: str) -> Iterator[Record]:
    with open_text(file.path, encoding) as stream:
        yield from ((row, {"text": line}) for row, line in enumerate(stream, 1) if line.strip())


def credit_of(file: File) -> str | None:
    """The credit that our own sources leave in the tables that they write."""
    try:
        return (pq.read_schema(file.path).metadata or {}).get(CREDIT_KEY, b"").decode() or None
    except (pa.ArrowException, OSError):
        return None


def table_batches(
    file: File, known_names: Collection[str], stated_format: str = "auto", encoding: str = "auto"
) -> Iterator[pd.DataFrame]:
    """Batches indexed by row. `known_names` help to find the header."""
    kind = _sniff(file, stated_format, encoding)
    if kind == "parquet":
        return _parquet_batches(file)
    if kind == "xlsx":
        return in_batches(_sheet_records(file, known_names))
    found = find_encoding(file.path, encoding)
    if encoding == "auto" and not found.startswith("utf"):
        log.info("Encoding of %s: %s (--encoding names another)", file.name, found)
    if kind == "lines":
        return in_batches(_line_records(file, found))
    if kind in ("json", "jsonl"):
        return in_batches(json_records(file, found, known_names))
    return in_batches(grid_records(delimited_rows(file, found, kind), known_names))


def frame_batches(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """A DataFrame in batches, with its index as columns where that has a name or holds dates."""
    dated = isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex)
    if dated or any(frame.index.names):
        names = [name or ("date" if dated else "index") for name in frame.index.names]
        frame = frame.rename_axis(names).reset_index(allow_duplicates=True)
    frame = frame.set_axis(distinct_names(frame.columns), axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1))
    for start in range(0, len(frame), 2000):
        yield frame.iloc[start : start + 2000]
