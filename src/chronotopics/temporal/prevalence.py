"""Smooth each topic's share of the text over time, with a Gaussian process fitted to the raw shares."""

import numpy as np
from scipy.linalg.lapack import dpstrf

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.temporal.kernels import covariance
from chronotopics.temporal.lifetimes import alive_at

MAX_POINTS = 300
LENGTH_SCALES = (1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32)  # of the span
SIGNAL_TO_NOISE = np.logspace(-3, 4, 22)
SATURATION = 3.0  # periods differ for reasons of their own, so more text than this many medians adds little
FLOOR = 1e-6
LONG_GAP, LONG_GAP_SHARE = 10, 0.1  # a gap is long past this many median gaps, and this share of the rest
BURST_SIGMAS, BURST_JUMP, BURST_PERIODS = 8.0, 0.25, 20


def _coarsen(times: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Merge runs of periods until few enough are left for an exact fit."""
    starts = np.unique(np.linspace(0, len(times), MAX_POINTS, endpoint=False).astype(int))
    tokens = counts.sum(1)
    centres = np.add.reduceat(times * tokens, starts) / np.add.reduceat(tokens, starts)
    return centres, np.add.reduceat(counts, starts)


def _spectrum(matrix: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues, and F with orthogonal columns and F Fᵀ = `matrix`. A smooth kernel has few that are not 0."""
    triangle, pivots, rank, _ = dpstrf(matrix, lower=True)
    root = np.tril(triangle[:, :rank])[np.argsort(pivots)]
    values, rotation = np.linalg.eigh(root.T @ root)
    return np.maximum(values, 0), root @ rotation


def _regress(times: Floats, counts: Floats, at: Floats, kernel: str, topics: Bools) -> Floats:
    """Square roots of the shares of some topics, whose noise is about the same at any level.

    Each topic gets the length scale and signal-to-noise ratio with the greatest marginal likelihood.
    """
    times, counts = _coarsen(times, counts)
    tokens = counts.sum(1)
    roots = np.sqrt(counts[:, topics] / tokens[:, None])
    if len(times) < 4:  # too few points to tell signal from noise
        return np.column_stack([np.interp(at, times, column) for column in roots.T])
    precision = np.sqrt(1 / (np.median(tokens) / tokens + 1 / SATURATION))[:, None]
    mean = np.average(roots, axis=0, weights=precision[:, 0] ** 2)
    scaled = precision * (roots - mean)
    fitted, best = np.zeros((len(at), len(mean))), np.full(len(mean), np.inf)
    for length_scale in np.ptp(times) * np.array(LENGTH_SCALES):
        values, factor = _spectrum(precision * covariance(kernel, times, length_scale) * precision.T)
        rotated, variances = factor.T @ scaled, 1 + np.outer(SIGNAL_TO_NOISE, values)
        shrinkage = SIGNAL_TO_NOISE[:, None] / variances
        unexplained = np.maximum((scaled**2).sum(0) - shrinkage @ rotated**2, 1e-300)
        costs = len(times) * np.log(unexplained) + np.log(variances).sum(1)[:, None]
        choice, cost = costs.argmin(0), costs.min(0)
        weights = precision * SIGNAL_TO_NOISE[choice] * (scaled - factor @ (rotated * shrinkage[choice].T))
        curves = mean + covariance(kernel, times, length_scale, at) @ weights
        fitted, best = np.where(cost < best, curves, fitted), np.minimum(cost, best)
    return np.maximum(fitted, 0)


def _regress_lives(times: Floats, counts: Floats, alive: Bools, seen: Bools, kernel: str) -> Floats:
    """Each topic's curve is fitted to the `seen` periods of its own life, so that a birth is not smeared."""
    roots, (lives, which) = np.zeros(counts.shape), np.unique(alive, axis=1, return_inverse=True)
    for index, life in enumerate(lives.T):
        if (rows := life & seen).any():
            topics = which.ravel() == index
            roots[np.ix_(life, topics)] = _regress(times[rows], counts[rows], times[life], kernel, topics)
    return roots


def _without_long_gaps(periods: Ints) -> Floats:
    """A clock on which a long silence is short, so that it does not set the length scales."""
    gaps = np.diff(periods)
    usual = LONG_GAP * np.median(gaps) if len(gaps) else 0
    return np.cumsum([0.0, *np.minimum(gaps, max(usual, LONG_GAP_SHARE * gaps[gaps <= usual].sum()))])


def _bursts(counts: Floats, roots: Floats) -> Bools:
    """Periods that differ from the curve by much, and by far more than their amount of text can explain."""
    tokens = counts.sum(1, keepdims=True)
    surprise = tokens * (np.sqrt(counts / tokens) - roots) ** 2
    usual = np.sort(surprise.mean(1))[: len(counts) - len(counts) // BURST_PERIODS].mean()
    far = (surprise > BURST_SIGMAS**2 * usual) & (counts / tokens - roots**2 > BURST_JUMP)
    return np.asarray(far.any(1))


def smooth_prevalence(
    periods: Ints, counts: Floats, at: Ints, kernel: str = "rbf", alive: Bools | None = None
) -> Floats:
    """Shares of shape (len(at), n_topics) from each period's tokens by topic, of shape (n_periods, n_topics).

    The curve is fitted where there are documents, and is straight in between. A burst keeps its raw shares.
    `alive` is like `counts`, and a topic has next to nothing where it is False.
    """
    used, alive = counts.sum(1) > 0, np.ones(counts.shape, bool) if alive is None else alive
    living = alive_at(alive, periods, at)
    periods, counts, alive = periods[used], counts[used], alive[used]
    clock = _without_long_gaps(periods)
    roots = _regress_lives(clock, counts, alive, np.ones(len(clock), bool), kernel)
    if (bursts := _bursts(counts, roots)).any():
        roots = _regress_lives(clock, counts, alive, ~bursts, kernel)
    shares = np.column_stack([np.interp(at, periods, column) for column in roots.T**2]) + FLOOR
    at_burst = np.isin(at, periods[bursts])
    shares[at_burst] = counts[np.searchsorted(periods, at[at_burst])] + FLOOR
    shares[~living] = FLOOR
    return np.asarray(shares / shares.sum(1, keepdims=True))
