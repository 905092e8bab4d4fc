"""The times of a table's rows: spread over columns, partly unreadable, or mistyped."""

import datetime as dt
import re
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chronotopics.arrays import Bools
from chronotopics.corpus.dates import date_in_year, good_part
from chronotopics.corpus.readers import columns
from chronotopics.corpus.readers.records import as_text, name_key
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.times import (
    DATE,
    FIRST_YEAR,
    LAST_YEAR,
    NOT_A_DATE,
    Times,
    decimal_years,
    look_like_years,
    read_times,
)
from chronotopics.errors import ChronotopicsError, warn

_PARTS_OF_A_YEAR = ("month", "quarter", "qtr", "season")


def _written(cells: Any) -> list[str]:
    return [as_text(cell).strip() for cell in cells]


def _joined(year: str, unit: str, part: str, day: str) -> str | None:
    part = f"Q{part}" if unit != "month" and part.isdigit() else part
    date = (
        date_in_year(year, f"{part} {day}".strip())
        if part and re.fullmatch(r"\D*\d{4}(\D.*)?", year)
        else None
    )
    return date if date and "-" in date else None


def joined_columns(table: pd.DataFrame, year: str) -> tuple[list[str], str] | None:
    """Dates from a year's column and those of its month, quarter or season. A bad part leaves the rest."""
    key = "year" if name_key(year) in ("fy", "py") else name_key(year)
    if "year" not in key:
        return None

    def beside(unit: str) -> str | None:  # pub_month goes with pub_year
        return columns.find_column(table, key.replace("year", unit)) or columns.find_column(table, unit)

    unit, part = next(((unit, name) for unit in _PARTS_OF_A_YEAR if (name := beside(unit))), ("", ""))
    if not part:  # Web of Science's two sets of headers
        of_year = {"py": "PD", "publication_year": "publication_date"}.get(name_key(year))
        unit, part = "month", (of_year and columns.find_column(table, of_year)) or ""
    if not part:
        return None
    day = beside("day") if unit == "month" else None
    years = _written(table[year])
    rows = list(
        zip(years, _written(table[part]), _written(table[day]) if day else [""] * len(years), strict=True)
    )
    dates = {(y, p, d): _joined(y, unit, p, d) for y, p, d in set(rows)}
    if 2 * sum(bool(dates.get(row)) for row in rows) < len(rows):
        return None
    # A row that has only its year is marked as a date with no month, for `with_good_parts` to count.
    joined = [dates.get(row) or re.sub(r"^([12]\d{3})$", rf"\1 ({unit}?)", row[0]) for row in rows]
    return joined, f"columns {', '.join(filter(None, [year, part, day]))}"


def states_plain_numbers(settings: CorpusSettings) -> bool:
    return isinstance(settings.period, float) or settings.time_format == "number"


