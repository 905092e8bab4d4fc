"""Settle n_topics=auto, for the later stages to read."""

from chronotopics.analysis.n_topics_plot import plot
from chronotopics.fitting.n_topics import settle
from chronotopics.settings import RequestedSettings, validate
from chronotopics.storage.tables import write_table
from chronotopics.workflow.inputs import whole_corpus
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    _, tables = settle(whole_corpus(job), validate(RequestedSettings, job.settings | {"n_topics": "auto"}))
    for name, table in tables.items():
        write_table(table, job.path("out"), name)
    plot(tables).savefig(job.path("out") / "n_topics.png", dpi=200)
