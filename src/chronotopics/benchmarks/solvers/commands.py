"""The wait for whole commands, with their imports."""

import os
import subprocess
import sys

from chronotopics.benchmarks.clock import Clock, Result
from chronotopics.benchmarks.corpora import SPEECHES
from chronotopics.benchmarks.solvers import Task


def _once(task: Task, *arguments: str) -> Result:
    """In an empty folder. The commands of a case share one cache of kernels, which is empty at first."""
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    environment["NUMBA_CACHE_DIR"] = str(task.folder.with_name("kernels"))
    (folder := task.folder / "empty").mkdir()
    clock = Clock()
    subprocess.run(
        [sys.executable, "-m", "chronotopics", *arguments], check=True, cwd=folder, env=environment
    )
    return Result(clock.read())


def fit(task: Task) -> Result:
    flags = f"--out model --topics 20 --max-length 200 --workers {task.cores}"
    flags += "".join(f" --{name} {value}" for name, value in task.options.items())
    return _once(task, "fit", str(task.data / SPEECHES), *flags.split())


def workflow(task: Task) -> Result:
    return _once(task, "run", "--cores", str(task.cores))
