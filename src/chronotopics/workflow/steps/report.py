"""The report, and its tables."""

from dataclasses import replace

from chronotopics.model.fitted import Fitted
from chronotopics.model.saving import write_tables
from chronotopics.report import write_report
from chronotopics.report.names import model_names
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    fitted, passages = Fitted.open(job.path("model")), job.settings["passages"]
    shown = {
        name: table
        for name, table in fitted.tables.items()
        if passages or name not in ("passages", "set_aside")
    }
    write_tables(replace(fitted, tables=shown), job.path("tables"))
    names = model_names(job.path("model"), fitted.model.n_topics)
    write_report(fitted, job.path("out"), passages=passages, names=names)
