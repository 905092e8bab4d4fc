"""What each case runs. All the runs behind one ratio are in one case, so they are measured side by side."""

import json
import os
import platform
import re
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from importlib.metadata import PackageNotFoundError, version
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from chronotopics.benchmarks import solvers
from chronotopics.benchmarks.corpora import SPEECHES, Sample, Split
from chronotopics.benchmarks.runner import Bench, Run
from chronotopics.benchmarks.settings import BenchmarkSettings
from chronotopics.corpus.dataset import write_counts
from chronotopics.corpus.spool import SHARD_NONZEROS

FORMAT_VERSION = 1
MAX_BATCH_ENTRIES = 10_000_000  # batch EM may win on the tuning sample, and then not finish one pass
LOOP_STEPS = 10_000_000
_LIBRARIES = (
    "chronotopics",
    "numpy",
    "scipy",
    "numba",
    "scikit-learn",
    "tomotopy",
    "gensim",
    "bertopic",
    "topmost",
    "torch",
)


def _peers(bench: Bench, settings: BenchmarkSettings, names: tuple[str, ...], cap: float) -> Iterator[Run]:
    assert bench.split
    for solver in (solvers.PEERS[name] for name in names if name in settings.peers):
        if bench.split.train.counts.nnz > MAX_BATCH_ENTRIES:
            online = tuple(each for each in solver.candidates if each != solvers.WHOLE_BATCH)
            solver = replace(solver, candidates=online)
        yield bench.tuned(solver, cap, settings.tuning)


def _named(run: Run, suffix: str) -> Run:
    return replace(run, solver=f"{run.solver}, {suffix}")


def _wait(bench: Bench, settings: BenchmarkSettings) -> Iterator[Run]:
    fits = solvers.FIRST_FIT, solvers.SECOND_FIT, solvers.OTHER_FIT
    yield from map(bench.run, (solvers.READING, *fits, solvers.FIRST_WORKFLOW, solvers.WORKFLOW))


def _trends(bench: Bench, settings: BenchmarkSettings) -> Iterator[Run]:
    yield from map(bench.run, (solvers.TEMPORAL, solvers.NO_DRIFT, solvers.FREE_DRIFT))
    yield from _peers(bench, settings, solvers.STATIC_PEERS + solvers.TEXT_PEERS, settings.cap)
    yield from _peers(bench, settings, solvers.DYNAMIC_PEERS, settings.long_cap)


def _sotu(bench: Bench, settings: BenchmarkSettings) -> Iterator[Run]:
    yield from map(bench.run, (solvers.TEMPORAL, solvers.MOMENTS, solvers.TENSOR))
    yield from _peers(bench, settings, solvers.STATIC_PEERS, settings.cap)


def _decades(bench: Bench, settings: BenchmarkSettings) -> Iterator[Run]:
    assert bench.split
    with Bench.of(bench.split.coarser(10), bench.scratch, bench.cores) as decades:
        yield from map(decades.run, (solvers.TEMPORAL, solvers.MOMENTS))
        yield from _peers(decades, settings, solvers.DYNAMIC_PEERS, settings.long_cap)


def _topics(bench: Bench, settings: BenchmarkSettings) -> Iterator[Run]:
    assert bench.split
    for n_topics in (20, 200):
        each = replace(bench, split=replace(bench.split, n_topics=n_topics))
        yield _named(each.run(solvers.TEMPORAL), f"{n_topics} topics")


def _short(bench: Bench, settings: BenchmarkSettings) -> Iterator[Run]:
    yield from map(bench.run, (solvers.TEMPORAL, solvers.TENSOR))
    yield from _peers(bench, settings, ("tomotopy_lda",), settings.cap)


def _large(bench: Bench, settings: BenchmarkSettings) -> Iterator[Run]:
    yield from map(bench.run, (solvers.UNIT, solvers.TENSOR, solvers.TEMPORAL, solvers.ON_GPU))
    yield from _peers(bench, settings, solvers.STATIC_PEERS, settings.long_cap)


