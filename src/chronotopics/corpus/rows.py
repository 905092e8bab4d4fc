"""The rows of an input: each one's id, time and own columns, and why any is set aside."""

import datetime as dt
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from chronotopics.arrays import Bools
from chronotopics.corpus.periods import TimeAxis
from chronotopics.corpus.readers import columns
from chronotopics.corpus.readers.records import PROBLEM, as_text
from chronotopics.corpus.readers.source import Source
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.text.placeholders import is_placeholder
from chronotopics.corpus.time_columns import (
    cannot_be_right,
    joined_columns,
    read_column,
    states_plain_numbers,
    stray_times,
    with_good_parts,
)
from chronotopics.corpus.times import FIRST_YEAR, LAST_YEAR, Times, decimal_years
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.progress import log

OUR_COLUMNS = ("doc_id", "source_id", "time", "period", "first_paragraph", "last_paragraph")
_ANOTHER_AGE = 500  # years
_WHOLE = r"0|-?[1-9][0-9]{0,17}"
# R writes 1e+05, and Stata .5. An exponent needs its sign, since 12e5 is more likely a code.
_DECIMAL = r"-?(?:(?:0|[1-9][0-9]{0,14})(?:\.0*[0-9]{1,17})?|\.0*[0-9]{1,17})(?:[eE][+-][0-9]{1,3})?"


class Earlier(NamedTuple):
    """The times, as numbers, of the corpus that rows are read beside; and whether the rows are to join it."""

    positions: NDArray[Any]
    joined: bool


@dataclass
class Rows:
    numbers: NDArray[np.int64]  # as a spreadsheet or an editor shows them
    ids: "pd.Series[str]"
    own: pd.DataFrame
    times: Times | None
    reasons: NDArray[np.object_]  # "" for a usable row
    details: NDArray[np.object_]  # the value at fault
    settings: CorpusSettings  # with the columns and conventions that were found

    @property
    def usable(self) -> Bools:
        return np.asarray(self.reasons == "")

    def reject(self, which: Bools, reason: str) -> None:
        self.reasons[which & self.usable] = reason

    def documents(self, passages: pd.DataFrame, axis: TimeAxis | None) -> pd.DataFrame:
        source = passages["source"].to_numpy()
        times = self.times.values[source] if self.times else np.full(len(source), np.nan)
        periods = pd.Series([None] * len(source), dtype="str")
        if self.times and not self.times.are_dates and np.all((times % 1 == 0) & (np.abs(times) < 2**53)):
            times = times.astype(np.int64)
        if self.times and axis:
            which, distinct = pd.factorize(axis.index(times))
            periods = pd.Series(axis.table(distinct)["period"].array.take(which))
        ours = {"doc_id": np.arange(len(source)), "source_id": self.ids.array[source], "time": times}
        ranges = {name: pd.array(passages[name].to_numpy(), "Int64") for name in OUR_COLUMNS[4:]}
        table = pd.DataFrame(ours | {"period": periods.array} | ranges)
        return pd.concat([table, self.own.iloc[source].reset_index(drop=True)], axis=1)

    def set_aside(self, passages: pd.DataFrame) -> pd.DataFrame:
        """The unusable rows, then `passages`, which have a `reason` and a `value`; in the input's order."""
        whole = np.flatnonzero(~self.usable)
        source = np.concatenate([whole, passages["source"].to_numpy(np.int64)])
        table = pd.DataFrame({"row": self.numbers[source], "source_id": self.ids.array[source]})
        for name in OUR_COLUMNS[4:]:
            table[name] = pd.array([None] * len(whole) + passages[name].tolist(), "Int64")
        table["reason"] = pd.array([*self.reasons[whole], *passages["reason"]], "str")
        table["value"] = pd.array([*(value[:80] for value in self.details[whole]), *passages["value"]], "str")
        return table.iloc[np.argsort(source, kind="stable")].reset_index(drop=True)


def count_reasons(set_aside: pd.DataFrame) -> str:
    return ", ".join(f"{reason}: {count:,}" for reason, count in Counter(set_aside["reason"]).most_common())


