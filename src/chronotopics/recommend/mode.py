"""The posterior mode (64), by alternating least squares, and the choice of its penalties."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.recommend.model import (
    ITEMS,
    USERS,
    Factors,
    Ratings,
    expected,
    initial_factors,
    neutral_period,
    update_periods,
    update_rows,
)

REGULARIZATIONS = 2.0 ** np.arange(6, -5, -0.5)
SMOOTHNESSES = 10.0 ** np.arange(5, -2.5, -0.5)
BIAS_SHARE = 0.3  # biases vary more than one coordinate of a vector does, so their penalty is lighter
TOLERANCE = 1e-5
SWEEPS_PER_TRIAL = 12


class Penalties(NamedTuple):
    """The noise's variance over the prior's: for a user or an item, and for the walk over the whole span."""

    regularization: float
    smoothness: float

    def by_column(self, rank: int) -> Floats:
        return np.append(np.full(rank, self.regularization), self.regularization * BIAS_SHARE)


def objective(ratings: Ratings, factors: Factors, penalties: Penalties) -> float:
    """Minus (64), times twice the noise's variance, without constants."""
    rank = factors.users.shape[1] - 1
    misfit = np.sum((ratings.values - expected(factors, ratings.indices)) ** 2)
    sizes = np.sum(factors.users**2, axis=0) + np.sum(factors.items**2, axis=0)
    walk = np.sum(np.diff(factors.periods, axis=0) ** 2 / ratings.gaps[:, None])
    walk += np.sum((factors.periods[0] - neutral_period(rank)) ** 2) * _anchor(ratings)
    return float(misfit + sizes @ penalties.by_column(rank) + penalties.smoothness * walk)


def _anchor(ratings: Ratings) -> float:
    """The first period is one average step from the neutral one."""
    return float(len(ratings.gaps))


def _rebalance(ratings: Ratings, factors: Factors, penalties: Penalties) -> None:
    """Share each component's scale so that it costs least. Predictions stay the same.

    Least squares on one factor at a time takes hundreds of sweeps to do this.
    """
    for users, items, periods in zip(*(factor.T[:-1] for factor in factors), strict=True):
        user_size, item_size, growth = np.linalg.norm(users), np.linalg.norm(items), 1.0
        if user_size * item_size < 1e-8:
            continue
        if ratings.gaps.size:
            # The cost is 2 vectors / g + walk g² - 2 first g, which is convex for g > 0.
            vectors = penalties.regularization / penalties.smoothness * user_size * item_size
            first = _anchor(ratings) * periods[0]
            walk = np.sum(np.diff(periods) ** 2 / ratings.gaps) + first * periods[0]
            growth = np.roots([walk, -first, 0, -vectors]).real.max()
        users *= np.sqrt(item_size / user_size / growth)
        items *= np.sqrt(user_size / item_size / growth)
        periods *= growth


def fit_mode(ratings: Ratings, factors: Factors, penalties: Penalties, max_sweeps: int) -> list[float]:
    """Improve `factors` in place. Returns the objective after each sweep."""
    width = factors.users.shape[1]
    precision, trace = np.diag(penalties.by_column(width - 1)), [np.inf]
    for _ in range(max_sweeps):
        for mode in (USERS, ITEMS):
            update_rows(ratings, factors, mode, (np.zeros_like(factors[mode]), precision), 1.0)
        if ratings.gaps.size:
            steps = np.full(width, penalties.smoothness)
            update_periods(ratings, factors, penalties.smoothness * _anchor(ratings), steps, 1.0)
        _rebalance(ratings, factors, penalties)
        trace.append(objective(ratings, factors, penalties))
        if trace[-2] - trace[-1] <= TOLERANCE * max(trace[-1], 0.1 * len(ratings.values)):
            break
    return trace[1:]


def choose_penalties(
    ratings: Ratings,
    rank: int,
    regularization: float | None,
    smoothness: float | None,
    rng: np.random.Generator,
) -> Penalties:
    """Choose those left as None on a random tenth of the ratings, one penalty at a time."""
    # A user's repeated ratings of an item stay together, or the weakest penalty would win by recall.
    pairs = np.unique(
        ratings.indices[USERS] * ratings.counts[ITEMS] + ratings.indices[ITEMS], return_inverse=True
    )[1]
    set_aside = rng.permutation(pairs.max() + 1)[pairs] <= pairs.max() // 10
    held, kept = ratings.take(np.flatnonzero(set_aside)), ratings.take(np.flatnonzero(~set_aside))
    start = initial_factors(ratings, rank, rng)
    errors: dict[Penalties, float] = {}

    def error(penalties: Penalties) -> float:
        if penalties not in errors:
            factors = Factors(*(factor.copy() for factor in start))
            fit_mode(kept, factors, penalties, SWEEPS_PER_TRIAL)
            errors[penalties] = float(np.mean((held.values - expected(factors, held.indices)) ** 2))
        return errors[penalties]

    def search(candidates: Iterable[Penalties]) -> Penalties:
        # Every third value, then the best one's neighbours: the error is flat where a penalty is too strong.
        line = list(candidates)
        centre = min(range(0, len(line), 3), key=lambda index: error(line[index]))
        return min(line[max(centre - 2, 0) : centre + 3], key=error)

    def with_best_regularization(start: Penalties) -> Penalties:
        values = [regularization] if regularization else REGULARIZATIONS
        return search(start._replace(regularization=float(value)) for value in values)

    # Begin with a stiff walk. A loose one can grow w to undo too strong a regularization, and so hide it.
    best = with_best_regularization(Penalties(np.nan, smoothness or float(SMOOTHNESSES[0])))
    if smoothness is None and ratings.gaps.size:
        loosened = search(best._replace(smoothness=float(value)) for value in SMOOTHNESSES)
        best = min(loosened, with_best_regularization(loosened), key=error)
    return best
