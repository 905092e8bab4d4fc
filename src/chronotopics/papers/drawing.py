"""One look for the figures, drawn at the size at which they are printed.

Colours are Okabe and Ito's, and markers tell the lines apart without them.
"""

from typing import Literal, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

TEXT_WIDTH = 6.3  # inches: A4 with margins of 25 mm
POINTS = 8
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8C510A", "#777777")
MARKERS = "os^DvPX*"
# The ticks in each decade, for an axis whose ends are at least this far apart.
LOG_MARKS = ((60, (1,)), (12, (1, 3)), (4, (1, 2, 5)), (0, (1, 1.5, 2, 3, 4, 6, 8)))


class Style(NamedTuple):
    label: str
    colour: str
    marker: str
    line: str = "-"


_METHODS = {
    "als": "ALS",
    "stgd": "Gradient descent",
    "power": "Tensor power",
    "simultaneous_power": "Simultaneous power",
    "svd": "SVD",
    "pseudo_inverse": "Pseudo-inverse",
    "eigenvector": "Eigenvector",
    "eigenvalue": "Eigenvalue",
}
# A method looks the same in every figure. Its variants keep its colour, and EM is black.
STYLES = {key: Style(name, COLOURS[n], MARKERS[n]) for n, (key, name) in enumerate(_METHODS.items())}
STYLES |= {
    "als, refined": Style("ALS, ours, refined", COLOURS[0], "*", "--"),
    "als, plain": Style("ALS, the papers' estimator", COLOURS[0], "x", ":"),
    "power, ours": Style("Tensor power, ours", COLOURS[2], "v", "--"),
    "power, refined": Style("Tensor power, ours, refined", COLOURS[2], "*", ":"),
    "svd, ours": Style("SVD, best of 16 projections", COLOURS[4], "<", "--"),
    "variational EM": Style("Variational EM", "black", "."),
    "EM from a random start": Style("Variational EM", "black", "."),
    "EM from als": Style("Variational EM, from ALS", "black", "+", "--"),
    "words": Style("Words", "0.55", "h", "-."),
}


def style(name: str, number: int = 0) -> Style:
    """A method's own style; for anything else, that of the series numbered `number`."""
    return STYLES.get(name) or Style(name[0].upper() + name[1:], COLOURS[number], MARKERS[number])


def panels(
    n_columns: int = 1,
    n_rows: int = 1,
    *,
    width: float = TEXT_WIDTH,
    height: float = 2.5,
    one_scale: Literal["none", "all", "row", "col"] = "none",
) -> tuple[Figure, list[Axes]]:
    """`width` is the whole figure's, and `height` a row's, in inches. `one_scale` says which panels share y."""
    figure = Figure(figsize=(width, height * n_rows), layout="constrained")
    axes = list(figure.subplots(n_rows, n_columns, sharey=one_scale, squeeze=False).flat)
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
        each.tick_params(labelsize=POINTS, labelleft=True)
    return figure, axes


def lines(axes: Axes, data: pd.DataFrame, x: str, y: str, by: str, *, spread: bool = False) -> None:
    """The mean of `y` for each value of `by`; `spread` shades from the lowest to the highest."""
    groups = data.groupby(by, sort=False)
    for number, (name, group) in enumerate(groups):
        summary, (text, colour, marker, line) = (
            group.groupby(x)[y].agg(["mean", "min", "max"]),
            style(str(name), number),
        )
        # Hollow markers that shrink, so that lines which coincide all stay visible.
        size = 6.5 - 3 * (number + 1) / len(groups)
        axes.plot(
            summary["mean"],
            color=colour,
            marker=marker,
            ls=line,
            lw=1,
            ms=size,
            mew=0.8,
            fillstyle="none",
            label=text,
        )
        if spread:
            axes.fill_between(summary.index, summary["min"], summary["max"], color=colour, alpha=0.13, lw=0)


def legend_below(figure: Figure, n_columns: int = 4) -> None:
    """One legend for the lines of all panels."""
    named = {
        text: line
        for axes in figure.axes
        for line, text in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        named.values(), named, loc="outside lower center", ncols=n_columns, frameon=False, fontsize=POINTS
    )


def label(axes: Axes, title: str, x: str, y: str, *, log: str = "", whole: str = "") -> None:
    """`log` and `whole` name the axes, of x and y, that are logarithmic or that count. Call it after drawing."""
    axes.set(**{f"{name}scale": "log" for name in log})
    axes.set_xlabel(x, fontsize=POINTS)
    axes.set_ylabel(y, fontsize=POINTS)
    axes.set_title(title, fontsize=POINTS + 1)
    for name, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
        if name in log:
            low, high = axis.get_view_interval()
            marks = next(marks for ratio, marks in LOG_MARKS if high >= ratio * low)
            axis.set_major_locator(LogLocator(subs=marks))
            if low > 1e-4 and high < 1e6:  # beyond that, powers of ten are easier to read
                axis.set_major_formatter("{x:,g}")
            axis.set_minor_formatter(NullFormatter())
        if name in whole:
            axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.grid(color="0.92")
    axes.set_axisbelow(True)


def root_n_line(axes: Axes, data: pd.DataFrame, y: str) -> None:
    """The theory's rate, from the median at the smallest sample."""
    medians = data.groupby("documents")[y].median()
    sizes = medians.index.to_numpy(float)
    axes.plot(sizes, medians.iloc[0] * (sizes / sizes[0]) ** -0.5, "--", color="0.35", lw=1, label="1/√N")
