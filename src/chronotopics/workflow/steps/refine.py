"""The final topics and their prevalence."""

from chronotopics.decompose.stage import Decomposition
from chronotopics.inference.stages import finish
from chronotopics.moments.pooled import PooledMoments
from chronotopics.storage.records import read_record, write_record
from chronotopics.temporal.shared_frame import TopicPaths
from chronotopics.workflow.inputs import corpus_part, model_settings
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    # The evaluation always has a row for the refined model, whether or not the run itself is refined.
    settings = model_settings(job, refine=True) if job.paths("split") else model_settings(job)
    model = finish(
        corpus_part(job),
        read_record(PooledMoments, job.path("moments")),
        [read_record(Decomposition, path) for path in job.paths("decompositions")],
        read_record(TopicPaths, job.path("paths")),
        settings,
    )
    write_record(model, job.path("out"))
