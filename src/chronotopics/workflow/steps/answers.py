"""The report, with every question's answer in it."""

from dataclasses import replace

import pandas as pd

from chronotopics.analysis.questions import is_kept
from chronotopics.analysis.quick import with_quick_answers
from chronotopics.analysis.study import Study
from chronotopics.model.fitted import Fitted
from chronotopics.report import write_report
from chronotopics.report.disclosure import disclosure_of
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    fitted = Fitted.open(job.path("model"))
    files = [file for folder in job.paths("answers") for file in sorted(folder.glob("*.parquet"))]
    answers = {file.stem: table for file in files if is_kept(file.stem, table := pd.read_parquet(file))}
    fitted = replace(fitted, tables=fitted.tables | answers)
    fitted = with_quick_answers(Study.of(fitted), disclosure_of(fitted, **job.settings).columns)
    write_report(fitted, job.path("out"), **job.settings)
