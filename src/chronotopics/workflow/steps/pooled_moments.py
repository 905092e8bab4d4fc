"""Weigh the documents, whiten, and take the third moment."""

from chronotopics.fitting.estimate import announce
from chronotopics.moments.stages import take_moments
from chronotopics.storage.records import write_record
from chronotopics.workflow.inputs import corpus_part, model_settings
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    corpus, settings = corpus_part(job), model_settings(job)
    announce(corpus, settings.n_topics)
    write_record(take_moments(corpus, settings), job.path("out"))
