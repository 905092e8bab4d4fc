"""Reading one date as people write it."""

import re
import warnings
from datetime import datetime
from typing import Any

from dateutil import parser

from chronotopics.errors import ChronotopicsError, warn

_PARTS = re.compile(r"(\d{1,2})([/.\-])\s?(\d{1,2})\2\s?(\d{4}|\d{2})(?![\d/])[\sT,]*(.*)")
_YEAR_FIRST = re.compile(r"(\d{4})[-/._年]\s?(\d{1,2})(?:月|(?:[-/._月]\s?(\d{1,2})[.日]?))?")
_MONTH_YEAR = re.compile(r"(\d{1,2})[-/.](\d{4})")
_MONTH_SHORT_YEAR = re.compile(r"([a-z]{3})-(\d{2})")
_QUARTER = re.compile(r"(\d{4})[- ]?q([1-4])|q([1-4])[- /]?(\d{4})")
_DECADE = re.compile(r"(\d{0,3}0)'?s")
_ROUGH_YEAR = re.compile(
    r"\[?(?:ca?\.?|circa|about|~)? ?([12]\d{3})(?: ?[-–/] ?([12]\d{3}|\d{2}))?\??\]?", re.I
)
_NAMED_OFFSET = re.compile(r"\b(?:gmt|utc)(?=[+-]\d)")  # dateutil would turn the sign round
_HOURS_FROM_UTC = {
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9,
}  # fmt: skip
_ZONES = {name: hours * 3600 for name, hours in _HOURS_FROM_UTC.items()}
# Catalan, Dutch, French, German, Italian, Portuguese, Russian and Spanish.
_FOREIGN_MONTHS = {
    "jan": "gener januari janvier januar jänner gennaio janeiro января январь enero ene janv",
    "feb": "febrer februari février februar febbraio fevereiro февраля февраль febrero févr",
    "mar": "març maart mars märz mrz mär marzo março марта март",
    "apr": "abril avril aprile апреля апрель abr avr",
    "may": "maig mei mai maggio maio мая май mayo",
    "jun": "juny juni juin giugno junho июня июнь junio",
    "jul": "juliol juli juillet luglio julho июля июль julio juil",
    "aug": "agost augustus août agosto августа август",
    "sep": "setembre septembre settembre setembro сентября сентябрь septiembre",
    "oct": "octubre oktober okt octobre ottobre outubro октября октябрь",
    "nov": "novembre novembro ноября ноябрь noviembre",
    "dec": "desembre décembre dezember dez dicembre dezembro декабря декабрь diciembre dic déc",
}
_IN_ENGLISH = {word: month for month, words in _FOREIGN_MONTHS.items() for word in words.split()}
_IN_ENGLISH |= dict.fromkeys(("de", "del", "d'", "er", "г", "года", "the"), " ")
_WORD = re.compile(r"d'|[^\W\d_]+")


def day_comes_first(texts: list[str], date_order: str) -> bool | None:
    """Settle, for a whole column, what 01/02/2020 means. None if it has no such dates."""
    found = [match for text in texts if (match := _PARTS.fullmatch(text))]
    if not found:
        return None
    if date_order != "auto":
        return date_order == "day-first"
    day_first = [m[0] for m in found if int(m[3]) <= 12 < int(m[1]) <= 31]
    month_first = [m[0] for m in found if int(m[1]) <= 12 < int(m[3]) <= 31]
    fix = "Say which with --date-order day-first or month-first (date_order in Python and config.yaml)."
    if day_first and month_first:
        raise ChronotopicsError(
            f"The dates disagree: {day_first[0]} has the day first and {month_first[0]} the month. {fix}"
        )
    if day_first or month_first:
        return bool(day_first)
    # Dotted dates are day first wherever they are written.
    doubtful = [m[0] for m in found if m[2] != "." and 12 >= int(m[1]) != int(m[3]) <= 12]
    if doubtful:
        raise ChronotopicsError(f"Day and month are ambiguous in dates such as {doubtful[0]}. {fix}")
    return True


def with_rough_years(cells: list[Any]) -> list[Any]:
    """Replace a catalogue's "c. 1850", "[1850?]" and "1850-51" by the first year that each names."""
    found = {cell: m for cell in cells if isinstance(cell, str) and (m := _ROUGH_YEAR.fullmatch(cell))}
    # 2008-09 is a month, unless every such cell spans two years and some cannot be months.
    short = {cell: (int(m[1]), int(m[2])) for cell, m in found.items() if m[2] and len(m[2]) == 2}
    maybe_months = {cell for cell, (_, end) in short.items() if 1 <= end <= 12}
    if len(maybe_months) == len(short) or any((year + 1) % 100 != end for year, end in short.values()):
        found = {cell: m for cell, m in found.items() if cell not in (short if maybe_months else ())}
    if found:
        warn(f"Rough dates, such as {next(iter(found))}, were read as the first year that they name.")
    return [float(found[cell][1]) if isinstance(cell, str) and cell in found else cell for cell in cells]


def has_short_year(text: str) -> bool:
    return not re.search(r"\d{4}", text) and not _DECADE.fullmatch(text)


def _full_year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else datetime.strptime(digits, "%y").year


def _written_out(text: str) -> datetime | None:
    text = _WORD.sub(lambda word: _IN_ENGLISH.get(word[0], word[0]), _NAMED_OFFSET.sub(" ", text)).upper()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # an unknown zone name leaves the clock as written
        first, second = (
            parser.parse(text, default=datetime(year, 1, 1), tzinfos=_ZONES) for year in (2000, 2004)
        )
    if first.year != second.year:  # the text names no year
        return None
    if has_short_year(text):
        if not re.search(r"[A-Z]{3}", text):
            return None
        first = first.replace(year=_full_year(f"{first.year % 100:02d}"))
    return first  # type: ignore[no-any-return]


def read_date(text: str, day_first: bool | None = None) -> datetime | None:
    """The moment at which `text` starts, or None if it is not a date."""
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = text.lower()
    try:
        if match := _PARTS.fullmatch(text):
            day, month = (match[1], match[3]) if day_first else (match[3], match[1])
            date = datetime(_full_year(match[4]), int(month), int(day))
            return _written_out(f"{date.date().isoformat()} {match[5]}") if match[5] else date
        if match := _YEAR_FIRST.fullmatch(text):
            return datetime(int(match[1]), int(match[2]), int(match[3] or 1))
        if match := _MONTH_YEAR.fullmatch(text):
            return datetime(int(match[2]), int(match[1]), 1)
        if match := _MONTH_SHORT_YEAR.fullmatch(text):
            return _written_out(f"{match[1]} {_full_year(match[2])}")
        if match := _QUARTER.fullmatch(text):
            return datetime(int(match[1] or match[4]), 3 * int(match[2] or match[3]) - 2, 1)
        if match := _DECADE.fullmatch(text):
            return datetime(int(match[1]), 1, 1)
        return _written_out(text) if len(text) < 80 else None
    except (ValueError, ArithmeticError):
        return None
