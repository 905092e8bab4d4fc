"""What can be timed. A solver is a function of a `Task` and a `Clock`, and runs in a process of its own."""

import shutil
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chronotopics.benchmarks.corpora import Sample

if TYPE_CHECKING:  # they load by name in a solver's process, and this lets the rule's fingerprint find them
    from chronotopics.benchmarks.solvers import (  # noqa: F401
        bertopic_models,
        blei,
        commands,
        controls,
        gensim_models,
        ours,
        sklearn_models,
        topmost_models,
    )


@dataclass(frozen=True)
class Task:
    folder: Path  # for scratch files
    data: Path
    n_topics: int
    cores: int
    options: dict[str, Any]

    def sample(self) -> Sample:
        return Sample.open(self.data)


@dataclass(frozen=True)
class Solver:
    label: str
    function: str  # module.name, in this package
    # The settings that tuning chooses from. The first is used when there is no tuning.
    candidates: tuple[dict[str, Any], ...] = ({},)
    library: str | None = None
    program: str | None = None
    reads_text: bool = False

    @property
    def installed(self) -> bool:
        return bool(
            (not self.library or find_spec(self.library)) and (not self.program or shutil.which(self.program))
        )


WHOLE_BATCH = {"batch_size": None}
PEERS = {
    "tomotopy_lda": Solver(
        "tomotopy LDAModel",
        "tomotopy_models.lda",
        tuple({"alpha": 0.1, "eta": eta} for eta in (0.01, 0.05, 0.2, 0.6)),
        "tomotopy",
    ),
    "sklearn_lda": Solver(
        "scikit-learn LDA",
        "sklearn_models.lda",
        (WHOLE_BATCH, {"batch_size": 512}, {"batch_size": 2048, "learning_decay": 0.51}),
    ),
    "gensim_lda": Solver(
        "gensim LdaMulticore",
        "gensim_models.lda",
        ({"chunksize": 2000}, {"chunksize": 500}, {"chunksize": 500, "eta": 0.2, "decay": 0.7}),
        "gensim",
    ),
    "tomotopy_dtm": Solver(
        "tomotopy DTModel",
        "tomotopy_models.dtm",
        (
            {"lr_a": 0.5, "lr_b": 100},
            {"lr_a": 0.1, "lr_b": 100},
            {"lr_a": 0.5, "lr_b": 100, "phi_var": 1.0},
            {"lr_a": 2.0, "lr_b": 1000, "phi_var": 1.0},
        ),
        "tomotopy",
    ),
    "gensim_dtm": Solver(
        "gensim LdaSeqModel",
        "gensim_models.dtm",
        ({"chain_variance": 0.005}, {"chain_variance": 0.05}),
        "gensim",
    ),
    "blei_dtm": Solver(
        "Blei's DTM", "blei.dtm", ({"top_chain_var": 0.005}, {"top_chain_var": 0.05}), "tomotopy", "dtm"
    ),
    "detm": Solver("TopMost DETM", "topmost_models.detm", ({"lr": 0.002}, {"lr": 0.01}), "topmost"),
    "bertopic": Solver(
        "BERTopic", "bertopic_models.clusters", ({"clusters": "HDBSCAN"},), "bertopic", reads_text=True
    ),
    "bertopic_kmeans": Solver(
        "BERTopic, k-means",
        "bertopic_models.clusters",
        ({"clusters": "k-means"},),
        "bertopic",
        reads_text=True,
    ),
}
STATIC_PEERS = ("tomotopy_lda", "sklearn_lda", "gensim_lda")
DYNAMIC_PEERS = ("tomotopy_dtm", "gensim_dtm", "blei_dtm", "detm")
TEXT_PEERS = ("bertopic", "bertopic_kmeans")

TEMPORAL = Solver("TemporalLDA", "ours.temporal")
NO_DRIFT = Solver("TemporalLDA, drift=none", "ours.temporal", ({"drift": "none"},))
FREE_DRIFT = Solver("TemporalLDA, drift=free", "ours.temporal", ({"drift": "free"},))
MOMENTS = Solver("TemporalLDA, refine=False", "ours.temporal", ({"refine": False},))
ON_GPU = Solver("TemporalLDA, gpu", "ours.temporal", ({"backend": "gpu"},), "cupy")
TENSOR = Solver("TensorLDA", "ours.tensor")
STREAMED = Solver("From Parquet", "ours.streamed")
UNIT = Solver("One unit", "controls.unit")
PLAIN_LOOP = Solver("Plain loop", "controls.plain_loop")
HELP = Solver("chronotopics --help", "controls.help_page")
READING = Solver("One reading", "commands.reading")
FIRST_FIT = Solver("chronotopics fit, first run", "commands.fit", ({"topics": 20},))
SECOND_FIT = Solver("chronotopics fit, again", "commands.fit", ({"topics": 20},))
OTHER_FIT = Solver("chronotopics fit, then with 30 topics", "commands.fit", ({"topics": 30},))
FIRST_WORKFLOW = Solver("The default workflow, compiling its other kernels", "commands.workflow")
WORKFLOW = Solver("The default workflow, kernels cached", "commands.workflow")
