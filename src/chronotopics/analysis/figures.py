"""Figures of the answers to a referee's questions, with a panel for each topic or measure."""

from collections.abc import Callable, Iterator
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from chronotopics.analysis.measure import titled
from chronotopics.analysis.n_topics_plot import BLUE, RUST, WIDTH
from chronotopics.analysis.study import Tables
from chronotopics.analysis.variants import DATES
from chronotopics.model.fitted import Fitted

GREY, MAX_COLUMNS, TITLE_CHARACTERS = "#5d666f", 3, 40
VARIED = {"nothing": "black", "n_topics": BLUE, "seed": GREY, "word": RUST}
# Names are text, even between dollar signs.
_STYLE: Any = {"font.size": 8, "text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}


def _panels(
    fitted: Fitted, table: pd.DataFrame, height: float, title: str
) -> Iterator[tuple[Axes, pd.DataFrame]]:
    panels = titled(fitted, table).groupby("title", sort=False)
    n_columns = min(len(panels), MAX_COLUMNS)
    n_rows = -(-len(panels) // n_columns)
    figure = plt.figure(figsize=(WIDTH, 0.4 + height * n_rows), layout="constrained")
    plt.close(figure)  # or a notebook shows it twice
    figure.suptitle(title, fontsize=8, wrap=True)
    for place, (name, rows) in enumerate(panels, 1):
        axes = figure.add_subplot(n_rows, n_columns, place)
        axes.set_title(str(name)[:TITLE_CHARACTERS], fontsize=8, loc="left")
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        yield axes, rows


def _adoption(fitted: Fitted, tables: Tables) -> Axes:
    table = tables["adoption"].query("column == column.iloc[-1]")
    places = fitted.describe_periods(fitted.model.span).set_index("period")["position"]
    title = f"Adoption by {table['column'].iloc[0]}, with intervals. An open mark is a group's first period."
    for axes, rows in _panels(fitted, table, 0.6 + 0.13 * table["group"].nunique(), title):
        ranks = np.arange(len(rows))
        axes.hlines(ranks, rows["earliest"].map(places), rows["latest"].map(places), color=BLUE)
        faces = np.where(rows["status"] == "adopted", BLUE, "white").tolist()
        axes.scatter(rows["position"], ranks, 14, facecolors=faces, edgecolors=BLUE, zorder=3)
        axes.set_yticks(ranks, rows["group"] + np.where(rows["status"] == "never", " (never)", ""))
        axes.set_ylim(len(rows), -1)
    return axes


def _interruption(fitted: Fitted, tables: Tables) -> Axes:
    table = tables["interrupted_series"]
    date, at = table["date"].iloc[0], table["position"][table["period"] == table["date"]].iloc[0]
    what = f"The gap between {table['treated'].iloc[0]} and the rest" if "treated" in table else "The share"
    for axes, rows in _panels(
        fitted, table, 2, f"{what}, around {date}. The dashes continue the earlier line."
    ):
        earlier, later = rows[rows["position"] < at], rows[rows["position"] >= at]
        axes.plot(rows["position"], rows["share"], ".", color=GREY, markersize=3)
        axes.plot(later["position"], later["expected"], "--", color=BLUE)
        for side, colour in ((earlier, BLUE), (later, RUST)):
            axes.plot(side["position"], side["fitted"], color=colour)
        axes.axvline(at, color=GREY, linewidth=0.5)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return axes


def _subjects(fitted: Fitted, tables: Tables) -> Axes:
    table = tables["subjects"]
    title = "The share of the text, with its band. In grey, and at the right, the words' uses per 1,000."
    title += " In red, the estimate from the codes." * ("coded_share" in table)
    for axes, rows in _panels(fitted, table.assign(measure=table["subject"]), 2, title):
        counts, at = axes.twinx(), rows["position"]
        counts.plot(at, rows["word_rate"], ".", color=GREY, markersize=3)
        counts.set_ylim(bottom=0)
        counts.tick_params(colors=GREY)
        for prefix, colour, step in (("", BLUE, False), ("coded_", RUST, True))[
            : 1 + ("coded_share" in table)
        ]:
            low, share, high = (rows[prefix + name].ffill() for name in ("low", "share", "high"))
            axes.fill_between(
                at, low, high, color=colour, alpha=0.2, linewidth=0, step="mid" if step else None
            )
            axes.plot(at, share, color=colour, drawstyle="steps-mid" if step else "default")
        axes.set_ylim(bottom=0)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return axes


def _subject_groups(fitted: Fitted, tables: Tables) -> Axes:
    table = tables["subject_groups"].query("column == column.iloc[-1]")
    title = f"The share of the text by {table['column'].iloc[0]}, with bands."
    for axes, rows in _panels(fitted, table.assign(measure=table["subject"]), 2.4, title):
        for _, own in rows.groupby("group"):
            (line,) = axes.plot(own["position"], own["share"])
            axes.fill_between(
                own["position"], own["low"], own["high"], color=line.get_color(), alpha=0.15, linewidth=0
            )
        axes.set_ylim(bottom=0)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    groups = sorted(rows["group"].unique())
    axes.figure.legend(
        axes.lines, groups, loc="outside lower center", ncols=min(len(groups), 8), frameon=False
    )
    return axes


def _robustness(fitted: Fitted, tables: Tables) -> Axes:
    """A row for each measure: its curves, and beside them each variant's coefficients, or else its dates."""
    table = titled(fitted, tables["robustness"])
    shown = [each for each in table["quantity"].unique() if each != "share"]
    shown = ([each for each in shown if each not in DATES] or shown)[:MAX_COLUMNS]
    heights = (0.7 + 0.13 * table.groupby("title", sort=False)["variant"].nunique()).clip(lower=1.6)
    figure = plt.figure(figsize=(WIDTH, 0.5 + heights.sum()), layout="constrained")
    plt.close(figure)
    grid = figure.add_gridspec(
        len(heights), 1 + len(shown), height_ratios=heights, width_ratios=[2] + [1] * len(shown)
    )
    for row, (title, rows) in enumerate(table.groupby("title", sort=False)):
        axes, labels = figure.add_subplot(grid[row, 0]), rows["variant"].unique()
        for _, own in rows[rows["quantity"] == "share"].groupby("variant", sort=False):
            kind = own["varied"].iloc[0]
            width, layer = (1.2, 3) if kind == "nothing" else (0.6, 2)
            axes.plot(own["position"], own["estimate"], color=VARIED[kind], linewidth=width, zorder=layer)
        axes.set_title(str(title)[:TITLE_CHARACTERS], fontsize=8, loc="left")
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        for column, name in enumerate(shown, 1):
            axes, own = figure.add_subplot(grid[row, column]), rows[rows["quantity"] == name]
            ranks, colours = np.arange(len(own)), own["varied"].map(VARIED).tolist()
            axes.hlines(ranks, own["low"], own["high"], colors=colours, linewidth=0.8)
            axes.scatter(own["estimate"], ranks, 10, colours)
            axes.set_title(name[: TITLE_CHARACTERS // 2], fontsize=8, loc="left")
            axes.set_yticks(ranks, labels if column == 1 else [""] * len(labels))
            axes.set_ylim(len(labels) - 0.5, -0.5)
            axes.xaxis.set_major_locator(MaxNLocator(2, integer=name in DATES))
            if name in DATES:
                axes.ticklabel_format(axis="x", useOffset=False)
            else:
                axes.axvline(0, color=GREY, linewidth=0.5)
                axes.xaxis.set_major_formatter(lambda value, _: f"{100 * value:.3g}")
    figure.suptitle("Each variant's curve, and its dates or its coefficients in points.", fontsize=8)
    return axes


# By the table that is drawn.
FIGURES: dict[str, Callable[[Fitted, Tables], Axes]] = {
    "subjects": _subjects,
    "subject_groups": _subject_groups,
    "adoption": _adoption,
    "interrupted_series": _interruption,
    "robustness": _robustness,
}


def figures(fitted: Fitted, tables: Tables) -> dict[str, Figure]:
    with plt.rc_context(_STYLE):
        drawn: dict[str, Any] = {
            name: draw(fitted, tables).figure for name, draw in FIGURES.items() if name in tables
        }
    return drawn
