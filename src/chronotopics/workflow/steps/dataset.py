"""Documents, vocabulary and counts."""

import os
from importlib import import_module

from chronotopics.corpus.build import build_dataset
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.workers import Workers
from chronotopics.workflow.job import Job


def _workers(job: Job) -> Workers:
    name = os.environ.get("CHRONOTOPICS_BACKEND", "local")
    if "://" not in name:  # a local cluster would be no faster than local processes
        return job.threads
    # By name, to stay out of the fingerprint: where text is tokenised does not change the dataset.
    workers: Workers = (
        import_module("chronotopics.fitting.backends").choose_backend(job.threads, name).workers
    )
    return workers


def run(job: Job) -> None:
    build_dataset(
        job.path("source"), job.path("out"), CorpusSettings.checked(**job.settings), workers=_workers(job)
    )
