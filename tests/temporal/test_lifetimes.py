from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chronotopics.compute import Corpus
from chronotopics.corpus.planted import plant
from chronotopics.decompose.windows import merge_closest, time_windows
from chronotopics.moments.slices import slice_moments
from chronotopics.settings import ModelSettings
from chronotopics.temporal.courses import find_courses, frame_of
from chronotopics.temporal.lifetimes import best_states, dirichlet_prior, find_lifetimes, revived
from chronotopics.temporal.prevalence import smooth_prevalence


@given(st.integers(0, 10**6), st.floats(0, 2))
def test_the_best_path_is_the_best_of_all_paths(seed, cost):
    gains = np.random.default_rng(seed).standard_normal((6, 1))

    def worth(path):
        return path @ gains[:, 0] - cost * np.count_nonzero(np.diff(path))

    best = max(worth(np.array(path)) for path in product([False, True], repeat=6))
    assert worth(best_states(gains, cost)[:, 0]) == pytest.approx(best)


@pytest.mark.parametrize("alpha0", [0.3, 1, 20])
def test_a_topic_that_is_gone_dies_and_one_that_is_as_rare_does_not(alpha0):
    rng, late = np.random.default_rng(0), np.arange(20) >= 12
    shares = np.column_stack([np.where(late, 0.03, 0.25), np.where(late, 1e-9, 0.25), np.full((20, 2), 0.25)])
    mixtures = np.array([rng.dirichlet(alpha0 * row / row.sum(), 400) for row in shares])
    mixtures[late] = 0.97 * mixtures[late] + 0.03 * np.eye(4)[1]  # a little of every document
    alive = find_lifetimes(np.full(20, 400), 50 * mixtures.sum(1), 50 * (mixtures**2).sum(1))
    assert alive[:, [0, 2, 3]].all()
    np.testing.assert_array_equal(alive[:, 1], ~late)


def test_a_birth_is_not_smeared_in_the_curve_or_the_prior():
    periods, rng = np.arange(30), np.random.default_rng(0)
    alive = np.column_stack([periods >= 18, np.ones((30, 2), bool)])
    truth = (alive + 0.02) / (alive + 0.02).sum(1, keepdims=True)
    counts = rng.poisson(5000 * truth).astype(float)
    curve = smooth_prevalence(periods, counts, periods, alive=alive)
    assert curve[:18, 0].max() < 1e-5
    np.testing.assert_allclose(curve[18:, 0], 1 / 3, atol=0.04)
    assert smooth_prevalence(periods, counts, periods)[17, 0] > 0.05
    alpha = dirichlet_prior(curve, 2.0, alive)
    np.testing.assert_array_equal(alpha > 0, alive)
    np.testing.assert_allclose(alpha.sum(1), 2)


def test_windows_overlap_and_none_is_the_whole_span():
    assert time_windows(np.arange(81)) == [(start, start + 20) for start in range(0, 70, 10)]
    assert time_windows(np.repeat([3, 9], 50)) == [(3, 3), (9, 9)]
    assert time_windows(np.zeros(10, int)) == []


def test_merging_joins_copies_and_keeps_a_small_distinct_topic():
    rng, topics = np.random.default_rng(0), plant(1, 300, 4).topics[0]
    owners, sizes = np.array([0, 1, 2, 0, 1, 2, 0, 3]), np.array([5000] * 7 + [500])
    counts = rng.poisson(topics[owners] * sizes[:, None]) + 1e-9
    expected = [counts[owners == topic].sum(0) for topic in range(4)]
    np.testing.assert_allclose(merge_closest(counts, 4, counts.sum(0)), expected)


def test_algorithm1_follows_the_shares_as_far_as_its_prior_allows():
    truth = plant(6000, 300, 4, 12, drift=0, sway=0.9, seed=1)
    weights, corpus = truth.prevalence.mean(0), Corpus.from_counts(truth.counts, truth.times)
    moments = slice_moments(corpus, frame_of(truth.topics[0].T, weights), max_knots=2)

    def error(strength):
        shares = find_courses(moments, weights, ModelSettings(prior_strength=strength)).shares
        return np.abs(shares - truth.prevalence).sum(1).mean() / 2

    assert error("auto") < 0.05
    assert error(1000) > 0.12


def test_a_topic_that_keeps_a_real_share_without_a_prior_has_not_died():
    alive = np.arange(12)[:, None] < [6, 6, 12, 12]
    tokens = np.where(alive, 2500.0, [1000, 100, 0, 0])
    tokens[9, 1] = 280  # about a document more than the least share is no return
    np.testing.assert_array_equal(revived(alive, tokens, 100), np.arange(12)[:, None] < [12, 6, 12, 12])
