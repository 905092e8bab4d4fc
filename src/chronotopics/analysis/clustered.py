"""Least squares for many outcomes, with errors that hold when clusters are few or unequal.

The errors are the bias-reduced sandwich (CR2), and each contrast has Bell and McCaffrey's degrees of freedom.
statsmodels has neither. Its clustered errors give every contrast one degree for each cluster, though a group of six
countries among two hundred has about five; measurements/regression.py shows what that costs.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy import stats

from chronotopics.analysis.serial import serial_variances
from chronotopics.analysis.units import Units, crossed
from chronotopics.arrays import Floats, Ints

MIN_SEEN = 0.9  # of a contrast's variance; residuals cannot show the part that one cluster decides alone


class Estimates(NamedTuple):
    """Each of shape (n_contrasts, n_outcomes)."""

    value: Floats
    error: Floats
    freedom: Floats

    def limits(self, level: float) -> tuple[Floats, Floats]:
        margin = stats.t.ppf((1 + level) / 2, self.freedom) * self.error
        return self.value - margin, self.value + margin

    @property
    def p_values(self) -> Floats:
        return np.asarray(2 * stats.t.sf(np.abs(self.value) / self.error.clip(1e-300), self.freedom))


def most_cautious(*several: Estimates) -> Estimates:
    """Of the same values: the largest errors, and the fewest degrees of freedom."""
    errors, freedoms = [each.error for each in several], [each.freedom for each in several]
    return Estimates(several[0].value, np.max(errors, axis=0), np.min(freedoms, axis=0))


def _inflation(leverage: Floats) -> Floats:
    return np.where(leverage < 1 - 1e-8, (1 - leverage).clip(1e-8) ** -0.5, 0)


class ClusteredFit:
    """`design` has full rank, `clusters` count from 0, and `doubts` are the outcomes' own variances."""

    def __init__(self, design: Floats, outcomes: Floats, clusters: Ints, doubts: Floats) -> None:
        self._basis, self._triangle = np.linalg.qr(design)
        self._projected, self._doubts = self._basis.T @ outcomes, doubts
        self._residuals = outcomes - self._basis @ self._projected
        self._members = sp.csr_array((np.ones(len(clusters)), (clusters, np.arange(len(clusters)))))
        # (I - H_gg)^(-1/2) Q_g for each cluster g, where H = QQ'. The first line settles clusters of one.
        self._adjusted = self._basis * _inflation((self._basis**2).sum(1, keepdims=True))
        starts = self._members.indptr
        for cluster in np.flatnonzero(np.diff(starts) > 1):
            rows = self._members.indices[starts[cluster] : starts[cluster + 1]]
            left, values, right = np.linalg.svd(self._basis[rows], full_matrices=False)
            self._adjusted[rows] = left * (values * _inflation(values**2)) @ right

    def _directions(self, contrasts: Floats) -> Floats:
        return np.asarray(np.linalg.solve(self._triangle.T, contrasts.T).T)

    def estimate(self, contrasts: Floats) -> Estimates:
        """`contrasts` are rows of weights on the coefficients."""
        directions = self._directions(contrasts)
        value = directions @ self._projected
        error, freedom = np.full((2, *value.shape), np.nan)
        for row, direction in enumerate(directions):
            pull = self._adjusted @ direction
            weighted = self._members * pull
            own, shared = self._members @ pull**2, weighted @ self._basis
            lost = (shared**2).sum(1)
            if (seen := (own - lost).sum()) <= MIN_SEEN * direction @ direction:
                continue
            # The second term is what drawing each outcome from its posterior would add between the draws.
            variance = ((weighted @ self._residuals) ** 2).sum(0) + (
                self._basis @ direction
            ) ** 2 @ self._doubts
            error[row] = np.sqrt(variance)
            freedom[row] = seen**2 / (own @ (own - 2 * lost) + ((shared.T @ shared) ** 2).sum())
        return Estimates(value, error, freedom)


class CrossedFit:
    """The same for one unit or several that cross, such as country and period (Cameron, Gelbach and Miller)."""

    def __init__(self, design: Floats, outcomes: Floats, units: Units, doubts: Floats) -> None:
        ways = list(units.values())
        self._ways = [ClusteredFit(design, outcomes, clusters, doubts) for clusters in ways]
        self._cells = ClusteredFit(design, outcomes, crossed(*ways), doubts) if len(ways) > 1 else None

    def estimate(self, contrasts: Floats) -> Estimates:
        each = [way.estimate(contrasts) for way in self._ways]
        if self._cells is None:
            return each[0]
        # Every way counts the variance within the cells. The sum is noisy, and may not fall below one way's.
        shared = self._cells.estimate(contrasts).error ** 2
        total = shared + sum(found.error**2 - shared for found in each)
        return most_cautious(*each, each[0]._replace(error=np.sqrt(total.clip(0))))

    def estimate_in_time(self, contrasts: Floats, periods: Ints) -> Estimates:
        """Also allows that a period resembles its neighbours. `periods` count from 0, in order."""
        fit, found = self._ways[0], self.estimate(contrasts)
        variance, freedom = serial_variances(fit._basis, fit._residuals, periods, fit._directions(contrasts))
        wider = variance > found.error**2
        freedom = np.where(wider, np.minimum(freedom, found.freedom), found.freedom)
        return Estimates(found.value, np.where(wider, np.sqrt(variance), found.error), freedom)
