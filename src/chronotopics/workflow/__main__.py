"""Run one job. Its messages go to the terminal and to its log; a traceback goes to the log alone."""

import logging
import sys
import traceback
import warnings
from contextlib import nullcontext
from importlib import import_module

from threadpoolctl import threadpool_limits

from chronotopics.cli import collect_seldom, describe, speak_on_stderr
from chronotopics.errors import ChronotopicsError
from chronotopics.progress import log
from chronotopics.workflow import rebuilds
from chronotopics.workflow.job import Job


def main() -> None:
    collect_seldom()
    job = Job.parse(sys.argv[1:])
    speak_on_stderr()
    log.addHandler(logging.FileHandler(job.log, "w", encoding="utf-8"))
    warnings.showwarning = lambda message, *_, **__: log.warning("warning: %s", message)
    try:
        with rebuilds.attempt(job.path("out")) if job.step in rebuilds.STEPS else nullcontext():
            step = import_module(f"chronotopics.workflow.steps.{job.step}")
            with threadpool_limits(1, "blas"):  # as in a fit from Python, so that both give the same numbers
                step.run(job)
    except Exception as error:
        log.error("error: %s", describe(error).partition(" (set ")[0])
        if not isinstance(error, ChronotopicsError):
            with job.log.open("a", encoding="utf-8") as file:
                traceback.print_exc(file=file)
        sys.exit(1)


if __name__ == "__main__":
    main()
