from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from chronotopics import ChronotopicsError
from chronotopics.correlated import MatrixNormal, Prior
from chronotopics.correlated.algebra import normalise, rebuild
from chronotopics.correlated.evidence import _option, tune
from chronotopics.correlated.posterior import Series
from chronotopics.correlated.priors import make_blocks
from chronotopics.temporal.kernels import covariance

shapes = st.lists(st.integers(1, 3), min_size=1, max_size=4).map(tuple)
seeds = st.integers(0, 1000)
TIMES = np.array([0.0, 1.0, 3.5])


def some_covariance(size, rng):
    root = rng.standard_normal((size, size))
    return root @ root.T + np.eye(size)


def full_prior(size, rng):
    mean = rng.standard_normal((size, 3))
    return Prior(mean, some_covariance(size, rng), some_covariance(3, rng), scale=rng.uniform(0.5, 2))


def some_posterior(shape, rank, rng, weight_prior, factor_priors, times):
    observed = (rng.random((3, *shape)) < 0.8).astype(float)
    observed.flat[0] = 1
    series = Series(rng.standard_normal(observed.shape) * observed, observed)
    blocks = make_blocks(weight_prior, factor_priors, shape, rank, "matern", times, 2.0)
    start = [rng.standard_normal(factor.shape) for factor in series.empty_model(rank)]
    return tune(series, blocks, start, noise=0.7, rounds=1)[0]


@given(shapes, st.integers(1, 3), seeds)
def test_rebuild_is_a_sum_of_outer_products(shape, rank, seed):
    rng = np.random.default_rng(seed)
    factors = [rng.standard_normal((2, size, rank)) for size in (1, *shape)]
    slow = [
        sum(reduce(np.multiply.outer, [factor[t, :, j] for factor in factors])[0] for j in range(rank))
        for t in range(2)
    ]
    np.testing.assert_allclose(rebuild(factors), slow, atol=1e-12)
    np.testing.assert_allclose(rebuild(normalise(factors)), slow, atol=1e-12)


@given(shapes, st.integers(1, 2), st.booleans(), seeds)
def test_every_gradient_matches_central_differences(shape, rank, stated, seed):
    rng = np.random.default_rng(seed)
    priors = (full_prior(rank, rng), [full_prior(size, rng) for size in shape]) if stated else (None, None)
    posterior = some_posterior(shape, rank, rng, *priors, np.arange(3.0) if stated else TIMES)
    point = 0.3 * rng.standard_normal(posterior.coordinates().shape)
    gradient = posterior.value_and_gradient(point)[1]
    differences = [
        (posterior.value_and_gradient(point + step)[0] - posterior.value_and_gradient(point - step)[0]) / 2e-5
        for step in 1e-5 * np.eye(len(point))
    ]
    np.testing.assert_allclose(gradient, differences, atol=1e-6 * np.abs(gradient).max())


@given(shapes, seeds)
def test_the_objective_is_equation_45_with_its_inverses(shape, seed):
    rng = np.random.default_rng(seed)
    weight_prior, priors = full_prior(2, rng), [[full_prior(size, rng) for _ in range(2)] for size in shape]
    posterior = some_posterior(shape, 2, rng, weight_prior, priors, np.arange(3.0))
    point = rng.standard_normal(posterior.coordinates().shape)
    weights, *factors = model = posterior.factors(point)

    def penalty(matrix, prior):
        gap = matrix - prior.mean
        return np.trace(
            np.linalg.inv(prior.columns) @ gap.T @ np.linalg.inv(prior.scale**2 * prior.rows) @ gap
        )

    misfit = (posterior.series.values - rebuild(model))[posterior.series.observed > 0]
    printed = np.sum(misfit**2) / 0.7**2 + penalty(weights[:, 0].T, weight_prior)
    printed += sum(penalty(factors[i][:, :, j].T, priors[i][j]) for i in range(len(shape)) for j in range(2))
    assert posterior.value_and_gradient(point)[0] == pytest.approx(printed)


def test_the_evidence_is_a_gaussian_marginal_likelihood():
    rng = np.random.default_rng(0)
    prior, precision = full_prior(4, rng), np.array([0.5, 2.0, 3.0])
    (block,) = make_blocks(prior, None, (), 4, "rbf", np.arange(3.0), None)
    seen, value = rng.standard_normal((2, 4, 3))
    option = _option(block, block.bases[0], value, precision * (seen - value), precision)
    noise, gap = np.diag(np.tile(1 / precision, 4)), (seen - prior.mean).ravel()
    with_prior = noise + prior.scale**2 * np.kron(prior.rows, prior.columns)
    gain = multivariate_normal.logpdf(gap, cov=with_prior) - multivariate_normal.logpdf(gap, cov=noise)
    assert option.log_evidence == pytest.approx(gain)


def test_matrix_normal_is_a_normal_with_a_kronecker_covariance():
    rng = np.random.default_rng(0)
    law = MatrixNormal(rng.standard_normal((2, 3)), some_covariance(2, rng), some_covariance(3, rng))
    joint, draws = np.kron(law.rows, law.columns), law.sample(40_000, random_state=1)
    flat = draws.reshape(-1, 6)
    np.testing.assert_allclose(np.cov(flat.T), joint, atol=0.03 * joint.max())
    np.testing.assert_allclose(draws.mean(axis=0), law.mean, atol=0.02 * np.sqrt(joint.max()))
    np.testing.assert_allclose(
        law.logpdf(draws[:5]), multivariate_normal.logpdf(flat[:5], law.mean.ravel(), joint)
    )


def test_a_singular_matrix_normal_has_draws_but_no_density():
    law = MatrixNormal(np.zeros((3, 229)), np.eye(3), covariance("rbf", np.arange(229.0), 30.0))
    draw = law.sample(random_state=0)
    assert np.abs(np.diff(draw)).max() < 0.15 < np.ptp(draw, axis=1).min()
    with pytest.raises(ChronotopicsError, match="singular"):
        law.logpdf(draw)
