"""The periods that ratings are gathered into."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from chronotopics.arrays import Floats, Ints
from chronotopics.errors import ChronotopicsError

_EPOCH, _SECOND = np.datetime64("1970-01-01", "us"), np.timedelta64(1, "s")


def _numbers(table: pd.DataFrame) -> tuple[Floats, bool]:
    """Times as numbers (dates in Unix seconds, NaN where missing), and whether they were dates."""
    if "time" not in table:
        return np.full(len(table), np.nan), False
    times = table["time"].to_numpy()
    return ((times - _EPOCH) / _SECOND, True) if times.dtype.kind == "M" else (times, False)


@dataclass(frozen=True)
class Periods:
    centres: Floats
    dated: bool | None  # None for a model that ignores time

    @classmethod
    def single(cls) -> Self:
        return cls(np.zeros(1), None)

    @classmethod
    def covering(cls, table: pd.DataFrame, most: int) -> Self:
        times, dated = _numbers(table)
        if missing := int(np.isnan(times).sum()):
            raise ChronotopicsError(
                f"{missing} of {len(times)} ratings have no time. Give each one in a column named time, "
                "or use MatrixFactorization."
            )
        distinct = np.unique(times)
        if len(distinct) <= most:
            return cls(distinct, dated)
        counts, edges = np.histogram(distinct, most)
        return cls(((edges[:-1] + edges[1:]) / 2)[counts > 0], dated)

    def gaps(self) -> Floats:
        """The steps between periods, as shares of the span."""
        return np.asarray(np.diff(self.centres) / (np.ptp(self.centres) or 1.0))

    def nearest(self, table: pd.DataFrame) -> Ints:
        """Each row's period. A missing time gets the last, which is also the random walk's forecast."""
        if self.dated is None:
            return np.zeros(len(table), dtype=int)
        times, dated = _numbers(table)
        if dated != self.dated and not np.isnan(times).all():
            kind = "dates" if self.dated else "numbers"
            raise ChronotopicsError(f"The model was fitted on {kind}, so these times must be {kind} too.")
        return np.searchsorted((self.centres[:-1] + self.centres[1:]) / 2, times, side="right")

    def labels(self) -> Any:
        return _EPOCH + np.round(self.centres * 1e6).astype("timedelta64[us]") if self.dated else self.centres
