"""The model that both ways of inference share, and its Gaussian conditionals.

A rating is b_user + b_item + b_period + Σ_m u_m v_m w_m + noise: equation (62) with biases. Each row of a
factor holds a vector and then its bias. The matrix model (59) has one period, with w = 1. Given two factors,
the third is Gaussian: the MAP fit takes its mean, and the Gibbs sampler a draw.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded, solve_banded

from chronotopics.arrays import Floats, Ints

USERS, ITEMS, PERIODS = range(3)
ROWS_AT_ONCE = 2048  # bounds the memory of the normal equations
RATINGS_AT_ONCE = 8192


class Factors(NamedTuple):
    """Each of shape (count, rank + 1)."""

    users: Floats
    items: Floats
    periods: Floats


@dataclass
class Ratings:
    """Standardised ratings. `indices` has the shape (3, n_ratings); the `gaps` between periods sum to 1."""

    indices: Ints
    values: Floats
    counts: tuple[int, int, int]
    gaps: Floats

    def take(self, rows: Ints) -> "Ratings":
        return Ratings(self.indices[:, rows], self.values[rows], self.counts, self.gaps)

    @cached_property
    def sorted_by(self) -> list[tuple["Ratings", Ints]]:
        """For each mode, the ratings in its order, and where each of its rows starts."""
        copies = [self.take(np.argsort(index, kind="stable")) for index in self.indices]
        return [
            (copy, np.searchsorted(copy.indices[mode], np.arange(self.counts[mode] + 1)))
            for mode, copy in enumerate(copies)
        ]


def neutral_period(rank: int) -> Floats:
    """μ_W of equation (63): the period in which the tensor model is the matrix model."""
    return np.append(np.ones(rank), 0.0)


def initial_factors(ratings: Ratings, rank: int, rng: np.random.Generator) -> Factors:
    users, items = (0.1 * rng.standard_normal((count, rank + 1)) for count in ratings.counts[:PERIODS])
    return Factors(users, items, np.tile(neutral_period(rank), (ratings.counts[PERIODS], 1)))


def expected(factors: Factors, indices: Ints) -> Floats:
    result = np.empty(indices.shape[1])
    for start in range(0, len(result), RATINGS_AT_ONCE):
        part = slice(start, start + RATINGS_AT_ONCE)
        rows = [factor.take(index, axis=0) for factor, index in zip(factors, indices[:, part], strict=True)]
        result[part] = np.einsum("nm,nm,nm->n", *(row[:, :-1] for row in rows)) + sum(
            row[:, -1] for row in rows
        )
    return result


def normal_equations(ratings: Ratings, factors: Factors, mode: int, rows: range) -> tuple[Floats, Floats]:
    """XᵀX and Xᵀy of the regression that each of these rows is, given the other two factors."""
    ordered, starts = ratings.sorted_by[mode]
    width = factors[mode].shape[1]
    # The inserted 1 is the regressor of this row's own bias; the other biases move into the target.
    first, second = (np.insert(factors[other], -1, 1.0, axis=1) for other in range(3) if other != mode)
    first_index, second_index = (ordered.indices[other] for other in range(3) if other != mode)
    sums = np.empty((len(rows), width + 1, width + 1))
    begin = end = 0
    design = np.empty((0, width + 1))
    bounds = starts[rows.start : rows.stop + 1].tolist()
    for row in range(len(rows)):
        if bounds[row + 1] > end:
            begin, end = bounds[row], max(bounds[row + 1], min(bounds[row] + RATINGS_AT_ONCE, bounds[-1]))
            design, other = first.take(first_index[begin:end], 0), second.take(second_index[begin:end], 0)
            target = ordered.values[begin:end] - design[:, -1] - other[:, -1]
            design *= other
            design[:, -1] = target
        own = design[bounds[row] - begin : bounds[row + 1] - begin]
        np.dot(own.T, own, out=sums[row])
    return sums[:, :-1, :-1], sums[:, :-1, -1]


def update_rows(
    ratings: Ratings,
    factors: Factors,
    mode: int,
    prior: tuple[Floats, Floats],
    noise_precision: float,
    rng: np.random.Generator | None = None,
) -> None:
    """Set the users or the items to their conditional mean, or with `rng` to a draw.

    `prior` is a mean for each row, and the precision matrix that they share.
    """
    means, precision = prior
    for start in range(0, len(means), ROWS_AT_ONCE):
        rows = range(start, min(start + ROWS_AT_ONCE, len(means)))
        grams, targets = normal_equations(ratings, factors, mode, rows)
        precisions = noise_precision * grams + precision
        pulls = (noise_precision * targets + means[start : rows.stop] @ precision)[:, :, None]
        if rng is not None:  # P⁻¹ L z has the covariance P⁻¹
            pulls += np.linalg.cholesky(precisions) @ rng.standard_normal(pulls.shape)
        factors[mode][start : rows.stop] = np.linalg.solve(precisions, pulls)[:, :, 0]


def update_periods(
    ratings: Ratings,
    factors: Factors,
    first_precision: float,
    step_precisions: Floats,
    noise_precision: float,
    rng: np.random.Generator | None = None,
) -> None:
    """The same for all periods jointly, under the random walk (63), whose precision matrix is banded.

    A step has the variance gap / step_precisions. One period at a time would mix slowly under a stiff walk.
    """
    count, width = factors.periods.shape
    grams, targets = normal_equations(ratings, factors, PERIODS, range(count))
    links = step_precisions / ratings.gaps[:, None]
    bands, pulls = np.zeros((width + 1, count, width)), noise_precision * targets
    for offset in range(width):
        bands[width - offset, :, offset:] = noise_precision * np.diagonal(grams, offset, axis1=1, axis2=2)
    bands[0, 1:] = -links
    bands[width, 1:] += links
    bands[width, :-1] += links
    bands[width, 0] += first_precision
    pulls[0] += first_precision * neutral_period(width - 1)
    root = cholesky_banded(bands.reshape(width + 1, -1))
    values = cho_solve_banded((root, False), pulls.ravel())
    if rng is not None:
        values += solve_banded((0, width), root, rng.standard_normal(len(values)))
    factors.periods[:] = values.reshape(count, width)
