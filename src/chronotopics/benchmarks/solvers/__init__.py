"""What can be timed. A solver is a function from a `Task` to a `Result`, and runs in a process of its own."""

import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chronotopics import __version__
from chronotopics.benchmarks.corpora import TRAIN, Sample

if TYPE_CHECKING:  # they load by name in a solver's process, and this lets the rule's fingerprint find them
    from chronotopics.benchmarks.solvers import bertopic_models, commands, ours, stm, tomotopy_models  # noqa: F401

TASK, RESULT = "task.pickle", "result.pickle"  # in a task's folder


@dataclass(frozen=True)
class Task:
    function: str  # module.name, in this package
    folder: Path  # for scratch files
    data: Path  # the corpus's folder
    n_topics: int
    cores: int
    cap: float  # CPU seconds, for a solver that can stop between iterations
    options: dict[str, Any]

    def sample(self) -> Sample:
        return Sample.open(self.data / TRAIN)


def _python_version(module: str) -> str | None:
    names = metadata.packages_distributions().get(module)
    return metadata.version(names[0]) if names else None


def _r_version(package: str) -> str | None:
    if not shutil.which("Rscript"):
        return None
    command = ["Rscript", "-e", f"cat(format(packageVersion('{package}')))"]
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    return None if answer.returncode else answer.stdout.strip()


@dataclass(frozen=True)
class Solver:
    label: str
    function: str
    # The settings that tuning chooses from. The first is used when there is no tuning.
    candidates: tuple[dict[str, Any], ...] = ({},)
    version: Callable[[], str | None] = lambda: __version__  # None if it is not installed
    needs_embeddings: bool = False


_BERTOPIC = partial(_python_version, "bertopic")
PEERS = {
    "stm": Solver("stm", "stm.fit", version=partial(_r_version, "stm")),
    "bertopic": Solver("BERTopic", "bertopic_models.by_density", version=_BERTOPIC, needs_embeddings=True),
    "bertopic_kmeans": Solver(
        "BERTopic with k-means", "bertopic_models.by_k_means", version=_BERTOPIC, needs_embeddings=True
    ),
    "tomotopy_lda": Solver(
        "tomotopy LDA",
        "tomotopy_models.lda",
        tuple({"eta": eta} for eta in (0.01, 0.05, 0.2)),
        partial(_python_version, "tomotopy"),
    ),
}

OURS = Solver("chronotopics", "ours.words")
WITH_EMBEDDINGS = Solver("chronotopics with embeddings", "ours.embeddings", needs_embeddings=True)
ON_GPU = Solver(
    "chronotopics on a GPU", "ours.words", ({"backend": "gpu"},), partial(_python_version, "cupy")
)
COMMANDS = (
    Solver("chronotopics fit, compiling its kernels", "commands.fit"),
    Solver("chronotopics fit", "commands.fit"),
    Solver("chronotopics fit, with no subtopics", "commands.fit", ({"subtopics": 0},)),
    Solver("chronotopics run, compiling its other kernels", "commands.workflow"),
    Solver("chronotopics run", "commands.workflow"),
)
