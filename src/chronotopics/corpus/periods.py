"""The time axis: equal periods that follow the calendar, or equal steps along a plain number line."""

import math
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chronotopics.corpus.times import DATE, decimal_years, look_like_years, require_times, years_to_dates
from chronotopics.errors import ChronotopicsError, warn

CALENDAR_UNITS = ("day", "week", "month", "quarter", "year", "decade")
MAX_PERIODS = 50_000

# What "auto" aims for.
_MOST_SHORT_PERIODS = 200
_MOST_YEARS_OR_STEPS = 600
_LEAST_DOCUMENTS_A_PERIOD = 10
_MONTHS = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
_MONTHS_TO_1970 = 1970 * 12
_THURSDAY = 3  # 1 January 1970; weeks start on Monday


@dataclass(frozen=True)
class TimeAxis:
    """Numbers each period, so that consecutive periods differ by 1.

    `unit` is one of CALENDAR_UNITS, or "unit" for plain numbers, which are cut at multiples of `width`.
    The number of a year is the year itself.
    """

    unit: str
    width: float = 1.0
    # How the first times were read, so that later ones are read alike.
    date_order: str = field(default="auto", compare=False)
    timezone: str = field(default="auto", compare=False)

    @property
    def is_calendar(self) -> bool:
        return self.unit != "unit"

    @classmethod
    def infer(cls, times: Any, period: str | float = "auto", plain_numbers: bool = False) -> Self:
        """The axis for documents at `times`: numbers, dates, or dates as text.

        With `plain_numbers`, no number is taken for a year or a timestamp.
        """
        choice = _check_period(period)
        read = require_times(times, "auto" if isinstance(choice, str) and not plain_numbers else "number")
        values = read.values
        if not len(values):
            raise ChronotopicsError("There are no times. Give one for each document.")
        if not isinstance(choice, str):
            if read.are_dates:
                raise ChronotopicsError(
                    f"A period of {period} suits numbers, but the times are dates. "
                    f"Choose one of {', '.join(CALENDAR_UNITS)}."
                )
            axis = cls("unit", choice)
        elif choice != "auto":
            years = read.are_dates or choice in ("year", "decade") or look_like_years(values)
            if not years:
                raise ChronotopicsError(
                    f"A period of a {choice} needs dates, but the times are numbers from {values.min():g} to "
                    f"{values.max():g}. Give the period as a number, or set --time-format."
                )
            axis = cls(choice)
        elif read.are_dates:
            axis = cls(_choose_unit(values))
        elif look_like_years(values) and not plain_numbers:
            axis = cls("year" if np.ptp(values) < _MOST_YEARS_OR_STEPS else "decade")
        else:
            axis = cls("unit", _choose_width(values))
        first, last = axis.index(np.array([values.min(), values.max()])).tolist()
        if last - first >= MAX_PERIODS:
            ends = axis.table([first, last])["period"]
            raise ChronotopicsError(
                f"From {ends[0]} to {ends[1]} there are {last - first + 1:,} periods, and the limit is "
                f"{MAX_PERIODS:,}. Choose a longer period, or correct the times at either end."
            )
        if choice == "auto":
            _warn_if_crowded(axis, values)
        return replace(axis, date_order=read.date_order, timezone=read.timezone)

    def index(self, times: Any) -> NDArray[np.int64]:
        """The number of the period that holds each time."""
        read = require_times(times, "auto" if self.is_calendar else "number", self.date_order, self.timezone)
        if not len(read.values):
            return np.empty(0, np.int64)
        if self.is_calendar:
            # A corpus has far fewer times than documents.
            which, values = pd.factorize(read.values, use_na_sentinel=False)
            dates = values if read.are_dates else years_to_dates(values)
            if np.isnat(dates).any():
                raise ChronotopicsError(
                    f"The time {values[np.isnat(dates)][0]:g} is neither a year nor a date, "
                    "but the periods follow the calendar."
                )
            return _calendar_index(dates, self.unit)[which]
        if read.are_dates:
            raise ChronotopicsError(
                "The periods are plain numbers with no calendar, so give numbers, not dates."
            )
        steps = read.values / self.width
        if np.abs(steps).max() > 2**52:
            raise ChronotopicsError(
                f"The times are too large for a period of {self.width:g}. Choose a longer one."
            )
        # The allowance keeps 0.3 in the period that starts at 3 × 0.1.
        return np.asarray(np.floor(steps + 1e-9 + 4 * np.spacing(np.abs(steps))), dtype=np.int64)

    def table(self, indices: Any) -> pd.DataFrame:
        """A row for each period: its label, `start`, `end` (the next one's start) and plotting `position`."""
        indices = np.atleast_1d(np.asarray(indices, dtype=np.int64))
        if self.is_calendar:
            start, end = _calendar_start(indices, self.unit), _calendar_start(indices + 1, self.unit)
            labels, position = [_label(moment, self.unit) for moment in start], decimal_years(start)
        else:
            labels = [self._step(index) for index in indices]
            start = position = np.array(labels, dtype=np.float64)
            end = np.array([self._step(index + 1) for index in indices], dtype=np.float64)
        return pd.DataFrame(
            {"period": pd.Series(labels, dtype="str"), "start": start, "end": end, "position": position}
        )

    def _step(self, index: int) -> str:
        value = index * self.width
        return str(int(value)) if value % 1 == 0 else f"{value:.15g}"

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value != "auto"}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        return cls(**stored)


