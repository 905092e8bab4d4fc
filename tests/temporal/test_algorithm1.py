import numpy as np
import pytest
from oracles import DenseMoment
from scipy.optimize import linear_sum_assignment

from chronotopics import ChronotopicsError
from chronotopics.decompose.als import als
from chronotopics.decompose.base import Problem, rebuild
from chronotopics.moments.whitening import whiten
from chronotopics.temporal.algorithm1 import Objective, algorithm1, neighbours_average
from chronotopics.temporal.kernels import KERNELS, covariance, covariance_root
from chronotopics.temporal.shared_frame import recover_topics

TIMES = np.array([0.0, 1, 2, 5, 6, 9])


def noisy_objective(kernel="matern", rho=2.0, theta=0.0):
    rng = np.random.default_rng(0)
    truth = np.eye(3) + 0.1 * np.sin(TIMES[:, None, None] / 4 + rng.uniform(0, 6, (3, 3)))
    tensors = rebuild(truth) + 0.01 * rebuild(rng.standard_normal((6, 3, 4)))
    root = covariance_root(covariance(kernel, TIMES, 2.0), 1e-12)
    return Objective(tensors, rng.uniform(0.5, 1, 6), root, rho, theta), np.broadcast_to(np.eye(3), (6, 3, 3))


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_objective_is_definition_5_1_and_the_gradient_matches_central_differences(kernel):
    objective, mean = noisy_objective(kernel, theta=0.7)
    point = 0.1 * np.random.default_rng(1).standard_normal((6, 3, 3))
    value, gradient = objective(mean, point)
    vectors = objective.vectors(mean, point)
    rebuilt, offsets = rebuild(vectors), (vectors - mean).reshape(6, -1)
    fit = objective.weights @ (2 * (objective.tensors - rebuilt) ** 2 + 0.7 * rebuilt**2).sum((1, 2, 3))
    assert value == pytest.approx(
        fit + 3 * np.sum(offsets * np.linalg.solve(covariance(kernel, TIMES, 2.0), offsets))
    )
    steps = 1e-6 * np.eye(point.size).reshape(-1, *point.shape)
    numerical = [
        (objective(mean, point + step)[0] - objective(mean, point - step)[0]) / 2e-6 for step in steps
    ]
    np.testing.assert_allclose(gradient.ravel(), numerical, atol=1e-6)


def test_the_objective_falls_and_a_stronger_prior_moves_less():
    moved = []
    for rho in (0.01, 1, 100):
        objective, mean = noisy_objective(rho=rho)
        vectors, values = algorithm1(objective, mean)
        assert (np.diff(values) <= 1e-12).all()
        moved.append(np.abs(vectors - mean).mean())
    assert moved[0] < 0.2 * moved[1] < 0.2 * moved[2]


def test_theta_only_shrinks_and_is_undone():
    plain, shrunk = (
        algorithm1(*noisy_objective(rho=1e7, theta=theta), n_iterations=500) for theta in (0, 1e7)
    )
    np.testing.assert_allclose(shrunk.vectors, plain.vectors, atol=1e-4)


def test_the_neighbours_mean_respects_gaps_and_settles():
    line = TIMES[:, None, None] * np.ones((2, 2))
    np.testing.assert_allclose(neighbours_average(line, TIMES)[1:-1], line[1:-1])
    values = algorithm1(*noisy_objective(), neighbours_at=TIMES).objective
    assert values[-1] < values[0] / 2
    assert values[-1] == pytest.approx(values[-6], rel=0.05)


def test_exact_moments_give_back_each_slices_topics_and_alpha():
    rng = np.random.default_rng(0)
    topics = np.exp(1.5 * rng.standard_normal((3, 40)) + 0.3 * rng.standard_normal((6, 3, 40)))
    topics /= topics.sum(2, keepdims=True)
    shares = rng.dirichlet(np.full(3, 20), 6)
    m2 = np.einsum("tj,tja,tjb->tab", shares, topics, topics)
    whitening = whiten(DenseMoment(m2.mean(0), topics.mean((0, 1))), 3, rng)
    tensors = rebuild((np.cbrt(shares)[..., None] * topics @ whitening.matrix).swapaxes(1, 2))
    pooled = als(Problem(tensors.mean(0), whitening), rng)
    objective = Objective(tensors, np.ones(6), covariance_root(covariance("matern", TIMES, 0.5)), 1e12)
    vectors = algorithm1(objective, np.broadcast_to(pooled, (6, 3, 3)), n_iterations=2000).vectors
    found = recover_topics(m2 @ whitening.matrix, vectors, topics.mean(1), ridge=0).swapaxes(1, 2)
    order = linear_sum_assignment(topics[0] @ found[0].T, maximize=True)[1]
    np.testing.assert_allclose(found[:, order], topics, atol=1e-8)
    recovered = (m2 @ whitening.matrix @ np.linalg.inv(vectors).swapaxes(1, 2)).sum(1) ** 1.5
    np.testing.assert_allclose(recovered[:, order], shares, atol=1e-8)


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_numerically_singular_kernel_has_a_truncated_root(kernel):
    matrix = covariance(kernel, np.arange(229.0), 30.0)
    root = covariance_root(matrix)
    np.testing.assert_allclose(root @ root.T, matrix, atol=1e-3)
    assert root.shape[1] < 25 or kernel != "rbf"


def test_an_unknown_kernel_is_named():
    with pytest.raises(ChronotopicsError, match="'cosine'"):
        covariance("cosine", TIMES, 1.0)
