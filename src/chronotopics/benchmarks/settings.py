"""The `benchmarks` section of the configuration."""

from pathlib import Path
from typing import Literal, get_args

from pydantic import Field, PositiveFloat, PositiveInt

from chronotopics.settings import Section

Case = Literal[
    "wait",
    "trends",
    "sotu",
    "decades",
    "topics",
    "short",
    "large",
    "cores",
    "documents",
    "periods",
    "startup",
]
Peer = Literal[
    "tomotopy_lda",
    "sklearn_lda",
    "gensim_lda",
    "tomotopy_dtm",
    "gensim_dtm",
    "blei_dtm",
    "detm",
    "bertopic",
    "bertopic_kmeans",
]

CORPUS_OF_CASE: dict[str, str | None] = {
    "wait": "speeches",
    "trends": "lives",
    "sotu": "sotu",
    "decades": "sotu",
    "topics": "sotu",
    "short": "short",
    "large": "large",
    "cores": "large",
    "documents": "large",
    "periods": "daily",
    "startup": None,
}


class BenchmarkSettings(Section):
    cases: tuple[Case, ...] = Field(
        default=get_args(Case), min_length=1, description="Each is a job of its own."
    )
    peers: tuple[Peer, ...] = Field(
        default=get_args(Peer), description="Those that are not installed are passed over."
    )
    cores: PositiveInt = Field(default=2, description="Every solver gets this many.")
    cap: PositiveFloat = Field(default=120, description="Seconds of fitting for each peer.")
    long_cap: PositiveFloat = Field(
        default=300, description="The same for the dynamic peers, and on the large corpus."
    )
    tuning: float = Field(
        default=0.08, ge=0, le=1, description="The share of its cap for each trial of a peer's settings."
    )
    scale: float = Field(default=1.0, ge=0.001, le=10, description="Multiplies the sizes of the corpora.")
    speeches: str = Field(
        default="sotu",
        min_length=1,
        description="For `wait`: sotu, or a CSV with a date and a column called text.",
    )
    labelled: str = Field(
        default="planted",
        min_length=1,
        description="For `trends`: planted, a CSV with label and text, or a copy of 20 Newsgroups.",
    )

    def given(self, corpus: str) -> str | None:
        """The user's file for a corpus, if there is one."""
        path = {"speeches": self.speeches, "lives": self.labelled}.get(corpus, "planted")
        return None if path in ("sotu", "planted") else str(Path(path).expanduser())
