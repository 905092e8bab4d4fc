import numpy as np
import pytest
from oracles import DenseMoment
from scipy.optimize import linear_sum_assignment

from chronotopics import ChronotopicsError
from chronotopics.compute import HELD_FOLD, Corpus
from chronotopics.corpus.planted import plant
from chronotopics.decompose.als import als
from chronotopics.decompose.base import Problem, rebuild, unit_columns
from chronotopics.decompose.stgd import numerical_gradient
from chronotopics.moments.whitening import whiten
from chronotopics.settings import ModelSettings
from chronotopics.temporal.algorithm1 import Objective, algorithm1, neighbours_average, printed_descent
from chronotopics.temporal.kernels import KERNELS, covariance, covariance_root
from chronotopics.temporal.per_slice import choose_prior, fit_separate_slices, tie_slices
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
def test_a_root_rebuilds_its_kernel_and_is_as_narrow_as_the_tolerance_allows(kernel):
    matrix = covariance(kernel, np.arange(229.0), 30.0)
    root = covariance_root(matrix)
    np.testing.assert_allclose(root @ root.T, matrix, atol=1e-3)
    assert root.shape[1] == np.linalg.matrix_rank(matrix, rtol=1e-6)


def test_the_smooth_kernel_has_a_narrow_root():
    assert covariance_root(covariance("rbf", np.arange(229.0), 30.0)).shape[1] < 25


def test_the_printed_descent_steps_down_equation_48_with_a_mean_that_lags():
    tensors, kernel = noisy_objective()[0].tensors, covariance("rbf", np.arange(6.0), 0.7)
    start = np.eye(3) + 0.1 * np.random.default_rng(1).standard_normal((6, 3, 3))

    def loss(vectors, before):
        mean = np.stack([before[1], *((before[t - 1] + before[t + 1]) / 2 for t in range(1, 5)), before[4]])
        offsets, rebuilt = (vectors - mean).reshape(6, -1), rebuild(vectors)
        prior = 3 * np.trace(np.linalg.inv(kernel) @ offsets @ offsets.T)
        return 2 * np.sum((tensors - rebuilt) ** 2) + prior + 0.7 * np.sum(rebuilt**2)

    runs = [printed_descent(tensors, start, kernel, 2.0, 0.7, max_steps=n) for n in range(4)]
    for j in range(3):
        now, before = runs[j].vectors, runs[max(j - 1, 0)].vectors
        assert runs[j].objective[-1] == pytest.approx(loss(now, before), rel=1e-5)
        gradient = numerical_gradient(lambda vectors, before=before: loss(vectors, before), now)
        step = now - runs[j + 1].vectors
        np.testing.assert_allclose(
            step / np.linalg.norm(step), gradient / np.linalg.norm(gradient), atol=1e-5
        )


@pytest.mark.parametrize("rho", [1e-3, 1, 1e3])
def test_the_printed_descent_stops_at_the_first_step_shorter_than_epsilon(rho):
    objective, start = noisy_objective()
    problem = objective.tensors, start * np.linspace(0.7, 1.4, 6)[:, None, None], np.eye(6), rho
    last = printed_descent(*problem, epsilon=1e-3, max_steps=5000)
    n_steps = len(last.objective) - 1
    path = [printed_descent(*problem, epsilon=0, max_steps=n_steps - back).vectors for back in (2, 1)]
    moves = np.linalg.norm(np.diff([*path, last.vectors], axis=0).reshape(2, -1), axis=1)
    assert moves[1] <= 1e-3 * np.linalg.norm(problem[1]) < moves[0]
    assert last.objective[-1] < last.objective[0]


def test_each_slice_starts_orthogonal_and_the_prior_is_chosen_without_the_fold():
    planted, settings = plant(900, 80, 3, 3), ModelSettings(n_topics=3)
    corpus = Corpus.from_counts(planted.counts, 2 * planted.times)
    directions = unit_columns(fit_separate_slices(corpus, settings).vectors)
    np.testing.assert_allclose(directions.swapaxes(1, 2) @ directions, [np.eye(3)] * 3, atol=1e-9)
    rest = fit_separate_slices(corpus.subset(corpus.documents.folds != HELD_FOLD), settings)
    wanted = settings.model_copy(update={"prior_strength": 10.0, "length_scale": 1.0})
    topics = tie_slices(rest, wanted).topics
    assert choose_prior(corpus, settings, lambda _, found: -np.abs(found - topics).sum()) == wanted


def test_an_unknown_kernel_is_named():
    with pytest.raises(ChronotopicsError, match="'cosine'"):
        covariance("cosine", TIMES, 1.0)
