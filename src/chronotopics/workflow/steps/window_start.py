"""The topics of the corpus and of its windows of time, merged."""

from chronotopics.decompose.stage import Decomposition
from chronotopics.fitting.start import window_start
from chronotopics.moments.pooled import PooledMoments
from chronotopics.storage.records import write_record
from chronotopics.workflow.inputs import corpus_part, model_settings, result
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    earlier = result(job, PooledMoments, "moments"), result(job, Decomposition, "decomposition")
    write_record(window_start(corpus_part(job), model_settings(job), *earlier), job.path("out"))
