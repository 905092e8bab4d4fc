"""Join an update's rows to a model's table, with one type for each column."""

from typing import Any

import pandas as pd

from chronotopics.corpus.readers.records import as_text
from chronotopics.corpus.times import read_times


def _one_type(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    """1 stays 1, beside a missing cell, a 2.0 or a word."""
    kind, filled = pd.api.types.infer_dtype(cells), cells.dropna()
    if kind in ("integer", "floating", "mixed-integer-float"):
        is_whole = (filled % 1 == 0).all() and (filled.abs() < 2**63).all()
        return cells.astype("Int64") if is_whole else cells.where(cells.notna()).astype(float)
    if kind == "boolean":
        return cells.astype("boolean")
    return filled.map(as_text).astype("str").reindex(cells.index)


def stacked(old: pd.DataFrame | None, new: pd.DataFrame) -> pd.DataFrame:
    parts = [each for each in (old, new) if each is not None]
    both = pd.concat(parts, ignore_index=True)
    for name, column in both.items():
        was_whole = any(name in part and part[name].dtype.kind in "iu" for part in parts)
        if (column.dtype == object and column.notna().any()) or (column.dtype.kind == "f" and was_whole):
            cells = pd.concat([part.reindex(columns=[name])[name].astype(object) for part in parts])
            cells = cells.reset_index(drop=True).where(column.notna(), None)
            # Beside dates a year is its first day, as in a fit.
            is_mixed_time = name == "time" and (times := read_times(cells)).are_dates
            both[name] = times.values if is_mixed_time else _one_type(cells)
        if old is not None and name in old and isinstance(old[name].dtype, pd.CategoricalDtype):
            labels = _one_type(both[name].astype(object))
            both[name] = pd.Categorical(
                labels, pd.unique(pd.Series([*old[name].cat.categories, *labels.dropna()]))
            )
    return both