def _warn_if_crowded(axis: TimeAxis, times: NDArray[Any]) -> None:
    """A stray date or a long silence makes "auto" choose periods so long that little change can show."""
    periods, sizes = np.unique(axis.index(times), return_counts=True)
    fullest = np.argsort(sizes)[-2:]
    if (
        np.ptp(periods) > 2
        and sizes[fullest].sum() >= max(0.9 * len(times), 100)
        and len(np.unique(times)) >= 20
    ):
        labels = " and ".join(axis.table(np.sort(periods[fullest]))["period"])
        warn(f"Nearly all documents fall in {labels}. Choose a shorter period, or correct any stray times.")


def _check_period(period: str | float) -> str | float:
    if isinstance(period, str) and period.lower() in ("auto", *CALENDAR_UNITS):
        return period.lower()
    try:
        if 0 < float(period) < math.inf:
            return float(period)
    except (TypeError, ValueError):
        pass
    raise ChronotopicsError(
        f"The period must be auto, {', '.join(CALENDAR_UNITS)} or a positive number, not {period!r}."
    )


def _calendar_index(dates: NDArray[Any], unit: str) -> NDArray[np.int64]:
    if unit in _MONTHS:
        return (dates.astype("datetime64[M]").astype(np.int64) + _MONTHS_TO_1970) // _MONTHS[unit]
    days = dates.astype("datetime64[D]").astype(np.int64)
    return days if unit == "day" else (days + _THURSDAY) // 7


def _calendar_start(indices: NDArray[np.int64], unit: str) -> NDArray[Any]:
    if unit in _MONTHS:
        return (indices * _MONTHS[unit] - _MONTHS_TO_1970).astype("datetime64[M]").astype(DATE)
    return (indices if unit == "day" else indices * 7 - _THURSDAY).astype("datetime64[D]").astype(DATE)


def _label(start: np.datetime64, unit: str) -> str:
    day = str(start.astype("datetime64[D]"))
    year, month, _ = day.rsplit("-", 2)
    if unit == "week":
        week = pd.Timestamp(start).isocalendar()
        return f"{week[0]:04d}-W{week[1]:02d}"
    return {
        "day": day,
        "month": f"{year}-{month}",
        "quarter": f"{year}-Q{(int(month) + 2) // 3}",
        "year": str(int(year)),
        "decade": f"{int(year)}s",
    }[unit]


def _choose_unit(dates: NDArray[Any]) -> str:
    """The shortest unit whose periods are few enough, mostly occupied, and well filled."""
    longest_that_divides = "day"
    for unit in CALENDAR_UNITS[:-1]:
        occupied = np.unique(_calendar_index(dates, unit))
        count = int(np.ptp(occupied)) + 1
        if unit == "year" and count > _MOST_YEARS_OR_STEPS:
            return "decade"
        if count > 1:
            longest_that_divides = unit
            filled = len(dates) >= _LEAST_DOCUMENTS_A_PERIOD * count and 2 * len(occupied) > count
            if filled and count <= _MOST_SHORT_PERIODS:
                return unit
    return longest_that_divides


def _choose_width(numbers: NDArray[Any]) -> float:
    """Keep evenly spaced numbers apart; otherwise a round width that gives 40 to 100 periods."""
    distinct = np.unique(numbers)
    span = float(np.ptp(distinct))
    if span == 0:
        return 1.0
    for scale in (1, 10, 100, 1000):
        scaled = distinct * scale
        if np.abs(scaled).max() < 2**52 and np.allclose(scaled, np.round(scaled), rtol=0, atol=1e-6):
            if scale == 1 and span < _MOST_YEARS_OR_STEPS:
                return 1.0
            step = int(np.gcd.reduce(np.round(scaled).astype(np.int64))) / scale
            sparse_integers = scale == 1 and len(distinct) <= _MOST_YEARS_OR_STEPS
            if step and span / step < (5_000 if sparse_integers else _MOST_SHORT_PERIODS):
                return step
            break
    power = 10.0 ** math.floor(math.log10(span / 100))
    return next(power * factor for factor in (1, 2, 5, 10) if span / (power * factor) <= 100)
