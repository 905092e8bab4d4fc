"""What most modelling jobs read."""

import os

import pandas as pd

from chronotopics.arrays import Ints
from chronotopics.corpus.dataset import Dataset
from chronotopics.evaluate.split import Role
from chronotopics.settings import ModelSettings, validate
from chronotopics.shards import Corpus
from chronotopics.shards.backends import Backend, choose_backend
from chronotopics.shards.datasets import dataset_corpus
from chronotopics.workflow.job import Job

# The other steps read a sample at most, so they need no cluster and no GPU.
STEPS_WITH_PASSES = ("moments", "slices", "refine", "model")


def model_settings(job: Job, **overrides: object) -> ModelSettings:
    given = {name: value for name, value in job.settings.items() if name in ModelSettings.model_fields}
    return validate(ModelSettings, given | overrides)


def job_backend(job: Job) -> Backend:
    name = os.environ.get("CHRONOTOPICS_BACKEND", "local")
    return choose_backend(
        job.threads, name if job.step in STEPS_WITH_PASSES or name == "out_of_core" else "local"
    )


def whole_corpus(job: Job) -> Corpus:
    return dataset_corpus(Dataset.open(job.path("dataset")), job_backend(job))


def roles(job: Job, corpus: Corpus) -> Ints:
    """In shard order."""
    codes: Ints = pd.read_parquet(job.path("split"))["role"].cat.codes.to_numpy()
    return codes[corpus.documents.rows]


def corpus_part(job: Job) -> Corpus:
    """The training documents if the job has a split; otherwise all."""
    corpus = whole_corpus(job)
    return corpus.subset(roles(job, corpus) == Role.TRAIN) if job.paths("split") else corpus
