"""One experiment of the papers."""

from importlib import import_module

from chronotopics.papers.outcome import write_outcome
from chronotopics.papers.study import Study
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    folders = {folder.name: folder for folder in job.paths("corpora")}
    study = Study(folders, job.settings["size"] == "small", job.settings["random_state"])
    experiment = import_module(f"chronotopics.papers.experiments.{job.path('out').name}")
    write_outcome(experiment.run(study), job.path("out"))
