"""The structural topic model, through `Rscript`. Its prevalence follows a spline of time, and it uses one core."""

import subprocess
from pathlib import Path

import numpy as np
from scipy.io import mmwrite

from chronotopics.benchmarks.clock import Cost, Result, peak_megabytes, static
from chronotopics.benchmarks.solvers import Task


def fit(task: Task) -> Result:
    """It takes no empty document and no unused word."""
    sample = task.sample()
    docs, words = (np.flatnonzero(sample.counts.sum(axis)) for axis in (1, 0))
    mmwrite(task.folder / "counts.mtx", sample.counts[docs][:, words], symmetry="general")
    np.savetxt(task.folder / "periods.txt", sample.periods[docs], "%d")
    script = Path(__file__).with_name("stm.R")
    subprocess.run(["Rscript", script, str(task.n_topics), str(task.cap)], check=True, cwd=task.folder)
    seconds, cpu_seconds, iterations, converged = np.loadtxt(task.folder / "facts.txt").tolist()
    found = np.loadtxt(task.folder / "topics.txt")
    # Its rates can be exactly zero, so each gets a small part of the word's rate in the whole corpus.
    frequencies = sample.counts.sum(0) + 1
    topics = np.tile(1e-3 * frequencies / frequencies.sum(), (task.n_topics, 1))
    topics[:, words] += found
    mixtures = np.full((len(sample.periods), task.n_topics), 1 / task.n_topics)
    mixtures[docs] = np.loadtxt(task.folder / "mixtures.txt")
    cost = Cost(seconds, cpu_seconds, peak_megabytes())
    return Result(cost, static(topics), mixtures, int(iterations), not converged)
