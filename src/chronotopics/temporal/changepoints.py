"""Find steps in noisy series that also change smoothly.

A series is a level, plus a Gaussian process, plus noise of known size. The evidence for a step is its log Bayes
factor, with the process's kind and size summed out, so a quick but smooth change is not taken for one.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter, uniform_filter1d

from chronotopics.arrays import Floats
from chronotopics.temporal.kernels import spectrum

TRENDS = (("rbf", 1 / 3), ("rbf", 1 / 8), ("rbf", 1 / 20), ("brownian", 1.0))  # with shares of the span
SIGNAL_TO_NOISE = np.logspace(-2, 4, 10)
MIN_POINTS = 8
MIN_STRETCH = 2  # points between steps, and beyond the outer ones: a single odd period is not a change
MAX_STEPS = 12
LEAST_EVIDENCE = 3.0  # in nats, beyond the logarithm of the number of dates tried
NOISE_WINDOW = 21
_MEDIAN_OF_CHI_SQUARED = 0.455


def roughness(series: Floats, variances: Floats) -> Floats:
    """Squared second differences of (n_times, n_series), over what noise with `variances` (n_times,) would give."""
    due = variances[:-2] + 4 * variances[1:-1] + variances[2:]
    return np.asarray(np.diff(series, 2, axis=0) ** 2 / due[:, None])


def local_noise(series: Floats, variances: Floats) -> Floats:
    """`variances` of one series, scaled to its roughness: overall, or nearby where that is greater."""
    rough = np.pad(roughness(series[:, None], variances)[:, 0], 1, mode="edge")
    size = min(NOISE_WINDOW, len(rough))
    typical = median_filter(rough, size, mode="reflect") / _MEDIAN_OF_CHI_SQUARED
    rough = np.minimum(rough, 5 * typical)  # a step is not noise
    nearby = uniform_filter1d(rough, size, mode="reflect")
    return np.asarray(variances * np.maximum(nearby, rough.mean()))


def without_spikes(series: Floats, deviations: Floats) -> Floats:
    """Pull each point to within two deviations of the median of three, which leaves a step as it is."""
    middle = median_filter(series, (3, 1), mode="nearest")
    middle[0], middle[-1] = middle[1], middle[-2]
    return np.asarray(np.clip(series, middle - 2 * deviations, middle + 2 * deviations))


class StepScan:
    """For series at `times` whose noise has `variances`. A step at b lies between points b - 1 and b.

    A *hypothesis* is a trend with a ratio of signal to noise. Arrays have those on their first axis.
    """

    def __init__(self, times: Floats, variances: Floats) -> None:
        self.scale, self.trends, determinants = 1 / np.sqrt(variances)[:, None], [], []
        for kernel, length in TRENDS:
            # With the process, the precision of the scaled series is I - F diag(shrinkage) Fᵀ.
            values, factor = spectrum(
                kernel, times, length * float(np.ptp(times)), self.scale * np.sqrt(np.median(variances))
            )
            ratios = 1 + np.outer(SIGNAL_TO_NOISE, values)
            self.trends.append((factor, self._onto_steps(factor).T, SIGNAL_TO_NOISE[:, None] / ratios))
            determinants.append(np.log(ratios).sum(1))
        self.log_determinants, self.lengths = np.concatenate(determinants), self._onto_steps(self.scale)[:, 0]
        self.sizes = self.lengths - np.vstack([shrinkage @ steps**2 for _, steps, shrinkage in self.trends])

    def _onto_steps(self, columns: Floats) -> Floats:
        """Their products with each scaled step. The step at 0 is the level."""
        return np.cumsum((self.scale * columns)[::-1], axis=0)[::-1]

    def _overlaps(self, step: int) -> Floats:
        """Of one step with each, under the precision."""
        explained = np.vstack([(shrinkage * steps[:, step]) @ steps for _, steps, shrinkage in self.trends])
        return np.asarray(self.lengths[np.maximum(step, np.arange(len(self.lengths)))] - explained)

    def evidence(self, series: Floats) -> Callable[[Sequence[int]], Floats]:
        """Given the known steps, that for one more at each point. Like `series`, (n_times, n_series)."""
        prior, scaled = (np.ptp(series, axis=0) / 2) ** 2, self.scale * (series - series.mean(0))
        along_steps, explained, overlaps_of = [], [], cache(self._overlaps)
        for factor, steps, shrinkage in self.trends:
            rotated = factor.T @ scaled
            along_steps.append(steps.T @ (shrinkage[:, :, None] * rotated))
            explained.append(shrinkage @ rotated**2)
        all_pulls = self._onto_steps(scaled) - np.concatenate(along_steps)
        fits = np.concatenate(explained) - (scaled**2).sum(0) - self.log_determinants[:, None]

        @cache
        def beside(given: tuple[int, ...]) -> Floats:
            # Take out the level and the known steps, whose sizes are free.
            overlaps = np.stack([overlaps_of(step) for step in given], axis=1)
            root = np.linalg.cholesky(overlaps[:, :, given])
            inverse = np.linalg.inv(root)
            overlaps, taken = inverse @ overlaps, inverse @ all_pulls[:, given]
            pulls, sizes = all_pulls - overlaps.mT @ taken, (self.sizes - (overlaps**2).sum(1)).clip(0)
            volume = np.log(np.diagonal(root, axis1=1, axis2=2)).sum(1, keepdims=True)
            flat, spread = (fits + (taken**2).sum(1)) / 2 - volume, 1 + sizes[:, :, None] * prior
            return np.asarray(
                _log_sum(flat[:, None] + (pulls**2 * prior / spread - np.log(spread)) / 2) - _log_sum(flat)
            )

        return lambda known: beside((0, *sorted(known)))


def _log_sum(logs: Floats) -> Floats:
    """Over the first axis. SciPy's `logsumexp` takes several times as long."""
    top = logs.max(0)
    return np.asarray(top + np.log(np.exp(logs - top).sum(0)))


