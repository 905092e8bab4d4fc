"""The page of the papers' results."""

from chronotopics.papers.page import write_page
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    write_page(job.paths("results"), job.paths("corpora"), job.path("out"), job.settings["size"] == "small")
