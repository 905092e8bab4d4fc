"""The State of the Union addresses, as one table."""

from chronotopics.corpus.sources import fetch_gutenberg, fetch_sotu
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    if job.text("source") == "sotu":
        fetch_sotu(job.path("out"))
    else:
        fetch_gutenberg(job.settings["gutenberg"], job.path("out"))
