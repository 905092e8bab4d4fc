"""The prior on mixtures, α_tk = α0 · rate_tk / Σ rate_t, and how it is learned.

This is Minka's fixed point for a Dirichlet ("Estimating a Dirichlet distribution", 2000), with time in it. A topic's
rate follows the number of times that documents drew it from the prior, smoothed as a word's rate is.
"""

from typing import Any

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import simd
from chronotopics.temporal.smoother import SCALES, Smoother, WordPrior

EVEN_SHARE = 0.01  # so that the prior is never zero
CELLS = (*SCALES, 144)  # finer than wording, so that the prior can step from one period to the next


def draws(tokens: Any, alpha: Any) -> Any:
    """About α (ψ(α + n) - ψ(α)): how often a document with n tokens of a topic drew it. For any library's arrays."""
    return tokens / (alpha + tokens) + alpha * np.log(1 + tokens / (alpha + 0.5))


def alpha_of(rates: Floats, alpha0: float) -> Floats:
    """For rates of shape (n_periods, n_topics)."""
    shares = rates / rates.sum(1, keepdims=True)
    return np.asarray(alpha0 * ((1 - EVEN_SHARE) * shares + EVEN_SHARE / rates.shape[1]))


def smooth_rates(periods: Ints, period_draws: Floats, kernel: str) -> Floats:
    """Each topic is a word of one topic here. So a period with few draws keeps close to its neighbours."""
    n_topics = period_draws.shape[1]
    smoother = Smoother.on(periods, periods, period_draws.sum(1), kernel, cells=CELLS)
    counts = simd.padded(period_draws[..., None].astype(np.float32) + np.float32(1e-9))
    variances = np.repeat(np.power(CELLS, -0.5)[:, None], counts.shape[2], axis=1)
    one_each = WordPrior(np.ones(n_topics, np.float32), n_topics)
    return smoother.rates(counts, counts.sum(1), one_each, variances)[0][..., 0].astype(float)
