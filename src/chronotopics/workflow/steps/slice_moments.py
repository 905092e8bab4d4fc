"""Each period's moments, in the shared frame."""

from chronotopics.moments.pooled import PooledMoments
from chronotopics.moments.stages import take_slice_moments
from chronotopics.storage.records import write_record
from chronotopics.workflow.inputs import corpus_part, result
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    write_record(take_slice_moments(corpus_part(job), result(job, PooledMoments, "moments")), job.path("out"))
