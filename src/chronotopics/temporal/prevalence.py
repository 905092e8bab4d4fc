"""Smooth each topic's share of the text over time, with a Gaussian process fitted to the raw shares."""

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.temporal.kernels import covariance

MAX_POINTS = 300
LENGTH_SCALES = (1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32)  # of the span
SIGNAL_TO_NOISE = np.logspace(-3, 4, 22)
SATURATION = 3.0  # periods differ for reasons of their own, so more text than this many medians adds little
FLOOR = 1e-6


def _coarsen(periods: Ints, counts: Floats) -> tuple[Floats, Floats]:
    """Merge runs of periods until few enough are left for an exact fit."""
    starts = np.unique(np.linspace(0, len(periods), MAX_POINTS, endpoint=False).astype(int))
    tokens = counts.sum(1)
    return np.add.reduceat(periods * tokens, starts) / np.add.reduceat(tokens, starts), np.add.reduceat(
        counts, starts
    )


def smooth_prevalence(periods: Ints, counts: Floats, at: Ints, kernel: str = "rbf") -> Floats:
    """Shares of shape (len(at), n_topics) from each period's tokens by topic, of shape (n_periods, n_topics).

    The fit is to the square roots of the shares, whose noise is about the same at any level. Each topic gets the
    length scale and signal-to-noise ratio with the greatest marginal likelihood.
    """
    used = counts.sum(1) > 0
    times, counts = _coarsen(periods[used], counts[used])
    tokens = counts.sum(1)
    roots = np.sqrt(counts / tokens[:, None])
    if len(times) < 4:  # too few points to tell signal from noise
        fitted = np.column_stack([np.interp(at, times, column) for column in roots.T])
    else:
        precision = np.sqrt(1 / (np.median(tokens) / tokens + 1 / SATURATION))[:, None]
        mean = np.average(roots, axis=0, weights=precision[:, 0] ** 2)
        fitted, best = np.zeros((len(at), len(mean))), np.full(len(mean), np.inf)
        for length_scale in np.ptp(times) * np.array(LENGTH_SCALES):
            values, basis = np.linalg.eigh(precision * covariance(kernel, times, length_scale) * precision.T)
            rotated = basis.T @ (precision * (roots - mean))
            variances = 1 + np.outer(SIGNAL_TO_NOISE, np.maximum(values, 0))
            costs = (
                len(times) * np.log((1 / variances) @ rotated**2 + 1e-300) + np.log(variances).sum(1)[:, None]
            )
            choice, cost = costs.argmin(0), costs.min(0)
            weights = precision * (basis @ (rotated * SIGNAL_TO_NOISE[choice] / variances[choice].T))
            curves = mean + covariance(kernel, times, length_scale, at.astype(float)) @ weights
            fitted, best = np.where(cost < best, curves, fitted), np.minimum(cost, best)
    shares = np.maximum(fitted, 0) ** 2 + FLOOR
    return np.asarray(shares / shares.sum(1, keepdims=True))
