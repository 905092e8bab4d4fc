"""A table and a page, from the cases' records."""

from pathlib import Path
from typing import Any

import pandas as pd

from chronotopics.storage.tables import write_csv

Record = dict[str, Any]

_SCORES = ["agreement", "trend_skill", "perplexity"]
_COSTS = ["seconds", "cpu_seconds", "peak_mb", "iterations"]
COLUMNS = ["case", "solver", "corpus", "status", "topics", *_SCORES, *_COSTS, "version", "options"]


def run_table(records: list[Record]) -> pd.DataFrame:
    rows = [{"case": record["case"], **run} for record in records for run in record["runs"]]
    return pd.DataFrame(rows).reindex(columns=COLUMNS)


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, int | float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return str(value).replace("|", "\\|")


def _markdown(table: pd.DataFrame) -> str:
    table = table.dropna(axis=1, how="all")
    rows = [list(table.columns), ["---"] * table.shape[1], *table.astype(object).to_numpy().tolist()]
    return "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in rows)


def page(records: list[Record]) -> str:
    sections = ["# Benchmarks"]
    for record in records:
        conditions = "; ".join(f"{name}: {_cell(value)}" for name, value in record["conditions"].items())
        sections += [f"## {record['case']}", conditions, _markdown(run_table([record]).drop(columns="case"))]
    machines = pd.DataFrame([record["machine"] for record in records]).drop_duplicates()
    return "\n\n".join([*sections, "## Machine", _markdown(machines)]) + "\n"


def write_summary(records: list[Record], folder: Path) -> None:
    write_csv(run_table(records), folder / "runs.csv")
    (folder / "index.md").write_text(page(records), encoding="utf-8")
