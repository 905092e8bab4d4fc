"""Topics and prevalence for periods after a model's last."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from chronotopics.arrays import Floats, Ints
from chronotopics.model.tables import DORMANT_SHARE
from chronotopics.model.topics import TopicModel
from chronotopics.temporal.changepoints import local_noise
from chronotopics.temporal.extrapolation import extrapolate
from chronotopics.temporal.prevalence import FLOOR, MAX_POINTS, SATURATION

MIN_PERIODS = 5
RECENT = 10  # a coming period is taken to be as large, and as noisy, as this many before it
FIRST_RETURN, FULL_RETURN = 0.05, 0.5  # the weight of a topic's average wording: at once, and in the long run


class Band(NamedTuple):
    middle: Floats
    low: Floats
    high: Floats


def _band(middle: Floats, roots: Floats, deviations: Floats, level: float, n_points: int) -> Band:
    margin = stats.t.ppf((1 + level) / 2, n_points - 1) * deviations
    low, high = ((roots + side * margin).clip(0, 1) ** 2 for side in (-1, 1))
    return Band(middle, np.minimum(low, middle), np.maximum(high, middle))


def _present_state(model: TopicModel, topic: int, periods: Ints) -> slice:
    """The periods since the topic's last birth or death, if they are enough. The step says nothing of its pace."""
    alive = model.alive_at(periods)
    if alive is None:
        return slice(None)
    turns = np.flatnonzero(np.diff(alive[:, topic])) + 1
    return slice(turns[-1] if len(turns) and len(periods) - turns[-1] >= MIN_PERIODS else 0, None)


def forecast_prevalence(model: TopicModel, periods: Ints, level: float) -> Band:
    """(n_periods, n_topics): the share of each period's own text, so the band includes the noise of a period."""
    used = np.flatnonzero(model.period_counts.sum(1))[-MAX_POINTS:]
    times, tokens = model.periods[used].astype(float), model.period_counts[used].sum(1)
    usual, found = np.median(tokens) / tokens + 1 / SATURATION, []
    for topic, series in enumerate(np.sqrt(model.period_counts[used] / tokens[:, None]).T):
        since = _present_state(model, topic, model.periods[used])
        noise = local_noise(series[since], usual[since]) + 1e-12
        future = float(np.median(noise[-RECENT:]))
        found.append(extrapolate(times[since], series[since, None], noise, periods.astype(float), future))
    roots, deviations = np.concatenate(found, axis=2)
    middle = roots.clip(0) ** 2 + FLOOR
    band = _band(middle / middle.sum(1, keepdims=True), roots, deviations, level, len(used))
    # A dead topic's share is held down by its prior, so its past is too quiet to go by.
    if model.alive is not None:
        dead = ~model.alive[-1]
        band.low[:, dead] = 0
        band.high[:, dead] = np.maximum(band.high[:, dead], DORMANT_SHARE / model.n_topics)
    return band


def forecast_topics(model: TopicModel, period: int) -> Floats:
    """(n_topics, n_words): the last wording, fading towards the average as the period is further off."""
    kept = np.exp(-(period - model.periods[-1]) / np.ptp(model.periods))
    weight = FULL_RETURN - (FULL_RETURN - FIRST_RETURN) * kept
    return np.asarray((1 - weight) * model.rates(knots=-1).T + weight * model.average_topics)


def forecast_words(model: TopicModel, periods: Ints, words: Ints, level: float) -> Band:
    """(n_periods, n_topics, n_chosen): the probability of `words` (n_topics, n_chosen) in their topics."""
    topics = np.arange(model.n_topics)[:, None]
    middle = np.stack([forecast_topics(model, period)[topics, words] for period in periods])
    if model.expected_counts is None or len(model.knots) < MIN_PERIODS:
        return Band(middle, *np.full((2, *middle.shape), np.nan))
    times, found = model.knots.astype(float), []
    for topic, tokens in enumerate(model.expected_counts.sum(1, dtype=float).T + 1e-6):
        roots = np.sqrt(model.expected_counts[:, words[topic], topic] / tokens[:, None])
        noise = np.median(tokens) / tokens + 1 / SATURATION
        since = _present_state(model, topic, model.knots)
        found.append(extrapolate(times[since], roots[since], noise[since], periods.astype(float), 0))
    roots, deviations = np.stack(found, axis=2)
    return _band(middle, roots, deviations, level, len(times))
