"""JSON Lines, and other JSON read piece by piece with ijson.

No streaming parser takes what editors and Python's own writer leave, such as last commas and NaN: json rereads that.
"""

import io
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice
from types import SimpleNamespace
from typing import Any, TextIO

import ijson

from chronotopics.corpus.readers.columns import TEXT_NAMES
from chronotopics.corpus.readers.decoding import find_encoding, open_decoded, open_text
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.grid import grid_records
from chronotopics.corpus.readers.records import MAX_TEXT_CHARACTERS, PROBLEM, Record, as_text, name_key
from chronotopics.errors import ChronotopicsError

_DECODER = json.JSONDecoder(strict=False)  # allows raw line breaks and tabs in strings
_MAX_DEPTH = 200
_MAX_UNTIDY_BYTES = 8 * MAX_TEXT_CHARACTERS
_ASSIGNMENT = re.compile(r"\s*(?:window|Grailbird)\.[\w.]+\s*=")  # Twitter's archive is JavaScript
_UNTIDY = re.compile(
    r'("(?:[^"\\]|\\.)*+")|(?://|#|```)[^\n]*|/\*.*?\*/|,(?=\s*[}\]])|[\ufeff\x1e]|;\s*\Z', re.DOTALL
)
# Within a string: a good escape, or else a control character, bare or as Telegram writes it.
_UNESCAPED = re.compile(r'(\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))|\\x[0-9a-fA-F]{2}|\\|[\x00-\x1f]')


def flat(value: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for name, cell in value.items():
        if isinstance(cell, dict):
            cells |= flat(cell, f"{prefix}{name}.")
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
    lists = [c for c in flat(value).values() if isinstance(c, list) and c and isinstance(c[0], dict)]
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


def _after_assignment(stream: TextIO) -> TextIO:
    stream.seek(0)
    found = _ASSIGNMENT.match(stream.read(200))
    stream.seek(0)
    stream.read(found.end() if found else 0)
    return stream


def _items(stream: TextIO, prefixes: Collection[str]) -> Iterator[Any]:
    """The values at ijson's `prefixes`. An outermost array is never one, though its items may be."""
    utf8 = SimpleNamespace(read=lambda size: stream.read(size).encode())
    path: list[str] = []
    builder, depth = None, 0
    # The paths that ijson.parse would make take memory as the square of the depth, before any check.
    for event, value in ijson.basic_parse(utf8, multiple_values=True, use_float=True):
        if event == "map_key":
            path[-1] = value
        elif event.startswith("end"):
            path.pop()
        else:
            if not builder and ".".join(path) in prefixes and (path or event != "start_array"):
                builder, depth = ijson.ObjectBuilder(), len(path)
            if event.startswith("start"):
                path.append("item")
                if len(path) > _MAX_DEPTH:
                    raise RecursionError
        if builder:
            builder.event(event, value)
            if len(path) == depth:
                yield builder.value
                builder = None


def json_items(file: File, encoding: str, *prefixes: str) -> Iterator[Any]:
    with open_decoded(file.path, encoding) as stream:
        n_read = 0
        try:
            for item in _items(stream, prefixes):
                n_read += 1
                yield item
        except ijson.JSONError:
            if file.path.stat().st_size >= _MAX_UNTIDY_BYTES:
                raise
            stream.seek(0)
            yield from islice(_items(io.StringIO(_tidied(stream.read())), prefixes), n_read, None)


def _numbered_values(file: File, encoding: str) -> Iterator[tuple[int, Any]]:
    """The items of an array, or values that follow one another."""
    row = 0
    with open_text(file.path, encoding) as stream:
        try:
            for row, value in enumerate(_items(_after_assignment(stream), ("", "item")), 1):
                yield row, value
            return
        except (ijson.JSONError, UnicodeError) as error:
            fault = str(error).partition("\n")[0]
        # Python's own writer and people's editors stray from the standard: NaN, comments, last commas.
        if file.path.stat().st_size < _MAX_UNTIDY_BYTES:
            try:
                text = _tidied(_after_assignment(stream).read()).strip().rstrip(",")
                whole = _DECODER.decode(text if text.startswith("[") else f"[{text}]")
                yield from list(enumerate(whole, 1))[row:]
                return
            except json.JSONDecodeError as error:
                fault = f"{error.msg}, line {error.lineno}"
    raise ChronotopicsError(
        f"{file.name} is not valid JSON after {row} records ({fault}). Mend or export it again."
    )


def _tidied(text: str) -> str:
    return _UNTIDY.sub(
        lambda found: _UNESCAPED.sub(
            lambda sign: sign[1] or ("\\n" if sign[0] == "\n" else " "), found[1] or ""
        ),
        text,
    )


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
    return len(lines) > 1 and not re.match(r"\[|\{$|window\.|Grailbird", lines[0]) and 2 * whole >= len(lines)


def _values(file: File, encoding: str) -> Iterator[tuple[int, Any]]:
    return (_numbered_lines if _has_a_record_a_line(file, encoding) else _numbered_values)(file, encoding)


def json_objects(file: File, encoding: str, unless: Collection[str] = ("id",)) -> Iterator[dict[str, Any]]:
    """An export's objects, however they were saved. A lone one wraps the rest, `unless` it has such a key."""
    values: Iterator[Any] = (value for _, value in _values(file, find_encoding(file.path, encoding)))
    first = list(islice(values, 2))
    if len(first) == 1 and isinstance(first[0], dict) and first[0].keys().isdisjoint(unless):
        first = _unwrapped(first[0])
    for value in chain(first, values):
        yield value if isinstance(value, dict) else {PROBLEM: "not a JSON object"}


def json_records(file: File, encoding: str, known_names: Collection[str]) -> Iterator[Record]:
    try:
        yield from _records(file, encoding, known_names)
    except RecursionError:
        raise ChronotopicsError(f"{file.name} is nested too deeply. Give a flat list of records.") from None


def _records(file: File, encoding: str, known_names: Collection[str]) -> Iterator[Record]:
    values = _values(file, encoding)
    spellings: dict[str, str] = {}
    names: dict[str, str] = {PROBLEM: PROBLEM}

    def record(value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            return {"text": value} if isinstance(value, str | list) else {PROBLEM: "not a JSON object"}
        cells: dict[str, Any] = {}
        for name, cell in flat(value).items():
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
