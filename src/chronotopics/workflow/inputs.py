"""What most modelling jobs read."""

import os
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from chronotopics.arrays import Ints
from chronotopics.compute import Corpus
from chronotopics.compute.backends import Backend
from chronotopics.corpus.dataset import Dataset
from chronotopics.corpus.meaning.space import Space
from chronotopics.evaluate.split import Role
from chronotopics.fitting.backends import choose_backend
from chronotopics.fitting.datasets import dataset_corpus
from chronotopics.settings import ModelSettings, validate
from chronotopics.storage.records import Record, read_record
from chronotopics.workflow.job import Job
from chronotopics.workflow.stages import STAGES


def n_topics_tables(job: Job) -> dict[str, pd.DataFrame]:
    """What settled n_topics=auto; nothing if the number was given."""
    files = Path(job.settings["n_topics_from"]).glob("*.parquet") if "n_topics_from" in job.settings else []
    return {file.stem: pd.read_parquet(file) for file in files}


def model_settings(job: Job, **overrides: object) -> ModelSettings:
    given = {name: value for name, value in job.settings.items() if name in ModelSettings.model_fields}
    if chosen := n_topics_tables(job):
        given["n_topics"] = int(chosen["n_topics"]["n_topics"].iloc[0])
    return validate(ModelSettings, given | {"seeds": {}} | overrides)


def results(job: Job, kind: type[Record], name: str) -> Iterator[Record]:
    """Those of earlier stages whose files' names begin so."""
    return (read_record(kind, path) for path in job.paths("results") if path.stem.startswith(name))


def result(job: Job, kind: type[Record], name: str) -> Record:
    return next(results(job, kind, name))


def job_backend(job: Job) -> Backend:
    name = os.environ.get("CHRONOTOPICS_BACKEND", "local")
    # The other jobs read a sample at most, so they need no cluster and no GPU.
    passes = job.step in ("model", *(stage.rule for stage in STAGES if stage.passes))
    return choose_backend(job.threads, name if passes or name == "out_of_core" else "local")


def space(job: Job) -> Space | None:
    return read_record(Space, job.path("vectors")) if job.paths("vectors") else None


def whole_corpus(job: Job) -> Corpus:
    corpus = dataset_corpus(Dataset.open(job.path("dataset")), job_backend(job))
    return found.given_to(corpus) if (found := space(job)) else corpus


def roles(job: Job, corpus: Corpus) -> Ints:
    """In shard order."""
    codes: Ints = pd.read_parquet(job.path("split"))["role"].cat.codes.to_numpy()
    return codes[corpus.documents.rows]


def corpus_part(job: Job) -> Corpus:
    """The training documents if the job has a split; otherwise all."""
    corpus = whole_corpus(job)
    return corpus.subset(roles(job, corpus) == Role.TRAIN) if job.paths("split") else corpus
