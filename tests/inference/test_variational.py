from itertools import islice

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.optimize import linear_sum_assignment
from scipy.stats import beta
from sklearn.utils.estimator_checks import check_estimator

from chronotopics import ChronotopicsError, VariationalLDA
from chronotopics.compute import Corpus
from chronotopics.corpus.planted import plant
from chronotopics.inference.variational import (
    expected_logs,
    newton_alpha,
    random_topics,
    shard_estep,
    variational_em,
)


@given(alpha=st.lists(st.floats(0.01, 50), min_size=2, max_size=9), start=st.floats(0.01, 50))
def test_newton_finds_the_dirichlet_from_its_expected_logs(alpha, start):
    found = newton_alpha(np.full(len(alpha), start), expected_logs(np.array(alpha)))
    np.testing.assert_allclose(found, alpha, rtol=1e-4)


@given(n_topics=st.integers(1, 8), alpha=st.floats(0.001, 5), seed=st.integers(0, 1000))
def test_the_bound_never_falls(n_topics, alpha, seed):
    rng = np.random.default_rng(seed)
    corpus = Corpus.from_counts(sp.csr_array(rng.poisson(0.4, (40, 15)))).subset(np.arange(40) % 4 > 0)
    passes = variational_em(corpus, random_topics(corpus, n_topics, rng), np.full(n_topics, alpha), 0.05)
    bounds = np.array([state.bound for state in islice(passes, 25)])
    assert np.diff(bounds).min() > -1e-9 * abs(bounds[-1])


def test_the_bound_lies_just_under_the_likelihood():
    topics, alpha, counts = (
        np.array([[0.7, 0.02], [0.28, 0.08], [0.02, 0.9]]),
        np.array([1.5, 2.0]),
        [4, 1, 3],
    )
    exact = quad(lambda t: beta.pdf(t, *alpha) * np.prod((topics @ [t, 1 - t]) ** counts), 0, 1)[0]
    gamma, expected, bound = next(
        Corpus.from_counts(sp.csr_array([counts])).map(shard_estep, topics, alpha, None)
    )
    assert np.log(exact) - 0.1 < bound < np.log(exact)
    np.testing.assert_allclose(expected.sum(1), counts)
    np.testing.assert_allclose(gamma[0], alpha + expected.sum(0), atol=0.01)


def test_planted_topics_and_alpha_are_recovered():
    planted = plant(1500, 150, 3, alpha0=0.6, seed=3)
    model = VariationalLDA(3, alpha0=2.0, n_jobs=1).fit(planted.counts)
    errors = np.abs(planted.topics[0][:, None] - model.components_).sum(2) / 2
    rows, order = linear_sum_assignment(errors)
    assert errors[rows, order].max() < 0.05
    np.testing.assert_allclose(model.alpha_[order], 0.6 * planted.prevalence[0], rtol=0.25)
    assert np.abs(model.transform(planted.counts)[:, order] - planted.mixtures).mean() < 0.05
    assert model.score(planted.counts) > VariationalLDA(1).fit(planted.counts).score(planted.counts) + 0.3


@pytest.mark.parametrize("setting", [{"alpha0": 0}, {"n_topics": 0}, {"smoothing": 0}, {"max_iter": 0}])
def test_bad_settings_are_named(setting):
    with pytest.raises(ChronotopicsError, match=next(iter(setting))):
        VariationalLDA(**setting).fit(np.ones((3, 3)))


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_accepts_the_estimator():
    check_estimator(VariationalLDA(2, max_iter=3, n_jobs=1))
