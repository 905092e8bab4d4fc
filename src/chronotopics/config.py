"""The workflow's configuration, which is checked whole before any job starts."""

import re
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, field_validator

from chronotopics import defaults
from chronotopics.analysis.settings import AnalysisSettings
from chronotopics.benchmarks.settings import BenchmarkSettings
from chronotopics.corpus.readers.titles import corpus_title
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.papers.settings import ThesisSettings
from chronotopics.publish.settings import ReleaseConfig
from chronotopics.settings import BACKENDS, NSubtopics, RequestedSettings, check_backend

ADDRESS_SOURCES = ("sotu", "gutenberg")
_TAKEN_NAMES = {"name": ("thesis", "benchmarks", "logs"), "run": ("dataset", "release", "logs")}


class WorkflowConfig(RequestedSettings, CorpusSettings):
    """Flat, so that `--config n_topics=10` works. Each extra target has one section of its own."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    corpus: str = Field("sotu", min_length=1, description="sotu, gutenberg, or the path of your own corpus.")
    name: str = Field(
        "auto", description="The corpus's folder under results/; by default, from its file name."
    )
    run: str = Field("default", description="This run's folder there, so that runs can stand side by side.")
    gutenberg: str = Field(
        "https://gutenberg.pglaf.org/",
        description="Where corpus=gutenberg is: ebooks in a file, folder or archive, or a mirror's URL.",
    )
    subtopics: NSubtopics = Field(
        defaults.SUBTOPICS, description=RequestedSettings.model_fields["subtopics"].description
    )
    encoder: str = Field(
        "none", min_length=1, description="A sentence encoder, as a Hugging Face name or a folder; or none."
    )
    edits: str = Field("none", description="A YAML file of edits to replay on the fitted topics, or none.")
    evaluate: bool = Field(True, description="Compare the model with its baselines on held-out documents.")
    held_out: float = Field(
        0.1, gt=0, le=0.3, description="The share of documents, and of sources, held out."
    )
    passages: bool = Field(True, description="Quote typical passages in the report; off for private corpora.")
    columns: tuple[str, ...] | str = Field((), description="The input's columns that the report may hold.")
    force: bool = Field(
        False,
        description="Replace a model that was updated, edited or analysed, or a release with other counts.",
    )
    analysis: AnalysisSettings = Field(
        AnalysisSettings.model_validate({}), description="The `analysis` target."
    )
    release: ReleaseConfig = Field(ReleaseConfig(), description="The `dataset` target.")
    thesis: ThesisSettings = Field(default_factory=ThesisSettings, description="The `thesis` target.")
    benchmarks: BenchmarkSettings = Field(
        default_factory=BenchmarkSettings, description="The `benchmarks` target."
    )
    backend: str = Field(
        "local", description="Where passes run: local, out_of_core, dask, gpu, or a Dask scheduler's address."
    )

    @field_validator("backend")
    @classmethod
    def _known_backend(cls, value: str) -> str:
        try:
            return check_backend(value)
        except ValueError:
            raise ValueError(f"choose {', '.join(BACKENDS)} or a scheduler's tcp:// address") from None

    @field_validator("name", "run")
    @classmethod
    def _folder_name(cls, value: str, context: Any) -> str:
        if not re.fullmatch(r"\w[\w.-]*", value):
            raise ValueError("use letters, digits, dots, hyphens and underscores only")
        if value in _TAKEN_NAMES[context.field_name]:
            raise ValueError("the workflow uses that folder itself, so choose another")
        return value

    @property
    def corpus_name(self) -> str:
        if self.name != "auto":
            return self.name
        if self.corpus in ADDRESS_SOURCES:
            return self.corpus
        stem = re.sub(r"(\.[A-Za-z]\w{0,6})+$", "", Path(self.corpus).resolve().name)
        stem = re.sub(r"[^\w.-]+", "-", stem).strip(".-") or "corpus"
        return f"{stem}-corpus" if stem in (*ADDRESS_SOURCES, *_TAKEN_NAMES["name"]) else stem

    @property
    def title(self) -> str:
        return (
            "The State of the Union"
            if self.corpus in ADDRESS_SOURCES
            else corpus_title(self.corpus)
            if self.name == "auto"
            else self.name
        )
