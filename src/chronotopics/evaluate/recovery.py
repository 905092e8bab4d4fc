"""Distances to known topics."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from chronotopics.arrays import Floats, Ints


def match_topics(truth: Floats, found: Floats) -> tuple[Ints, float]:
    """The found topic for each true one, and their mean total-variation distance.

    Both are (..., n_topics, n_words), and one matching serves all times.
    """
    n_true = truth.shape[-2]
    distances = np.stack([np.abs(found - truth[..., [topic], :]).sum(-1) / 2 for topic in range(n_true)])
    cost = distances.reshape(n_true, -1, found.shape[-2]).mean(1)
    rows, columns = linear_sum_assignment(cost)
    return columns, float(cost[rows, columns].mean())
