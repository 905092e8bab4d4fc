"""Which column holds the text, the time and the id."""

import re
import warnings
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
import pandas as pd

from chronotopics.corpus.readers.records import PROBLEM, as_text, name_key
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.times import FIRST_YEAR, LAST_YEAR, Times, decimal_years, read_times
from chronotopics.errors import ChronotopicsError, warn


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


# In order of preference.
_TEXT_NAMES = (
    _names("text full_text fulltext body content contents tokens texto texte testo tekst текст"),
    _names(
        "abstract abstract_note article speech transcript message tweet post comment review document "
        "description summary"
    ),
)
TEXT_NAMES = _TEXT_NAMES[0]
_TIME_NAMES = (
    _names("date time timestamp datetime date_time datum fecha дата"),
    _names("published published_at publication_date pub_date pubdate created created_at created_utc"),
    _names("year publication_year jahr año ano anno année annee any год"),
)
_WEAK_TIME_NAMES = _names("period slice time_slice step t day week month quarter decade epoch data")
_TIME_WORD = re.compile(r"(^|_)(date|datum|year|time|timestamp|ts|utc|unix)(_|$)|_at$")
_AMOUNT_WORD = re.compile(r"(^|_)(id|n|no|count|words|tokens|length|size|page|price|score|views|zip)(_|$)")
_ID_NAMES = ("source_id", "id", "doc_id", "document_id", "docid", "fileid", "identifier", "uuid")
FILE_NAMES = ("file", "filename", "file_name", "path", "name", *_ID_NAMES)
# Long in a bibliographic export, but never its text.
_APPARATUS = re.compile(r"(^|_)(references|affiliations?|authors?|addresses|funding|keywords)(_|$)")
_SAMPLE_ROWS = 500


def known_names(settings: CorpusSettings) -> frozenset[str]:
    """Names that mark a row as the header."""
    given = (*settings.text_column.split("+"), settings.time_column, settings.id_column)
    stated = {name_key(name) for name in given} - {"auto", "none"}
    return frozenset(stated).union(*_TEXT_NAMES, *_TIME_NAMES, FILE_NAMES, ["title", "author"])


def _columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if name != PROBLEM]


def _listed(names: list[str]) -> str:
    return ", ".join(name[:40] for name in names[:20]) + (", ..." if len(names) > 20 else "")


def find_column(table: pd.DataFrame, name: str) -> str | None:
    if name in table.columns:
        return name
    return next((column for column in _columns(table) if name_key(column) == name_key(name)), None)


def _require(table: pd.DataFrame, name: str, option: str) -> str:
    if column := find_column(table, name):
        return column
    raise ChronotopicsError(f"There is no column {name!r}. Give {option} one of: {_listed(_columns(table))}.")


