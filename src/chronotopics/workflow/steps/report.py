"""The report, and its tables."""

from chronotopics.analysis.quick import MAX_DOCUMENTS, with_quick_answers
from chronotopics.analysis.study import Study
from chronotopics.fitting.backends import choose_backend
from chronotopics.model.fitted import Fitted
from chronotopics.model.saving import write_tables
from chronotopics.report import write_report
from chronotopics.report.disclosure import disclosure_of, shareable
from chronotopics.storage.atomic import atomic_folder
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    fitted = Fitted.open(job.path("model"))
    data = job.paths("dataset") if fitted.n_documents <= MAX_DOCUMENTS else []
    study = Study.of(fitted, *data, backend=choose_backend(job.threads))
    disclosure = disclosure_of(fitted, **job.settings)
    fitted = with_quick_answers(study, disclosure.columns)
    with atomic_folder(job.path("tables"), "tables", 1) as out:
        write_tables(shareable(fitted, disclosure), out)
    write_report(fitted, job.path("out"), **job.settings)
