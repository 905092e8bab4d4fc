"""The `benchmarks` section of the configuration."""

from pathlib import Path

from pydantic import Field, PositiveFloat, PositiveInt

from chronotopics.errors import ChronotopicsError
from chronotopics.settings import Section

CORPUS_OF_CASE = {"coded": "coded", "wait": "speeches", "sotu": "sotu", "large": "large", "growth": None}
PEERS = ("stm", "bertopic", "bertopic_kmeans", "tomotopy_lda")


class BenchmarkSettings(Section):
    cases: tuple[str, ...] = Field(
        default=tuple(CORPUS_OF_CASE), min_length=1, description="Each is a job of its own."
    )
    peers: tuple[str, ...] = Field(default=PEERS, description="Those that are not installed are passed over.")
    cores: PositiveInt = Field(default=2, description="Every solver gets this many.")
    cap: PositiveFloat = Field(default=600, description="CPU seconds of fitting for tomotopy.")
    long_cap: PositiveFloat = Field(default=1800, description="The same for stm, and on the large corpus.")
    tuning: float = Field(
        default=0.02, ge=0, le=1, description="The share of its cap for each trial of tomotopy's prior."
    )
    scale: float = Field(
        default=1.0, ge=0.001, le=10, description="Multiplies the sizes of the corpora, except a coded file."
    )
    speeches: str = Field(
        default="sotu",
        min_length=1,
        description="For `wait`: sotu, or a CSV with a date and a column called text.",
    )
    labelled: str = Field(
        default="planted",
        min_length=1,
        description="For `coded`: planted, or a table with a date, text and label.",
    )
    embeddings: str | None = Field(
        default=None, description="A .npy file with a sentence vector for each row of that table."
    )
    topics: int = Field(default=20, ge=2, description="For `coded`.")

    def check_names(self) -> None:
        """Only when the benchmarks are asked for, so that a name that has gone stops no other target."""
        for key, given, known in (("cases", self.cases, CORPUS_OF_CASE), ("peers", self.peers, PEERS)):
            if unknown := [name for name in given if name not in known]:
                raise ChronotopicsError(
                    f"benchmarks.{key} has {', '.join(unknown)}. Choose from {', '.join(known)}."
                )
        if self.embeddings and self.labelled == "planted":
            raise ChronotopicsError("benchmarks.embeddings needs a table in benchmarks.labelled.")

    def given(self, corpus: str) -> list[str]:
        """The user's files for a corpus."""
        paths = {"speeches": [self.speeches], "coded": [self.labelled, self.embeddings or ""]}.get(corpus, [])
        return [str(Path(path).expanduser()) for path in paths if path and path not in ("sotu", "planted")]
