"""Repeat what is quick, since one short run is mostly noise."""

import statistics
import time
from collections.abc import Callable

MAX_REPEATS, ENOUGH_SECONDS = 5, 8.0


def median_seconds(work: Callable[[], object]) -> tuple[float, int]:
    """The median, and the number of runs."""
    times: list[float] = []
    while len(times) < MAX_REPEATS and sum(times) < ENOUGH_SECONDS:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times), len(times)
