"""One corpus of the benchmarks."""

import pandas as pd

from chronotopics.benchmarks.coded import read_coded
from chronotopics.benchmarks.corpora import SPEECHES, addresses, large, planted_codes
from chronotopics.errors import ChronotopicsError
from chronotopics.storage.tables import read_parquet
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    name, scale, out = job.text("name"), job.settings["scale"], job.path("out")
    source, embeddings, *_ = *job.paths("source"), None, None
    if source is None:
        (large(scale) if name == "large" else planted_codes(job.settings["topics"], scale)).save(out)
    elif name == "coded":
        read_coded(source, embeddings, job.settings["topics"]).save(out)
    elif name == "sotu":
        addresses(source, scale).save(out)
    else:
        table = read_parquet(source) if source.suffix == ".parquet" else pd.read_csv(source, dtype=str)
        if "text" not in table:
            raise ChronotopicsError(f"{source} has no column called text.")
        table = table.sample(frac=min(max(scale, 0.05), 1), random_state=0).sort_index()
        out.mkdir(parents=True, exist_ok=True)
        table.to_csv(out / SPEECHES, index=False)
