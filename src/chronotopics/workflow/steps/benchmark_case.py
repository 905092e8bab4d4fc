"""One case of the benchmarks."""

import json
import signal
import sys
import tempfile
from pathlib import Path

from chronotopics.benchmarks.cases import run_case
from chronotopics.benchmarks.settings import BenchmarkSettings
from chronotopics.settings import validate
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the solver is stopped too
    settings, out = validate(BenchmarkSettings, job.settings), job.path("out")
    corpus = next(iter(job.paths("corpus")), None)
    with tempfile.TemporaryDirectory(prefix=".", suffix=".partial", dir=out.parent) as scratch:
        record = run_case(job.text("case"), corpus, settings, job.threads, Path(scratch))
    out.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
