"""Topics and prevalence for periods after a model's last."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from chronotopics.arrays import Floats, Ints
from chronotopics.model.topics import TopicModel
from chronotopics.temporal.changepoints import local_noise
from chronotopics.temporal.extrapolation import extrapolate
from chronotopics.temporal.prevalence import MAX_POINTS, relative_noise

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


def _since(steps: Ints, times: Floats) -> slice:
    """The times since a topic's last step, if they are enough. The step says nothing of its pace."""
    first = int(np.searchsorted(times, steps[-1])) if len(steps) else 0
    return slice(first if len(times) - first >= MIN_PERIODS else 0, None)


def forecast_shares(
    times: Ints, counts: Floats, tokens: Floats, steps: list[Ints], periods: Ints, level: float
) -> Band:
    """(n_periods, n_columns): the share of each period's own text, so the band includes the noise of a period."""
    used = np.flatnonzero(tokens)[-MAX_POINTS:]
    past, usual, found = times[used].astype(float), relative_noise(tokens[used]), []
    for series, own in zip(np.sqrt(counts[used] / tokens[used, None]).T, steps, strict=True):
        since = _since(own, past)
        noise = local_noise(series[since], usual[since]) + 1e-12
        future = float(np.median(noise[-RECENT:]))
        found.append(extrapolate(past[since], series[since, None], noise, periods.astype(float), future))
    roots, deviations = np.concatenate(found, axis=2)
    return _band(roots.clip(0, 1) ** 2, roots, deviations, level, len(used))


def forecast_wording(model: TopicModel, period: int) -> Floats:
    """(n_components, n_words): the last wording, fading towards the average as the period is further off."""
    kept = np.exp(-(period - model.periods[-1]) / np.ptp(model.periods))
    weight = FULL_RETURN - (FULL_RETURN - FIRST_RETURN) * kept
    return np.asarray((1 - weight) * model.wording[-1].T + weight * model.average_wording)


def forecast_words(model: TopicModel, periods: Ints, words: Ints, steps: list[Ints], level: float) -> Band:
    """(n_periods, n_topics, n_chosen): the probability of `words` (n_topics, n_chosen) in their topics."""
    topics = np.arange(model.n_topics)[:, None]
    middle = np.stack([forecast_wording(model, period)[topics, words] for period in periods])
    if model.expected_counts is None or len(model.knots) < MIN_PERIODS:
        return Band(middle, *np.full((2, *middle.shape), np.nan))
    times, found = model.knots.astype(float), []
    for topic, tokens in enumerate(model.expected_counts.sum(1, dtype=float).T[: model.n_topics] + 1e-6):
        roots = np.sqrt(model.expected_counts[:, words[topic], topic] / tokens[:, None])
        noise, since = relative_noise(tokens), _since(steps[topic], times)
        found.append(extrapolate(times[since], roots[since], noise[since], periods.astype(float), 0))
    roots, deviations = np.stack(found, axis=2)
    # The model's wording and the words' own paths are two forecasts, and either may be the right one.
    return _band(middle, roots, np.hypot(deviations, roots - np.sqrt(middle)), level, len(times))
