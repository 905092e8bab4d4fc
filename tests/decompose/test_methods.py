import warnings
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from chronotopics import ChronotopicsError, ChronotopicsWarning, TensorLDA
from chronotopics.corpus.planted import plant
from chronotopics.decompose import METHODS
from chronotopics.decompose.base import Problem, ignore, rebuild, relative_residual
from chronotopics.decompose.projections import N_PROJECTIONS, Attempt, best_projection
from chronotopics.decompose.topics import mixing_weights, onto_simplex
from chronotopics.moments.third import centre
from chronotopics.moments.whitening import whiten

ITERATIVE = ["als", "stgd", "power", "simultaneous_power"]
PROJECTING = sorted(set(METHODS) - set(ITERATIVE))


@dataclass
class Exact:
    mean: np.ndarray
    matrix: np.ndarray
    deficit: np.ndarray

    def __matmul__(self, block):
        return self.matrix @ block


def exact_problem(topics, weights, alpha0, rng):
    """From the Dirichlet's raw moments (report, appendix A), so that the centring is tested too."""
    eye, p = np.eye(len(weights)), weights
    second = p[:, None] * (alpha0 * p + eye) / (alpha0 + 1)
    third = second[:, :, None] * (alpha0 * p + eye[:, None, :] + eye[None, :, :]) / (alpha0 + 2)
    mean = topics @ p
    matrix = (alpha0 + 1) * topics @ second @ topics.T - alpha0 * np.outer(mean, mean)
    whitening = whiten(Exact(mean, matrix, np.zeros(len(mean))), len(p), rng)
    seen = whitening.matrix.T @ topics
    third = np.einsum("ijl,ai,bj,cl->abc", third, seen, seen, seen, optimize=True)
    return Problem(centre(seen @ p, seen @ second @ seen.T, third, alpha0), whitening), mean


def matching(found, truth):
    return linear_sum_assignment(np.abs(truth[:, None] - found[None]).sum(2))[1]


@pytest.mark.parametrize("method", METHODS)
@given(
    n_topics=st.integers(2, 12),
    alpha0=st.sampled_from([0.0, 0.3, 5.0]),
    even=st.booleans(),
    seed=st.integers(0, 10**6),
)
def test_exact_moments_give_the_planted_topics_and_weights(method, n_topics, alpha0, even, seed):
    rng = np.random.default_rng(seed)
    topics = rng.dirichlet(np.full(40, 0.3), n_topics).T
    weights = np.ones(n_topics) if even else np.exp(rng.uniform(0, 5, n_topics))
    weights /= weights.sum()
    problem, mean = exact_problem(topics, weights, alpha0, rng)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        vectors = METHODS[method](problem, rng, ignore)
    found = onto_simplex(problem.whitening.colouring @ vectors, mean).T
    order = matching(found, topics.T)
    assert np.abs(found[order] - topics.T).sum(1).max() < 1e-6
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=0)[order] ** -6, weights, atol=1e-6)
    np.testing.assert_allclose(mixing_weights(found, mean, np.ones(40))[order], weights, atol=1e-6)


@pytest.mark.parametrize("alpha0", [0.0, 1.0])
@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_from_documents(method, alpha0):
    planted = plant(3000, 200, 4, alpha0=alpha0, seed=1)
    model = TensorLDA(4, alpha0=alpha0, method=method, refine=False, n_jobs=1).fit(planted.counts)
    order = matching(model.components_, planted.topics[0])
    assert np.abs(model.components_[order] - planted.topics[0]).sum(1).mean() / 2 < 0.06
    np.testing.assert_allclose(model.weights_[order], planted.prevalence[0], atol=0.04)


def noisy_problem(noise):
    rng = np.random.default_rng(0)
    problem, _ = exact_problem(rng.dirichlet(np.ones(40), 12).T, np.full(12, 1 / 12), 1.0, rng)
    extra = rebuild(rng.standard_normal((12, 200)))
    tensor = problem.tensor + noise * extra * np.linalg.norm(problem.tensor) / np.linalg.norm(extra)
    return Problem(tensor, problem.whitening)


@pytest.mark.parametrize("method", ITERATIVE)
def test_iterative_methods_report_their_way_to_the_answer(method):
    problem, seen = noisy_problem(0.05), []
    vectors = METHODS[method](problem, np.random.default_rng(0), lambda now: seen.append(now.copy()))
    np.testing.assert_allclose(seen[-1], vectors)
    assert relative_residual(problem.tensor, seen[0]) > 0.5
    assert relative_residual(problem.tensor, vectors) < 0.06


@pytest.mark.parametrize("method", PROJECTING)
def test_a_small_gap_is_reported_and_the_answer_is_finite(method):
    with pytest.warns(ChronotopicsWarning, match=f"{method} method tried 16 projections"):
        vectors = METHODS[method](noisy_problem(1.0), np.random.default_rng(0), ignore)
    assert np.isfinite(vectors).all()


def test_failed_projections_are_retried_and_complex_eigenvalues_reported():
    good, values = np.eye(2), np.array([1 + 1j, 1 - 1j])
    outcomes = iter([good * np.nan] * (N_PROJECTIONS - 2) + [good, 2 * good])
    with pytest.warns(ChronotopicsWarning, match="complex eigenvalues"):
        found = best_projection("svd", rebuild(good), lambda: Attempt(next(outcomes), values, np.ones(2)))
    np.testing.assert_array_equal(found, good)


def test_no_usable_projection_is_an_error():
    with pytest.raises(ChronotopicsError, match="no usable projection"):
        best_projection("svd", np.ones((2, 2, 2)), lambda: np.linalg.inv(np.zeros((2, 2))))
