"""A folder of text files: a row for each, dated by its name, its folder or a table."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

import pandas as pd

from chronotopics.corpus.dates import read_date
from chronotopics.corpus.readers.columns import FILE_NAMES
from chronotopics.corpus.readers.decoding import is_binary, read_text
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.records import MAX_TEXT_CHARACTERS, PROBLEM, Record, as_text, name_key
from chronotopics.errors import ChronotopicsError, warn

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


def _date_in(name: str) -> str | None:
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
    readings = [([_date_in(name) for name in found], f"the {place} names") for place, found in places.items()]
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


def _keys(name: str) -> list[str]:
    """The ways in which a table may name a file, from the most exact."""
    path = PurePosixPath(name.strip().replace("\\", "/").casefold())
    tails = ["/".join(path.parts[start:]) for start in range(len(path.parts))]
    return [*tails, *(tail.removesuffix(path.suffix) for tail in tails)]


def match_metadata(names: list[PurePosixPath], metadata: pd.DataFrame) -> pd.DataFrame:
    """The metadata's row for each file, all missing where it has none."""
    keys = [_keys(str(name)) for name in names]
    best: list[int] = []
    best_column, repeated = "", set()
    for column in sorted(metadata.columns, key=lambda name: name_key(name) not in FILE_NAMES):
        cells = [_keys(as_text(cell)) for cell in metadata[column]]
        rows = {key: row for row, forms in enumerate(cells) for key in forms[1 : len(forms) // 2]}
        rows |= {forms[0]: row for row, forms in enumerate(cells) if forms}
        matched = [next((rows[key] for key in forms if key in rows), -1) for forms in keys]
        if sum(row >= 0 for row in matched) > sum(row >= 0 for row in best):
            exact = pd.Series([forms[0] for forms in cells if forms])
            best, best_column, repeated = matched, column, set(exact[exact.duplicated()])
    if not best:
        raise ChronotopicsError(
            f"No column of the metadata names the files. Add one, with values such as {names[0]}."
        )
    if repeated and len(metadata.astype(str).drop_duplicates()) > metadata[best_column].nunique():
        raise ChronotopicsError(f"The metadata has different rows for {min(repeated)}. Keep one row a file.")
    if unused := len(metadata) - len(set(best) - {-1}):
        warn(f"{unused} rows of the metadata name no file.")
    return metadata.drop(columns=best_column).reset_index(drop=True).reindex(best).reset_index(drop=True)


def file_records(files: list[File], encoding: str) -> Iterator[Record]:
    for row, file in enumerate(files, 1):
        if is_binary(file.head()):
            yield row, {"text": None, PROBLEM: "not a plain text file"}
        elif file.path.stat().st_size > 4 * MAX_TEXT_CHARACTERS:
            raise ChronotopicsError(
                f"{file.name} is over the limit of {MAX_TEXT_CHARACTERS:,} characters a text. Split it."
            )
        else:
            yield row, {"text": read_text(file.path, encoding)}
