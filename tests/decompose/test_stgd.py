from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from chronotopics.compute import Corpus
from chronotopics.corpus.planted import plant
from chronotopics.decompose.base import Problem, contract, rebuild, relative_residual
from chronotopics.decompose.batches import Batch, draw_batches
from chronotopics.decompose.stgd import N_STEPS, gradient, loss, numerical_gradient, stgd
from chronotopics.moments.second import EmpiricalSecondMoment
from chronotopics.moments.third import whitened_tensor
from chronotopics.moments.whitening import whiten

PLANTED = plant(1500, 120, 4, n_periods=6, length=30, drift=0.0, seed=2)


def problem_of(corpus, alpha0=1.0):
    moment = EmpiricalSecondMoment.of(corpus, alpha0, np.array([3]))
    whitening = whiten(moment, 4, np.random.default_rng(0))
    return Problem(whitened_tensor(moment, whitening.matrix), whitening, moment)


def iterates(problem):
    seen = []
    stgd(problem, np.random.default_rng(0), seen.append)
    return seen


@given(size=st.integers(1, 5), theta=st.floats(0, 3), seed=st.integers(0, 1000))
def test_the_gradient_matches_central_differences_of_definition_4_1(size, theta, seed):
    rng = np.random.default_rng(seed)
    tensor, vectors = rebuild(rng.standard_normal((size, 7))), rng.standard_normal((size, size))

    def definition(trial):
        return np.sum((tensor - rebuild(trial)) ** 2) + theta * np.sum(rebuild(trial) ** 2)

    contracted = contract(tensor, vectors)
    assert loss(vectors, contracted, theta) + np.sum(tensor**2) == pytest.approx(definition(vectors))
    expected = numerical_gradient(definition, vectors)
    np.testing.assert_allclose(gradient(vectors, contracted, theta), expected, rtol=1e-5, atol=1e-4)


@given(alpha0=st.floats(0, 4), seed=st.integers(0, 1000))
def test_a_batch_of_all_documents_is_the_whitened_tensor(alpha0, seed):
    rng = np.random.default_rng(seed)
    counts = sp.csr_array(rng.multinomial(7, np.full(5, 0.2), 9))  # few words, so that they repeat
    matrix, vectors = rng.standard_normal((5, 3)), rng.standard_normal((3, 3))
    moment = EmpiricalSecondMoment.of(Corpus.from_counts(counts), alpha0)
    batch = Batch.of(counts, matrix, np.tile(moment.mean @ matrix, (9, 1)), alpha0)
    expected = contract(whitened_tensor(moment, matrix), vectors)
    np.testing.assert_allclose(batch.contract(vectors), expected, atol=1e-9)


def test_batches_are_unbiased_with_weights_eras_and_short_documents():
    counts = sp.vstack([PLANTED.counts, sp.eye_array(120, dtype=int) * 2], format="csr")
    corpus = Corpus.from_counts(counts, np.concatenate([PLANTED.times, np.zeros(120, int)]))
    first_topic = np.concatenate([PLANTED.mixtures[:, 0], np.ones(120)])[corpus.documents.rows]
    problem = problem_of(corpus.replace(weights=0.2 + first_topic))
    batches = draw_batches(problem.documents, problem.whitening.matrix, 100, 1000, np.random.default_rng(0))
    estimates = np.array([batch.contract(np.eye(4)) for batch in batches])
    errors = np.abs(estimates.mean(0) - contract(problem.tensor, np.eye(4)))
    assert (errors < 4 * estimates.std(0) / 10).all()


def test_the_mini_batches_do_the_work_before_the_full_gradient():
    problem = problem_of(Corpus.from_counts(PLANTED.counts, PLANTED.times))
    seen = iterates(problem)
    assert relative_residual(problem.tensor, seen[N_STEPS]) < 0.25
    assert not np.allclose(seen[5], iterates(replace(problem, documents=None))[5], atol=1e-3)


def test_shuffling_and_resharding_change_no_step():
    order = np.random.default_rng(0).permutation(1500)
    counts, times = PLANTED.counts[order], PLANTED.times[order]

    class Rows:
        def __init__(self, start):
            self.load = lambda: counts[start : start + 500]

    streamed = Corpus.from_blocks([Rows(start) for start in (0, 500, 1000)], 120, times)
    expected = iterates(problem_of(Corpus.from_counts(PLANTED.counts, PLANTED.times)))
    np.testing.assert_allclose(iterates(problem_of(streamed))[:N_STEPS], expected[:N_STEPS], atol=1e-6)


def test_theta_is_undone():
    problem = problem_of(Corpus.from_counts(PLANTED.counts, PLANTED.times))
    np.testing.assert_allclose(iterates(replace(problem, theta=3.0))[-1], iterates(problem)[-1], atol=1e-7)
