"""The full posterior by Gibbs sampling, with conjugate priors on every variance of equation (63)."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import wishart
from sklearn.utils.extmath import randomized_svd

from chronotopics.arrays import Floats
from chronotopics.recommend.model import (
    ITEMS,
    USERS,
    Factors,
    Ratings,
    expected,
    initial_factors,
    update_periods,
    update_rows,
)

# All for ratings of unit variance.
MEAN_PRECISION = 2.0  # the prior on the rows' mean is worth this many rows
FIRST_PERIOD_PRECISION = 4.0
WALK_RATE = 0.01
NOISE_RATE = 0.01


def implicit_features(ratings: Ratings, n_features: int, rng: np.random.Generator) -> list[Floats]:
    """For users and for items: a 1, then the leading directions of who rated what, centred and scaled."""
    shape = ratings.counts[:2]
    features: list[Floats] = [np.ones((size, 1)) for size in shape]
    if not n_features:
        return features
    rated = csr_array((np.ones(len(ratings.values)), (ratings.indices[USERS], ratings.indices[ITEMS])), shape)
    for mode, matrix in ((USERS, rated), (ITEMS, rated.T.tocsr())):
        matrix = matrix.multiply(1 / np.sqrt(matrix.sum(axis=1))[:, None]).tocsr()
        left, values, _ = randomized_svd(
            matrix, min(n_features, *shape), random_state=int(rng.integers(2**31))
        )
        scores = left * values
        scores -= scores.mean(axis=0)
        features[mode] = np.hstack([features[mode], scores / max(np.sqrt(np.mean(scores**2)), 1e-6)])
    return features


def draw_row_prior(rows: Floats, features: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """B and Λ of rows ~ N(features B, Λ⁻¹). With only the feature 1, this is the normal-Wishart prior."""
    width = rows.shape[1]
    gram = features.T @ features + MEAN_PRECISION * np.eye(features.shape[1])
    centre = np.linalg.solve(gram, features.T @ rows)
    scatter = np.eye(width) + rows.T @ rows - centre.T @ gram @ centre
    precision = wishart.rvs(width + len(rows), np.linalg.inv(scatter), random_state=rng)
    noise = np.linalg.solve(np.linalg.cholesky(gram).T, rng.standard_normal(centre.shape))
    return centre + np.linalg.solve(np.linalg.cholesky(precision).T, noise.T).T, precision


def draw_step_precisions(periods: Floats, gaps: Floats, rng: np.random.Generator) -> Floats:
    """One for each column, so that tastes that drift and tastes that do not can live in one model."""
    travel = np.sum(np.diff(periods, axis=0) ** 2 / gaps[:, None], axis=0)
    return np.asarray(rng.gamma(1 + len(gaps) / 2, 1 / (WALK_RATE + travel / 2)))


def sample(
    ratings: Ratings, rank: int, n_implicit: int, rng: np.random.Generator
) -> Iterator[tuple[Factors, float]]:
    """Draws of the factors and the noise's variance, without end.

    Users and items gain two last rows for a newcomer: a draw from their prior, and that prior's mean.
    """
    factors, features = initial_factors(ratings, rank, rng), implicit_features(ratings, n_implicit, rng)
    noise_precision = 2.0
    step_precisions: Floats = np.ones(rank + 1)
    while True:
        extended = []
        for mode in (USERS, ITEMS):
            loadings, precision = draw_row_prior(factors[mode], features[mode], rng)
            update_rows(ratings, factors, mode, (features[mode] @ loadings, precision), noise_precision, rng)
            typical = features[mode][rng.integers(len(features[mode]))] @ loadings
            stranger = typical + np.linalg.solve(
                np.linalg.cholesky(precision).T, rng.standard_normal(rank + 1)
            )
            extended.append(np.vstack([factors[mode], stranger, loadings[0]]))
        if ratings.gaps.size:
            update_periods(ratings, factors, FIRST_PERIOD_PRECISION, step_precisions, noise_precision, rng)
            step_precisions = draw_step_precisions(factors.periods, ratings.gaps, rng)
        misfit = np.sum((ratings.values - expected(factors, ratings.indices)) ** 2)
        noise_precision = rng.gamma(1 + len(ratings.values) / 2, 1 / (NOISE_RATE + misfit / 2))
        yield Factors(extended[USERS], extended[ITEMS], factors.periods.copy()), 1 / noise_precision
