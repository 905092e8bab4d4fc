"""What an experiment gives back, and its folder: figures as PDF, PNG and CSV; tables as CSV, Markdown and LaTeX."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from chronotopics.storage.atomic import atomic_folder
from chronotopics.storage.tables import write_csv

KIND, FORMAT_VERSION = "result for the papers", 1
Verdict = Literal["held", "partly held", "did not hold", "undecided", "no claim", "not run"]


class Plot(NamedTuple):
    name: str
    caption: str
    figure: Figure
    data: pd.DataFrame


class Table(NamedTuple):
    name: str
    caption: str
    data: pd.DataFrame


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    finding: str
    plots: list[Plot] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)


def verdict_of(*checks: object) -> Verdict:
    """A check is None where the runs cannot tell."""
    if any(checks):
        return "held" if all(checks) else "partly held"
    return "undecided" if any(check is None for check in checks) else "did not hold"


def _readable(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:.3g}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)


def as_markdown(cells: pd.DataFrame) -> str:
    def line(row: Any) -> str:
        texts = (re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", " ".join(cell.split())) for cell in row)
        return f"| {' | '.join(texts)} |\n"

    return "".join(map(line, [cells.columns, ["---"] * cells.shape[1], *cells.to_numpy()]))


def as_latex(cells: pd.DataFrame) -> str:
    """For the booktabs package. A column of long text wraps."""
    columns = "".join("p{0.55\\linewidth}" if cells[name].str.len().max() > 50 else "l" for name in cells)
    return cells.to_latex(index=False, escape=True, column_format=columns)


def _write_table(table: Table, folder: Path) -> dict[str, Any]:
    cells = table.data.astype(object).map(_readable).rename(columns=str)
    write_csv(table.data, folder / f"{table.name}.csv")
    (folder / f"{table.name}.md").write_text(as_markdown(cells), encoding="utf-8")
    (folder / f"{table.name}.tex").write_text(as_latex(cells), encoding="utf-8")
    shown = {"columns": list(cells.columns), "rows": cells.to_numpy().tolist()}
    return {"name": table.name, "caption": table.caption} | shown


def _write_plot(plot: Plot, folder: Path) -> dict[str, Any]:
    with rc_context({"pdf.fonttype": 42}):  # TrueType; publishers refuse the default, Type 3
        plot.figure.savefig(folder / f"{plot.name}.pdf", metadata={"CreationDate": None})
    plot.figure.savefig(folder / f"{plot.name}.png", dpi=200)
    write_csv(plot.data, folder / f"{plot.name}.csv")
    return {"name": plot.name, "caption": plot.caption}


def write_outcome(outcome: Outcome | None, folder: Path) -> None:
    outcome = outcome or Outcome("not run", "None of its corpora is here.")
    details: dict[str, Any] = {"verdict": outcome.verdict, "finding": outcome.finding}
    with atomic_folder(folder, KIND, FORMAT_VERSION, details) as out:
        details["plots"] = [_write_plot(plot, out) for plot in outcome.plots]
        details["tables"] = [_write_table(table, out) for table in outcome.tables]
        (out / "finding.txt").write_text(
            f"{outcome.verdict.capitalize()}. {outcome.finding}\n", encoding="utf-8"
        )
