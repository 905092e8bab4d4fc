"""Correct a measure by people's codes of a sample that was drawn with known probabilities.

This is design-based supervised learning (Egami and others, "Using imperfect surrogates for downstream inference",
2023), with the measure scaled as in Angelopoulos and others, "PPI++: efficient prediction-powered inference", 2023.
A poor measure widens the intervals, and does not move what they are about.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import stats
from scipy.optimize import nnls

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.errors import ChronotopicsError

BY_MEASURE = 0.7  # of a sample; the rest is drawn evenly from the text, to find what the measure misses
MIN_CODES = 20  # for an estimate


def probabilities(shares: Floats, weights: Floats, size: int) -> Floats:
    """Each document's chance to be among `size`, for `shares` of shape (n_docs, n_subjects). None exceeds 1."""
    roots = np.sqrt(shares)
    sizes = weights * (BY_MEASURE * (roots / (weights @ roots)).mean(1) + (1 - BY_MEASURE) / weights.sum())
    if size >= np.count_nonzero(sizes):
        return np.asarray(sizes > 0, float)
    ranked = np.sort(sizes)[::-1]
    # With the largest 0, 1, 2, … taken for certain, what would scale the others.
    scales = (size - np.arange(size)) / np.cumsum(ranked[::-1])[::-1][:size]
    return np.asarray(np.minimum(sizes * scales[np.argmax(ranked[:size] * scales <= 1)], 1))


def draw(chances: Floats, order: Ints, start: float) -> Ints:
    """A systematic sample along `order`, from a `start` in [0, 1). It has exactly those chances."""
    return np.asarray(order[np.diff(np.floor(np.cumsum(chances[order]) + start), prepend=0) > 0])


def stretches(periods: Ints, coded: Ints) -> Ints:
    """A number for each document: neighbouring periods are joined until they have enough of the `coded` rows."""
    which = np.unique(periods, return_inverse=True)[1]
    counts, numbers = np.bincount(which[coded], minlength=which.max() + 1), [0]
    held, left = 0, counts.sum()
    for count in counts[:-1]:
        held, left = held + count, left - count
        is_full = held >= MIN_CODES and left >= MIN_CODES
        numbers.append(numbers[-1] + int(is_full))
        held *= not is_full
    return np.asarray(np.array(numbers)[which])


@dataclass(frozen=True)
class Correction:
    shares: Floats  # the measure of every document
    weights: Floats
    rows: Ints  # those that were coded
    codes: Floats
    chances: Floats  # that each had of being coded

    @cached_property
    def _pull(self) -> Floats:
        """Each code's squared error adds this much to the variance of a total."""
        return np.asarray((1 - self.chances) * (self.weights[self.rows] / self.chances) ** 2)

    @cached_property
    def _predicted(self) -> Floats:
        """The measure, at the scale that leaves the least variance."""
        own = self.shares[self.rows]
        return np.asarray(
            self.shares * ((self._pull * own) @ self.codes) / np.maximum(self._pull @ own**2, 1e-12)
        )

    @cached_property
    def _errors(self) -> Floats:
        return np.asarray(self.codes - self._predicted[self.rows])

    @cached_property
    def outcomes(self) -> Floats:
        """For every document. A mean or a regression of these estimates that of codes for all the documents."""
        return np.asarray(
            self._predicted + np.bincount(self.rows, self._errors / self.chances, len(self.shares))
        )

    @cached_property
    def _variances(self) -> Floats:
        """Half from each code's own error, and half from what all the codes say of errors at its share.

        Misses are rare and large. A few dozen codes often hold none, and alone would then promise too much.
        """
        design, roots = (
            np.column_stack([np.ones(len(self.rows)), self.shares[self.rows]]),
            np.sqrt(self._pull),
        )
        usual = design @ nnls(design * roots[:, None], self._errors**2 * roots)[0]
        return np.asarray(self._pull * (self._errors**2 + usual) / 2)

    def within(self, chosen: Bools) -> "Correction":
        """For some of the documents."""
        kept = chosen[self.rows]
        if kept.sum() < MIN_CODES:
            raise ChronotopicsError(
                f"{kept.sum()} codes are of the chosen documents. Code at least {MIN_CODES}."
            )
        rows = np.cumsum(chosen)[self.rows[kept]] - 1
        return Correction(
            self.shares[chosen], self.weights[chosen], rows, self.codes[kept], self.chances[kept]
        )

    def estimates(self, cells: Ints, level: float) -> Floats:
        """(3, n_cells): each one's share of the text, and its interval. `cells` count from 0."""
        totals, own = np.bincount(cells, self.weights).clip(1e-9), cells[self.rows]
        shares = np.bincount(cells, self.weights * self.outcomes) / totals
        errors = np.sqrt(np.bincount(own, self._variances, len(totals))) / totals
        margins = stats.t.ppf((1 + level) / 2, np.bincount(own) - 1) * errors
        return np.asarray(np.clip([shares, shares - margins, shares + margins], 0, 1))

    @property
    def agreement(self) -> float:
        """The correlation of the measure with the codes, as it would be over all the documents."""
        (first, both), (_, second) = np.cov(self.shares[self.rows], self.codes, aweights=1 / self.chances)
        return float(both / np.sqrt(first * second)) if first * second > 0 else np.nan

    @property
    def relative_width(self) -> float:
        """Of an interval on the whole corpus, over that from a simple random sample of as many codes."""
        n_docs, n_codes, weights = len(self.shares), len(self.rows), self.weights[self.rows]
        mean = np.average(self.codes, weights=weights / self.chances)
        simple = (n_docs / n_codes - 1) * np.sum((weights * (self.codes - mean)) ** 2 / self.chances)
        return float(np.sqrt(self._variances.sum() / simple)) if simple > 0 else np.nan
