"""Documents, vocabulary and counts."""

from chronotopics.corpus.build import build_dataset
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    build_dataset(
        job.path("source"), job.path("out"), CorpusSettings.checked(**job.settings), workers=job.threads
    )
