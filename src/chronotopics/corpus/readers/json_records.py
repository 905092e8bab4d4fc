"""JSON Lines, and JSON arrays read piece by piece."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, TextIO

from chronotopics.corpus.readers.columns import TEXT_NAMES
from chronotopics.corpus.readers.decoding import open_text
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.grid import grid_records
from chronotopics.corpus.readers.records import MAX_TEXT_CHARACTERS, PROBLEM, Record, as_text, name_key
from chronotopics.errors import ChronotopicsError

_DECODER = json.JSONDecoder(strict=False)  # allows raw line breaks and tabs in strings
_BETWEEN = re.compile(r"(?:[\s,\ufeff\x1e]+|(?://|#|```)[^\n]*\n)*+")
_MAX_VALUE_CHARACTERS = 8 * MAX_TEXT_CHARACTERS
_COMMENT_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+")|//[^\n]*|/\*.*?\*/|,(?=\s*[}\]])', re.DOTALL)


def _flat(value: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for name, cell in value.items():
        if isinstance(cell, dict):
            cells |= _flat(cell, f"{prefix}{name}.")
        else:
            cells[prefix + name] = cell
    return cells


def _unwrapped(value: Any) -> list[Any]:
    """The records in a file's only object: under some key, or as pandas writes a table."""
    if not isinstance(value, dict) or not value:
        return [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        rows = value["data"]
        return [dict(zip(value["columns"], r, strict=False)) if isinstance(r, list) else r for r in rows]
    lists = [c for c in _flat(value).values() if isinstance(c, list) and c and isinstance(c[0], dict)]
    is_record = any(isinstance(c, str) and name_key(name) in TEXT_NAMES for name, c in value.items())
    if lists and not is_record:
        return max(lists, key=len)
    cells = list(value.values())
    if all(isinstance(cell, list) and len(cell) == len(cells[0]) for cell in cells):
        return [dict(zip(value, row, strict=True)) for row in zip(*cells, strict=True)]
    if all(isinstance(cell, dict) for cell in cells):
        if all(key.isdigit() for key in cells[0]):
            return [{name: column.get(key) for name, column in value.items()} for key in cells[0]]
        return [{"id": key} | cell for key, cell in value.items()]
    return [value]


def _values(stream: TextIO) -> Iterator[Any]:
    """The items of an array, or values that follow one another."""
    buffer, position, in_array, ended = "", 0, False, False
    while True:
        position = _BETWEEN.match(buffer, position).end()  # type: ignore[union-attr]
        if buffer[position : position + 1] == ("]" if in_array else "["):
            position, in_array = position + 1, not in_array
            continue
        if ended and position == len(buffer) and not in_array:
            return
        try:
            value, position = _DECODER.raw_decode(buffer, position)
            yield value
        except json.JSONDecodeError:
            if ended or len(buffer) - position > _MAX_VALUE_CHARACTERS:
                raise
            more = stream.read(max(2**20, len(buffer) - position))
            buffer, position, ended = buffer[position:] + more, 0, not more


def _numbered_values(file: File, encoding: str) -> Iterator[tuple[int, Any]]:
    row = 0
    with open_text(file.path, encoding) as stream:
        try:
            for row, value in enumerate(_values(stream), 1):
                yield row, value
            return
        except json.JSONDecodeError as error:
            fault = error.msg
        if file.path.stat().st_size < MAX_TEXT_CHARACTERS:  # small enough to have been edited by hand
            stream.seek(0)
            try:
                whole = _DECODER.decode(_tidied(stream.read()))
                yield from list(enumerate(whole if isinstance(whole, list) else [whole], 1))[row:]
                return
            except json.JSONDecodeError as error:
                fault = f"{error.msg}, line {error.lineno}"
    raise ChronotopicsError(
        f"{file.name} is not valid JSON after {row} records ({fault}). Mend or export it again."
    )


def _tidied(text: str) -> str:
    return _COMMENT_OR_LAST_COMMA.sub(lambda found: found[1] or "", text)


def _line_value(line: str) -> Any:
    for tidy in (str, _tidied):
        with suppress(ValueError):
            return _DECODER.decode(tidy(line))
    return {PROBLEM: "not valid JSON"}


def _numbered_lines(file: File, encoding: str) -> Iterator[tuple[int, Any]]:
    with open_text(file.path, encoding) as stream:
        for row, line in enumerate(stream, 1):
            line = line.strip(" \t\n,\ufeff\x1e\x1a")
            if line and not line.startswith(("#", "//", "```")):
                yield row, _line_value(line)


def _has_a_record_a_line(file: File, encoding: str) -> bool:
    with open_text(file.path, encoding) as stream:
        lines = [line.strip() for line in stream.read(2**22).split("\n") if line.strip()][:20]
    whole = sum(line.startswith("{") and line.endswith(("}", "},")) for line in lines)
    return len(lines) > 1 and not lines[0].startswith("[") and lines[0] != "{" and 2 * whole >= len(lines)


def json_records(file: File, encoding: str, known_names: Collection[str]) -> Iterator[Record]:
    try:
        yield from _records(file, encoding, known_names)
    except RecursionError:
        raise ChronotopicsError(f"{file.name} is nested too deeply. Give a flat list of records.") from None


def _records(file: File, encoding: str, known_names: Collection[str]) -> Iterator[Record]:
    values = (_numbered_lines if _has_a_record_a_line(file, encoding) else _numbered_values)(file, encoding)
    spellings: dict[str, str] = {}
    names: dict[str, str] = {PROBLEM: PROBLEM}

    def record(value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            return {"text": value} if isinstance(value, str | list) else {PROBLEM: "not a JSON object"}
        cells: dict[str, Any] = {}
        for name, cell in _flat(value).items():
            if name not in names:
                # "Text" in one record and "text" in the next are one column; "id" and "_id" in one are two.
                usual = spellings.setdefault(name_key(name), as_text(name).strip())
                names[name] = as_text(name) if usual != name and usual in value else usual
            cells[names[name]] = cell
        return cells

    first, second = next(values, None), next(values, None)
    if first and not second:
        yield from enumerate(map(record, _unwrapped(first[1])), 1)
    elif first and second:
        rest = chain([second], values)
        header = first[1] if isinstance(first[1], list) else []
        if 2 * sum(name_key(cell) in known_names for cell in header) > len(header):  # a sheet, as lists
            yield from grid_records(
                chain([header], (v if isinstance(v, list) else [v] for _, v in rest)), known_names
            )
        else:
            yield from ((row, record(value)) for row, value in chain([first], rest))
