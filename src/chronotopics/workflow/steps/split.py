"""Each document's role in the evaluation."""

import pandas as pd

from chronotopics.evaluate.split import Role, assign_roles
from chronotopics.storage.tables import write_parquet
from chronotopics.workflow.inputs import whole_corpus
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    corpus = whole_corpus(job)
    roles = corpus.in_callers_order(assign_roles(corpus.documents, job.settings["held_out"]))
    names = pd.Categorical.from_codes(roles, pd.Index([role.name.lower() for role in Role]))
    write_parquet(pd.DataFrame({"role": names}).reset_index(names="doc_id"), job.path("out"))
