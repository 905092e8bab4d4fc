"""One question's tables, and its answer in words."""

from chronotopics.analysis.questions import QUESTIONS, answer_if_possible
from chronotopics.analysis.settings import AnalysisSettings
from chronotopics.analysis.study import Study
from chronotopics.fitting.backends import choose_backend
from chronotopics.settings import validate
from chronotopics.storage.atomic import atomic_folder
from chronotopics.storage.tables import write_table
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    name = job.text("question")
    study = Study.of(job.path("model"), job.path("dataset"), backend=choose_backend(job.threads))
    tables = answer_if_possible(study, name, validate(AnalysisSettings, job.settings))
    text = QUESTIONS[name].describe(study.fitted, tables) if tables else f"Skipped: see {job.log}"
    with atomic_folder(job.path("out"), "answer", 1) as out:
        for table_name, table in tables.items():
            write_table(table, out, table_name)
        (out / "answer.txt").write_text(text + "\n", encoding="utf-8")
