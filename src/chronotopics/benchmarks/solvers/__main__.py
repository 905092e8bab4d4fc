"""Run the solver that FOLDER/task.json describes."""

import json
import os
import sys
from importlib import import_module
from pathlib import Path

from chronotopics.benchmarks.clock import Clock
from chronotopics.benchmarks.solvers import Task


def main(folder: Path) -> None:
    given = json.loads((folder / "task.json").read_text("utf-8"))
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: given["cores"]])
    module, name = given["function"].split(".")
    solve = getattr(import_module(f"chronotopics.benchmarks.solvers.{module}"), name)
    task = Task(folder, Path(given["data"]), given["n_topics"], given["cores"], given["options"])
    solve(task, Clock(folder, given["cap"], given["limit"], given["keeps_mixtures"]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
