"""Algorithm 1 with a frame for each period."""

from chronotopics.inference.paths import per_slice_paths
from chronotopics.moments.pooled import PooledMoments
from chronotopics.storage.records import write_record
from chronotopics.temporal.per_slice import SeparateSlices
from chronotopics.workflow.inputs import corpus_part, model_settings, result
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    earlier = result(job, PooledMoments, "moments"), result(job, SeparateSlices, "separate")
    write_record(per_slice_paths(corpus_part(job), model_settings(job), *earlier), job.path("out"))
