"""Who says it? Prevalence by a column of the documents, net of the time trend."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from chronotopics.analysis.contrasts import Sources, net_differences, spells
from chronotopics.analysis.study import Study, Tables
from chronotopics.arrays import Floats, Ints
from chronotopics.corpus.rows import OUR_COLUMNS
from chronotopics.errors import ChronotopicsError, UnanswerableError
from chronotopics.fitting.history import MAX_BINS
from chronotopics.model import tables
from chronotopics.model.documents import topic_columns
from chronotopics.model.fitted import Fitted
from chronotopics.temporal.prevalence import SATURATION

MAX_GROUPS, MAX_UNASKED_GROUPS = 50, 12
MIN_SOURCES, MIN_SPELLS = 5, 3
MIN_SHARED = 0.1  # of a group's weight, for a comparison to be one within periods
MAX_PRINTED = 12


def with_columns(study: Study, columns: dict[Any, Any]) -> Study:
    documents = study.need_documents().copy()
    for name, values in columns.items():
        if np.shape(values) != (len(documents),):
            raise ChronotopicsError(f"`by` needs one value for each of the {len(documents):,} documents.")
        documents[str(name)] = np.asarray(values, object)
    return replace(study, documents=documents)


def _columns(documents: pd.DataFrame, by: Sequence[str], n_topics: int) -> list[str]:
    own = [
        name
        for name in documents
        if name not in (*OUR_COLUMNS, "update", "main_topic", *topic_columns(n_topics))
    ]
    known = (
        f"The documents have: {', '.join(map(str, own))}."
        if own
        else "The documents have no columns of their own."
    )
    if unknown := [name for name in by if name not in own]:
        raise ChronotopicsError(f"There is no column {unknown[0]!r} to group by. {known}")
    chosen = list(by) or [str(name) for name in own if 2 <= documents[name].nunique() <= MAX_UNASKED_GROUPS]
    if not chosen:
        raise UnanswerableError(
            f"No column has from 2 to {MAX_UNASKED_GROUPS} values; name one with `by`. {known}"
        )
    return chosen


def _labels(column: "pd.Series[str]") -> "pd.Series[str]":
    labels = (
        column.astype(object)
        .map(lambda value: "" if pd.isna(value) else str(value).strip())
        .replace("", "(missing)")
    )
    sizes = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if len(sizes) < 2:
        raise UnanswerableError(
            f"Every document has the same {column.name!r}, so there is nothing to compare."
        )
    return (
        labels
        if len(sizes) <= MAX_GROUPS
        else labels.where(labels.isin(sizes.index[: MAX_GROUPS - 1]), "(other)")
    )


def _sources(study: Study, groups: Ints) -> Sources:
    """The pieces of one text are one observation."""
    dates = study.periods if study.fitted.axis else np.zeros(len(groups), np.int64)
    periods = np.unique(dates)
    starts = periods[np.unique(np.linspace(0, len(periods), MAX_BINS, endpoint=False).astype(int))]
    bins = np.searchsorted(starts, dates, side="right") - 1
    grouped = pd.DataFrame(study.shares).groupby(
        [bins, groups, pd.factorize(study.need_documents()["source_id"])[0]]
    )
    means, sizes = grouped.mean(), grouped.size().to_numpy()
    cells = (means.index.get_level_values(level).to_numpy() for level in (0, 1))
    return Sources(
        next(cells),
        next(cells),
        1 / (np.median(sizes) / sizes + 1 / SATURATION),
        means.to_numpy(),
        starts.astype(float),
    )


def _holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def _compare(study: Study, column: str, level: float, false_alarms: float) -> pd.DataFrame:
    codes, names = pd.factorize(_labels(study.need_documents()[column]), sort=True)
    sources = _sources(study, codes)
    mass, n_sources = sources.by_cell(sources.weights), np.bincount(sources.groups)
    rest = mass.sum(1, keepdims=True) - mass
    shared = np.minimum(mass, rest).sum(0) / np.minimum(mass.sum(0), rest.sum(0))
    n_spells = np.bincount(
        mass.argmax(1)[np.unique(spells(mass), return_index=True)[1]], minlength=len(names)
    )
    fewest = np.minimum(n_sources, n_sources.sum() - n_sources)
    basis = np.select(
        [fewest < MIN_SOURCES, shared >= MIN_SHARED, n_spells >= MIN_SPELLS],
        ["too few sources", "within periods", "across time"],
        "confounded with time",
    )
    freedom = np.where(shared >= MIN_SHARED, fewest - 1, 2 * n_spells - 2).clip(1)[:, None]

    # A group is set against the others that can be compared, lest one bygone party blur every contrast.
    tested = np.isin(basis, ["within periods", "across time"])
    others = (1 - np.eye(len(names))) * mass.sum(0) * (tested | (tested.sum() < 2))
    contrasts = np.eye(len(names)) - others / others.sum(1, keepdims=True)
    raw = sources.by_cell(sources.weights[:, None] * sources.shares).sum(0) / mass.sum(0)[:, None]
    difference, error = net_differences(sources, contrasts)
    difference[~tested] = np.nan
    margin = stats.t.ppf((1 + level) / 2, freedom) * error
    p_values = 2 * stats.t.sf(np.abs(difference) / error.clip(1e-12), freedom)
    adjusted = _holm(p_values.ravel()).reshape(p_values.shape)
    if tested.sum() == 2:  # the second group's test is the first's
        adjusted[tested] = _holm(p_values[tested].max(0))
    group, topic = np.indices(raw.shape).reshape(2, -1)
    return pd.DataFrame(
        {
            "column": column,
            "group": np.asarray(names)[group],
            "topic": topic,
            "n_sources": n_sources[group],
            "share": raw.ravel(),
            "raw_difference": (contrasts @ raw).ravel(),
            "difference": difference.ravel(),
            "low": (difference - margin).ravel(),
            "high": (difference + margin).ravel(),
            "level": level,
            "p_adjusted": adjusted.ravel(),
            "differs": adjusted.ravel() <= false_alarms,
            "basis": basis[group],
        }
    )


def compare_groups(study: Study, *, by: Sequence[str], level: float, false_alarms: float) -> Tables:
    columns = dict.fromkeys(_columns(study.need_documents(), by, study.fitted.model.n_topics))
    return {
        "groups": pd.concat(
            [_compare(study, name, level, false_alarms) for name in columns], ignore_index=True
        )
    }


def describe_groups(fitted: Fitted, answers: Tables) -> str:
    labels, lines = tables.topics(fitted)["label"], []
    for column, rows in answers["groups"].groupby("column", sort=False):
        found = rows[rows["differs"] & ((rows["difference"] > 0) | (rows.dropna()["group"].nunique() != 2))]
        lines.append(
            f"By {column}, net of time: {len(found) or 'no'} clear difference{'s' * (len(found) != 1)}."
        )
        lines += [
            f"  {row['group']}: topic {row['topic']} ({labels[row['topic']]}), {100 * row['difference']:+.1f} points "
            f"({100 * row['low']:+.1f} to {100 * row['high']:+.1f}) against the others"
            for row in found.nsmallest(MAX_PRINTED, "p_adjusted").to_dict("records")
        ]
        for basis, untested in rows[rows["difference"].isna()].groupby("basis"):
            lines.append(f"  Not tested, {basis}: {', '.join(untested['group'].unique())}.")
    return "\n".join(lines)
