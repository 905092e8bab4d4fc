"""What every question reads: a share for each document and its weight, and their sums by source and by period."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from chronotopics.arrays import Bools, Floats, Ints, Sparse
from chronotopics.model import tables
from chronotopics.model.fitted import Fitted
from chronotopics.temporal.prevalence import find_steps, smooth_prevalence


@dataclass(frozen=True)
class Timeline:
    """A measure's sums in each period that has documents."""

    periods: Ints
    counts: Floats  # (n_periods, n_columns): Σ weight × share
    n_documents: Ints
    totals: Floats | None = None  # Σ weight, unless the columns are all of the text

    @property
    def tokens(self) -> Floats:
        return self.counts.sum(1) if self.totals is None else self.totals

    @property
    def span(self) -> Ints:
        return np.arange(self.periods[0], self.periods[-1] + 1)

    @property
    def even(self) -> Floats:
        """What each column is faint or established against: an even share, or if it stands alone, its own mean."""
        n_columns = self.counts.shape[1]
        if self.totals is None:
            return np.full(n_columns, 1 / n_columns)
        return np.asarray(self.counts.sum(0) / self.totals.sum() + 1e-9)

    @cached_property
    def steps(self) -> list[Ints]:
        return find_steps(self.periods, self.counts, self.n_documents, self.totals)

    def curves(self, at: Ints, kernel: str, steps: list[Ints] | None = None) -> Floats:
        """(len(at), n_columns), drawn as a fit draws its topics' shares."""
        steps = self.steps if steps is None else steps
        return smooth_prevalence(self.periods, self.counts, self.n_documents, at, kernel, steps, self.totals)


@dataclass(frozen=True)
class Measure:
    """The model's topics have no `names`, and sum to 1. A named column stands alone, and is never rescaled."""

    shares: Floats  # (n_rows, n_columns)
    weights: Floats  # (n_rows,): the tokens that they are shares of
    names: tuple[str, ...] = ()
    concentrations: Floats | None = None  # (n_rows,), where the shares are the means of Dirichlet posteriors

    def __getitem__(self, rows: Bools | Ints) -> "Measure":
        concentrations = None if self.concentrations is None else self.concentrations[rows]
        return Measure(self.shares[rows], self.weights[rows], self.names, concentrations)

    def only(self, names: tuple[str, ...]) -> "Measure":
        return replace(self, shares=self.shares[:, [self.names.index(name) for name in names]], names=names)

    def _parts(self, cells: Ints) -> Sparse:
        """Each row's part in its cell's weight. Where a cell has no weight, its rows count equally."""
        weights = np.where(np.bincount(cells, self.weights)[cells] > 0, self.weights, 1.0)
        return sp.csr_array((weights / np.bincount(cells, weights)[cells], (cells, np.arange(len(cells)))))

    def pooled(self, cells: Ints) -> "Measure":
        """A row for each cell, such as a source. `cells` count from 0."""
        return Measure(
            self._parts(cells) @ self.shares, np.bincount(cells, self.weights).astype(float), self.names
        )

    def doubts(self, cells: Ints) -> Floats:
        """The variance of `pooled` shares that comes from not knowing the rows' own."""
        if self.concentrations is None:
            return np.zeros((cells.max() + 1, self.shares.shape[1]))
        parts = self._parts(cells).power(2) / (self.concentrations + 1)
        return np.asarray(parts @ (self.shares * (1 - self.shares)))

    def timeline(self, periods: Ints) -> Timeline:
        distinct, which, n_documents = np.unique(periods, return_inverse=True, return_counts=True)
        pooled = self.pooled(which)
        counts = (pooled.shares * pooled.weights[:, None]).clip(0)
        return Timeline(distinct, counts, n_documents, pooled.weights if self.names else None)


def curve_table(fitted: Fitted, periods: Ints, /, **columns: Floats) -> pd.DataFrame:
    """From arrays of shape (n_periods, n_columns)."""
    row, topic = np.indices(next(iter(columns.values())).shape).reshape(2, -1)
    dates = fitted.describe_periods(periods)[["period", "position"]].iloc[row].set_axis(topic)
    return dates.assign(**{name: each.ravel() for name, each in columns.items()}).reset_index(names="topic")


def titled(fitted: Fitted, table: pd.DataFrame) -> Any:
    """An answer's table with a `title` that says what each row is about."""
    if "topic" not in table:
        return table.assign(title=table["measure"])
    titles = {topic: f"topic {topic} ({label})" for topic, label in enumerate(tables.titles(fitted))}
    return table.assign(title=table["topic"].map(titles).fillna(table.get("measure", "")))
