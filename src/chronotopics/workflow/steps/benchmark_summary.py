"""The benchmarks' table and page."""

import json

from chronotopics.benchmarks.summary import write_summary
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    write_summary(
        [json.loads(path.read_text("utf-8")) for path in job.paths("cases")], job.path("out").parent
    )
