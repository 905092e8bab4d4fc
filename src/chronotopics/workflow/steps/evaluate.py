"""The model and its baselines, scored on the held-out documents."""

import numpy as np

from chronotopics.compute import Corpus
from chronotopics.decompose.stage import Decomposition
from chronotopics.evaluate.comparison import Models, compare, word_frequencies
from chronotopics.evaluate.split import Role
from chronotopics.inference.paths import pooled_paths
from chronotopics.model.topics import TopicModel
from chronotopics.moments.pooled import PooledMoments
from chronotopics.storage.records import read_record
from chronotopics.storage.tables import write_parquet
from chronotopics.temporal.per_slice import SeparateSlices, independent_periods, tie_slices
from chronotopics.temporal.shared_frame import TopicPaths
from chronotopics.workflow.inputs import model_settings, roles, whole_corpus
from chronotopics.workflow.job import Job


def _static(job: Job, train: Corpus) -> Models:
    yield "Word frequencies alone", word_frequencies(train)
    pooled = read_record(PooledMoments, job.path("moments"))
    yield "Static tensor LDA", pooled_paths(pooled, read_record(Decomposition, job.path("decomposition")))


def _per_slice(job: Job, train: Corpus) -> Models:
    if np.ptp(train.documents.periods):
        separate = read_record(SeparateSlices, job.path("separate"))
        yield "Independent periods", independent_periods(separate)
        # Choosing this baseline's prior would double the workflow's time. The `thesis` target does choose it.
        yield "Algorithm 1 as printed", tie_slices(separate, model_settings(job))


def _in_one_frame(job: Job, train: Corpus) -> Models:
    if np.ptp(train.documents.periods):
        yield "Smoothing alone", read_record(TopicPaths, job.path("frozen"))
        yield "Algorithm 1 in the shared frame", read_record(TopicPaths, job.path("shared"))
    yield "Refined", read_record(TopicModel, job.path("refined"))


def run(job: Job) -> None:
    corpus = whole_corpus(job)
    assigned = roles(job, corpus)
    train = corpus.subset(assigned == Role.TRAIN)
    groups = [models(job, train) for models in (_static, _per_slice, _in_one_frame)]
    write_parquet(compare(corpus, assigned, *groups), job.path("out"))
