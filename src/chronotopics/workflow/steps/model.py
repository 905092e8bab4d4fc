"""The model folder, with every document's mixture."""

import pandas as pd

from chronotopics.corpus.dataset import Dataset
from chronotopics.fitted.from_dataset import describe
from chronotopics.fitted.saving import save
from chronotopics.inference.model import TopicModel
from chronotopics.storage.records import read_record
from chronotopics.workflow.inputs import model_settings, n_topics_tables, whole_corpus
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    dataset, model = Dataset.open(job.path("dataset")), read_record(TopicModel, job.path("parameters"))
    fitted = describe(dataset, whole_corpus(job), model, model_settings(job), job.text("title"))
    fitted.tables.update(n_topics_tables(job))
    if job.paths("evaluation"):
        fitted.tables["evaluation"] = pd.read_parquet(job.path("evaluation"))
    save(fitted, job.path("out"))