def choose_steps(
    evidence: Callable[[Sequence[int]], Floats], n_points: int, least: float, n_edges: int = 1
) -> dict[int, Floats]:
    """Steps that each have `least` evidence given the others, with the evidence for every place of each.

    One step too many is tried, because either edge of a short episode is convincing only beside the other. Of the
    `n_edges` likeliest, it is the one with the best partner.
    """

    def scores(known: Sequence[int]) -> Floats:
        edges = np.array([0, *known, n_points])
        crowded = np.abs(np.arange(n_points)[:, None] - edges).min(1) < MIN_STRETCH
        return np.where(crowded, -np.inf, evidence(known))

    steps: list[int] = []
    doubtful = 0
    while doubtful < 2 and len(steps) < MAX_STEPS and np.isfinite((now := scores(steps)).max()):
        peaks = np.flatnonzero(np.isfinite(now) & (now == maximum_filter1d(now, 3)))
        edges = peaks[np.argsort(-now[peaks], kind="stable")[:n_edges]].tolist()
        has_choice = now.max() < least and not doubtful and len(edges) > 1
        steps.append(max(edges, key=lambda edge: scores([*steps, edge]).max()) if has_choice else edges[0])
        doubtful = doubtful + 1 if now.max() < least else 0
    del steps[len(steps) - doubtful :]
    while steps:
        curves = []
        for index in range(len(steps)):
            curves.append(scores(steps[:index] + steps[index + 1 :]))
            steps[index] = int(curves[-1].argmax())
        weakest = int(np.argmin([curve.max() for curve in curves]))
        if curves[weakest].max() >= least:
            return dict(sorted(zip(steps, curves, strict=True), key=lambda pair: pair[0]))
        del steps[weakest]
    return {}


def steps_in(
    times: Floats, series: Floats, variances: Floats, least: float = LEAST_EVIDENCE, n_edges: int = 1
) -> dict[int, Floats]:
    """`choose_steps` for one series."""
    evidence = StepScan(times, variances).evidence(
        without_spikes(series[:, None], np.sqrt(variances)[:, None])
    )
    return choose_steps(lambda known: evidence(known)[:, 0], len(times), least + np.log(len(times)), n_edges)


def plausible_places(curve: Floats, level: float = 0.9) -> tuple[int, int]:
    """The first and last of the likeliest places that together hold `level` of the posterior, near the best."""
    best = int(curve.argmax())
    places = np.arange(max(best - NOISE_WINDOW // 2, 0), min(best + NOISE_WINDOW // 2 + 1, len(curve)))
    places = places[np.argsort(-curve[places], kind="stable")]
    mass = np.cumsum(np.exp(curve[places] - curve[best]))
    chosen = places[: np.searchsorted(mass, level * mass[-1]) + 1]
    return int(chosen.min()), int(chosen.max())
