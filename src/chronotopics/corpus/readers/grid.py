"""Rows of cells, as in a CSV file or a sheet, to records: finds the header under any title."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from chronotopics.corpus.readers.records import PROBLEM, Record, as_text, distinct_names, name_key

_ROWS_TO_SEARCH = 50
_DATA = re.compile(r"[-+]?\d[\d\s.,:/+TZ-]*|.{80,}|(\S+\s+){7,}\S*", re.DOTALL)


def _filled(cells: Sequence[Any]) -> list[Any]:
    return [cell for cell in cells if cell is not None and (not isinstance(cell, str) or cell.strip())]


def _is_data(cell: Any) -> bool:
    return isinstance(cell, dt.date) or bool(_DATA.fullmatch(as_text(cell)[:100].strip()))


def _find_header(rows: list[Sequence[Any]], known_names: Collection[str]) -> tuple[int, bool]:
    """Where the table starts, and whether that row is a header."""
    filled = [_filled(cells) for cells in rows]
    widths = Counter(map(len, filled))
    usual = max(widths, key=lambda width: (widths[width] * min(width, 2), width))
    for position, cells in enumerate(filled):
        known = sum(name_key(as_text(cell)[:100]) in known_names for cell in cells)
        if known >= min(2, usual) or (known and len(cells) >= usual and not any(map(_is_data, cells))):
            return position, True
    start = next(position for position, cells in enumerate(filled) if len(cells) >= usual)
    if usual == 1:  # a lone column of short texts has no other sign of a header
        return start, len(as_text(filled[start][0]).split()) == 1
    return start, not any(map(_is_data, filled[start]))


def grid_records(rows: Iterable[Sequence[Any]], known_names: Collection[str]) -> Iterator[Record]:
    numbered = ((row, cells) for row, cells in enumerate(rows, 1) if _filled(cells))
    top = list(islice(numbered, _ROWS_TO_SEARCH))
    if not top:
        return
    start, has_header = _find_header([cells for _, cells in top], known_names)
    header = list(top[start][1])
    names = distinct_names(header if has_header else [None] * len(header))
    # R writes no name over its column of row names.
    body = top[start + has_header :]
    if body and all(len(cells) == len(header) + 1 and _filled(cells[-1:]) for _, cells in body):
        names = distinct_names([None, *names]) if all(_is_data(cells[0]) for _, cells in body) else names
    for row, cells in chain(body, numbered):
        if has_header and list(cells) == header:  # files joined end to end
            continue
        record = dict.fromkeys(names) | dict(zip(names, cells, strict=False))
        if _filled(cells[len(names) :]):
            record[PROBLEM] = f"{len(cells)} cells under a header of {len(names)}"
        yield row, record