def _sample(column: "pd.Series[str]") -> "pd.Series[str]":
    """Filled cells from all along the column."""
    column = column.dropna()
    column = column.iloc[:: max(1, len(column) // _SAMPLE_ROWS)]
    return column[[bool(as_text(cell).strip()) for cell in column]]


def _leaf(name: str) -> str:
    return name_key(name.rpartition(".")[2])


def _by_tag(table: pd.DataFrame, wanted: str, tag: str) -> str:
    """Web of Science's tags outlive its own format: spreadsheets and bibliometrix save them as headers."""
    return tag if wanted == "auto" and {"TI", "PY", tag} <= set(table.columns) else wanted


def text_columns(table: pd.DataFrame, wanted: str) -> list[str]:
    wanted = _by_tag(table, _by_tag(table, wanted, "AB"), "TI")
    if wanted != "auto":
        names = [wanted] if find_column(table, wanted) else wanted.split("+")
        return [_require(table, name, "--text-column") for name in names]
    words: dict[str, float] = {}
    for name in _columns(table):
        column = table[name].iloc[:: max(1, len(table) // _SAMPLE_ROWS)]
        cells = [as_text(cell)[:5000].split() for cell in column]
        words[name] = sum(word[-2:-1].isalpha() or word[0].isalpha() for cell in cells for word in cell)
    if any(re.fullmatch(r"abstract.*|(cited_)?references", _leaf(name)) for name in words):
        words = {name: n for name, n in words.items() if not _APPARATUS.search(name_key(name))} or words
    candidates = [name for name in words if words[name] > 0]
    for tier, usual in enumerate(_TEXT_NAMES):
        named = _outermost([name for name in words if _leaf(name) in usual])
        # A short "summary" does not outrank a long column with a name of its own.
        if named and (tier == 0 or 3 * max(words[name] for name in named) > max(words.values())):
            candidates = named
            break
    candidates.sort(key=lambda name: -words[name])
    if not candidates:
        raise ChronotopicsError(f"No column holds text. The columns are: {_listed(_columns(table))}.")
    rivals = [name for name in candidates if 2 * words[name] >= words[candidates[0]]]
    if len(rivals) > 1:
        raise ChronotopicsError(
            f"The text could be in any of these columns: {_listed(rivals)}. Choose with --text-column, "
            f"or join them: --text-column '{'+'.join(rivals[:2])}'."
        )
    return rivals


def is_named_as_date(name: str) -> bool:
    key = _leaf(name)
    return key != "time" and (key in _TIME_NAMES[0] | _TIME_NAMES[1] or bool(_TIME_WORD.search(key)))


def is_plainly_a_time(name: str) -> bool:
    """Unlike `birth_year` or `retrieved_at`, the name can only mean the document's own."""
    return any(name_key(name) in usual for usual in _TIME_NAMES)


def is_named_as_year(name: str) -> bool:
    return _leaf(name) in _TIME_NAMES[2]


def _outermost(names: list[str]) -> list[str]:
    """In nested records, `text` outranks `reply.text`."""
    return [name for name in names if name.count(".") == min(other.count(".") for other in names)]


def _could_be_years(name: str, times: Times) -> bool:
    """For numbers under a name that says nothing of time."""
    return not times.are_dates and not _AMOUNT_WORD.search(name_key(name)) and _calendar_share(times) > 0.6


def _try_times(column: "pd.Series[str]") -> Times:
    """The better reading, whatever the order of day and month, and whatever the century."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        readings = [
            read_times(
                column, date_order=order, named_as_date=is_named_as_date(str(column.name)), years=(1950, 2049)
            )
            for order in ("day-first", "month-first")
        ]
    return max(readings, key=lambda times: times.known.sum())


def _calendar_share(times: Times) -> float:
    """The share of the values that are dates or years."""
    years = decimal_years(times.values[times.known]) if times.are_dates else times.values
    whole = times.are_dates or years == np.floor(years)
    return float(((years >= FIRST_YEAR) & (years <= LAST_YEAR) & whole).sum() / max(1, len(times.values)))


def time_column(table: pd.DataFrame, wanted: str) -> str | None:
    """`table` has no text column. None means that nothing in it looks like a time."""
    wanted = _by_tag(table, wanted, "PY")
    if wanted == "none":
        return None
    if wanted != "auto":
        return _require(table, wanted, "--time-column")
    names = _columns(table)
    filled = [name for name in names if len(_sample(table[name]))]

    @cache
    def read(name: str) -> Times:
        return _try_times(_sample(table[name]))

    def readable(candidates: Iterable[str]) -> list[str]:
        return [name for name in candidates if read(name).known.mean() >= 0.5]

    def calendar(candidates: Iterable[str]) -> list[str]:
        return [name for name in readable(candidates) if _calendar_share(read(name)) >= 0.5]

    def tiers() -> Iterator[list[str]]:
        """A well-named column spares reading the others."""
        for usual in _TIME_NAMES:
            yield calendar(name for name in filled if _leaf(name) in usual)
        yield calendar(name for name in filled if _TIME_WORD.search(name_key(name)))
        yield [name for name in calendar(filled) if read(name).are_dates and read(name).time_format == "auto"]
        yield readable(name for name in filled if any(_leaf(name) in usual for usual in _TIME_NAMES))
        yield readable(name for name in filled if _leaf(name) in _WEAK_TIME_NAMES)
        # Under a time's name, values that cannot be read deserve a message.
        yield [name for name in names if _leaf(name) in _TIME_NAMES[0] | _TIME_NAMES[2]]

    found = _outermost(next(filter(None, tiers()), []))
    if not found:
        found = [name for name in calendar(filled) if _could_be_years(name, read(name))]
        if len(found) == 1:
            warn(f"Took the numbers in column {found[0]!r} for years. If they are not, set --time-column.")
    if len(found) > 1 and not all(table[name].equals(table[found[0]]) for name in found):
        raise ChronotopicsError(
            f"The time could be in any of these columns: {_listed(found)}. Choose with --time-column."
        )
    return found[0] if found else None


def id_column(table: pd.DataFrame, wanted: str) -> str | None:
    if (wanted := _by_tag(table, wanted, "UT")) == "auto":
        return next((column for name in _ID_NAMES if (column := find_column(table, name))), None)
    return None if wanted == "none" else _require(table, wanted, "--id-column")
