"""A column of times, as either plain numbers (years among them) or dates on one clock."""

import datetime as dt
import re
from dataclasses import dataclass
from itertools import zip_longest
from numbers import Real
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from dateutil.relativedelta import relativedelta
from numpy.typing import NDArray

from chronotopics.corpus.dates import (
    centuries,
    day_comes_first,
    has_short_year,
    read_dates,
    read_eras,
    with_rough_years,
)
from chronotopics.errors import ChronotopicsError

DATE = "datetime64[us]"
NOT_A_DATE = np.datetime64("NaT", "us")
FIRST_YEAR, LAST_YEAR = 1000, 2200  # numbers in this range are taken for years
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_DAY = 86400e6
# Programs that count time: from when, and in steps of how many microseconds.
_CLOCKS = {
    "unix": ("1970-01-01", 1e6),
    "unix-ms": ("1970-01-01", 1e3),
    "unix-us": ("1970-01-01", 1.0),
    "unix-ns": ("1970-01-01", 1e-3),
    "excel": ("1899-12-30", _DAY),
    "r": ("1970-01-01", _DAY),
    "stata": ("1960-01-01", _DAY),
    "stata-ms": ("1960-01-01", 1e3),
    "spss": ("1582-10-14", 1e6),
}


@dataclass(frozen=True)
class Times:
    """`values` are floats or datetime64[us], NaN or NaT where unreadable. The rest is what was assumed."""

    values: NDArray[Any]
    time_format: str = "auto"
    date_order: str = "auto"
    timezone: str = "auto"

    @property
    def are_dates(self) -> bool:
        return self.values.dtype.kind == "M"

    @property
    def known(self) -> NDArray[np.bool_]:
        return np.asarray(np.isfinite(self.values))


def look_like_years(numbers: NDArray[Any]) -> bool:
    return bool(len(numbers)) and bool(numbers.min() >= FIRST_YEAR and numbers.max() <= LAST_YEAR)


def years_to_dates(years: NDArray[Any]) -> NDArray[Any]:
    """1850 is the first moment of that year, and 1850.5 its middle."""
    valid = np.abs(years) < 10_000
    years = np.where(valid, years, 1970.0)
    whole = (np.floor(years).astype(np.int64) - 1970).astype("datetime64[Y]")
    start, end = whole.astype(DATE), (whole + np.timedelta64(1, "Y")).astype(DATE)
    # Rounding to the second keeps a period's decimal year inside that period.
    seconds = np.round((end - start) / np.timedelta64(1, "s") * (years % 1))
    return np.where(valid, start + seconds.astype(np.int64).astype("timedelta64[s]"), NOT_A_DATE)


def decimal_years(dates: NDArray[Any]) -> NDArray[np.float64]:
    whole = dates.astype("datetime64[Y]")
    start, end = whole.astype(DATE), (whole + np.timedelta64(1, "Y")).astype(DATE)
    return np.asarray(1970 + whole.astype(np.int64) + (dates - start) / (end - start), dtype=np.float64)


