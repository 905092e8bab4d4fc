"""Carry a noisy series into the future, averaging over Gaussian processes by their marginal likelihood."""

import numpy as np
from scipy.special import softmax

from chronotopics.arrays import Floats
from chronotopics.temporal.kernels import covariance

# With shares of the span. The random walk stays where it is; the others follow their slope, then fall back.
TRENDS = (("brownian", 1.0), ("matern", 1.0), ("matern", 1 / 3), ("matern", 1 / 10))
SIGNAL_TO_NOISE = np.logspace(-2, 4, 13)


def extrapolate(
    times: Floats, series: Floats, variances: Floats, at: Floats, future_variance: float
) -> tuple[Floats, Floats]:
    """The mean and deviation, (len(at), n_series), of what `series` (n_times, n_series) will be seen to be.

    `variances` (n_times,) and `future_variance` give the noise, up to a factor for each series.
    """
    scale, freedom = np.sqrt(np.median(variances) / variances)[:, None], len(times) - 1
    fits, scores = [], []
    for kernel, length in TRENDS:
        whole = covariance(kernel, np.concatenate([times, at]), length * float(np.ptp(times)))
        past, future = slice(len(times)), slice(len(times), None)
        values, basis = np.linalg.eigh(scale * whole[past, past] * scale.T)
        ones, observed, links = (basis.T @ (scale * each) for each in (1, series, whole[past, future]))
        for ratio in SIGNAL_TO_NOISE:
            precision = 1 / (1 + ratio * values.clip(0))[:, None]
            certainty = (precision * ones**2).sum()
            level = (precision * ones * observed).sum(0) / certainty
            residuals, gains = observed - ones * level, ratio * precision * links
            noise = (precision * residuals**2).sum(0) / freedom + 1e-12
            spread = ratio * (np.diag(whole)[future] - (gains * links).sum(0))
            spread += (1 - gains.T @ ones[:, 0]) ** 2 / certainty + future_variance / np.median(variances)
            fits.append((level + gains.T @ residuals, np.outer(spread, noise)))
            scores.append(np.log(precision).sum() - np.log(certainty) - freedom * np.log(noise))
    means, spreads = np.moveaxis(np.array(fits), 1, 0)
    posterior = softmax(np.array(scores) / 2, axis=0)[:, None]
    mean = (posterior * means).sum(0)
    return mean, np.sqrt((posterior * (spreads + (means - mean) ** 2)).sum(0))
