"""Who says it? Prevalence by a column of the documents, net of the time trend."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from chronotopics.analysis.columns import group_labels, grouping_columns
from chronotopics.analysis.contrasts import Sources, net_differences, spells
from chronotopics.analysis.measure import titled
from chronotopics.analysis.multiple import holm
from chronotopics.analysis.study import Study, Tables
from chronotopics.analysis.units import (
    UnitFinder,
    about,
    count,
    crossed,
    describe_units,
    renumbered,
    source_numbers,
)
from chronotopics.arrays import Ints
from chronotopics.fitting.history import binned
from chronotopics.model.fitted import Fitted
from chronotopics.temporal.prevalence import relative_noise

MIN_SOURCES, MIN_SPELLS = 5, 3
MIN_SHARED = 0.1  # of a group's weight, for a comparison to be one within periods
MAX_PRINTED = 12


def _sources(study: Study, groups: Ints) -> tuple[Sources, Ints]:
    """The pieces of one text are one observation. Also gives each one's first document."""
    starts, bins = binned(study.periods)
    cells = crossed(bins, groups, source_numbers(study.need_documents()))
    first, sources = np.unique(cells, return_index=True)[1], study.measure.pooled(cells)
    weights = 1 / relative_noise(sources.weights + 1)
    return Sources(bins[first], groups[first], weights, sources.shares, starts.astype(float)), first


def _fewest_clusters(groups: Ints, clusters: Ints) -> Ints:
    """For each group, the clusters that have it or those that have another, whichever are fewer."""
    first = np.unique(crossed(groups, clusters), return_index=True)[1]
    groups, clusters = groups[first], clusters[first]
    to_itself = np.bincount(groups, np.bincount(clusters)[clusters] == 1).astype(np.int64)
    return np.asarray(np.minimum(np.bincount(groups), count(clusters) - to_itself))


def _compare(
    study: Study, column: str, finder: UnitFinder, level: float, false_alarms: float
) -> pd.DataFrame:
    codes, names = pd.factorize(group_labels(study.need_documents()[column]), sort=True)
    (sources, first), units = _sources(study, codes), finder.of_groups(codes, column)
    # The model of the trend takes each row as independent, so only clusters of several rows add to it.
    shared_rows = {name: renumbered(each[first]) for name, each in units.items() if count(each) < len(first)}
    mass, n_sources = sources.by_cell(sources.weights), np.bincount(sources.groups)
    rest = mass.sum(1, keepdims=True) - mass
    shared = np.minimum(mass, rest).sum(0) / np.minimum(mass.sum(0), rest.sum(0))
    n_spells = np.bincount(
        mass.argmax(1)[np.unique(spells(mass), return_index=True)[1]], minlength=len(names)
    )
    fewest = np.minimum(n_sources, n_sources.sum() - n_sources)
    lone = np.min([_fewest_clusters(codes, each) for each in units.values()], axis=0) < 2
    apart = (shared < MIN_SHARED) & (n_spells < MIN_SPELLS)
    basis = np.select(
        [fewest < MIN_SOURCES, apart, lone, shared >= MIN_SHARED],
        [
            "too few sources",
            "confounded with time",
            "too few clusters",
            "within periods",
        ],
        "across time",
    )
    freedom = np.where(shared >= MIN_SHARED, fewest - 1, 2 * n_spells - 2).clip(1)[:, None]

    # A group is set against the others that can be compared, lest one bygone party blur every contrast.
    tested = np.isin(basis, ["within periods", "across time"])
    others = (1 - np.eye(len(names))) * mass.sum(0) * (tested | (tested.sum() < 2))
    contrasts = np.eye(len(names)) - others / others.sum(1, keepdims=True)
    raw = sources.by_cell(sources.weights[:, None] * sources.shares).sum(0) / mass.sum(0)[:, None]
    found = net_differences(sources, contrasts, shared_rows)
    decided_by_one = tested & np.isnan(found.error[:, 0])
    basis[decided_by_one], tested = "too few clusters", tested & ~decided_by_one
    found = found._replace(
        value=np.where(tested[:, None], found.value, np.nan), freedom=np.minimum(found.freedom, freedom)
    )
    p_values, (low, high) = found.p_values, found.limits(level)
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
            "difference": found.value.ravel(),
            "low": low.ravel(),
            "high": high.ravel(),
            "level": level,
            "p_adjusted": adjusted.ravel(),
            "differs": adjusted.ravel() <= false_alarms,
            "basis": basis[group],
            **about(units),
        }
    )


def compare_groups(
    study: Study, *, by: Sequence[str], cluster: Sequence[str], level: float, false_alarms: float
) -> Tables:
    columns, finder = grouping_columns(study, by), UnitFinder(study, cluster)
    return {
        "groups": pd.concat(
            [_compare(study, name, finder, level, false_alarms) for name in columns], ignore_index=True
        )
    }


def describe_groups(fitted: Fitted, answers: Tables) -> str:
    lines = []
    for column, rows in titled(fitted, answers["groups"]).groupby("column", sort=False):
        found = rows[rows["differs"] & ((rows["difference"] > 0) | (rows.dropna()["group"].nunique() != 2))]
        lines.append(
            f"By {column}, net of time and {describe_units(rows.iloc[0])}: "
            f"{len(found) or 'no'} clear difference{'s' * (len(found) != 1)}."
        )
        lines += [
            f"  {row['group']}: {row['title']}, {100 * row['difference']:+.1f} points "
            f"({100 * row['low']:+.1f} to {100 * row['high']:+.1f}) against the others"
            for row in found.nsmallest(MAX_PRINTED, "p_adjusted").to_dict("records")
        ]
        for basis, untested in rows[rows["difference"].isna()].groupby("basis"):
            lines.append(f"  Not tested, {basis}: {', '.join(untested['group'].unique())}.")
    return "\n".join(lines)
