"""The report, with every question's answer in it."""

from dataclasses import replace

import pandas as pd

from chronotopics.analysis.questions import is_kept
from chronotopics.model.fitted import Fitted
from chronotopics.report import write_report
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    fitted = Fitted.open(job.path("model"))
    files = [file for folder in job.paths("answers") for file in sorted(folder.glob("*.parquet"))]
    answers = {file.stem: table for file in files if is_kept(file.stem, table := pd.read_parquet(file))}
    fitted = replace(fitted, tables=fitted.tables | answers)
    write_report(fitted, job.path("out"), **job.settings)
