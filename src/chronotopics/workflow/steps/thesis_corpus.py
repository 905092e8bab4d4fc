"""One corpus of the papers, or the reason why it is missing."""

from pathlib import Path

from chronotopics.papers.corpora import prepare_corpus
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    source, attempt = job.settings["source"], job.settings["attempt"]
    prepare_corpus(job.path("out").name, source, job.path("out"), Path("data"), attempt)
