"""Algorithm 1 in the shared frame, or its smoothing alone."""

from chronotopics.decompose.stage import Decomposition
from chronotopics.inference.paths import shared_frame_paths
from chronotopics.moments.pooled import PooledMoments
from chronotopics.moments.slices import SliceMoments
from chronotopics.storage.records import write_record
from chronotopics.workflow.inputs import corpus_part, model_settings, result
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    moments = result(job, PooledMoments, "moments"), result(job, SliceMoments, "slices")
    decomposition, frozen = (
        result(job, Decomposition, "decomposition"),
        job.path("out").stem.endswith("frozen"),
    )
    write_record(
        shared_frame_paths(corpus_part(job), *moments, decomposition, model_settings(job), frozen),
        job.path("out"),
    )
