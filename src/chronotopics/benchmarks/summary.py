"""Tables, a plot and a page, from the cases' records."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogFormatter, LogLocator, NullFormatter

from chronotopics.benchmarks import solvers
from chronotopics.benchmarks.targets import targets
from chronotopics.storage.tables import write_csv

Record = dict[str, Any]

PLOTTED = {
    "trends": ("Subjects that are born and die", "curve_error"),
    "sotu": ("State of the Union, by year", "perplexity"),
    "decades": ("State of the Union, by decade", "perplexity"),
    "short": ("Planted, 12 tokens a document", "recovery_error"),
    "large": ("Planted, large", "perplexity"),
}
_AXES = {
    "curve_error": "Distance to the true curves",
    "perplexity": "Held-out perplexity",
    "recovery_error": "Distance to the planted topics",
}
SCORES = [
    "perplexity",
    "recovery_error",
    "misdated",
    "curve_error",
    "overlap",
    "npmi",
    "diversity",
    "smoothness",
]
_OURS = [
    solvers.TEMPORAL,
    solvers.MOMENTS,
    solvers.TENSOR,
    solvers.ON_GPU,
    solvers.NO_DRIFT,
    solvers.FREE_DRIFT,
]
_MARKERS = {solver.label: marker for solver, marker in zip(_OURS, "*DsPvx", strict=True)}
_COLOURS = {peer.label: f"C{number}" for number, peer in enumerate(solvers.PEERS.values())}


def _model_at(run: Record, checkpoint: Record) -> str:
    """Before its first iteration a dynamic peer is only the static LDA that it starts from."""
    return f"Static start of {run['solver']}" if checkpoint.get("iterations") == 0 else str(run["solver"])


def target_table(records: list[Record]) -> pd.DataFrame:
    rows = [
        {"case": record["case"], **target._asdict(), "verdict": target.verdict}
        for record in records
        for target in targets(record)
    ]
    return pd.DataFrame(rows)


def run_table(records: list[Record]) -> pd.DataFrame:
    """Each run at its last checkpoint."""
    rows = [
        {
            "case": record["case"],
            **run,
            **last,
            "solver": _model_at(run, last),
            "options": json.dumps(run["options"]),
        }
        for record in records
        for run in record["runs"]
        for last in run["checkpoints"][-1:] or [{}]
    ]
    columns = [
        "case",
        "solver",
        "status",
        "cores",
        "cap",
        "seconds",
        "iterations",
        *SCORES,
        "peak_mb",
        "options",
    ]
    return pd.DataFrame(rows).reindex(columns=columns)


def _long_table(records: list[Record], key: str, columns: list[str]) -> pd.DataFrame:
    rows = [
        {"case": record["case"], "solver": _model_at(run, row), **row}
        for record in records
        for run in record["runs"]
        for row in run[key]
    ]
    return pd.DataFrame(rows).reindex(columns=["case", "solver", *columns])


def plot(records: list[Record]) -> Figure:
    shown = [record for record in records if record["case"] in PLOTTED]
    n_columns, n_rows = min(max(len(shown), 1), 2), max(-(-len(shown) // 2), 1)
    figure = Figure((6 * n_columns, 4.2 * n_rows), layout="constrained")
    figure.suptitle(
        "Quality against time; lower is better" if shown else "None of these cases compares quality"
    )
    for position, record in enumerate(shown, 1):
        axes = figure.add_subplot(n_rows, n_columns, position)
        title, score = PLOTTED[record["case"]]
        for run in record["runs"]:
            name, points = (
                run["solver"],
                [(at["seconds"], at[score]) for at in run["checkpoints"] if score in at and at["iterations"]],
            )
            label = name if run["status"] == "finished" else f"{name} ({run['status'].partition(':')[0]})"
            if points and name in _MARKERS:
                axes.plot(
                    *points[0],
                    _MARKERS[name],
                    color="black",
                    ms=11 if name == _OURS[0].label else 6,
                    label=label,
                )
            elif name in _COLOURS and run["peak_mb"] is not None:
                label += "" if points else ", no result"
                axes.plot(
                    [x for x, _ in points], [y for _, y in points], ".-", color=_COLOURS[name], label=label
                )
        axes.set(title=title, xlabel="Seconds of fitting", ylabel=_AXES[score], xscale="log")
        axes.xaxis.set(major_locator=LogLocator(subs=(1, 3)), major_formatter=FormatStrFormatter("%g"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        if score == "perplexity":
            axes.set_yscale("log")
            axes.yaxis.set(
                major_formatter=LogFormatter(), minor_formatter=LogFormatter(minor_thresholds=(2, 1))
            )
        axes.grid(alpha=0.2, which="both")
        if axes.lines:
            axes.legend(fontsize="small")
    return figure


def _cell(value: Any) -> str:
    if isinstance(value, int | float):
        return "" if pd.isna(value) else f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return "" if value == "{}" else str(value).replace("|", "\\|")


def _markdown(table: pd.DataFrame) -> str:
    table = table.dropna(axis=1, how="all")
    rows = [list(table.columns), ["---"] * table.shape[1], *table.astype(object).to_numpy().tolist()]
    return "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in rows)


def page(records: list[Record]) -> str:
    goals = target_table(records)
    bounded = goals["lower_bound"] & (goals["case"] != "cores")
    goals["value"] = bounded.map({True: "over ", False: ""}) + goals["value"].map(_cell)
    goals["goal"] = goals["relation"] + " " + goals["goal"].map(_cell)
    corpora = [
        {
            "case": each["case"],
            **each["corpus"],
            "scale": each["scale"],
            "% busy before": each["busy_percent"],
        }
        for each in records
    ]
    machines = pd.DataFrame([record["machine"] for record in records]).drop_duplicates()
    resized = any(record["scale"] != 1 for record in records)
    sections = [
        "# Benchmarks",
        "The corpora were resized, and the goals are meant for a scale of 1." if resized else "",
        "## Targets",
        _markdown(goals[["case", "measure", "value", "goal", "verdict", "note"]]),
        "![Quality against time](quality.png)",
        "## Runs",
        "Each peer is at its last checkpoint. For the rest, `iterations` counts the runs behind a median.",
        _markdown(run_table(records)),
        "## Corpora",
        _markdown(pd.DataFrame(corpora)),
        "## Machine and versions",
        _markdown(machines),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def write_summary(records: list[Record], folder: Path) -> None:
    write_csv(target_table(records), folder / "targets.csv")
    write_csv(run_table(records), folder / "runs.csv")
    write_csv(
        _long_table(records, "checkpoints", ["seconds", "iterations", *SCORES]), folder / "checkpoints.csv"
    )
    write_csv(_long_table(records, "trials", ["options", "perplexity"]), folder / "tuning.csv")
    plot(records).savefig(folder / "quality.png", dpi=110)
    (folder / "index.md").write_text(page(records), encoding="utf-8")
