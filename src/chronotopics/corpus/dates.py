"""Reading one date as people write it."""

import re
import warnings
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np
from dateutil import parser

from chronotopics.corpus.months import in_english
from chronotopics.corpus.spans import first_year, full_year, is_fiscal, start_of_span, with_era
from chronotopics.errors import ChronotopicsError, warn

_START = r"(?<![\d:/])(?<!\d[.-])(?P<first>\d\d?)"
# A day and a month as numbers, wherever they stand among weekdays and clocks; from the surest.
_NUMERIC_DATES = (
    re.compile(rf"{_START}(?P<mark> ?[/.\-]) ?(?P<second>\d\d?)(?P=mark) ?(?P<year>\d{{4}})(?![\d/])"),
    re.compile(rf"{_START}(?P<mark>[/.\-]) ?(?P<second>\d\d?)(?P=mark) ?(?P<year>\d\d)(?![\d/])"),
    re.compile(rf"{_START}(?P<mark>[/._ -])(?P<second>\d\d?)[/._ ,-]+(?P<year>\d{{4}})(?![\d/])"),
)
_MONTH = re.compile(
    rf"\b(?:{'|'.join(name for names in parser.parserinfo.MONTHS for name in names)})\b", re.I
)
_CLOCK = re.compile(r"\d\d?:\d\d(?::[\d.]+)?(?: ?[ap]m)?(?: ?(?:gmt|utc)?[+-]\d\d:?\d\d\b)?", re.I)
_TUESDAY = re.compile(r"^mar(?:ch)?[., ]+(?=\w)|(?<=\w)[, (]+mar(?:ch)?[ .)]*$")
_YEAR_FIRST = re.compile(r"(\d{4})[-/._m年년]\s?(\d{1,2})(?:[月월]|(?:[-/._月월]\s?(\d{1,2})[.日일]?))?")
_MONTH_YEAR = re.compile(r"(\d{1,2})[-/.](\d{4})")
_MONTH_SHORT_YEAR = re.compile(r"([a-z]{3})-(\d{2})")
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


def _numeric_date(text: str) -> re.Match[str] | None:
    if len(text) >= 80 or _YEAR_FIRST.match(text):
        return None
    sure, short, loose = (pattern.search(text) for pattern in _NUMERIC_DATES)
    if short and (not short.start() or has_short_year(text)):
        return sure or short
    return sure or (loose if loose and not _MONTH.search(in_english([text]).get(text, text)) else None)


def day_comes_first(texts: list[str], date_order: str) -> bool | None:
    """Settle, for a whole column, what 01/02/2020 means. None if it has no such dates."""
    found = [match for text in texts if (match := _numeric_date(text))]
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
    doubtful = [m[0] for m in found if "." not in m[2] and 12 >= int(m[1]) != int(m[3]) <= 12]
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
    return not re.search(r"\d{4}", _CLOCK.sub("", text)) and not _DECADE.fullmatch(text)


def centuries(short: dict[int, str], years: tuple[int, int] | None) -> dict[int, int]:
    """The year for each pair of digits, given with a date that has it: among `years`, or else the latest past."""
    if not short:
        return {}
    latest = datetime.now().year + 1  # journals date their issues ahead
    meant = {digits: latest - (latest - digits) % 100 for digits in short}
    first, last = years if years and years[1] - years[0] < 100 else (1, 0)
    stated = {year % 100: year for year in range(first, last + 1)}
    ordered = sorted(meant.values())
    if not stated and ordered[0] + 100 - ordered[-1] < min(10, np.diff(ordered).max(initial=0)):
        raise ChronotopicsError(
            f"The century is ambiguous in dates such as {short[ordered[-1] % 100]} and {short[ordered[0] % 100]}. "
            "Write the years in full, or give --first-year and --last-year, under 100 years apart."
        )
    meant = {digits: stated.get(digits, year) for digits, year in meant.items()}
    warn(
        f"Two-digit years, as in {next(iter(short.values()))}, were read as {min(meant.values())} to "
        f"{max(meant.values())}. For another century, give --first-year and --last-year."
    )
    return meant


def _written_out(text: str) -> datetime | None:
    text = re.sub(r"\bthe\b", " ", _NAMED_OFFSET.sub(" ", text)).upper()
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
        first = first.replace(year=full_year(f"{first.year % 100:02d}"))
    return first  # type: ignore[no-any-return]


def _without_tuesday(text: str) -> str:
    """In Spanish, French, Italian and Romanian, a "mar" beside a whole date is its weekday."""
    rest = _TUESDAY.sub("", text, count=1)
    n_parts = len(re.findall(r"\d+", _CLOCK.sub("", rest))), len(_MONTH.findall(rest))
    return rest if n_parts == (2, 1) or (n_parts == (3, 0) and _YEAR_FIRST.match(rest)) else text


