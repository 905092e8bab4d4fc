import numpy as np
import pytest
import scipy.sparse as sp

from chronotopics.temporal import prevalence
from chronotopics.temporal.kernels import KERNELS, covariance
from chronotopics.temporal.prevalence import smooth_prevalence
from chronotopics.temporal.smoother import SCALES, Smoother, WordPrior
from chronotopics.temporal.smoothness import N_PROBE_WORDS, Probe


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("columns", [8, 24])
def test_the_smoother_matches_its_numpy_twin(kernel, columns):
    rng, knots = np.random.default_rng(0), np.r_[0:9, 20:40:2]
    counts = rng.gamma(0.5, 4, (len(knots), 30, columns)).astype(np.float32)
    totals, variances = counts.sum(1), rng.uniform(0.05, 1, (len(SCALES), columns))
    prior, smoother = (
        WordPrior.for_frequencies(counts.sum((0, 2))),
        Smoother.on(knots, knots, totals.sum(1), kernel),
    )
    evidence = rng.uniform(size=totals.shape)
    found, sums = smoother.rates(counts, totals, prior, variances, evidence=evidence)

    counts, totals = counts * evidence[:, None], totals * evidence
    windows = smoother.windows
    kernels = sp.csr_array((windows.gather, windows.knot.astype(int), windows.indptr.astype(int))).toarray()
    rates = np.broadcast_to(
        (counts.sum(0) + prior.counts[:, None]) / (totals.sum(0) + prior.total), counts.shape
    )
    for scale, rows in zip(smoother.scales, np.split(kernels, windows.first_of_scale[1:-1]), strict=True):
        seen, due = np.tensordot(rows, counts, 1), np.tensordot(rows, rates * totals[:, None], 1)
        ratio = (seen + 1 / variances[scale]) / (due + 1 / variances[scale])
        rates = rates * np.tensordot((rows / rows.sum(0)).T, ratio, 1)
    np.testing.assert_allclose(found, rates, rtol=1e-4)
    np.testing.assert_allclose(sums, rates.sum(1), rtol=1e-4)


def test_probe_words_stand_for_the_vocabulary():
    frequencies = 1 / np.arange(5, 20005)
    probe = Probe.for_frequencies(frequencies)
    assert len(probe.words) == pytest.approx(N_PROBE_WORDS, rel=0.05)
    assert frequencies[probe.words] @ probe.weights == pytest.approx(frequencies.sum(), rel=0.01)


def test_rounding_does_not_choose_among_equally_frequent_words():
    counts = np.ceil(10_000 / np.arange(5, 20005))
    frequencies = counts / counts.sum()
    rounded = frequencies * (1 + 1e-15 * np.random.default_rng(0).normal(size=len(counts)))
    assert Probe.for_frequencies(rounded).words.tolist() == Probe.for_frequencies(frequencies).words.tolist()


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("n_periods", [60, 900])
def test_smoothed_prevalence_is_nearer_the_truth_than_raw_and_fills_gaps(kernel, n_periods):
    span = np.arange(n_periods)
    rising = 0.3 + 0.2 * np.sin(6 * span / n_periods)
    truth = np.column_stack([rising, 0.7 - rising, np.full(n_periods, 0.3)])
    periods = span[(span < 20) | (span > 22)]
    counts = np.random.default_rng(0).multinomial(100, truth[periods]).astype(float)
    smooth = smooth_prevalence(periods, counts, np.full(len(periods), 100), span, kernel)
    np.testing.assert_allclose(smooth.sum(1), 1)
    assert np.abs(smooth - truth).mean() < 0.6 * np.abs(counts / 100 - truth[periods]).mean()


@pytest.mark.parametrize("kernel", KERNELS)
def test_prevalence_is_the_textbook_gaussian_process(kernel):
    rng, times = np.random.default_rng(0), np.arange(60)
    counts = rng.poisson(np.column_stack([300 + 150 * np.sin(times / 5), 200 + 3 * times])).astype(float)
    tokens = counts.sum(1)
    noise = np.median(tokens) / tokens + 1 / prevalence.SATURATION

    def curve(roots):
        mean, fits = np.average(roots, weights=1 / noise), []
        for scale in prevalence.LENGTH_SCALES:
            for ratio in prevalence.SIGNAL_TO_NOISE:
                signal = ratio * covariance(kernel, times, scale * 59)
                weights = np.linalg.solve(signal + np.diag(noise), roots - mean)
                cost = 60 * np.log(weights @ (roots - mean)) + np.linalg.slogdet(signal + np.diag(noise))[1]
                fits.append((cost, mean + signal @ weights))
        shares = min(fits, key=lambda fit: fit[0])[1] ** 2
        return shares * (roots**2 / noise).sum() / (shares / noise).sum()  # the topic keeps its text

    expected = np.column_stack([curve(np.sqrt(column / tokens)) for column in counts.T])
    np.testing.assert_allclose(
        smooth_prevalence(times, counts, np.full(60, 20), times, kernel),
        expected / expected.sum(1, keepdims=True),
        atol=1e-5,
    )


def test_a_burst_on_one_day_is_kept_and_does_not_spread():
    rng, days = np.random.default_rng(0), np.arange(730)
    counts = 80 * rng.dirichlet([0.3, 0.3, 0.02], (730, 3)).sum(1)
    counts[400, 2] += 80 * 400
    smooth = smooth_prevalence(days, counts, np.where(days == 400, 403, 3), days)[:, 2]
    assert smooth[400] > 0.95
    assert np.delete(smooth, 400).max() < 0.1


def test_a_long_gap_gets_no_peak_and_does_not_flatten_its_sides():
    periods = np.r_[0:30, 1000:1030]
    share = 0.5 + 0.3 * np.sin(periods / 4)
    smooth = smooth_prevalence(
        periods, 1e4 * np.column_stack([share, 1 - share]), np.full(60, 100), np.arange(1030)
    )[:, 0]
    np.testing.assert_allclose(smooth[periods], share, atol=0.02)
    np.testing.assert_allclose(smooth[29:1001], np.linspace(smooth[29], smooth[1000], 972), atol=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_a_curve_does_not_foresee_a_shock(seed):
    rng, years = np.random.default_rng(seed), np.arange(70)
    share = np.where(years < 50, 0.025, 0.05 + 0.1 * np.exp((50 - years) / 4))
    mixtures = np.array([rng.dirichlet([each, 0.5 - each, 0.5], 400).sum(0) for each in share])
    smooth = smooth_prevalence(years, 100 * mixtures, np.full(70, 400), years)[:, 0]
    assert smooth[49] < 0.04
    assert smooth[50] > 0.11


def test_a_rare_topic_keeps_its_text():
    rng, years = np.random.default_rng(0), np.arange(100)
    counts = 100 * rng.dirichlet([0.01, 0.5, 0.5], (100, 10)).sum(1)
    smooth = smooth_prevalence(years, counts, np.full(100, 10), years)
    assert smooth[:, 0].mean() == pytest.approx(counts[:, 0].sum() / counts.sum(), rel=0.05)


def test_smooth_shares_are_seldom_drawn_with_a_step():
    rng, years = np.random.default_rng(0), np.arange(60)
    truth = np.exp(np.sin(years[:, None] / rng.uniform(4, 20, 40) + rng.uniform(0, 6, 40)))
    counts = 100 * np.array([rng.dirichlet(2 * each / each.sum(), 100).sum(0) for each in truth])
    assert sum(map(len, prevalence.find_steps(years, counts, np.full(60, 100)))) <= 2
