"""The pooled tensor's decomposition, by one method."""

from chronotopics.decompose.stage import decompose
from chronotopics.moments.pooled import PooledMoments
from chronotopics.storage.records import read_record, write_record
from chronotopics.workflow.inputs import corpus_part, model_settings
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    pooled, settings = (
        read_record(PooledMoments, job.path("moments")),
        model_settings(job, method=job.text("method")),
    )
    write_record(decompose(corpus_part(job), pooled, settings), job.path("out"))
