"""Times at which quantities are held; between two knots they are interpolated, and beyond the ends held still."""

from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Floats, Ints

STILL_KNOTS, WORKING_KNOTS, FINAL_KNOTS = 7, 17, 49  # the edges of the smoother's three finest scales
MAX_TABLE_ENTRIES = 100_000_000  # 400 MB, and a fit holds two or three such arrays
ENTRIES_AT_ONCE = 100_000  # topics at many times are large, and need no copies of that size


class Placement(NamedTuple):
    """A time lies `fraction` of the way from knot `left` to knot `right`."""

    left: Ints
    right: Ints
    fraction: Floats


def place(times: Floats | Ints, knots: Floats | Ints) -> Placement:
    position = np.interp(times, knots, np.arange(len(knots)))
    left = position.astype(np.int64)
    return Placement(left, np.ceil(position).astype(np.int64), (position - left).astype(np.float32))


def interpolate(values: Floats, knots: Floats | Ints, times: Floats | Ints) -> Floats:
    """`values` has the knots on its first axis; the result has the times."""
    result = np.empty((len(times), *values.shape[1:]), values.dtype)
    at, step = place(times, knots), max(ENTRIES_AT_ONCE // max(values[0].size, 1), 1)
    for rows in (slice(start, start + step) for start in range(0, len(times), step)):
        left, fraction = values[at.left[rows]], at.fraction[rows].reshape(-1, *[1] * (values.ndim - 1))
        result[rows] = left + fraction * (values[at.right[rows]] - left)
    return result


def shares(times: Floats | Ints, knots: Floats | Ints) -> Floats:
    """The share of each time that belongs to each knot, of shape (n_times, n_knots)."""
    return interpolate(np.eye(len(knots)), knots, times)


def stretch(periods: Ints, tokens: Floats) -> tuple[Ints, Floats]:
    """The distinct periods, and their places from 0 to 1 on a clock that runs half on time and half on text.

    Knots that are even on this clock follow the data, and one stray date cannot take them all.
    """
    distinct = np.unique(periods)
    if len(distinct) == 1:
        return distinct, np.zeros(1)
    mass = np.bincount(np.searchsorted(distinct, periods), tokens) + 1e-9
    middles = np.cumsum(mass) - mass / 2
    return distinct, (
        (distinct - distinct[0]) / np.ptp(distinct) + (middles - middles[0]) / np.ptp(middles)
    ) / 2


def choose_knots(periods: Ints, tokens: Floats, limit: int) -> Ints:
    """At most `limit` periods that have documents, the first and the last among them."""
    distinct, clock = stretch(periods, tokens)
    if len(distinct) <= limit:
        return distinct
    nearest = np.interp(np.linspace(0, 1, max(limit, 2)), clock, np.arange(len(distinct))).round()
    return np.asarray(distinct[np.unique(nearest.astype(int))])
