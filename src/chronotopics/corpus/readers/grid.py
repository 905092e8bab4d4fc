"""Rows of cells, as in a CSV file or a sheet, to records: finds the header under any title."""

import datetime as dt
import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from chronotopics.corpus.readers.records import PROBLEM, Record, as_text, distinct_names, name_key
from chronotopics.errors import warn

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


def _shape(cell: Any) -> tuple[bool, int]:
    text = as_text(cell).strip()
    return text[:1].isdigit(), len(text).bit_length()


def _realigned(cells: Sequence[Any], shapes: list[Counter[tuple[bool, int]]]) -> list[Any] | None:
    """A row without its surplus cells, which lie where the rest then looks most like the sound rows.

    None if they may be a part of the text. Cells that could belong to either of two columns are left empty.
    """
    n_extra = len(cells) - len(shapes)
    choices = [[*cells[:at], *cells[at + n_extra :]] for at in range(len(shapes) + 1)]
    fits = [
        math.prod(seen[_shape(cell)] + 0.1 for seen, cell in zip(shapes, row, strict=True)) for row in choices
    ]
    likely = [at for at, fit in enumerate(fits) if 5 * fit >= max(fits)]
    longest = max(
        range(len(shapes)),
        key=lambda n: sum(k * 2**size for (number, size), k in shapes[n].items() if not number),
    )
    if any(at - longest in (0, 1) and _filled(cells[at : at + n_extra]) for at in likely):
        return None
    return [
        one if len(set(map(as_text, (one, *rest)))) == 1 else None
        for one, *rest in zip(*(choices[at] for at in likely), strict=True)
    ]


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
    sound = [cells for _, cells in body if not _filled(cells[len(names) :])]
    if not sound and len(body) > 2 and len({len(cells) for _, cells in body}) == 1:
        warn(f"Every row has more cells than the header's {len(names)}. The last ones were left unnamed.")
        names = distinct_names([*names, *[None] * (len(body[0][1]) - len(names))])
    shapes = [Counter(_shape(cells[n]) for cells in sound if n < len(cells)) for n in range(len(names))]
    realigned = []
    for row, cells in chain(body, numbered):
        if has_header and list(cells) == header:  # files joined end to end
            continue
        problem = {}
        if _filled(cells[len(names) :]):
            if mended := _realigned(cells, shapes):
                realigned.append(row)
            else:
                problem = {PROBLEM: f"{len(cells)} cells under a header of {len(names)}"}
            cells = mended or cells
        yield row, dict.fromkeys(names) | dict(zip(names, cells, strict=False)) | problem
    if realigned:
        warn(
            f"Rows with more cells than the header: {len(realigned):,}, first row {realigned[0]}. "
            "The surplus was left out."
        )
