"""Algorithm 1 as printed, on the separate periods."""

from chronotopics.storage.records import read_record, write_record
from chronotopics.temporal.per_slice import SeparateSlices, tie_slices
from chronotopics.workflow.inputs import model_settings
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    write_record(
        tie_slices(read_record(SeparateSlices, job.path("separate")), model_settings(job)), job.path("out")
    )
