"""Matplotlib figures for papers."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import MaxNLocator

from chronotopics.arrays import Floats
from chronotopics.errors import ChronotopicsError
from chronotopics.model import subtopic_tables, tables
from chronotopics.model.fitted import Fitted
from chronotopics.model.word_counts import block_width
from chronotopics.report.eras import eras
from chronotopics.report.opening import Names, open_model
from chronotopics.report.subtopics import raw_shares
from chronotopics.report.wordings import Wording, wordings

WIDTH = 7.2  # inches: a journal's two columns
BLUE, SHADE, GREY, RUST = "#14568c", "#e9e7e1", "#5d666f", "#c4520a"
GROUP_COLOURS = (BLUE, RUST, "#1b7f5c", "#8a4f9e", "#a68100", GREY)
DASHES = ("-", "--", "-.", ":")  # so that groups differ in black and white too
TITLE_CHARACTERS = 26  # in one of four columns
SEEDS_KEY = "Crosses, at the right: the seeds' uses per 1,000 counted words"
# Words and names are text, even between dollar signs.
_STYLE: Any = {"font.size": 8, "text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}


class _Extra(NamedTuple):
    bands: pd.DataFrame | None = None
    curves: pd.DataFrame | None = None


_PLAIN = _Extra()


def _checked(fitted: Fitted, table: Any, needed: list[str], source: str) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame) or not {"topic", "period", "low", "high", *needed} <= set(table):
        raise ChronotopicsError(f"Give the table that analysis.{source} returns.")
    table = table.astype({"period": str})
    if len(fitted.model.span) == 1 or (table["period"] == "all").any():
        raise ChronotopicsError(
            "Bands and groups are drawn through time. Use a model, and a formula, with `time`."
        )
    if not table["period"].isin(fitted.describe_periods(fitted.model.span)["period"]).all():
        raise ChronotopicsError(f"The periods of the table from {source} are not this model's.")
    return pd.DataFrame(table)


def _extra(fitted: Fitted, bands: bool | pd.DataFrame, groups: str | pd.DataFrame | None) -> _Extra:
    if groups is None:
        if bands is False:
            return _PLAIN
        if bands is True and "prevalence_bands" not in fitted.tables:
            raise ChronotopicsError(
                "The model has no bands. Run `analyze --ask bands`, or give bands=analysis.prevalence_bands(...)."
            )
        table = fitted.tables["prevalence_bands"] if bands is True else bands
        return _Extra(bands=_checked(fitted, table, [], "prevalence_bands"))
    if isinstance(bands, pd.DataFrame):
        raise ChronotopicsError("Groups bring their own bands. Give `bands` or `groups`.")
    if isinstance(groups, str):
        stored = fitted.tables.get("regression_curves", pd.DataFrame({"column": []}))
        if (curves := stored[stored["column"] == groups]).empty:
            raise ChronotopicsError(
                f"The model has no regression with groups of {groups!r}. Run `analyze --ask regression`, "
                "or give groups=analysis.regression_curves(...)."
            )
        asked = curves[["formula", "cluster"]]
        groups = curves[(asked == asked.iloc[-1]).all(axis=1)]
    curves = _checked(fitted, groups, ["column", "group", "share"], "regression_curves")
    if curves.duplicated(["group", "topic", "period"]).any() or curves["column"].nunique() > 1:
        raise ChronotopicsError(
            "These are the curves of several columns or formulas. Choose the rows of one."
        )
    return _Extra(curves=curves)


def _percent(share: float, _: float) -> str:
    return f"{100 * share:g}%"


def _titles(fitted: Fitted) -> list[str]:
    return [f"{topic} · {title}" for topic, title in enumerate(tables.titles(fitted))]


def _figure(height: float) -> Figure:
    """Made through pyplot, which sets a notebook up to show figures, and then released, so that it shows once."""
    # The layout ignores the width of titles, so the last column's get a margin.
    figure = plt.figure(figsize=(WIDTH, height), layout=ConstrainedLayoutEngine(rect=(0, 0, 0.975, 1)))
    plt.close(figure)
    return figure


def _draw_band(axes: Axes, rows: pd.DataFrame, places: "pd.Series[Any]", colour: str) -> Any:
    times = places.loc[rows["period"]].to_numpy()
    axes.fill_between(times, rows["low"], rows["high"], color=colour, alpha=0.2, linewidth=0)
    return times


def _times(fitted: Fitted, rows: Any) -> Any:
    in_dates = fitted.axis is not None and fitted.axis.unit in ("day", "week", "month", "quarter")
    return rows["start" if in_dates else "position"].to_numpy()


def _draw_prevalence(
    axes: Axes,
    fitted: Fitted,
    rows: Any,
    named: list[Wording],
    raw: bool,
    n_ticks: int,
    extra: _Extra = _PLAIN,
) -> None:
    """`rows` are one topic's in the prevalence table, and `named` its eras."""
    times = _times(fitted, rows)
    half = (times[-1] - times[0]) / (2 * (len(times) - 1))
    edges = np.append(times - half, times[-1] + half)
    changes = np.flatnonzero(np.diff(rows["dormant"].to_numpy(int), prepend=0, append=0))
    for start, stop in changes.reshape(-1, 2):
        axes.axvspan(edges[start], edges[stop], color=SHADE, linewidth=0)
    for era in (each for each in named if each.is_other_subject):
        at_top: dict[str, Any] = {"color": RUST, "transform": axes.get_xaxis_transform(), "in_layout": False}
        axes.plot(edges[[era.start, era.stop]], [0.98, 0.98], "--", linewidth=1, **at_top)
        edge, side = (era.start, "left") if era.start + era.stop < len(edges) else (era.stop, "right")
        axes.text(edges[edge], 0.95, "another subject", ha=side, va="top", size=6, **at_top)
    places, topic = pd.Series(times, rows["period"].to_numpy()), rows["topic"].iloc[0]
    if extra.bands is not None:
        _draw_band(axes, extra.bands[extra.bands["topic"] == topic], places, BLUE)
    if extra.curves is not None:
        for number, (group, curves) in enumerate(extra.curves.groupby("group", sort=False)):
            curve, colour = curves[curves["topic"] == topic], GROUP_COLOURS[number % len(GROUP_COLOURS)]
            style = DASHES[(number + number // len(GROUP_COLOURS)) % len(DASHES)]
            dates = _draw_band(axes, curve, places, colour)
            axes.plot(dates, curve["share"], color=colour, linestyle=style, linewidth=1.3, label=str(group))
    elif raw:
        axes.plot(
            times, rows["raw"], ".", color=BLUE, alpha=0.4, markersize=3.5, markeredgewidth=0, label="raw"
        )
    if extra.curves is None:
        axes.plot(times, rows["smooth"], color=BLUE, linewidth=1.3, label="smooth")
    empty = times[~rows["has_documents"].to_numpy()]
    on_axis: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "clip_on": False, "in_layout": False}
    axes.plot(empty, np.zeros(len(empty)), "|", color=RUST, markersize=3, label="no documents", **on_axis)
    axes.set_xlim(edges[0], edges[-1])
    axes.yaxis.set_major_formatter(_percent)
    axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    if np.asarray(times).dtype.kind in "MO":
        locator = AutoDateLocator(minticks=2, maxticks=n_ticks + 2)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    else:
        axes.xaxis.set_major_locator(MaxNLocator(n_ticks, steps=[1, 2, 5, 10], integer=True))
        axes.ticklabel_format(axis="x", useOffset=False)


def _draw_seed_counts(axes: Axes, fitted: Fitted, rows: Any, columns: list[int]) -> None:
    """The seeds' uses per 1,000 counted words, on a scale of their own."""
    assert fitted.word_counts is not None
    counts, span = fitted.word_counts, fitted.model.span
    blocks = counts["period"] // (width := block_width(span))
    uses = counts["count"].where(counts["word_id"].isin(columns), 0).groupby(blocks).sum()
    rates = (1000 * uses / counts["count"].groupby(blocks).sum()).reindex(span // width)
    beside, times = axes.twinx(), _times(fitted, rows)
    beside.plot(times, rates, "x", color=RUST, markersize=2, markeredgewidth=0.5, label="seeds")
    beside.set_ylim(bottom=0)
    beside.tick_params(colors=RUST, labelsize=6)
    beside.yaxis.set_major_locator(MaxNLocator(3))


def _bars(labels: list[str], values: Any, meaning: str) -> Figure:
    figure = _figure(0.8 + 0.2 * len(labels))
    axes = figure.subplots()
    axes.barh(range(len(labels)), values, color=BLUE, tick_label=labels)
    axes.set(xlabel=meaning, ylim=(len(labels) - 0.4, -0.6))
    axes.xaxis.set_major_formatter(_percent)
    return figure


class _Level(NamedTuple):
    """The topics, or the subtopics. Whichever they are, `table` has their ids in `topic`."""

    titles: list[str]
    weights: Floats
    table: pd.DataFrame
    eras: Sequence[list[Wording]]
    seeds: dict[int, list[int]]  # those whose uses can be counted


def _topics(fitted: Fitted) -> _Level:
    columns = enumerate(fitted.settings.seed_columns if fitted.word_counts is not None else ())
    seeds = {topic: own for topic, own in columns if own}
    return _Level(_titles(fitted), fitted.model.weights, tables.prevalence(fitted), wordings(fitted), seeds)


def _subtopics(fitted: Fitted, ids: list[int]) -> _Level:
    model, found = fitted.model, fitted.need_subtopics()
    periods = fitted.describe_periods(model.span).assign(has_documents=np.isin(model.span, model.periods))
    smooth, raw = found.prevalence_at(model, model.span), raw_shares(fitted)
    rows = [periods.assign(topic=each, smooth=smooth[:, each], raw=raw[:, each]) for each in set(ids)]
    titles = [f"{each} · {label}" for each, label in enumerate(subtopic_tables.labels(fitted))]
    return _Level(titles, found.weights, pd.concat(rows).assign(dormant=False), [[]] * len(found), {})


def _chosen(
    fitted: Fitted, topics: Iterable[int] | None, level: str, extra: _Extra
) -> tuple[list[int], _Level]:
    is_narrow = subtopic_tables.is_subtopics(level)
    if is_narrow and (topics is None or extra is not _PLAIN):
        raise ChronotopicsError("Give the ids of the subtopics to plot, and neither `bands` nor `groups`.")
    check = fitted.check_subtopic if is_narrow else fitted.check_topic
    if not (ids := [check(each) for each in (range(fitted.model.n_topics) if topics is None else topics)]):
        raise ChronotopicsError("There is nothing to plot. Give at least one topic, or None for all.")
    return ids, _subtopics(fitted, ids) if is_narrow else _topics(fitted)


def plot_prevalence(
    model: Any,
    topics: Iterable[int] | None = None,
    *,
    names: Names = None,
    raw: bool = True,
    sharey: bool = False,
    bands: bool | pd.DataFrame = False,
    groups: str | pd.DataFrame | None = None,
    level: str = "topics",
) -> Figure:
    """Each topic's share of the tokens over time, a panel each; for a static model, a bar each.

    `model` is a fitted estimator or a model folder. With `raw`, each period's own share is drawn under the smooth
    curve, and a seeded topic has the plain counts of its seeds beside it.
    Dormant stretches are grey, periods with no documents are marked on the axis, and a dashed line marks an
    era in which the topic is about another subject.

    `bands` is True for those that `analyze` stored, or a table from `analysis.prevalence_bands`. `groups` draws a curve
    and a band for each group instead: give a table from `analysis.regression_curves`, or name a column of the latest
    stored regression that has it. With `level="subtopics"`, `topics` are the ids of subtopics.
    """
    fitted = open_model(model, names)
    extra = _extra(fitted, bands, groups)
    ids, (titles, weights, table, named, seeds) = _chosen(fitted, topics, level, extra)
    seeds = seeds if raw else {}
    with plt.rc_context(_STYLE):
        if len(fitted.model.span) == 1:
            return _bars([titles[topic] for topic in ids], weights[ids], "Share of tokens")
        n_columns = min(len(ids), 2 if len(ids) <= 4 else 3 if len(ids) <= 9 else 4)
        n_rows, room = -(-len(ids) // n_columns), TITLE_CHARACTERS * 4 // n_columns
        figure = _figure(0.2 + n_rows * (0.8 + 1.6 / n_columns))
        panels = figure.subplots(n_rows, n_columns, sharey=sharey, squeeze=False).ravel()
        for axes, topic in zip(panels, ids, strict=False):
            _draw_prevalence(
                axes, fitted, table[table["topic"] == topic], named[topic], raw, 12 // n_columns, extra
            )
            if topic in seeds:
                _draw_seed_counts(axes, fitted, table[table["topic"] == topic], seeds[topic])
            title = titles[topic] if len(titles[topic]) <= room else titles[topic][: room - 1] + "…"
            axes.set_title(title, loc="left", fontsize=7)
        for axes in panels[: len(ids)]:
            axes.set_ylim(bottom=0)
        for axes in panels[len(ids) :]:
            axes.remove()
        if extra.curves is not None:
            labels = [str(group) for group in extra.curves["group"].unique()]
            place: Any = {"loc": "outside upper right", "ncols": min(len(labels), 6), "frameon": False}
            drawn = [line for line in panels[0].lines if line.get_label() in labels]
            figure.legend(drawn[: len(labels)], labels, **place)
        if seeds.keys() & ids:
            figure.supxlabel(SEEDS_KEY, fontsize=7, color=RUST)
        figure.supylabel("Share of tokens" if extra.curves is None else "Share of a source", fontsize=8)
        return figure


def _draw_eras(axes: Axes, fitted: Fitted, topic: int, n_words: int, relevance: float) -> None:
    """A column of words under each era's stretch of the curve; those new since the last column are bold."""
    axes.set(xlim=(0, len(fitted.model.span)), ylim=(n_words + 0.6, -0.6))
    axes.set_axis_off()
    words, earlier = fitted.words, None
    for era in eras(fitted, n_words, relevance):
        middle, ids = (era.start + era.stop) / 2, era.word_ids[topic]
        centred: dict[str, Any] = {"ha": "center", "va": "center", "in_layout": False}
        axes.text(middle, 0, era.label, color=GREY, size=8 if len(era.label) < 18 else 6, **centred)
        if era.start:
            axes.axvline(era.start, color=SHADE, linewidth=0.8)
        if era.dormant[topic] or not era.has_documents:
            axes.text(
                middle,
                1,
                "dormant" if era.has_documents else "no documents",
                style="italic",
                color=GREY,
                **centred,
            )
            continue
        for rank, word in enumerate(ids, 1):
            is_new = earlier is not None and word not in earlier
            axes.text(middle, rank, words[word], weight="bold" if is_new else "normal", **centred)
        earlier = ids


def plot_topic(
    model: Any,
    topic: int,
    *,
    n_words: int = 10,
    relevance: float = 1.0,
    names: Names = None,
    raw: bool = True,
) -> Figure:
    """One topic's share of the tokens above its top words in each era; for a static model, its words as bars.

    A `relevance` below 1 favours words that are rare outside the topic. The rest is as in `plot_prevalence`.
    """
    fitted = open_model(model, names)
    topic, overall = fitted.check_topic(topic), tables.top_words(fitted, None, n_words, relevance)
    words = overall[overall["topic"] == topic]
    with plt.rc_context(_STYLE):
        if len(fitted.model.span) == 1:
            figure = _bars(words["word"].tolist(), words["probability"], "Probability in the topic")
        else:
            heights, (_, _, table, named, seeds) = [1.9, 0.17 * (len(words) + 1)], _topics(fitted)
            figure = _figure(sum(heights) + 0.5)
            curve, columns = figure.subplots(2, height_ratios=heights)
            _draw_prevalence(curve, fitted, table[table["topic"] == topic], named[topic], raw, 12)
            if raw and topic in seeds:
                _draw_seed_counts(curve, fitted, table[table["topic"] == topic], seeds[topic])
                figure.supxlabel(SEEDS_KEY, fontsize=7, color=RUST)
            curve.set(ylabel="Share of tokens", ylim=(0, None))
            _draw_eras(columns, fitted, topic, len(words), relevance)
        figure.axes[0].set_title(_titles(fitted)[topic], loc="left", weight="bold")
        return figure
