"""What every table reader yields: numbered records, gathered into batches of bounded size."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from chronotopics.errors import ChronotopicsError

Cells: TypeAlias = Iterator[dict[str, Any]]  # what an adapter yields
Record: TypeAlias = tuple[int, dict[str, Any]]  # the row as its program numbers it, and its cells

PROBLEM = "__problem__"  # a column that says why a row could not be read
MAX_TEXT_CHARACTERS = 50_000_000
BATCH_ROWS, BATCH_CHARACTERS = 20_000, 3_000_000
_SURROGATE = re.compile("[\ud800-\udfff]")


def check_length(name: object, n_characters: int) -> None:
    if n_characters > MAX_TEXT_CHARACTERS:
        raise ChronotopicsError(
            f"{name} is over the limit of {MAX_TEXT_CHARACTERS:,} characters a text. Split it."
        )


def name_key(name: object) -> str:
    """Column names match whatever their case and spacing."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", str(name)).casefold()).strip("_")


def distinct_names(cells: Iterable[object]) -> list[str]:
    names: list[str] = []
    for position, cell in enumerate(cells, 1):
        name = " ".join(as_text(cell).replace("\ufeff", "").split()) or f"column_{position}"
        while name in names:
            name = f"{name}_{position}"
        names.append(name)
    return names


def as_text(cell: Any) -> str:
    """A cell as text that can be stored; "" if it is missing."""
    if isinstance(cell, str):
        # JSON cut in the middle of an emoji leaves half a character.
        try:
            cell.encode()
        except UnicodeEncodeError:
            return _SURROGATE.sub("\ufffd", cell)
        return cell
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "replace")
    if isinstance(cell, np.ndarray):
        cell = cell.tolist()
    if isinstance(cell, list | tuple | dict):
        return as_text(json.dumps(cell, ensure_ascii=False, default=str))
    if cell is None or pd.isna(cell) is True:
        return ""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def in_batches(records: Iterable[Record]) -> Iterator[pd.DataFrame]:
    """Tables of raw cells, indexed by row."""
    rows: list[int] = []
    held: list[dict[str, Any]] = []
    size = 0
    for row, cells in records:
        rows.append(row)
        held.append(cells)
        size += sum(len(cell) for cell in cells.values() if isinstance(cell, str | list))
        if len(rows) >= BATCH_ROWS or size >= BATCH_CHARACTERS:
            yield pd.DataFrame(held, index=rows, dtype=object)
            rows, held, size = [], [], 0
    if rows:
        yield pd.DataFrame(held, index=rows, dtype=object)


def frame_cells(frames: Iterable[pd.DataFrame]) -> Cells:
    for frame in frames:
        names = [str(name) for name in frame.columns]
        for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False):
            yield dict(zip(names, row, strict=True))


def or_set_aside(read: Callable[..., dict[str, Any]], *record: Any) -> dict[str, Any]:
    """`read(*record)`, or the reason why not. One odd record need not stop an export."""
    try:
        return read(*record)
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # each library has its own errors
        return {PROBLEM: f"a record that cannot be read ({str(error)[:200] or type(error).__name__})"}
