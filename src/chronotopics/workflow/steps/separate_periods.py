"""Decompose each period by itself."""

from chronotopics.inference.paths import separate_periods
from chronotopics.moments.pooled import PooledMoments
from chronotopics.storage.records import write_record
from chronotopics.workflow.inputs import corpus_part, model_settings, result
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    pooled = result(job, PooledMoments, "moments")
    write_record(separate_periods(corpus_part(job), model_settings(job), pooled), job.path("out"))
