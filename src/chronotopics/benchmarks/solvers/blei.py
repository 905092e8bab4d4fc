"""Blei and Gerrish's DTM, as the program `dtm` on the path."""

import signal
import subprocess
import time
from itertools import pairwise
from pathlib import Path

import numpy as np

from chronotopics.arrays import Floats, Sparse
from chronotopics.benchmarks.clock import Clock, Topics, static
from chronotopics.benchmarks.solvers import Task
from chronotopics.benchmarks.solvers.tomotopy_models import lda_model, lda_topics

START_ITERATIONS, MAX_ITERATIONS = 200, 20
POLL_SECONDS = 0.1


def _write_documents(counts: Sparse, path: Path) -> None:
    with path.open("w") as file:
        for start, stop in pairwise(counts.indptr):
            pairs = map("{}:{}".format, counts.indices[start:stop], counts.data[start:stop])
            print(stop - start, *pairs, file=file)


def _read_topics(files: list[Path], n_periods: int, n_words: int) -> Floats | None:
    """Each file has a topic's log probabilities, word by word. None while the last is still being written."""
    texts = [file.read_text() for file in files]
    if any(text.count("\n") != n_periods * n_words for text in texts):
        return None
    logs = np.array([text.split() for text in texts], float).reshape(len(files), n_words, n_periods)
    return np.asarray(np.exp(logs).T)


def dtm(task: Task, clock: Clock) -> None:
    """It starts from tomotopy's LDA, which is far quicker than its own, and on the clock. It uses one core."""
    sample, run = task.sample(), task.folder / "run"
    sample = sample[np.diff(sample.counts.indptr) > 0]
    sample = sample[np.argsort(sample.periods, kind="stable")]
    periods, sizes = np.unique(sample.periods, return_counts=True)
    # It takes the vocabulary to end at the last word that occurs.
    n_words, n_used = sample.counts.shape[1], int(sample.counts.indices.max()) + 1
    (run / "lda-seq").mkdir(parents=True)
    _write_documents(sample.counts, task.folder / "corpus-mult.dat")
    np.savetxt(task.folder / "corpus-seq.dat", [len(sizes), *sizes], "%d")
    model = lda_model(sample.counts, task.n_topics, {})
    clock.start()
    model.train(START_ITERATIONS, workers=task.cores)
    start = lda_topics(model, n_words)
    np.savetxt(run / "initial-lda-ss.dat", (start.T * model.get_count_by_topics())[:n_used].ravel(), "%.8g")
    clock.step(0, lambda: static(start))
    flags = task.options | {
        "mode": "fit",
        "model": "dtm",
        "ntopics": task.n_topics,
        "alpha": 0.01,
        "rng_seed": 0,
    }
    flags |= {"initialize_lda": "false", "corpus_prefix": "corpus", "outname": "run"}
    flags |= {"lda_sequence_min_iter": 6, "lda_sequence_max_iter": MAX_ITERATIONS}
    files = [run / "lda-seq" / f"topic-{topic:03d}-var-e-log-prob.dat" for topic in range(task.n_topics)]

    def topics() -> Topics:
        program.send_signal(signal.SIGSTOP)  # it must not work while the clock stands still
        while (found := _read_topics(files, len(periods), n_used)) is None:
            if program.poll() is not None:
                raise ValueError(f"dtm left incomplete topics in {files[0].parent}")
            program.send_signal(signal.SIGCONT)
            time.sleep(POLL_SECONDS)
            program.send_signal(signal.SIGSTOP)
        return periods, np.pad(found, ((0, 0), (0, n_words - n_used), (0, 0)))

    program = subprocess.Popen(
        ["dtm", *(f"--{name}={value}" for name, value in flags.items())], cwd=task.folder
    )
    iterations, seen = 0, 0
    while program.poll() is None:
        time.sleep(POLL_SECONDS)
        changed = files[-1].stat().st_mtime_ns if files[-1].exists() else 0
        if changed != seen and time.time_ns() - changed > POLL_SECONDS * 1e9:
            iterations, seen = iterations + 1, changed
            clock.step(iterations, topics)
            program.send_signal(signal.SIGCONT)
    if program.returncode:
        raise subprocess.CalledProcessError(program.returncode, "dtm")
    clock.step(iterations + (files[-1].stat().st_mtime_ns != seen), topics, last=True)
