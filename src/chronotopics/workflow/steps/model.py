"""The model folder, with every document's mixture."""

from dataclasses import replace

import pandas as pd

from chronotopics.corpus.dataset import Dataset
from chronotopics.fitting.edits import edited, read_edits
from chronotopics.fitting.seed_words import with_seed_words
from chronotopics.fitting.whole import complete, describe
from chronotopics.model.saving import save
from chronotopics.model.topics import TopicModel
from chronotopics.settings import RequestedSettings, validate
from chronotopics.storage.records import read_record
from chronotopics.workflow.inputs import n_topics_tables, space, whole_corpus
from chronotopics.workflow.job import Job
from chronotopics.workflow.seeds import seeded_settings


def run(job: Job) -> None:
    dataset, model = Dataset.open(job.path("dataset")), read_record(TopicModel, job.path("parameters"))
    corpus = whole_corpus(job)
    fitted = complete(corpus, model, seeded_settings(job), dataset.axis, n_topics_tables(job))
    fitted = describe(dataset, corpus, replace(fitted, space=space(job)), job.text("title"))
    fitted = with_seed_words(fitted, validate(RequestedSettings, {"seeds": job.settings.get("seeds")}))
    for path in job.paths("edits"):
        fitted = edited(fitted, read_edits(path, fitted), corpus, dataset.texts, dataset.documents)
    if job.paths("evaluation"):
        fitted.tables["evaluation"] = pd.read_parquet(job.path("evaluation"))
    save(fitted, job.path("out"), job.force, replayed=True)
