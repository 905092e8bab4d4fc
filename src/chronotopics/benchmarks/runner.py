"""Run one solver in a process of its own, watch its memory, and score its checkpoints afterwards."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from chronotopics.arrays import Floats
from chronotopics.benchmarks.clock import Topics
from chronotopics.benchmarks.corpora import Sample, Split
from chronotopics.benchmarks.solvers import Solver
from chronotopics.compute import Corpus
from chronotopics.evaluate.metrics import common_mixtures, perplexity, word_scores
from chronotopics.evaluate.recovery import match_topics
from chronotopics.evaluate.trends import trend_scores
from chronotopics.knots import interpolate
from chronotopics.progress import log

POLL_SECONDS = 0.5
WORD_SCORE_DOCUMENTS = 10_000
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@dataclass(frozen=True)
class Run:
    solver: str
    status: str  # finished, capped, not installed, needs text, or failed with its cause
    cores: int
    cap: float | None = None
    options: dict[str, Any] = field(default_factory=dict)
    peak_mb: float | None = None
    checkpoints: list[dict[str, float]] = field(default_factory=list)  # seconds, iterations and scores
    trials: list[dict[str, Any]] = field(default_factory=list)  # options, and their validation perplexity


def _family_megabytes(process: psutil.Process) -> float:
    """Pages that forked workers share are counted once, where the system can tell."""
    with suppress(psutil.Error):
        if children := process.children(recursive=True):
            usage = [each.memory_full_info() for each in (process, *children)]
            return float(sum(getattr(each, "pss", each.rss) for each in usage)) / 1e6
        return float(process.memory_info().rss) / 1e6
    return 0.0


def _execute(folder: Path) -> tuple[str, float]:
    """The status and the peak memory. Solvers get their cores through their own threads, and none through BLAS."""
    command, peak = [sys.executable, "-m", "chronotopics.benchmarks.solvers", str(folder)], 0.0
    environment = os.environ | dict.fromkeys(_THREAD_LIMITS, "1")
    with (folder / "output.txt").open("w") as output:
        child = subprocess.Popen(
            command, stdout=output, stderr=output, env=environment, start_new_session=True
        )
    try:
        watched = psutil.Process(child.pid)
        while child.returncode is None:
            peak = max(peak, _family_megabytes(watched))
            with suppress(subprocess.TimeoutExpired):
                child.wait(POLL_SECONDS)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)  # the workers that it leaves behind
        child.wait()
    if child.returncode in (0, -signal.SIGALRM):
        return "capped" if child.returncode else "finished", peak
    lines = (folder / "output.txt").read_text(errors="replace").strip().splitlines()
    log.info("%s", "\n".join(lines[-20:]))
    return f"failed: {lines[-1] if lines and child.returncode > 0 else f'signal {-child.returncode}'}", peak


def _corpus(sample: Sample) -> Corpus:
    return Corpus.from_counts(sample.counts, sample.periods)


def _read_topics(path: Path) -> Topics:
    with np.load(path) as stored:
        knots, weights = stored.values()
    with np.errstate(invalid="ignore", divide="ignore"):
        weights /= weights.sum(1, keepdims=True, dtype=float)
    return knots, weights.astype(np.float32, copy=False)


def _scores(split: Split, topics: Topics, mixtures: Floats | None, with_words: bool) -> dict[str, float]:
    knots, weights = topics
    if not np.isfinite(weights).all():  # it diverged
        return {}
    scores = {"perplexity": perplexity(_corpus(split.test), knots, weights)}
    if split.truth is not None:
        found = interpolate(weights, knots, np.arange(len(split.truth))).swapaxes(1, 2)
        scores["recovery_error"] = match_topics(split.truth, found)[1]
    if split.subjects is not None:
        train = split.train
        mixtures = common_mixtures(_corpus(train), knots, weights) if mixtures is None else mixtures
        scores |= trend_scores(split.subjects, mixtures, train.periods, train.counts.sum(1))
    return scores | (
        word_scores(_corpus(split.train[:WORD_SCORE_DOCUMENTS]), knots, weights) if with_words else {}
    )


@dataclass(frozen=True)
class Bench:
    """A split, and the file from which solvers read its training documents."""

    split: Split | None
    data: Path
    scratch: Path
    cores: int

    @classmethod
    @contextmanager
    def of(cls, split: Split, scratch: Path, cores: int) -> Iterator["Bench"]:
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            split.train.save(data := Path(folder, "train.npz"))
            yield cls(split, data, scratch, cores)

    def run(
        self,
        solver: Solver,
        cap: float | None = None,
        options: dict[str, Any] | None = None,
        trial: bool = False,
        limit: float | None = None,
    ) -> Run:
        if not solver.installed:
            return Run(solver.label, "not installed", self.cores)
        if solver.reads_text and not (self.split and self.split.texts):
            return Run(solver.label, "needs text", self.cores)
        options = solver.candidates[0] if options is None else options
        task = {
            "function": solver.function,
            "data": str(self.data.resolve()),
            "cores": self.cores,
            "cap": cap,
            "keeps_mixtures": self.split is not None and self.split.subjects is not None,
        }
        task |= {"n_topics": self.split.n_topics if self.split else 0, "options": options, "limit": limit}
        with tempfile.TemporaryDirectory(dir=self.scratch) as name:
            folder = Path(name).resolve()
            (folder / "task.json").write_text(json.dumps(task), encoding="utf-8")
            status, peak = _execute(folder)
            files, checkpoints = sorted(folder.glob("checkpoint-*.json")), []
            for file in files[-1:] if trial else files:
                facts, stored = json.loads(file.read_text("utf-8")), file.with_suffix(".npz")
                peak = max(peak, facts.pop("peak_mb"))
                if self.split and stored.exists():
                    own = np.load(path) if (path := file.with_suffix(".npy")).exists() else None
                    facts |= _scores(self.split, _read_topics(stored), own, file == files[-1] and not trial)
                checkpoints.append(facts)
        last = {name: round(value, 3) for name, value in checkpoints[-1].items()} if checkpoints else ""
        log.info("%s%s %s: %s %s", "Trying " if trial else "", solver.label, options, status, last)
        return Run(solver.label, status, self.cores, cap, options, peak, checkpoints)

    def tuned(self, solver: Solver, cap: float, share: float) -> Run:
        """Try each candidate for `share` of the cap without the test documents, then run the best afresh."""
        if solver.reads_text:
            return self.run(solver)  # it has no checkpoints, so a cap would leave nothing
        if not share or not solver.installed or not self.split:
            return self.run(solver, cap)
        trials: list[dict[str, Any]] = []
        with Bench.of(self.split.for_tuning(), self.scratch, self.cores) as bench:
            for options in solver.candidates:
                reached = bench.run(solver, share * cap, options, trial=True).checkpoints
                score = reached[-1].get("perplexity") if reached and reached[-1]["iterations"] else None
                trials.append({"options": options, "perplexity": score})
        best = min(trials, key=lambda trial: trial["perplexity"] or np.inf)
        return replace(self.run(solver, cap, best["options"]), trials=trials)