def read_column(cells: Any, name: str, settings: CorpusSettings, usual: CorpusSettings | None) -> Times:
    is_plain = isinstance(settings.period, float) and settings.time_format == "auto"
    spans = [(each.first_year, each.last_year) for each in (settings, usual) if each]
    stated = next(((first, last) for first, last in spans if first is not None and last is not None), None)

    def attempt(date_order: str) -> Times:
        return read_times(
            cells,
            time_format="number" if is_plain else settings.time_format,
            date_order=date_order,
            timezone=settings.timezone,
            named_as_date=columns.is_named_as_date(name) and not name_key(name).endswith("year"),
            years=stated,
        )

    if usual and usual.date_order != settings.date_order == "auto":
        times = attempt(usual.date_order)
        with warnings.catch_warnings(action="ignore"):
            other = attempt("month-first" if usual.date_order == "day-first" else "day-first")
        if (odd := other.known & ~times.known).any():
            raise ChronotopicsError(
                f"The dates disagree: the model's are {usual.date_order}, and {_written(cells)[odd.argmax()]} is "
                "not. Correct it, or say how to read these with --date-order day-first or month-first."
            )
    else:
        times = attempt(settings.date_order)
    if times.are_dates:
        if settings.time_offset and not usual:
            raise ChronotopicsError("--time-offset is for numeric times, but these are dates. Leave it out.")
        guessed_excel = times.time_format == "excel" and settings.time_format == "auto"
        if guessed_excel and times.values[times.known].max() < np.datetime64("1970"):
            raise ChronotopicsError(
                f"Column {name!r} counts days, but from when? Excel starts in 1900, Stata in 1960 and R in 1970. "
                "Say which with --time-format excel, stata or r."
            )
        years = np.floor(decimal_years(times.values))  # databases write these for "unknown"
        unknown = (years == 9999) | ((years == 1) & ~np.any((years < 100) & (years != 1)))
        return replace(times, values=np.where(unknown, NOT_A_DATE, times.values))
    numbers = times.values.copy()
    if columns.is_named_as_year(name) and look_like_years(thousandfold := numbers[times.known] * 1000):
        numbers[times.known] = thousandfold.round()  # 2.019, from a spreadsheet that groups digits by dots
    is_year = (numbers >= FIRST_YEAR) & (numbers <= LAST_YEAR)
    placeholder = np.isin(numbers, [-1, 0, 9999, -999, -9999, 99999])
    if is_year.sum() > placeholder.sum() and (is_year | placeholder | ~times.known).all():
        numbers[placeholder] = np.nan
    if not (usual and look_like_years(numbers[np.isfinite(numbers)])):
        numbers += settings.time_offset
    return replace(times, values=numbers)


def with_good_parts(times: Times, cells: Any) -> tuple[Times, int]:
    """Give each unreadable date the year that it names, and its month if that is sound. Also, how many."""
    unknown = np.flatnonzero(~times.known)
    written = _written(pd.Series(cells).iloc[unknown])
    parts = np.array([good_part(text, times.date_order == "day-first") for text in written], DATE)
    found = ~np.isnat(parts)
    if not found.any() or not (times.are_dates or FIRST_YEAR <= np.nanmedian(times.values) <= LAST_YEAR):
        return times, 0
    values = times.values.copy()
    values[unknown] = parts if times.are_dates else np.where(found, np.floor(decimal_years(parts)), np.nan)
    warn(
        f"Dates with a good year and an unreadable rest, such as {written[found.argmax()]}: {found.sum():,}. "
        "Each was put at the start of its year, or of its month where that could be read."
    )
    return replace(times, values=values), int(found.sum()) * times.are_dates


def stray_times(positions: NDArray[Any], are_years: bool) -> Bools:
    """The few times at either end that a wide gap cuts off from the rest. NaN is no time."""
    ordered = np.sort(positions[np.isfinite(positions)])
    few = max(min(3, len(ordered) // 10), len(ordered) // 50)
    if not few:
        return np.zeros(len(positions), bool)
    core = ordered[few:-few]
    span = float(np.ptp(core))
    # Ten years make a gap in any corpus; one year does in a corpus of a few weeks.
    least = min(max(span / 2, 10), max(5 * span, 0.75) if span else 10) if are_years else 5 * span or np.inf
    gaps = np.diff(ordered)
    wide = gaps > max(least, 3 * np.diff(core).max())
    if are_years:  # in a corpus of centuries, 2091 is near, but nothing was written then
        this_year = dt.date.today().year
        wide |= (gaps >= 10) & (ordered[1:] > this_year + 2) & (core[-1] < this_year + 2)
    low = ordered[1 : few + 1][wide[:few]].max(initial=ordered[0])
    high = ordered[-few - 1 : -1][wide[-few:]].min(initial=ordered[-1])
    return np.asarray((positions < low) | (positions > high))


def cannot_be_right(years: NDArray[Any], strays: Bools) -> Bools:
    """The stray times that lie in the future, centuries away, or where a program's clock starts."""
    others = years[~strays & np.isfinite(years)]
    far = others.min() - years > max(500, 2 * np.ptp(others))
    starts = np.abs(years[:, None] - (1900, 1904, 1960, 1970)).min(axis=1) < 0.01
    return np.asarray(strays & (far | (years > dt.date.today().year + 2) | (starts & np.any(others % 1))))
