"""Who says it? Prevalence by a column of the documents, net of the time trend."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from chronotopics.analysis.columns import group_labels, grouping_columns
from chronotopics.analysis.contrasts import Sources, net_differences, spells
from chronotopics.analysis.multiple import holm
from chronotopics.analysis.study import Study, Tables
from chronotopics.arrays import Ints
from chronotopics.fitting.history import MAX_BINS
from chronotopics.model import tables
from chronotopics.model.fitted import Fitted
from chronotopics.temporal.prevalence import SATURATION

MIN_SOURCES, MIN_SPELLS = 5, 3
MIN_SHARED = 0.1  # of a group's weight, for a comparison to be one within periods
MAX_PRINTED = 12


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


def _compare(study: Study, column: str, level: float, false_alarms: float) -> pd.DataFrame:
    codes, names = pd.factorize(group_labels(study.need_documents()[column]), sort=True)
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
    adjusted = holm(p_values)
    if tested.sum() == 2:  # the second group's test is the first's
        adjusted[tested] = holm(p_values[tested].max(0))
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
    columns = grouping_columns(study, by)
    return {
        "groups": pd.concat(
            [_compare(study, name, level, false_alarms) for name in columns], ignore_index=True
        )
    }


def describe_groups(fitted: Fitted, answers: Tables) -> str:
    labels, lines = tables.titles(fitted), []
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