def _guess_number_format(numbers: NDArray[Any], named_as_date: bool) -> str:
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        return "number"
    typical = np.sort(np.abs(numbers))[len(numbers) // 2]
    for pattern, digits in (("%Y%m", 2), ("%Y%m%d", 4), ("%Y%m%d%H%M%S", 10)):
        year, rest = divmod(typical, 10**digits)
        months = numbers // 10 ** (digits - 2) % 100
        fits = np.mean((months >= 1) & (months <= 12) & (numbers % 1 == 0)) > 0.8
        if (1500 if digits == 2 else FIRST_YEAR) <= year <= LAST_YEAR and rest and fits:
            return pattern
    if 6e9 <= typical < 1.6e10 and np.median(numbers) > 0:  # 1772 to 2089; as Unix time, 2160 or later
        return "spss"
    for name, low in (("unix-ns", 1e17), ("unix-us", 1e14), ("unix-ms", 1e11), ("unix", 1e8)):
        if typical >= low:
            return name
    return "excel" if named_as_date and 10_000 <= typical < 80_000 else "number"


def _by_pattern(text: str, pattern: str) -> dt.datetime | None:
    try:
        return dt.datetime.strptime(text, pattern)
    except (ValueError, re.error):
        return None


def _zone(name: str) -> dt.tzinfo:
    try:
        return dt.datetime.strptime(name.removeprefix("UTC") or "Z", "%z").tzinfo or dt.UTC
    except ValueError:
        pass
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ChronotopicsError(
            f"{name!r} is not a time zone. Give a name such as Europe/Madrid, or an offset such as +01:00."
        ) from None


def _from_utc(dates: NDArray[Any], timezone: str) -> NDArray[Any]:
    if timezone in ("auto", "UTC"):
        return dates
    return pd.DatetimeIndex(dates, tz="UTC").tz_convert(_zone(timezone)).tz_localize(None).to_numpy(DATE)


def _numbers_to_dates(numbers: NDArray[Any], time_format: str, timezone: str) -> NDArray[Any]:
    if time_format not in _CLOCKS:
        return np.array([_by_pattern(f"{number:.0f}", time_format) for number in numbers], dtype=DATE)
    epoch, step = _CLOCKS[time_format]
    elapsed = numbers * step
    if time_format == "excel" or np.sum(numbers == 0) < np.sum(numbers > 1e8):
        elapsed[numbers == 0] = np.nan  # a missing time
    valid = (elapsed > -6e16) & (elapsed < 2.5e17)  # about the years 70 to 9900
    steps = np.round(np.where(valid, elapsed, 0)).astype(np.int64).astype("timedelta64[us]")
    dates = np.where(valid, np.datetime64(epoch, "us") + steps, NOT_A_DATE)
    return _from_utc(dates, timezone) if time_format.startswith("unix") else dates


def _plain(cell: object) -> float | str | dt.datetime | None:
    if isinstance(cell, str):
        text = " ".join(cell.split()).removeprefix("'")
        text = re.sub(r"^([12])[, ](\d{3})$", r"\1\2", text)  # a year that a spreadsheet took for an amount
        return float(text) if _NUMBER.fullmatch(text) else text or None
    if isinstance(cell, np.datetime64):
        if cell < np.datetime64("0001"):
            return str(cell.astype("datetime64[D]")).replace("0000-", "+0000-")
        cell = cell.astype(DATE).item()
    if isinstance(cell, pd.Period):
        cell = cell.start_time
    if isinstance(cell, pd.Timestamp):
        return cell.to_pydatetime(warn=False)
    if isinstance(cell, dt.datetime):
        return cell
    if isinstance(cell, dt.date):
        return dt.datetime(cell.year, cell.month, cell.day)
    if isinstance(cell, Real) and not isinstance(cell, bool):
        return float(cell)
    return None if cell is None else _plain(str(cell))


def _on_one_clock(moments: list[dt.datetime | None], timezone: str) -> tuple[NDArray[Any], str]:
    """Times with one zone or offset keep their clock; several offsets meet in UTC, unless a zone is given."""
    aware = [moment for moment in moments if moment and moment.tzinfo]
    if aware:
        if timezone == "auto":
            offsets = {moment.utcoffset() or dt.timedelta() for moment in aware}
            timezone = str(dt.timezone(offsets.pop())) if len(offsets) == 1 else "UTC"
            named = {
                getattr(m.tzinfo, "key", None) or getattr(m.tzinfo, "zone", "") for m in aware
            }  # or pytz's
            timezone = (named.pop() if len(named) == 1 else "") or timezone
        zone = _zone(timezone)
        moments = [_in_zone(moment, zone) if moment and moment.tzinfo else moment for moment in moments]
    return np.array(moments, dtype=DATE), timezone


def _in_zone(moment: dt.datetime, zone: dt.tzinfo) -> dt.datetime | None:
    try:
        return moment.astimezone(zone).replace(tzinfo=None)
    except (OverflowError, ValueError):
        return None


def _in_their_century(
    moments: list[dt.datetime | None], written: list[Any], years: tuple[int, int] | None
) -> list[dt.datetime | None]:
    """`written` is the text of each moment whose year has two digits."""
    short = {
        moment.year % 100: text for moment, text in zip(moments, written, strict=False) if moment and text
    }
    meant = centuries(short, years)
    return [
        moment + relativedelta(year=meant[moment.year % 100]) if moment and text else moment
        for moment, text in zip_longest(moments, written)
    ]


def _as_series(times: Any) -> "pd.Series[Any]":
    if isinstance(times, pd.Series):
        return times
    if not isinstance(times, pd.Index | list | tuple):
        times = np.atleast_1d(np.asarray(times))
        if times.ndim == 2 and times.shape[1] == 1:
            times = times[:, 0]
        if times.ndim != 1:
            raise ChronotopicsError(f"Give one time for each document, not an array of shape {times.shape}.")
        if times.dtype.kind == "M":
            times = times.astype(DATE)
    return pd.Series(times, dtype=object if isinstance(times, list | tuple) else None)


def read_times(
    times: Any,
    *,
    time_format: str = "auto",
    date_order: str = "auto",
    timezone: str = "auto",
    named_as_date: bool = False,
    years: tuple[int, int] | None = None,
) -> Times:
    """Read a column as a whole. Excel's day numbers are recognised only if it is `named_as_date`.

    `years` are the first and the last that a year of two digits may stand for.
    """
    column, zone = _as_series(times), None if timezone == "auto" else _zone(timezone)
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_convert(zone) if zone else column
        is_named = isinstance(column.dt.tz, ZoneInfo | dt.timezone) or getattr(
            column.dt.tz, "zone", None
        )  # pytz
        if timezone == "auto" and is_named:
            timezone = str(column.dt.tz)
        return Times(column.dt.tz_localize(None).to_numpy(DATE), timezone=timezone)
    if column.dtype.kind == "M" and isinstance(column.dtype, np.dtype):
        return Times(column.to_numpy(DATE), timezone=timezone)
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:
        codes, distinct = pd.factorize(column.astype(str))
    if "%" in time_format:
        cells: list[Any] = [
            _by_pattern(str(cell).strip().removesuffix(".0"), time_format)
            if isinstance(cell, str | Real)
            else _plain(cell)
            for cell in distinct
        ]
    else:
        cells = with_rough_years([_plain(cell) for cell in distinct])
    cells.append(None)  # where code -1, a missing cell, points
    numbers = np.array([cell if isinstance(cell, float) else np.nan for cell in cells])
    numbers[np.isinf(numbers)] = np.nan
    texts = [cell for cell in cells if isinstance(cell, str)]
    day_first = day_comes_first(texts, date_order)
    if day_first is not None:
        date_order = "day-first" if day_first else "month-first"
    eras = read_eras(texts)
    read = read_dates([text for text in texts if text not in eras], day_first)
    moments = [cell if isinstance(cell, dt.datetime) else read.get(cell) for cell in cells]
    short = [cell if cell in read and has_short_year(cell) else None for cell in cells]
    if "%y" in time_format:
        short = [isinstance(cell, str | Real) and str(cell) for cell in distinct]
    dates, timezone = _on_one_clock(_in_their_century(moments, short, years), timezone)
    if eras:
        dates = np.array([eras.get(cell, date) for cell, date in zip(cells, dates, strict=True)], DATE)

    is_number, is_date = np.isfinite(numbers), ~np.isnat(dates)
    if time_format == "auto":
        time_format = _guess_number_format(numbers[codes], named_as_date) if is_number.any() else "auto"
        # Seconds and milliseconds may share a column.
        if time_format == "unix":
            numbers[numbers >= 1e11] /= 1000
        elif time_format == "unix-ms" and np.nanmax(numbers) > 1e12:
            numbers[(numbers > 1e9) & (numbers < 3e9)] *= 1000
    if time_format not in ("auto", "number"):
        dates[is_number] = _numbers_to_dates(numbers[is_number], time_format, timezone)
    else:
        is_year = (numbers >= FIRST_YEAR) & (numbers <= LAST_YEAR)
        if eras:  # beside 44 BC, 14 is a year
            is_year = np.abs(numbers) <= LAST_YEAR
        mostly_plain = not is_year.any() and is_date[codes].sum() <= is_number[codes].sum()
        if is_number.any() and (mostly_plain or not is_date.any()):
            return Times(numbers[codes], "number", date_order, timezone)
        # Beside dates, a number can only be a year.
        is_year |= (numbers >= 100) & (numbers < FIRST_YEAR)
        dates[is_year], time_format = years_to_dates(numbers[is_year]), "auto"
    return Times(dates[codes], time_format, date_order, timezone)


def require_times(
    times: Any, time_format: str = "auto", date_order: str = "auto", timezone: str = "auto"
) -> Times:
    """`read_times`, for callers that cannot set a document aside."""
    read = read_times(times, time_format=time_format, date_order=date_order, timezone=timezone)
    if not read.known.all():
        bad = np.flatnonzero(~read.known)
        raise ChronotopicsError(
            f"{len(bad)} of the {len(read.values)} times are missing or unreadable, the first at position "
            f"{bad[0]}: {_as_series(times).iloc[bad[0]]!s:.60}. Give a number or a date for each."
        )
    return read
