"""What each case runs. Runs that are compared are in one case, so they are measured side by side."""

import os
import platform
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import psutil

from chronotopics.benchmarks import solvers
from chronotopics.benchmarks.corpora import Split, planted_sample, scaled
from chronotopics.benchmarks.runner import Bench, Run
from chronotopics.benchmarks.settings import BenchmarkSettings

FORMAT_VERSION = 2


def _peers(bench: Bench, settings: BenchmarkSettings, caps: dict[str, float]) -> Iterator[Run]:
    for name in settings.peers:
        if name in caps:
            yield bench.tuned(solvers.PEERS[name], caps[name], settings.tuning)


def _coded(bench: Bench, settings: BenchmarkSettings) -> Iterator[Run]:
    yield from map(bench.run, (solvers.OURS, solvers.WITH_EMBEDDINGS))
    yield from _peers(
        bench, settings, dict.fromkeys(solvers.PEERS, settings.cap) | {"stm": settings.long_cap}
    )


def _wait(bench: Bench, settings: BenchmarkSettings) -> Iterator[Run]:
    return map(bench.run, solvers.COMMANDS)


def _sotu(bench: Bench, settings: BenchmarkSettings) -> Iterator[Run]:
    yield bench.run(solvers.OURS)
    yield from _peers(bench, settings, {"tomotopy_lda": settings.cap, "stm": settings.long_cap})


def _large(bench: Bench, settings: BenchmarkSettings) -> Iterator[Run]:
    yield from map(bench.run, (solvers.OURS, solvers.ON_GPU))
    yield from _peers(bench, settings, {"tomotopy_lda": settings.long_cap})


def _growth(bench: Bench, settings: BenchmarkSettings) -> Iterator[Run]:
    (n_docs, n_words), n_periods = scaled(20_000, 5000, settings.scale), 30
    for name, (docs, words, periods) in {
        "as it is": (n_docs, n_words, n_periods),
        "ten times the documents": (10 * n_docs, n_words, n_periods),
        "ten times the words": (n_docs, 10 * n_words, n_periods),
        "ten times the periods": (n_docs, n_words, 10 * n_periods),
    }.items():
        with bench.on(Split(planted_sample(docs, words, 20, periods, 100), 20)) as each:
            yield each.run(solvers.OURS) | {"corpus": name}


CASES: dict[str, Callable[[Bench, BenchmarkSettings], Iterable[Run]]] = {
    "coded": _coded,
    "wait": _wait,
    "sotu": _sotu,
    "large": _large,
    "growth": _growth,
}


def machine() -> dict[str, str]:
    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", listing.read_text()) if listing.exists() else None
    return {
        "processor": named[1] if named else platform.processor(),
        "logical cores": str(os.cpu_count()),
        "memory": f"{psutil.virtual_memory().total / 1e9:.0f} GB",
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
    }


def run_case(
    name: str, corpus: Path | None, settings: BenchmarkSettings, cores: int, scratch: Path
) -> dict[str, Any]:
    """The case's record, ready for JSON. `corpus` is a folder that `Split.save` wrote, or one with the speeches."""
    settings.check_names()
    split, busy = Split.open(corpus) if corpus and name != "wait" else None, psutil.cpu_percent(0.3)
    bench = Bench(split, corpus or scratch, scratch, min(cores, settings.cores))
    conditions = {"scale": settings.scale, "cores": bench.cores, "% busy before": busy}
    return {
        "format_version": FORMAT_VERSION,
        "case": name,
        "conditions": (split.describe() if split else {}) | conditions,
        "machine": machine(),
        "runs": list(CASES[name](bench, settings)),
    }
