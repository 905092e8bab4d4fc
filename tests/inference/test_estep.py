import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import random_counts, variational_estep
from scipy.special import digamma

from chronotopics.compute import HELD_FOLD, Corpus
from chronotopics.corpus.planted import plant
from chronotopics.inference.completion import halves, log_likelihoods
from chronotopics.inference.estep import Mixing, TopicTable, exp_digamma, infer_gamma
from chronotopics.inference.expected import expected_counts
from chronotopics.knots import interpolate, shares

KNOTS = np.array([0, 4, 10])


def setting(seed, n_topics=3):
    rng = np.random.default_rng(seed)
    topics = rng.dirichlet(np.ones(12), (3, n_topics)).swapaxes(1, 2)
    return (
        random_counts(seed, 15, 12, 30),
        rng.integers(-2, 13, 15),
        topics,
        rng.uniform(0.1, 1, (3, n_topics)),
    )


@given(st.floats(0.02, 1e6))
def test_exp_digamma(x):
    assert exp_digamma(x) == pytest.approx(np.exp(digamma(x)), rel=1e-6)


@given(st.integers(0, 10**6), st.sampled_from([None, 0.0, 0.7]), st.integers(1, 3), st.integers(2, 27))
def test_the_estep_matches_its_numpy_twin(seed, discount, n_shards, k):
    counts, periods, topics, alpha = setting(seed, k)
    corpus = Corpus.from_counts(counts, periods, n_shards=n_shards)
    weights = np.linspace(0.2, 1, 15)
    corpus = corpus.replace(weights=weights[corpus.documents.rows])
    table, mixing = TopicTable.of(KNOTS, topics), Mixing(KNOTS, alpha, 5, 0, discount)
    at_times = zip(
        counts.toarray(), *(interpolate(each, KNOTS, periods) for each in (topics, alpha)), strict=True
    )
    expected, gamma = map(
        np.array, zip(*(variational_estep(*doc, 5, discount) for doc in at_times), strict=True)
    )
    np.testing.assert_allclose(infer_gamma(corpus, table, mixing), gamma, rtol=1e-3, atol=1e-4)

    other_knots, probes = np.array([-1, 3, 5, 12]), np.array([1, 7])
    sums = expected_counts(corpus, table, mixing, other_knots, probes)
    spread, held = (
        shares(periods, other_knots).T * weights,
        corpus.in_callers_order(corpus.documents.folds) == HELD_FOLD,
    )
    np.testing.assert_allclose(sums.counts[..., :k], np.tensordot(spread, expected, 1), atol=2e-3)
    np.testing.assert_allclose(
        sums.held_counts[..., :k], np.tensordot(spread * held, expected[:, probes], 1), atol=2e-3
    )
    members, found = (
        (np.unique(periods)[:, None] == periods) * weights,
        gamma - interpolate(alpha, KNOTS, periods),
    )
    np.testing.assert_allclose(sums.period_counts, members @ found, atol=5e-3)
    np.testing.assert_allclose(sums.held_period_counts, members * held @ found, atol=5e-3)
    assert sums.period_counts.sum() == pytest.approx(weights @ counts.sum(1), rel=1e-4)


@given(st.integers(0, 10**6), st.integers(2, 27))
def test_log_likelihoods_match_their_numpy_twin(seed, k):
    counts, periods, topics, _ = setting(seed, k)
    shard = Corpus.from_counts(counts, periods).parts[0].load()
    mixtures, periods = np.random.default_rng(seed).dirichlet(np.ones(k), 15), shard.documents.periods
    chances = np.einsum("dwk,dk->dw", interpolate(topics, KNOTS, periods), mixtures)
    found = log_likelihoods(shard.counts, periods, TopicTable.of(KNOTS, topics), 7 * mixtures)
    np.testing.assert_allclose(found, (shard.counts.toarray() * np.log(chances)).sum(1), rtol=1e-4)


def test_halves_deal_every_token_once_by_a_fair_coin():
    shard = Corpus.from_counts(plant(500).counts).parts[0].load()
    first, second = halves(shard)
    assert (first + second != shard.counts).nnz == 0
    assert first.sum() / shard.counts.sum() == pytest.approx(0.5, abs=0.01)
    twos = shard.counts.toarray() == 2
    assert np.mean(first.toarray()[twos] == 1) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(("n_topics", "n_threads"), [(3, 1), (7, 3), (8, 3)])
def test_a_table_can_be_reordered_in_its_own_memory(n_topics, n_threads):
    rng = np.random.default_rng(0)
    topics, order = rng.random((9, 50, n_topics), np.float32), rng.permutation(n_topics)
    table = TopicTable.of(np.arange(9), topics)
    found = table.probabilities(order, n_threads, overwrite=True)
    np.testing.assert_array_equal(found, topics[..., order])
    assert np.shares_memory(found, table.rates)
