"""One question's tables, and its answer in words."""

from chronotopics.analysis.questions import QUESTIONS, answer_if_possible, write_answer
from chronotopics.analysis.settings import AnalysisSettings
from chronotopics.analysis.study import Study
from chronotopics.fitting.backends import choose_backend
from chronotopics.settings import validate
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    name = job.text("question")
    study = Study.of(job.path("model"), job.path("dataset"), backend=choose_backend(job.threads))
    tables = answer_if_possible(study, name, validate(AnalysisSettings, job.settings))
    text = QUESTIONS[name].describe(study.fitted, tables) if tables else f"Skipped: see {job.log}"
    write_answer(job.path("out"), study.fitted, tables, text)
