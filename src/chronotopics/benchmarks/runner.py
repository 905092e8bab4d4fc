"""Run one solver in a process of its own, and score it afterwards."""

import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from chronotopics.benchmarks.agreement import code_scores
from chronotopics.benchmarks.clock import Result
from chronotopics.benchmarks.corpora import EMBEDDINGS, Split
from chronotopics.benchmarks.solvers import RESULT, TASK, Solver, Task
from chronotopics.compute import Corpus
from chronotopics.evaluate.metrics import perplexity
from chronotopics.progress import log

Run: TypeAlias = dict[str, Any]  # a row of runs.csv
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def _execute(task: Task) -> Result | str:
    """Or why it failed. Solvers get their cores through their own threads, and none through BLAS."""
    (task.folder / TASK).write_bytes(pickle.dumps(task))
    with subprocess.Popen(
        [sys.executable, "-m", "chronotopics.benchmarks.solvers", str(task.folder)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | dict.fromkeys(_THREAD_LIMITS, "1"),
        start_new_session=True,
    ) as child:
        try:
            lines = child.communicate()[0].decode(errors="replace").strip().splitlines()
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)  # with the programs that it started
    if child.returncode:
        log.info("%s", "\n".join(lines[-20:]))
        return lines[-1] if lines and child.returncode > 0 else f"exit status {child.returncode}"
    result: Result = pickle.loads((task.folder / RESULT).read_bytes())
    return result


def _scores(split: Split, result: Result) -> dict[str, float]:
    scores: dict[str, float] = {}
    if split.test and result.topics:
        knots, weights = result.topics
        rates = (weights / weights.sum(1, keepdims=True)).astype(np.float32, copy=False)
        scores["perplexity"] = perplexity(
            Corpus.from_counts(split.test.counts, split.test.periods), knots, rates
        )
    if split.codes is not None and result.mixtures is not None:
        scores["topics"] = result.mixtures.shape[1]
        scores |= code_scores(split.codes, result.mixtures, split.train.periods, split.train.counts.sum(1))
    return scores


@dataclass(frozen=True)
class Bench:
    """A split, and the folder from which solvers read it."""

    split: Split | None
    data: Path
    scratch: Path
    cores: int

    @contextmanager
    def on(self, split: Split) -> Iterator["Bench"]:
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            split.save(Path(folder))
            yield Bench(split, Path(folder), self.scratch, self.cores)

    def run(self, solver: Solver, cap: float = np.inf, options: dict[str, Any] | None = None) -> Run:
        options = solver.candidates[0] if options is None else options
        run: Run = {"solver": solver.label}
        if solver.needs_embeddings and not (self.data / EMBEDDINGS).exists():
            return run | {"status": "needs embeddings"}
        if not (version := solver.version()):
            return run | {"status": "not installed"}
        n_topics = self.split.n_topics if self.split else 0
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            places = Path(folder).resolve(), self.data.resolve()
            result = _execute(Task(solver.function, *places, n_topics, self.cores, cap, options))
        if isinstance(result, str):
            run["status"] = f"failed: {result}"
        else:
            run |= {"status": "capped" if result.capped else "finished", **result.cost._asdict()}
            run |= (_scores(self.split, result) if self.split else {}) | {"iterations": result.iterations}
        run |= {"version": version, "options": json.dumps(options) if options else None}
        shown = (f"{name} {value:.4g}" for name, value in run.items() if isinstance(value, float))
        log.info("%s", ", ".join([solver.label, run["status"], *shown]))
        return run

    def tuned(self, solver: Solver, cap: float, share: float) -> Run:
        """Try each candidate for `share` of the cap, with no test documents and no codes, then run the best afresh."""
        if not share or len(solver.candidates) == 1 or not solver.version() or not self.split:
            return self.run(solver, cap)
        log.info("Tuning %s", solver.label)
        with self.on(self.split.for_tuning()) as trial:
            best = min(
                solver.candidates,
                key=lambda each: trial.run(solver, share * cap, each).get("perplexity", np.inf),
            )
        return self.run(solver, cap, best)
