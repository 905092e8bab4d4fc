"""One corpus of the benchmarks, split."""

from chronotopics.benchmarks.corpora import addresses, planted_split
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    name, scale = job.text("name"), job.settings["scale"]
    split = addresses(job.path("source"), scale) if name == "sotu" else planted_split(name, scale)
    split.save(job.path("out"))
