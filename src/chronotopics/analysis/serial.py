"""What a term in time owes to periods that resemble their neighbours.

A topic's share wanders, so a step at almost any date would stand out from periods that were taken as independent.
The periods' mean residuals are modelled as noise plus an autoregressive process. A contrast's variance is averaged
over that process's size and memory, by their restricted likelihood.
"""

import numpy as np
from scipy.special import softmax

from chronotopics.analysis.units import indicators
from chronotopics.arrays import Floats, Ints

MAX_BINS = 300
MEMORIES = (1e-6, 1 / 50, 1 / 12, 1 / 3, 2)  # of the span
SIGNAL_TO_NOISE = np.logspace(-2, 4, 13)
IN_TIME = 0.1  # a direction of the design with this much of its variance between periods is given no residual


def serial_variances(
    basis: Floats, residuals: Floats, periods: Ints, directions: Floats
) -> tuple[Floats, Floats]:
    """Variances and their degrees of freedom, (n_contrasts, n_outcomes), of `directions` in the orthonormal `basis`."""
    n_bins = min(MAX_BINS, periods.max() + 1)
    members = indicators(periods * n_bins // (periods.max() + 1)).T
    roots = np.sqrt(members.sum(1))[:, None]
    design, means = members @ basis / roots, members @ residuals / roots
    left, sizes, _ = np.linalg.svd(design)
    free, pulls = left[:, (sizes**2 > IN_TIME).sum() :], design @ directions.T
    n_free = free.shape[1]
    if not n_free:
        return np.zeros((len(directions), means.shape[1])), np.full((len(directions), means.shape[1]), np.inf)
    distances = np.abs(np.subtract.outer(*[np.linspace(0, 1, n_bins)] * 2))
    centring, scores, variances = roots / np.sqrt(np.mean(roots**2)) * (np.eye(n_bins) - 1 / n_bins), [], []
    for memory in MEMORIES:
        signal = centring @ np.exp(-distances / memory) @ centring.T
        values, vectors = np.linalg.eigh(free.T @ signal @ free)
        spreads = 1 + np.outer(SIGNAL_TO_NOISE, values.clip(0))
        noise = (1 / spreads @ (vectors.T @ free.T @ means) ** 2).clip(1e-100) / n_free
        scores.append(-np.log(spreads).sum(1)[:, None] - n_free * np.log(noise))
        factors = (pulls**2).sum(0) + np.outer(SIGNAL_TO_NOISE, (pulls * (signal @ pulls)).sum(0))
        variances.append(factors[:, :, None] * noise[:, None])
    posterior, each = softmax(np.concatenate(scores) / 2, axis=0)[:, None], np.concatenate(variances) + 1e-100
    middle = (posterior * np.log(each)).sum(0)
    doubt = (posterior * (np.log(each) - middle) ** 2).sum(0)
    # The logarithm of a chi-squared variable with f degrees of freedom has a variance of about 2 / f.
    return np.exp(middle), 2 / (doubt + 2 / n_free)
