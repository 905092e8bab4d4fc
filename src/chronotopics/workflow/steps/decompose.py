"""Decompose the pooled tensor, by the method that the output's name ends in."""

from chronotopics.decompose.stage import decompose
from chronotopics.moments.pooled import PooledMoments
from chronotopics.storage.records import write_record
from chronotopics.workflow.inputs import corpus_part, model_settings, result
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    settings = model_settings(job, method=job.path("out").stem.partition("-")[2])
    write_record(
        decompose(corpus_part(job), result(job, PooledMoments, "moments"), settings), job.path("out")
    )
