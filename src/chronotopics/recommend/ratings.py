"""Tables of `user item rating time`, from files or from memory."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.corpus.times import read_times
from chronotopics.errors import ChronotopicsError

COLUMNS = ("user", "item", "rating", "time")
_NAMES = {
    "user": ("user", "userid"),
    "item": ("item", "itemid", "movie", "movieid"),
    "rating": ("rating",),
    "time": ("time", "timestamp", "date"),
}
_PLAIN_INTEGER = r"0|-?[1-9][0-9]{0,17}"


def _named_columns(names: Any) -> dict[str, Any]:
    plain = {re.sub(r"[\W_]", "", str(name)).lower(): name for name in names}
    found = {role: [plain[name] for name in spellings if name in plain] for role, spellings in _NAMES.items()}
    return {role: names[0] for role, names in found.items() if names}


def parse_text(text: str) -> pd.DataFrame:
    """Rows split by `::`, tabs, commas, semicolons or spaces, with or without a header."""
    first = text.lstrip().partition("\n")[0]
    separator = next((mark for mark in ("::", "\t", ",", ";") if mark in first), r"\s+")
    if separator == "::":
        text, separator = text.replace("::", "\t"), "\t"
    table: pd.DataFrame = pd.read_csv(
        io.StringIO(text), sep=separator, header=None, dtype=str, keep_default_na=False, na_values=[""]
    ).apply(lambda column: column.str.strip())
    top = table.iloc[0]
    if {"user", "item"} <= set(_named_columns(top)) or pd.to_numeric(top, errors="coerce").isna().all():
        table = table.iloc[1:].set_axis(list(top), axis=1).reset_index(drop=True)
    for position in range(table.shape[1]):
        # Ids such as 007 stay text.
        if (column := table.iloc[:, position]).notna().all() and column.str.fullmatch(_PLAIN_INTEGER).all():
            table.isetitem(position, column.to_numpy(dtype=np.int64))
    return table


def _read_file(path: Path) -> pd.DataFrame:
    try:
        if path.suffix.lower() == ".parquet":
            return pd.read_parquet(path)
        return parse_text(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ChronotopicsError(f"Cannot read ratings from {path}: {error.strerror or error}.") from None
    except ValueError as error:
        cause = " ".join(str(error).split())
        raise ChronotopicsError(f"{path} is not a UTF-8 or Parquet table of ratings: {cause}") from None


def _refuse(bad: Any, column: "pd.Series[Any]", what: str) -> None:
    if (rows := np.flatnonzero(bad)).size:
        raise ChronotopicsError(
            f"{rows.size} of {len(column)} rows have no readable {what}; the first is row {rows[0] + 1}: "
            f"{column.iloc[rows[0]]!s:.40}. Mend or drop them."
        )


def _by_role(table: pd.DataFrame, rated: bool) -> pd.DataFrame:
    named = _named_columns(table.columns)
    if {"user", "item"} <= set(named):
        table = table.loc[:, ~table.columns.duplicated()]
        return table[list(named.values())].set_axis(list(named), axis=1)
    roles = COLUMNS if rated or table.shape[1] == len(COLUMNS) else ("user", "item", "time")
    by_position = dict(zip(roles, table.columns, strict=False))
    if not 2 <= table.shape[1] <= len(COLUMNS) or any(by_position.get(role) != named[role] for role in named):
        raise ChronotopicsError(
            f"Cannot tell the columns apart: {list(table.columns)!s:.100}. Name them {', '.join(COLUMNS)}."
        )
    return table.set_axis(list(by_position), axis=1)


def as_table(source: Any, *, rated: bool, timed: bool, ratings: Any = None) -> pd.DataFrame:
    """`source` under the standard names, checked. Times are floats or dates, and may be missing."""
    if isinstance(source, str | Path):
        source = _read_file(Path(source))
    try:
        table = pd.DataFrame(source)
    except (TypeError, ValueError):
        raise ChronotopicsError(
            "Ratings must be a table of user, item, rating and time, or a path."
        ) from None
    if table.empty:
        raise ChronotopicsError("The table of ratings has no rows.")
    table = _by_role(table, rated and ratings is None).reset_index(drop=True)
    if ratings is not None:
        if np.shape(ratings) != (len(table),):
            raise ChronotopicsError(f"X has {len(table)} rows, but y has the shape {np.shape(ratings)}.")
        table["rating"] = np.asarray(ratings)
    for role in ("user", "item"):
        _refuse(table[role].isna(), table[role], role)
    if rated:
        if "rating" not in table:
            raise ChronotopicsError(
                "The table has no column named rating. Rename it, or pass the ratings as y."
            )
        numbers = pd.to_numeric(table["rating"], errors="coerce").astype(float)
        _refuse(~np.isfinite(numbers), table["rating"], "rating")
        table["rating"] = numbers
    if timed and "time" in table:
        times = read_times(table["time"], time_format="number")
        _refuse(~times.known & table["time"].notna().to_numpy(), table["time"], "time")
        table["time"] = times.values
    return table


def read_ratings(source: str | Path | pd.DataFrame) -> pd.DataFrame:
    """A table with the columns user, item, rating and, if the source has one, time.

    Columns are found by name (`userId`, `movieId` and `timestamp` will do), or else taken in that order.
    A file is Parquet, or UTF-8 text split by tabs, commas, semicolons, `::` or spaces, with or without a header.
    Ids are matched as text. Repeated ratings all count, and a row that cannot be read is an error.
    """
    return as_table(source, rated=True, timed=True)


def id_keys(ids: Any) -> "pd.Index[str]":
    """Ids as text, so that 7, 7.0 and "7" are one user whichever way a table was read."""
    codes, distinct = pd.factorize(pd.Series(ids), use_na_sentinel=False)
    whole = [
        int(key) if isinstance(key, float | np.floating) and key.is_integer() else key for key in distinct
    ]
    return pd.Index([str(key) for key in whole], dtype=str)[codes]