def _cores(bench: Bench, settings: BenchmarkSettings) -> Iterator[Run]:
    for cores, suffix in [(1, "one core"), (min(bench.cores, 2), "two cores")]:
        each = replace(bench, cores=cores)
        yield _named(
            each.run(solvers.PLAIN_LOOP, options={"steps": int(LOOP_STEPS * settings.scale)}), suffix
        )
        yield _named(each.run(solvers.TEMPORAL), suffix)


def _write_shards(sample: Sample, folder: Path) -> Path:
    """Parquet shards as large as a dataset's, and a list of them."""
    counts, shards = sample.counts, []
    cuts = np.searchsorted(counts.indptr, np.arange(0, counts.nnz, SHARD_NONZEROS))
    for start, stop in pairwise(np.unique([*cuts, counts.shape[0]]).tolist()):
        block = counts[start:stop]
        write_counts(block, start, folder / f"{start}.parquet")
        shards.append([f"{start}.parquet", start, stop, counts.shape[1], block.nnz])
    listing = folder / "shards.json"
    listing.write_text(json.dumps({"shards": shards, "periods": sample.periods.tolist()}), encoding="utf-8")
    return listing


def _documents(bench: Bench, settings: BenchmarkSettings) -> Iterator[Run]:
    assert bench.split
    train = bench.split.train
    for sample, suffix in [(train[: len(train.periods) // 10], "a tenth"), (train, "all")]:
        with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
            yield _named(
                replace(bench, data=_write_shards(sample, Path(folder))).run(solvers.STREAMED), suffix
            )


def _periods(bench: Bench, settings: BenchmarkSettings) -> Iterator[Run]:
    assert bench.split
    with Bench.of(bench.split.coarser(10), bench.scratch, bench.cores) as coarse:
        yield _named(coarse.run(solvers.TEMPORAL), "by ten days")
    yield _named(bench.run(solvers.TEMPORAL), "by day")


def _startup(bench: Bench, settings: BenchmarkSettings) -> Iterator[Run]:
    yield bench.run(solvers.HELP)


CASES: dict[str, Callable[[Bench, BenchmarkSettings], Iterator[Run]]] = {
    "wait": _wait,
    "trends": _trends,
    "sotu": _sotu,
    "decades": _decades,
    "topics": _topics,
    "short": _short,
    "large": _large,
    "cores": _cores,
    "documents": _documents,
    "periods": _periods,
    "startup": _startup,
}


def machine() -> dict[str, str]:
    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", listing.read_text()) if listing.exists() else None
    facts = {
        "processor": named[1] if named else platform.processor(),
        "logical cores": str(os.cpu_count()),
        "memory": f"{psutil.virtual_memory().total / 1e9:.0f} GB",
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
    }
    for name in _LIBRARIES:
        try:
            facts[name] = version(name)
        except PackageNotFoundError:
            facts[name] = "not installed"
    return facts


def run_case(
    name: str, corpus: Path | None, settings: BenchmarkSettings, cores: int, scratch: Path
) -> dict[str, Any]:
    """The case's record, ready for JSON. `corpus` is a folder that `Split.save` wrote, or one with the speeches."""
    split, load = Split.open(corpus) if corpus and name != "wait" else None, psutil.cpu_percent(0.3)
    data = (corpus or scratch) / (SPEECHES if name == "wait" else "train.npz")
    bench = Bench(split, data, scratch, min(cores, settings.cores))
    described = (split.coarser(10) if name == "decades" else split).describe() if split else {}
    described |= {"bytes": data.stat().st_size} if name == "wait" else {}
    return {
        "format_version": FORMAT_VERSION,
        "case": name,
        "corpus": described,
        "scale": settings.scale,
        "machine": machine(),
        "busy_percent": load,
        "runs": [asdict(run) for run in CASES[name](bench, settings)],
    }
