"""Each period whitened and decomposed by itself."""

from chronotopics.moments.pooled import PooledMoments
from chronotopics.storage.records import read_record, write_record
from chronotopics.temporal.per_slice import fit_separate_slices
from chronotopics.workflow.inputs import corpus_part, model_settings
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    corpus = corpus_part(job).replace(weights=read_record(PooledMoments, job.path("moments")).weights)
    write_record(fit_separate_slices(corpus, model_settings(job)), job.path("out"))
