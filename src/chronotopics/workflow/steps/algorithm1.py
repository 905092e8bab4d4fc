"""Algorithm 1 in the shared frame, or its smoothing alone."""

from chronotopics.decompose.stage import Decomposition
from chronotopics.inference.paths import shared_frame_paths
from chronotopics.moments.pooled import PooledMoments
from chronotopics.moments.slices import SliceMoments
from chronotopics.storage.records import read_record, write_record
from chronotopics.workflow.inputs import corpus_part, model_settings
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    paths = shared_frame_paths(
        corpus_part(job),
        read_record(PooledMoments, job.path("moments")),
        read_record(SliceMoments, job.path("slices")),
        read_record(Decomposition, job.path("decomposition")),
        model_settings(job),
        frozen=job.text("variant") == "frozen",
    )
    write_record(paths, job.path("out"))