def _storable(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """One type for the column. Text becomes numbers only if nothing is lost, so 007 stays 007."""
    if column.dtype.kind in "biufM" or column.dtype == "str":
        return column
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.categories.inferred_type == "string":
        return column  # its order sets a regression's reference level
    column = column.astype(object)
    kinds = set(map(type, column.dropna()))
    if kinds == {bool}:
        return column.astype("boolean")
    if kinds and kinds <= {dt.date, dt.datetime} and not any(getattr(c, "tzinfo", None) for c in column):
        return column.astype("datetime64[us]")
    text = pd.Series([as_text(cell).strip() or None for cell in column], dtype="str")
    filled = text.dropna()
    if len(filled) and filled.str.fullmatch(_WHOLE).all():
        return pd.Series([None if pd.isna(cell) else int(cell) for cell in text], dtype="Int64")
    return text.astype(float) if len(filled) and filled.str.fullmatch(_DECIMAL).all() else text


def _own_columns(table: pd.DataFrame) -> pd.DataFrame:
    own: dict[str, pd.Series[Any]] = {}
    for name in table.columns:
        column = _storable(table[name])
        if re.fullmatch(r"column_\d+", name) and column.isna().all():
            continue
        while name.lower() in (*OUR_COLUMNS, "text") or name in own:
            name = f"original_{name}"
        own[name] = column
    return pd.DataFrame(own, index=table.index)


def _set_strays_aside(
    rows: Rows, positions: NDArray[Any], cells: Any, are_dates: bool, usual: CorpusSettings, earlier: Earlier
) -> None:
    """One mistyped year would stretch the axis, and "auto" would then choose periods that are too long."""
    settings = rows.settings
    positions = np.where(rows.usable, positions, np.nan)
    if not np.isfinite(positions).any():
        return
    own, positions = positions, np.concatenate([positions, earlier.positions])
    middle = float(np.nanmedian(positions))
    are_years = are_dates or (FIRST_YEAR <= middle <= LAST_YEAR and not states_plain_numbers(settings))
    strays = stray_times(positions, are_years)
    # Whoever gives the first or the last year has said how far the corpus reaches.
    for stated in (settings, usual):
        first_year = np.inf if stated.first_year is None else stated.first_year
        last_year = -np.inf if stated.last_year is None else stated.last_year
        strays &= np.where(positions < middle, positions < first_year, np.floor(positions) > last_year)
    # The corpus has settled how far it reaches. Text that is only compared with it may be of another age.
    reach = 0 if earlier.joined else _ANOTHER_AGE
    first_known, last_known = earlier.positions.min(initial=np.inf), earlier.positions.max(initial=-np.inf)
    strays &= (positions < first_known - reach) | (positions > last_known + reach)
    if not strays.any():
        return
    wrong, strays = (cannot_be_right(positions, strays) & are_years)[: len(own)], strays[: len(own)]
    at = np.flatnonzero(strays & ~wrong if (strays & ~wrong).any() else strays)
    written = [as_text(cell).strip() for cell in pd.Series(cells).iloc[at]]
    first = f"The time in row {rows.numbers[at[0]]}, {written[0]}, is far from the others."
    if settings.keep_stray_times or not are_years:
        warn(f"{first} If it is wrong, correct it, or set --first-year or --last-year.")
    elif not wrong[at[0]]:
        raise ChronotopicsError(
            f"{first} Are such rows ({len(at):,}) mistyped? Keep them with --keep-stray-times, or else correct "
            "them, or leave them out with --first-year or --last-year."
        )
    else:
        rows.details[at] = written
        rows.reject(strays, "time far from the others")
        warn(f"{first} Such rows ({len(at):,}) were set aside. If they are right, pass --keep-stray-times.")


def _date_rows(
    rows: Rows, source: Source, table: pd.DataFrame, usual: CorpusSettings | None, earlier: Earlier
) -> None:
    settings = rows.settings
    wanted = source.time_column if settings.time_column == "auto" else settings.time_column
    if wanted == "auto" and usual and columns.find_column(table, usual.time_column):
        wanted = usual.time_column
    by_name = source.times and wanted in ("file", "folder")
    searched = table.drop(columns=["file", "folder"], errors="ignore") if wanted == "auto" else table
    name = None if by_name else columns.time_column(searched, wanted)
    cells: pd.Series[Any] | list[str]
    if name:
        cells, origin = table[name], f"column {name!r}"
        if wanted == "auto" or usual or settings.period in ("day", "month", "quarter"):
            cells, origin = joined_columns(table, name) or (cells, origin)
    elif source.times and wanted != "none":
        cells, origin = source.times
    else:
        return
    if usual and not any(as_text(cell).strip() for cell in cells):
        return  # new text may be undated, and a blank column says no more than a missing one
    times = read_column(cells, name or "", settings, usual)
    n_rough = 0
    if times.known.any() or settings.time_format == "auto":
        times, n_rough = with_good_parts(times, cells)
    if not times.known.any():
        example = next((text for cell in cells if (text := as_text(cell).strip())), "")
        raise ChronotopicsError(
            f"No time could be read from {origin}, with values such as {example[:40]!r}. "
            "Describe them with --time-format, or choose another --time-column."
        )
    rows.times = times
    unknown = np.flatnonzero(~times.known & rows.usable)
    written = [as_text(cell).strip() for cell in pd.Series(cells).iloc[unknown]]
    rows.details[unknown] = written
    rows.reasons[unknown] = ["unreadable time" if text else "missing time" for text in written]
    assumed = [times.time_format, times.date_order, times.timezone and f"in {times.timezone}"]
    if times.time_format.startswith("unix") and times.timezone == "auto":
        assumed[2] = "in UTC"
    log.info("Time: %s", ", ".join([origin, *(a for a in assumed if a not in ("auto", "number", "in auto"))]))
    rows.settings = settings.replace(
        time_column=name or settings.time_column, date_order=times.date_order, timezone=times.timezone
    )
    positions = decimal_years(times.values) if times.are_dates else times.values
    years = np.floor(positions)
    if settings.first_year is not None:
        rows.reject(years < settings.first_year, f"before {settings.first_year}")
    if settings.last_year is not None:
        rows.reject(years > settings.last_year, f"after {settings.last_year}")
    _set_strays_aside(rows, positions, cells, times.are_dates, usual or settings, earlier)
    # In shorter periods, the rows that have only a year would make a false peak each January.
    if settings.period == "auto" and n_rough > 0.05 * len(years) and rows.usable.any():
        span = np.ptp(years[rows.usable])
        rows.settings = rows.settings.replace(period="year" if 0 < span < 200 else "auto")


def describe_rows(
    source: Source,
    settings: CorpusSettings,
    usual: CorpusSettings | None = None,
    placeholders: bool = True,
    earlier: Earlier | None = None,
) -> Rows:
    """`usual` are the settings of the corpus that these rows are to join. Format 1 knew no `placeholders`."""
    table = source.table.reset_index(drop=True)
    problems = table.pop(PROBLEM) if PROBLEM in table else [""] * len(table)
    ids: Any = source.ids or pa.array(np.arange(1, len(table) + 1)).cast(pa.string()).to_pandas()
    wanted = settings.id_column
    if wanted == "auto" and usual and columns.find_column(table, usual.id_column):
        wanted = usual.id_column
    if id_name := columns.id_column(table, wanted):
        given = [as_text(cell).strip() for cell in table[id_name]]
        ids = [own or f"row {row}" for own, row in zip(given, source.table.index, strict=True)]
    rows = Rows(
        source.table.index.to_numpy(np.int64),
        pd.Series(ids, dtype="str"),
        _own_columns(table.drop(columns=[id_name] if id_name else [])),
        None,
        np.array([as_text(problem) for problem in problems], dtype=object),
        np.full(len(table), "", dtype=object),
        settings.replace(id_column=id_name or wanted, text_column=source.text_column),
    )
    if source.texts:
        for start, batch in source.texts:
            for position, text in enumerate(batch, start):
                if not rows.reasons[position] and (
                    not text.strip() or (placeholders and is_placeholder(text))
                ):
                    rows.reasons[position] = "placeholder text" if text.strip() else "empty text"
                    rows.details[position] = text.strip()
    _date_rows(rows, source, table, usual, earlier or Earlier(np.zeros(0), joined=True))
    return rows
