"""One corpus of the benchmarks."""

from pathlib import Path

import pandas as pd

from chronotopics.benchmarks.corpora import SPEECHES, addresses, planted_split
from chronotopics.benchmarks.lifetimes import labelled_lives, planted_lives
from chronotopics.errors import ChronotopicsError
from chronotopics.papers.loaders import load_newsgroups
from chronotopics.storage.tables import read_parquet
from chronotopics.workflow.job import Job


def _table(path: Path, *columns: str) -> pd.DataFrame:
    table = read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path, dtype=str)
    if lacking := [name for name in columns if name not in table]:
        raise ChronotopicsError(f"{path} has no column called {' or '.join(lacking)}.")
    return table.dropna(subset=list(columns))


def _labelled(path: Path) -> pd.DataFrame:
    if path.suffix in (".csv", ".parquet"):
        return _table(path, "label", "text")
    return load_newsgroups(path).assign(label=lambda posts: posts["group"])


def run(job: Job) -> None:
    name, scale, out = job.text("name"), job.settings["scale"], job.path("out")
    if name == "speeches":
        table = _table(job.path("source"), "text")
        table = table.sample(frac=min(max(scale, 0.05), 1), random_state=0).sort_index()
        out.mkdir(parents=True, exist_ok=True)
        table.to_csv(out / SPEECHES, index=False)
    elif name == "lives":
        given = job.paths("source")
        (labelled_lives(_labelled(given[0]), scale) if given else planted_lives(scale)).save(out)
    else:
        (addresses(job.path("source"), scale) if name == "sotu" else planted_split(name, scale)).save(out)