def _read_english(text: str, day_first: bool | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = _without_tuesday(text.lower())
    try:
        if match := _numeric_date(text):
            day, month = (match[1], match[3]) if day_first else (match[3], match[1])
            date = datetime(full_year(match[4]), int(month), int(day))
            rest = _MONTH.sub("", f"{text[: match.start()]} {text[match.end() :].removeprefix('t')}")
            rest = re.sub(r"[()]|(?<!\S)[-–|.,]+(?!\S)", " ", rest).strip(" ,")
            return _written_out(f"{date.date().isoformat()} {rest}") if rest else date
        if match := _YEAR_FIRST.fullmatch(text):
            return datetime(int(match[1]), int(match[2]), int(match[3] or 1))
        if match := _MONTH_YEAR.fullmatch(text):
            return datetime(int(match[2]), int(match[1]), 1)
        if match := _MONTH_SHORT_YEAR.fullmatch(text):
            return _written_out(f"{match[1]} {full_year(match[2])}")
        if match := _DECADE.fullmatch(text):
            return datetime(int(match[1]), 1, 1)
        return (start_of_span(text) or _written_out(text)) if len(text) < 80 else None
    except (ValueError, ArithmeticError):
        return None


def read_date(text: str, day_first: bool | None = None) -> datetime | None:
    """The moment at which `text` starts, or None if it is not a date."""
    return _read_english(in_english([text]).get(text, text), day_first)


@lru_cache(2**14)
def date_in_year(year: str, rest: str = "") -> str | None:
    """As much of a publication's date as is sound. An odd month or day never costs the year."""
    if not (found := re.search(r"\d{4}", year)):
        return year or None
    whole = rest if found[0] in rest else f"{year} {rest}" if first_year(rest) is None else year
    whole = re.sub(r"(?<=\d)/\d{4}.*", "", whole) if whole.startswith(found[0]) else whole  # a range's end
    whole = re.sub(r"[\s/]+|(?<=\d)(?=[^\W\d]{3})", " ", whole.replace("--", "-")).strip()
    whole = re.sub(r"^(\d{4}) (\d\d?)(?: (\d\d?)\b.*|[-–]\d\d?)?$", r"\1-\2-\3", whole).rstrip("-")
    for text in (whole, re.sub(r"(?<=\D)\d\d?$", "", whole).strip(" -")):
        if text != found[0] and (date := read_date(text, day_first=True)) and date.year == int(found[0]):
            return date.date().isoformat()
    return found[0]


def read_dates(texts: list[str], day_first: bool | None) -> dict[str, datetime | None]:
    """`read_date` for a column, whose dates tell each other's language. Assumptions get a warning."""
    english = in_english(texts)
    read = {text: _read_english(english.get(text, text), day_first) for text in texts}
    if fiscal := next((text for text in texts if read[text] and is_fiscal(text)), None):
        warn(f"Fiscal years, as in {fiscal}, were read as the calendar years that they name.")
    return read


def read_eras(texts: list[str]) -> dict[str, np.datetime64]:
    """The dates among `texts` that have a sign or an era. `datetime` cannot hold those before AD 1."""
    found = {}
    for text in texts:
        year, rest = with_era(text.lower()) or (0, "")
        if rest and abs(year) < 100_000 and (day := read_date(rest, True)):
            month = np.datetime64(12 * (year - 1970) + day.month - 1, "M")
            found[text] = month.astype("datetime64[us]") + np.timedelta64(day.day - 1, "D")
    if early := next((t for t in found if found[t] < np.datetime64("0001") and t[0] not in "-−–"), None):
        year = int(found[early].astype("datetime64[Y]").astype(np.int64)) + 1970
        warn(f"Years BC are numbered as in ISO 8601, where 1 BC is the year 0: {early} is in {year}.")
    return found


def good_part(text: str, day_first: bool) -> str | None:
    """What can be trusted in a date that cannot be read: its year and month, or else its year."""
    if (match := re.match(r"([12]\d{3})[-/.年년] ?(\d\d?)(?!\d)", text)) and 1 <= int(match[2]) <= 12:
        return f"{match[1]}-{int(match[2]):02d}"
    if (match := _numeric_date(text)) and len(match["year"]) == 4:
        month = int(match["second" if day_first else "first"])
        return f"{match['year']}-{month if 1 <= month <= 12 else 1:02d}"
    year = first_year(text) if len(text) < 40 else None
    return f"{year}-01" if year else None
