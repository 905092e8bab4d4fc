"""The report, and its tables."""

import shutil

from chronotopics.model.fitted import Fitted
from chronotopics.report import write_report
from chronotopics.report.names import model_names
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    fitted, passages = Fitted.open(job.path("model")), job.settings["passages"]
    hidden = shutil.ignore_patterns(*() if passages else ("passages.*", "set_aside.*"))
    shutil.copytree(job.path("model") / "tables", job.path("tables"), ignore=hidden, dirs_exist_ok=True)
    names = model_names(job.path("model"), fitted.model.n_topics)
    write_report(fitted, job.path("out"), passages=passages, names=names)
