"""Document weights, the whitening and the pooled tensor."""

from chronotopics.moments.stages import take_moments
from chronotopics.storage.records import write_record
from chronotopics.workflow.inputs import corpus_part, model_settings
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    write_record(take_moments(corpus_part(job), model_settings(job)), job.path("out"))
