import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from chronotopics.temporal import changepoints
from chronotopics.temporal.changepoints import StepScan, choose_steps
from chronotopics.temporal.kernels import covariance

TIMES = np.arange(60.0)


def steps_in(series):
    scan = StepScan(TIMES, np.ones(60))
    return list(choose_steps(lambda known: scan.evidence(series[:, None])(known)[:, 0], 60, 7.0))


def test_evidence_is_the_ratio_of_dense_gaussian_likelihoods():
    rng = np.random.default_rng(0)
    times, variances = np.sort(rng.uniform(0, 30, 14)), rng.uniform(0.5, 2, 14)
    series, steps = rng.standard_normal(14) + 4 * (times > 12), np.tri(14)

    def likelihood(extra):
        base = np.diag(variances) + 1e6 * steps[:, [0, 3]] @ steps[:, [0, 3]].T + extra
        trends = [covariance(name, times, share * np.ptp(times)) for name, share in changepoints.TRENDS]
        sizes = changepoints.SIGNAL_TO_NOISE * np.median(variances)
        laws = [multivariate_normal(cov=base + size * trend) for trend in trends for size in sizes]
        return logsumexp([law.logpdf(series) for law in laws])

    prior = (np.ptp(series) / 2) ** 2
    dense = [likelihood(prior * np.outer(steps[:, at], steps[:, at])) - likelihood(0) for at in (5, 7, 10)]
    fast = StepScan(times, variances).evidence(series[:, None])([3])[[5, 7, 10], 0]
    np.testing.assert_allclose(fast, dense, atol=0.02)


@given(st.integers(4, 56), st.sampled_from([-10, 10]), st.integers(0, 99))
def test_a_step_on_a_trend_is_dated_and_the_trend_alone_is_none(at, size, seed):
    smooth = 8 * np.sin(TIMES / 9) + np.random.default_rng(seed).standard_normal(60)
    assert steps_in(smooth) == []
    assert steps_in(smooth + size * (at <= TIMES)) == [at]


def test_both_edges_of_a_short_episode_are_found_but_a_spike_is_not():
    noise = np.random.default_rng(1).standard_normal(60)
    assert steps_in(noise + 9 * np.isin(TIMES, [30, 31, 32])) == [30, 33]
    spiked = changepoints.without_spikes((noise + 40 * (TIMES == 30))[:, None], np.ones((60, 1)))
    assert steps_in(spiked[:, 0]) == []


def test_a_doubtful_step_elsewhere_does_not_hide_an_episode():
    def evidence(known):
        found = np.zeros(60)
        found[[10, 40, 43]] = 4, 9 if 43 in known else 3, 9 if 40 in known else 2
        found[20] = 5
        return found

    assert list(choose_steps(evidence, 60, 7.0)) == []
    assert list(choose_steps(evidence, 60, 7.0, n_edges=4)) == [40, 43]
