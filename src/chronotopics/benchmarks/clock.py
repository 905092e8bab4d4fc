"""A solver's stopwatch. It stands still while a checkpoint is written, and ends the process at the cap."""

import json
import os
import re
import resource
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.storage.atomic import atomic_file

Topics: TypeAlias = tuple[Ints, Floats]  # knots, and weights of shape (n_knots, n_words, n_topics)

SPACING = 1.25  # from one checkpoint's time to the next one's


def peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists() and (found := re.search(r"VmHWM:\s*(\d+)", status.read_text())):
        return int(found[1]) * 1024 / 1e6  # getrusage would count the parent's memory too
    return (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    )


def static(topics: Floats) -> Topics:
    """From weights of shape (n_topics, n_words)."""
    return np.zeros(1, np.int64), topics.T[None]


class Clock:
    def __init__(self, folder: Path, cap: float | None, limit: float | None, keeps_mixtures: bool) -> None:
        self.folder, self.cap, self.limit = folder, cap, limit  # in seconds, and in iterations
        self._elapsed = self._saved_at = self._resumed_at = 0.0
        self._n_saved, self._keeps_mixtures = 0, keeps_mixtures
        # A solver sets this if it has its own way to the training documents' mixtures.
        self.mixtures: Callable[[], Floats] | None = None

    def start(self) -> None:
        """Call once the documents are in the solver's own format."""
        if self.cap is not None:  # the alarm's default action stops even a loop in C
            signal.setitimer(signal.ITIMER_REAL, max(self.cap - self._elapsed, 1e-6))
        self._resumed_at = time.perf_counter()

    def step(self, iterations: float, topics: Callable[[], Topics], last: bool = False) -> None:
        """Call after each piece of work. `topics` is only called when a checkpoint is due."""
        piece = time.perf_counter() - self._resumed_at
        signal.setitimer(signal.ITIMER_REAL, 0)
        self._elapsed += piece
        enough = self.limit is not None and iterations >= self.limit
        near_cap = self.cap is not None and self._elapsed + 2 * piece > self.cap
        if last or enough or near_cap or self._elapsed > max(SPACING * self._saved_at, (self.cap or 0) / 200):
            self._saved_at = self._elapsed
            self.record(self._elapsed, iterations, topics)
        if enough:
            os._exit(0)  # a peer's pool of workers would keep an ordinary exit waiting
        if not last:
            self.start()

    def record(self, seconds: float, iterations: float, topics: Callable[[], Topics] | None = None) -> None:
        facts = {"seconds": seconds, "iterations": iterations, "peak_mb": peak_megabytes()}
        stem = self.folder / f"checkpoint-{self._n_saved:04d}"
        if topics:
            np.savez(stem, *topics())
        if self.mixtures and self._keeps_mixtures:
            np.save(stem, self.mixtures())
        with atomic_file(stem.with_suffix(".json")) as scratch:
            scratch.write_text(json.dumps(facts))
        self._n_saved += 1
