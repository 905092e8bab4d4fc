"""Planted corpora in which something happens at a known date, for tests and benchmarks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chronotopics.corpus.planted import Planted, draw_documents, plant


class PlantedEvent(NamedTuple):
    kind: str  # birth, death, rise, fall or wording
    topic: int
    period: int  # the first of the new state


def plant_events(
    events: Sequence[PlantedEvent],
    n_docs: int = 4000,
    n_words: int = 600,
    n_topics: int = 6,
    n_periods: int = 40,
    *,
    drift: float = 0.5,
    sway: float = 0.3,
    factor: float = 2.5,
    jump: float = 1.0,
    jitter: float = 0.0,
    seed: int = 0,
) -> Planted:
    """Smooth change as in `plant`, with `events` on top.

    A rise or fall changes a topic's odds by `factor`. A break in wording adds noise of deviation `jump` to its
    words' log weights. With `jitter`, every period has such noise of its own, in words and in prevalence.
    """
    smooth = plant(n_periods, n_words, n_topics, n_periods, drift=drift, sway=sway, seed=seed)
    rng, topics, prevalence = np.random.default_rng([seed, 1]), smooth.topics, smooth.prevalence
    for kind, topic, period in events:
        if kind == "wording":
            topics[period:, topic] *= np.exp(jump * rng.standard_normal(n_words))
        elif kind == "birth":
            prevalence[:period, topic] = 1e-9
        else:
            prevalence[period:, topic] *= {"death": 1e-9, "rise": factor, "fall": 1 / factor}[kind]
    for values in (topics, prevalence):
        values *= np.exp(jitter * rng.standard_normal(values.shape))
        values /= values.sum(-1, keepdims=True)
    return draw_documents(
        topics, prevalence, rng.integers(n_periods, size=n_docs), 3 + rng.poisson(77, n_docs), 1.0, rng
    )
