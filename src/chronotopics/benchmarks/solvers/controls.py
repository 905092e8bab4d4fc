"""Work that is not a topic model, to measure the others by."""

import subprocess
import sys

import numpy as np

from chronotopics.benchmarks.clock import Clock
from chronotopics.benchmarks.solvers import Task
from chronotopics.benchmarks.solvers.timing import median_seconds

UNIT_COLUMNS = 64


def unit(task: Task, clock: Clock) -> None:
    """SciPy's X.T @ (X @ Z), in float32. It uses one core."""
    counts = task.sample().counts.astype(np.float32)
    block = np.random.default_rng(0).standard_normal((counts.shape[1], UNIT_COLUMNS), np.float32)
    clock.record(*median_seconds(lambda: counts.T @ (counts @ block)))


def plain_loop(task: Task, clock: Clock) -> None:
    """A fixed number of additions, shared between a process for each core. Some machines' two cores are one."""
    command = [sys.executable, "-S", "-c", f"for n in range({task.options['steps'] // task.cores}): n + n"]

    def work() -> None:
        for copy in [subprocess.Popen(command) for _ in range(task.cores)]:
            copy.wait()

    clock.record(*median_seconds(work))


def help_page(task: Task, clock: Clock) -> None:
    command = [sys.executable, "-m", "chronotopics", "--help"]
    clock.record(*median_seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)))
