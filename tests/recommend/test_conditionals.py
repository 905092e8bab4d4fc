import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chronotopics.recommend import model
from chronotopics.recommend.gibbs import MEAN_PRECISION, draw_row_prior, draw_step_precisions
from chronotopics.recommend.mode import Penalties, fit_mode, objective
from chronotopics.recommend.model import Factors, Ratings, expected, update_periods, update_rows

COUNTS, GAPS = (4, 5, 3), np.array([0.2, 0.8])
seeds = st.integers(0, 1000)


def problem(seed, n_ratings=30, rank=2):
    rng = np.random.default_rng(seed)
    indices = np.array([rng.integers(count, size=n_ratings) for count in COUNTS])
    factors = Factors(*(rng.standard_normal((count, rank + 1)) for count in COUNTS))
    return Ratings(indices, rng.standard_normal(n_ratings), COUNTS, GAPS), factors


def dense_regression(ratings, factors, mode):
    """The design and the target of one whole factor, read off the predictions, which are linear in it."""

    def predict(flat):
        parts = list(factors)
        parts[mode] = flat.reshape(factors[mode].shape)
        return expected(Factors(*parts), ratings.indices)

    rest = predict(np.zeros(factors[mode].size))
    return np.array([predict(unit) - rest for unit in np.eye(factors[mode].size)]).T, ratings.values - rest


def assert_gaussian(update, target, precision, pull):
    """`update(None)` gives the mean, and its response to unit noise gives a root of the covariance."""

    class Fixed:
        def __init__(self, noise):
            self.standard_normal = noise.reshape

    update(None)
    mean = target.ravel().copy()
    np.testing.assert_allclose(mean, np.linalg.solve(precision, pull), atol=1e-9)
    responses = []
    for unit in np.eye(target.size):
        update(Fixed(unit))
        responses.append(target.ravel() - mean)
    np.testing.assert_allclose(np.transpose(responses) @ responses, np.linalg.inv(precision), atol=1e-9)


def test_a_rating_is_equation_60_plus_biases():
    ratings, factors = problem(0)
    user, item, period = (factor[index[0]] for factor, index in zip(factors, ratings.indices, strict=True))
    wanted = sum(user[m] * item[m] * period[m] for m in range(2)) + user[2] + item[2] + period[2]
    assert expected(factors, ratings.indices)[0] == pytest.approx(wanted)


@given(seeds, st.integers(1, 40), st.sampled_from([0, 1]))
def test_rows_are_drawn_from_their_exact_conditional(seed, n_ratings, mode):
    ratings, factors = problem(seed, n_ratings)
    design, target = dense_regression(ratings, factors, mode)
    means, shared = np.cos(factors[mode]), np.eye(3) + 0.5
    prior = np.kron(np.eye(COUNTS[mode]), shared)
    assert_gaussian(
        lambda rng: update_rows(ratings, factors, mode, (means, shared), 1.7, rng),
        factors[mode],
        1.7 * design.T @ design + prior,
        1.7 * design.T @ target + prior @ means.ravel(),
    )


@given(seeds, st.integers(1, 40))
def test_periods_are_drawn_under_a_brownian_prior(seed, n_ratings):
    ratings, factors = problem(seed, n_ratings)
    design, target = dense_regression(ratings, factors, 2)
    steps, times = np.array([2.0, 5.0, 9.0]), np.array([0, 0.2, 1])
    walk = np.kron(np.ones((3, 3)), np.eye(3) / 4) + np.kron(
        np.minimum.outer(times, times), np.diag(1 / steps)
    )
    prior = np.linalg.inv(walk)
    assert_gaussian(
        lambda rng: update_periods(ratings, factors, 4.0, steps, 1.7, rng),
        factors.periods,
        1.7 * design.T @ design + prior,
        1.7 * design.T @ target + prior @ np.tile([1, 1, 0], 3),
    )


def test_chunk_sizes_change_nothing(monkeypatch):
    (ratings, whole), (_, chunked) = problem(0), problem(0)
    fit_mode(ratings, whole, Penalties(1.0, 2.0), 3)
    monkeypatch.setattr(model, "ROWS_AT_ONCE", 3)
    monkeypatch.setattr(model, "RATINGS_AT_ONCE", 7)
    fit_mode(ratings, chunked, Penalties(1.0, 2.0), 3)
    np.testing.assert_allclose(np.vstack(chunked), np.vstack(whole), atol=1e-10)


def test_the_map_fit_falls_to_where_central_differences_vanish(monkeypatch):
    monkeypatch.setattr("chronotopics.recommend.mode.TOLERANCE", 1e-13)
    (ratings, factors), penalties = problem(0), Penalties(1.0, 2.0)
    assert np.diff(fit_mode(ratings, factors, penalties, 2000)).max() < 1e-12
    flat = np.vstack(factors)

    def value(point):
        return objective(ratings, Factors(*np.split(point, np.cumsum(COUNTS)[:2])), penalties)

    steps = 1e-5 * np.eye(flat.size).reshape(-1, *flat.shape)
    assert max(abs(value(flat + step) - value(flat - step)) / 2e-5 for step in steps) < 1e-4


def test_the_row_prior_has_the_normal_wishart_moments():
    rng = np.random.default_rng(0)
    rows = rng.multivariate_normal([1, -2], [[1, 0.6], [0.6, 2]], 12)
    means, precisions = zip(*(draw_row_prior(rows, np.ones((12, 1)), rng) for _ in range(3000)), strict=True)
    average, weight = rows.mean(axis=0), 12 + MEAN_PRECISION
    scatter = np.eye(2) + 11 * np.cov(rows.T) + 12 * MEAN_PRECISION / weight * np.outer(average, average)
    np.testing.assert_allclose(np.mean(precisions, axis=0), 14 * np.linalg.inv(scatter), atol=0.04)
    np.testing.assert_allclose(np.mean(means, axis=0)[0], 12 * average / weight, atol=0.03)
    np.testing.assert_allclose(np.cov(np.vstack(means).T), scatter / 11 / weight, atol=0.02)


def test_step_precisions_are_recovered_from_a_long_walk():
    rng = np.random.default_rng(0)
    gaps, truth = rng.dirichlet(np.ones(3000)), np.array([0.5, 40.0])
    walk = np.cumsum(rng.normal(0, np.sqrt(np.append(1, gaps)[:, None] / truth)), axis=0)
    np.testing.assert_allclose(draw_step_precisions(walk, gaps, rng), truth, rtol=0.12)
