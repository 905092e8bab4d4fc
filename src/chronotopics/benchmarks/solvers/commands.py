"""The wait for whole commands, with their imports, on the CSV that is `task.data`."""

import os
import subprocess
import sys
import time

import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

from chronotopics.benchmarks.clock import Clock
from chronotopics.benchmarks.solvers import Task
from chronotopics.benchmarks.solvers.timing import median_seconds


def reading(task: Task, clock: Clock) -> None:
    texts = pd.read_csv(task.data, dtype=str)["text"].tolist()
    clock.record(
        *median_seconds(lambda: CountVectorizer(stop_words="english", min_df=5).fit_transform(texts))
    )


def _once(task: Task, clock: Clock, *arguments: str) -> None:
    """In an empty folder. The commands of a case share one cache of kernels, which is empty at first."""
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    environment["NUMBA_CACHE_DIR"] = str(task.folder.with_name("kernels"))
    (folder := task.folder / "empty").mkdir()
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "chronotopics", *arguments], check=True, cwd=folder, env=environment
    )
    clock.record(time.perf_counter() - began, 1)


def fit(task: Task, clock: Clock) -> None:
    flags = f"--out model --topics {task.options['topics']} --max-length 200 --workers {task.cores}"
    _once(task, clock, "fit", str(task.data), *flags.split())


def workflow(task: Task, clock: Clock) -> None:
    _once(task, clock, "run", "--cores", str(task.cores))
