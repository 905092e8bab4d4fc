"""One stage of the fit, from the cached results of those before it."""

from typing import get_type_hints

from chronotopics.fitting.fit import compute, function_giving
from chronotopics.storage.records import read_record, write_record
from chronotopics.workflow.inputs import corpus_part, model_settings
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    name, settings = job.path("out").stem, model_settings(job)
    if name == "parameters" and job.paths("split"):
        # The evaluation always has a row for the refined model, whether or not the run itself is refined.
        settings = settings.model_copy(update={"refine": True})
    results = {
        path.stem: read_record(get_type_hints(function_giving(path.stem))["return"], path)
        for path in job.paths("results")
    }
    write_record(compute(name, corpus_part(job), settings, results), job.path("out"))
