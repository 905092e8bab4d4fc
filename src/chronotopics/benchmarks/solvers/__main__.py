"""Run the task that the runner left in FOLDER."""

import os
import pickle
import sys
from importlib import import_module
from pathlib import Path

from chronotopics.benchmarks.solvers import RESULT, TASK, Task


def main(folder: Path) -> None:
    task: Task = pickle.loads((folder / TASK).read_bytes())
    if hasattr(os, "sched_setaffinity") and len(cores := sorted(os.sched_getaffinity(0))) > task.cores:
        os.sched_setaffinity(0, cores[-task.cores :])
    module, name = task.function.split(".")
    result = getattr(import_module(f"chronotopics.benchmarks.solvers.{module}"), name)(task)
    with (folder / RESULT).open("wb") as file:
        pickle.dump(result, file, protocol=5)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
