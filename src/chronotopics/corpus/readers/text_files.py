"""A folder of documents: their records, and the dates in their names."""

import re
from pathlib import PurePosixPath
from typing import Any

from chronotopics.corpus.dates import read_date
from chronotopics.corpus.readers.adapters.news import articles
from chronotopics.corpus.readers.datelines import dated_pieces
from chronotopics.corpus.readers.decoding import is_binary
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.formats import Format
from chronotopics.corpus.readers.records import PROBLEM
from chronotopics.errors import ChronotopicsError

_YEAR = r"(?:1\d|2[01])\d\d"
_MONTH, _DAY = r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
# From the most exact to the least.
_DATES_IN_NAMES = [
    re.compile(rf"(?<!\d){pattern}(?!\d)", re.IGNORECASE)
    for pattern in (
        rf"({_YEAR})[-_./ ](0?[1-9]|1[0-2])[-_./ ]({_DAY}|[1-9])",
        rf"({_YEAR})({_MONTH})({_DAY})(?:\d{{4}}|\d{{6}})?",
        rf"(\d\d?)[-_.](\d\d?)[-_.]({_YEAR})",
        rf"({_YEAR})[-_/ ]?(Q[1-4]|W[0-5]\d)",
        rf"({_YEAR})[-_./]({_MONTH})",
        rf"({_YEAR})",
    )
]
_WRITTEN_OUT = re.compile(rf"(?<!\d)(\d\d?[ .]+)?[^\W\d_]{{3,10}}[ .]+(\d\d?,? )?{_YEAR}(?!\d)")


def date_in(name: str) -> str | None:
    found = next((match for pattern in _DATES_IN_NAMES if (match := pattern.search(name))), None)
    if found and len(found.groups()) == 1:
        words = _WRITTEN_OUT.search(re.sub(r"[-_/]", " ", name))
        return words[0] if words and read_date(words[0]) else found[1]
    return "-".join(found.groups()).upper() if found else None


def _number_in(name: str) -> str | None:
    return str(int(numbers[-1])) if (numbers := re.findall(r"[0-9]{1,15}", name)) else None


def times_from_names(names: list[PurePosixPath], wanted: str) -> tuple[list[str | None], str] | None:
    """A time for each file, and where it was found. `wanted` is auto, file or folder."""
    places = {
        "file": [name.stem if name.suffix[1:].isalpha() else name.name for name in names],
        "folder": [str(name.parent) for name in names],
    }
    if wanted != "auto":
        places = {wanted: places[wanted]}
    readings = [([date_in(name) for name in found], f"the {place} names") for place, found in places.items()]
    # Of the places that date most files, the one that dates more of them, and then tells them apart.
    times, origin = max(readings, key=lambda r: (len(set(r[0]) - {None}) > 1, sum(map(bool, r[0]))))
    if 2 * sum(map(bool, times)) > len(names):
        return times, origin
    place = "folder" if wanted == "auto" else wanted
    numbers = [_number_in(name) for name in places[place]]
    if 2 * sum(map(bool, numbers)) > len(names) and len(set(numbers) - {None}) > 1:
        return numbers, f"the numbers in the {place} names"
    if wanted != "auto":
        raise ChronotopicsError(
            f"Most {wanted} names hold no date or number. Give the dates with --metadata."
        )
    return None


def document_records(file: File, found: Format, encoding: str, stated: str) -> list[dict[str, Any]]:
    """A file's text or its articles: those of a news download, unless the `stated` format says otherwise."""
    if found.kind == "refused":
        return [{PROBLEM: "not a plain text file" if is_binary(file.head()) else found.title}]
    records: list[dict[str, Any]] = []
    for cells in found.records(file, encoding):
        split = dated_pieces if stated == "dated" else articles
        records += (stated != "text" and split(cells.get("text", ""))) or [cells]
    return records or [{}]
