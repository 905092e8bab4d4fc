"""One look for the figures. Colours are Okabe and Ito's, and markers tell the lines apart without them."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#777777")
MARKERS = "os^DvPX*"
# The ticks in each decade, for an axis whose ends are at least this far apart.
LOG_MARKS = ((300, (1,)), (25, (1, 3)), (5, (1, 2, 5)), (0, (1, 1.5, 2, 3, 4, 6, 8)))


def panels(
    n_columns: int = 1, n_rows: int = 1, width: float = 4.4, height: float = 3.6
) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(width * n_columns, height * n_rows), layout="constrained")
    axes = list(figure.subplots(n_rows, n_columns, squeeze=False).flat)
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
    return figure, axes


def lines(axes: Axes, data: pd.DataFrame, x: str, y: str, by: str, *, spread: bool = False) -> None:
    """The mean of `y` for each value of `by`; `spread` shades from the lowest to the highest."""
    groups = data.groupby(by, sort=False)
    for number, (name, group) in enumerate(groups):
        summary, colour = group.groupby(x)[y].agg(["mean", "min", "max"]), COLOURS[number]
        # Hollow markers that shrink, so that lines which coincide all stay visible.
        size = 9 - 4 * (number + 1) / len(groups)
        axes.plot(
            summary["mean"], color=colour, marker=MARKERS[number], ms=size, fillstyle="none", label=str(name)
        )
        if spread:
            axes.fill_between(summary.index, summary["min"], summary["max"], color=colour, alpha=0.13, lw=0)


def label(
    axes: Axes, title: str, x: str, y: str, *, log: str = "", whole: str = "", legend: bool = True
) -> None:
    """`log` and `whole` name the axes, of x and y, that are logarithmic or that count. Call it after drawing."""
    axes.set(xlabel=x, ylabel=y, **{f"{name}scale": "log" for name in log})
    axes.set_title(title, fontsize=11)
    for name, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
        if name in log:
            low, high = axis.get_view_interval()
            marks = next(marks for ratio, marks in LOG_MARKS if high >= ratio * low)
            axis.set_major_locator(LogLocator(subs=marks))
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.8f}".rstrip("0").rstrip(".")))
            axis.set_minor_formatter(NullFormatter())
        if name in whole:
            axis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.grid(color="0.92")
    axes.set_axisbelow(True)
    if legend:
        axes.legend(fontsize=8.5, edgecolor="none")


def root_n_line(axes: Axes, data: pd.DataFrame, y: str) -> None:
    """The theory's rate, from the median at the smallest sample."""
    medians = data.groupby("documents")[y].median()
    sizes = medians.index.to_numpy(float)
    axes.plot(sizes, medians.iloc[0] * (sizes / sizes[0]) ** -0.5, "--", color="0.35", label="1/√N")
