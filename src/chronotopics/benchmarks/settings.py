"""The `benchmarks` section of the configuration."""

from typing import Literal, get_args

from pydantic import Field, PositiveFloat, PositiveInt

from chronotopics.settings import Section

Case = Literal["sotu", "decades", "short", "large", "cores", "documents", "periods", "startup"]
Peer = Literal["tomotopy_lda", "sklearn_lda", "gensim_lda", "tomotopy_dtm", "gensim_dtm", "blei_dtm"]

CORPUS_OF_CASE: dict[str, str | None] = {
    "sotu": "sotu",
    "decades": "sotu",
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
