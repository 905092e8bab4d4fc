"""Each period's moments, in the pooled frame."""

from chronotopics.moments.pooled import PooledMoments
from chronotopics.moments.stages import take_slice_moments
from chronotopics.storage.records import read_record, write_record
from chronotopics.workflow.inputs import corpus_part
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    pooled = read_record(PooledMoments, job.path("moments"))
    write_record(take_slice_moments(corpus_part(job), pooled), job.path("out"))
