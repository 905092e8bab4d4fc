"""The report, and its tables."""

from chronotopics.model.fitted import Fitted
from chronotopics.model.saving import write_tables
from chronotopics.report import write_report
from chronotopics.report.disclosure import disclosure_of, shareable
from chronotopics.storage.atomic import atomic_folder
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    fitted = Fitted.open(job.path("model"))
    with atomic_folder(job.path("tables"), "tables", 1) as out:
        write_tables(shareable(fitted, disclosure_of(fitted, **job.settings)), out)
    write_report(fitted, job.path("out"), **job.settings)
