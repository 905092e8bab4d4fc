"""Any table file as batches of rows."""

import re
from collections.abc import Collection, Iterator
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from chronotopics.corpus.readers.decoding import find_encoding, is_binary, open_text, start_of
from chronotopics.corpus.readers.delimited import delimited_rows
from chronotopics.corpus.readers.extras import reading
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.formats import BY_NAME, Format, identify, refusal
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
_UNNAMED_INDEX = "__index_level_0__"


def _sheet_records(file: File, found: Format, known_names: Collection[str]) -> Iterator[Record]:
    """The sheet with the most text, and every other that has the same columns."""
    with file.path.open("rb") as stream, reading(file.name, found.title):
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        book = CalamineWorkbook.from_filelike(stream)
        sheets = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]

        def records(name: str) -> Iterator[Record]:
            sheet = book.get_sheet_by_name(name)
            return grid_records(sheet.iter_rows() if sheet.height else [], known_names)

        tops = {sheet: top for sheet in sheets if (top := [c for _, c in islice(records(sheet), 200)])}
        if not tops:
            return
        best = max(tops, key=lambda s: sum(len(as_text(c)) for cells in tops[s] for c in cells.values()))
        alike = [sheet for sheet, top in tops.items() if set(top[0]) == set(tops[best][0])]
        if others := [sheet for sheet in tops if sheet not in alike]:
            warn(f"Read the sheet {best} of {file.name}, and not {', '.join(others)}: their columns differ.")
        for sheet in alike:
            extra = {"sheet": sheet} if len(alike) > 1 else {}
            yield from ((row, extra | cells) for row, cells in records(sheet))


def _parquet_batches(file: File) -> Iterator[pd.DataFrame]:
    try:
        # pandas' periods are stored as numbers, and Arrow knows their type only once it has met one.
        pa.array(pd.period_range("2000", periods=1).array)
        # Spark's INT96 times overflow as nanoseconds.
        with pq.ParquetFile(
            file.path, buffer_size=2**20, pre_buffer=False, coerce_int96_timestamp_unit="us"
        ) as table:
            groups = [table.metadata.row_group(n) for n in range(table.num_row_groups)]
            row_bytes = sum(group.total_byte_size for group in groups) / max(1, table.metadata.num_rows)
            row = 1
            for batch in table.iter_batches(int(min(BATCH_ROWS, 50 + BATCH_CHARACTERS / (1 + row_bytes)))):
                flat = pa.Table.from_batches([batch]).flatten()
                frame = flat.to_pandas(ignore_metadata=True, integer_object_nulls=True)
                frame.columns = distinct_names(frame.columns)
                frame.index = pd.RangeIndex(row, row := row + len(frame))
                index = frame.pop(_UNNAMED_INDEX) if _UNNAMED_INDEX in frame else frame.index
                dated = index.dtype.kind == "M" or isinstance(index.dtype, pd.PeriodDtype)
                yield frame.assign(date=index) if dated and "date" not in frame else frame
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


def table_format(file: File, stated: str = "auto", encoding: str = "auto") -> Format:
    """For a file that is known to be a table. A binary file's first bytes outrank what is stated."""
    found = identify(file, encoding)
    if is_binary(file.head()):
        if found.kind == "refused" and stated in ("xls", "stata", "spss", "sas", "r"):
            return BY_NAME[stated]
        if found.kind != "table":
            raise refusal(file, found)
        return found
    if stated in BY_NAME and stated not in ("parquet", "xlsx", "xls", "text"):
        return BY_NAME[stated]
    if found.kind in ("document", "refused"):
        return BY_NAME["json" if looks_like_json(start_of(file.path, encoding)) else "csv"]
    return found


def looks_like_json(start: str) -> bool:
    return bool(re.match(r'\s*(\{\s*"|\[\s*[{"])', start))


def table_batches(
    file: File, known_names: Collection[str], stated_format: str = "auto", encoding: str = "auto"
) -> Iterator[pd.DataFrame]:
    """Batches indexed by row. `known_names` help to find the header."""
    table = table_format(file, stated_format, encoding)
    kind = table.name
    if table.adapter:
        blank = {} if table.kind == "table" else {table.text: None}
        return in_batches(enumerate((blank | cells for cells in table.records(file, encoding)), 1))
    if kind == "parquet":
        return _parquet_batches(file)
    if kind in ("xlsx", "xls"):
        return in_batches(_sheet_records(file, table, known_names))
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
