"""The unit at which a variable was assigned, which every test and interval counts as one observation.

A country's speeches resemble each other. So if a variable is the same in all of them, the evidence about it is one
country, however many speeches there are. The search climbs from the sources to ever coarser columns, and takes each
one that the variable follows.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy import stats

from chronotopics.analysis.columns import need_column, own_columns
from chronotopics.analysis.study import Study
from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute import Corpus
from chronotopics.errors import ChronotopicsError, UnanswerableError
from chronotopics.fitting.resampling import MIN_SOURCES

SOURCE, PERIOD = "source_id", "period"
NEARLY_ALL = 0.9  # so that a typing slip, or a speaker who changes party, does not hide the unit
MIN_CLUSTERS, MANY_CLUSTERS = 5, 10
BY_CHANCE = 0.001

# Each document's cluster, counted from 0, by the name of the column. With several, clusters cross.
Units = dict[str, Ints]


def count(clusters: Ints) -> int:
    return int(clusters.max()) + 1


def renumbered(clusters: Ints) -> Ints:
    return np.asarray(np.unique(clusters, return_inverse=True)[1])


def crossed(first: Ints, *others: Ints) -> Ints:
    """A number for each combination."""
    for other in others:
        first = renumbered(first * count(other) + other)
    return first


def _codes(column: "pd.Series[Any]") -> Ints:
    """By value, so that the order of the rows cannot matter; -1 where there is none."""
    values = column.map(str, na_action="ignore") if column.dtype == object else column
    return np.asarray(pd.factorize(values, sort=True)[0], np.int64)


def source_numbers(documents: pd.DataFrame) -> Ints:
    return renumbered(_codes(documents[SOURCE]))


def indicators(codes: Ints) -> Sparse:
    return sp.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


def about(units: Units) -> dict[str, Any]:
    """The columns with which a table says what it counted."""
    names = sorted(units, key=lambda name: (name == PERIOD, name))
    return {"cluster": " and ".join(names), "n_clusters": min(map(count, units.values()))}


def describe_units(row: Any) -> str:
    """From a row that has the columns of `about`."""
    name = row["cluster"].replace(SOURCE, "source")
    return f"clustered by {name} ({row['n_clusters']:,})"


def together(*several: Units) -> Units:
    """Without those that lie within another. The period stays, since periods also resemble their neighbours."""
    every = {name: clusters for units in several for name, clusters in units.items()}
    kept: Units = {}
    for name in sorted(every, key=lambda name: (count(every[name]), name != PERIOD, name)):
        own = every[name]
        if name == PERIOD or all(count(crossed(own, other)) > count(own) for other in kept.values()):
            kept[name] = own
    return kept


def coarsest(units: Units) -> Units:
    name = min(units, key=lambda name: count(units[name]))
    return {name: units[name]}


def _means(values: Sparse, clusters: Ints) -> Sparse:
    return sp.csr_array(sp.diags_array(1 / np.bincount(clusters)) @ (indicators(clusters).T @ values))


def _explained(values: Sparse, clusters: Ints) -> tuple[float, float]:
    """The share of the variance that lies between clusters, beyond chance, and the p-value of its F test."""
    n_rows, n_clusters = len(clusters), count(clusters)
    squares = values.power(2).sum()
    total = squares - (values.sum(0) ** 2).sum() / n_rows
    within = squares - np.bincount(clusters) @ _means(values, clusters).power(2).sum(1)
    if within <= 1e-9 * squares:
        return 1.0, 0.0
    noise = within / (n_rows - n_clusters)
    ratio = (total - within) / max(n_clusters - 1, 1) / noise
    return float(1 - noise * (n_rows - 1) / total), float(
        stats.f.sf(ratio, n_clusters - 1, n_rows - n_clusters)
    )


def _lies_within(unit: Ints, coarser: Ints) -> bool:
    return NEARLY_ALL * count(crossed(unit, coarser)) <= count(unit)


def _follows(values: Sparse, unit: Ints, coarser: Ints) -> bool:
    """Whether units in one cluster of `coarser` agree: nearly all, or, if clusters are many, more than by chance."""
    if count(coarser) > NEARLY_ALL * count(unit):
        return False
    cells = crossed(unit, coarser)
    share, p_value = _explained(_means(values, cells), coarser[np.unique(cells, return_index=True)[1]])
    return share >= NEARLY_ALL or (count(coarser) >= MANY_CLUSTERS and p_value < BY_CHANCE)


class UnitFinder:
    """Finds units among the documents in `rows`, by default all. The columns of `cluster` override it."""

    def __init__(self, study: Study, cluster: Sequence[str], rows: Ints | None = None) -> None:
        self._study, documents = study, study.need_documents()
        self._rows = np.arange(len(documents)) if rows is None else rows
        self._sources = renumbered(source_numbers(documents)[self._rows])
        self._asked = {name: self._named(name) for name in cluster}

    def of_groups(self, groups: Ints, column: str) -> Units:
        return self.of_variable(indicators(groups), count(groups), [column])

    def of_variable(self, values: Sparse | Floats, n_parameters: int, columns: Collection[str]) -> Units:
        """`values` are what a model reads from `columns`. Clusters must outnumber the parameters that they get."""
        if self._asked:
            return self._asked
        values, fewest = sp.csr_array(values), n_parameters + 2
        n_periods = count(self._periods)
        in_time_alone = n_periods >= fewest and _explained(values, self._periods)[0] >= NEARLY_ALL
        periods = {PERIOD: self._periods} if in_time_alone else {}
        if set(columns) <= {"time", PERIOD}:
            return together(self._climb(indicators(self._periods), n_periods + 1), periods)
        # A few stretches of time, such as decades, say less than the periods do.
        fewest = max(fewest, MANY_CLUSTERS) if in_time_alone else fewest
        return together(self._climb(values, fewest, [*columns, *self._like_periods]), periods)

    def of_dates(self) -> Units:
        """For an estimate of each period by itself: what was dated as a whole, such as a speech with many rows."""
        if self._asked:
            return self._asked
        n_periods = count(self._periods)
        if n_periods == 1:
            return {SOURCE: self._sources}
        # A column with one value in each period may be a speech a year.
        return self._climb(indicators(self._periods), n_periods + (n_periods < MIN_SOURCES))

    def of_periods(self) -> Units:
        return self._asked or together(self.of_dates(), {PERIOD: self._periods})

    def of_trends(self, fewest: int) -> Units:
        """For slow change: the period, and whatever keeps to a stretch of time, where there are `fewest` of them."""
        if self._asked:
            return self._asked
        dates = self._periods[:, None] - self._periods.mean()
        periods = {PERIOD: self._periods} if count(self._periods) >= fewest else {}
        return together(
            self.of_dates(), self._climb(sp.csr_array(dates), fewest, self._like_periods), periods
        )

    def _climb(self, values: Sparse, fewest: int, without: Collection[str] = ()) -> Units:
        taken, passed = {SOURCE: self._sources}, set()
        for name, clusters in self._candidates.items():
            if name in without or count(clusters) < fewest:
                continue
            below = [each for each in taken if _lies_within(taken[each], clusters)]
            if below and _follows(values, taken[below[-1]], clusters):
                taken[name] = clusters
                passed.update(below)
        # What is left crosses, as countries and days do. One that settles the variable needs no second.
        shares = {name: _explained(values, taken[name])[0] for name in taken if name not in passed}
        best = sorted(shares, key=lambda name: -shares[name])
        return {name: taken[name] for name in best[: 1 if shares[best[0]] >= NEARLY_ALL else 2]}

    @cached_property
    def _periods(self) -> Ints:
        if self._study.fitted.axis is None:
            return np.zeros(len(self._rows), np.int64)
        return renumbered(self._study.periods[self._rows])

    @cached_property
    def _candidates(self) -> Units:
        """The finest first. Of two that are alike, a name is a likelier unit than a measurement."""
        documents = self._study.need_documents()
        found = {name: self._clusters(documents[name]) for name in own_columns(self._study)}
        # The column of times is a unit only where it has many dates within the periods.
        dates = (self._study.fitted.preprocessing or {}).get("settings", {}).get("time_column")
        if dates in found and count(found[dates]) <= max(count(self._periods), MANY_CLUSTERS):
            del found[dates]
        order = sorted(found, key=lambda name: (-count(found[name]), documents[name].dtype.kind != "O"))
        return {name: found[name] for name in order}

    @cached_property
    def _like_periods(self) -> list[str]:
        return [
            name
            for name, clusters in self._candidates.items()
            if count(clusters) == count(self._periods) == count(crossed(clusters, self._periods))
        ]

    def _clusters(self, column: "pd.Series[Any]") -> Ints:
        """A source with no value stands alone."""
        codes = _codes(column)[self._rows]
        return renumbered(np.where(codes < 0, -1 - self._sources, codes))

    def _named(self, name: str) -> Ints:
        if name == SOURCE:
            return self._sources
        if name == PERIOD:
            self._study.need_time()
        clusters = (
            self._periods
            if name == PERIOD
            else self._clusters(need_column(self._study, name, "to cluster by"))
        )
        if count(clusters) < MIN_CLUSTERS:
            raise ChronotopicsError(
                f"{name!r} makes {count(clusters)} cluster(s), and clustered errors need {MIN_CLUSTERS}. "
                "Cluster by a finer column, or by none."
            )
        return clusters


def regrouped(corpus: Corpus, units: Units) -> Iterator[Corpus]:
    """For each of the units, the corpus with its clusters as the sources, which resampling keeps whole."""
    for name, clusters in units.items():
        if name == SOURCE:
            yield corpus
            continue
        if count(clusters) < MIN_SOURCES:
            raise UnanswerableError(
                f"The documents come in {count(clusters)} clusters of {name!r}, and resampling needs {MIN_SOURCES}. "
                f"Add documents, or name a finer column as `cluster`, such as {SOURCE}."
            )
        # A cluster is known by its content, so that the order of the rows cannot matter.
        own, keys = clusters[corpus.documents.rows], np.zeros(count(clusters), corpus.documents.keys.dtype)
        np.add.at(keys, own, corpus.documents.keys)
        yield corpus.replace(sources=keys[own])
