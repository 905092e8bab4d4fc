"""How fast each topic's wording turns over, read from the fitted topics."""

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.knots import interpolate
from chronotopics.model.topics import TopicModel

N_DATES = 8
LEAST_CHANGE = 1e-5  # anything less is rounding


def usage_quantiles(model: TopicModel, quantiles: Floats) -> Ints:
    """The periods by which each topic had had those shares of its text, of shape (n_topics, n_quantiles)."""
    used = np.cumsum(model.period_counts + 1e-12, axis=0)
    return model.periods[[np.searchsorted(column, quantiles * column[-1]) for column in used.T],]


def topic_at(model: TopicModel, topic: int, periods: Ints) -> Floats:
    """(n_periods, n_words)."""
    return interpolate(model.rates(topics=topic), model.knots, periods)


def half_lives(model: TopicModel) -> Floats:
    """In periods, the time in which half of a topic's wording is replaced; NaN for a topic that never moves.

    Two dates share Σ min(β, β') of the wording. An exponential decay is fitted to that, over pairs of dates within
    the topic's own life, so a half-life longer than the corpus is an extrapolation.
    """
    found, (first, second) = np.full(model.n_topics, np.nan), np.triu_indices(N_DATES, 1)
    for topic, dates in enumerate(usage_quantiles(model, (np.arange(N_DATES) + 0.5) / N_DATES)):
        dates = dates if np.ptp(dates) else np.linspace(model.periods[0], model.periods[-1], N_DATES)
        wording = topic_at(model, topic, dates)
        lost = np.abs(wording[first] - wording[second]).sum(1, dtype=float) / 2
        if lost.max() > LEAST_CHANGE:
            found[topic] = (dates[second] - dates[first]).sum() / -np.log2(np.maximum(1 - lost, 1e-6)).sum()
    return found
