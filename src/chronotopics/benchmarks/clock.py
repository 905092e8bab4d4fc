"""A solver's stopwatch, and what a solver hands back."""

import os
import re
import resource
import sys
import time
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from chronotopics.arrays import Floats, Ints

Topics: TypeAlias = tuple[Ints, Floats]  # knots, and weights of shape (n_knots, n_words, n_topics)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float


class Result(NamedTuple):
    cost: Cost
    topics: Topics | None = None
    mixtures: Floats | None = None  # of the documents that it fitted
    iterations: int | None = None
    capped: bool = False


def static(topics: Floats) -> Topics:
    """From weights of shape (n_topics, n_words)."""
    return np.zeros(1, np.int64), topics.T[None]


def peak_megabytes() -> float:
    """Of this process, or of the largest that it has waited for."""
    unit = 1 if sys.platform == "darwin" else 1024
    own, children = (
        resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    status = Path("/proc/self/status")
    if status.exists() and (found := re.search(r"VmHWM:\s*(\d+)", status.read_text())):
        own = int(found[1])  # getrusage would count the parent's memory too
    return max(own, children) * unit / 1e6


def _cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


class Clock:
    """Make one when the documents are in the solver's own format."""

    def __init__(self) -> None:
        self._began, self._cpu = time.perf_counter(), _cpu_seconds()

    def read(self) -> Cost:
        return Cost(time.perf_counter() - self._began, _cpu_seconds() - self._cpu, peak_megabytes())
