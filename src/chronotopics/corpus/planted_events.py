"""Planted corpora in which something happens at a known date or to a known group, for tests and benchmarks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Ints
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


def plant_groups(
    effect: float, in_turns: bool, n_docs: int = 3000, seed: int = 0
) -> tuple[Planted, Ints, Ints]:
    """Five topics with strong trends; each document's source; and its group, 0 or 1.

    Group 1 multiplies the odds of topic 0 by `effect`. It either gains ground over time, or holds the floor
    `in_turns`, one source a period, each turn with leanings of its own.
    """
    rng, n_sources, n_topics = np.random.default_rng([seed, 2]), 160, 5
    smooth = plant(1, 300, n_topics, n_sources, drift=0.3, sway=0.8, seed=seed)
    dates = np.arange(n_sources) if in_turns else np.arange(n_sources) // 8 * 8
    odds = smooth.prevalence[dates]
    if in_turns:
        turns = np.cumsum(rng.random(n_sources) < 1 / 8)
        groups = turns % 2
        odds *= np.exp(0.2 * rng.standard_normal((n_sources, n_topics)))[turns]
    else:
        groups = (rng.random(n_sources) < 0.05 + 0.9 * dates / n_sources).astype(np.int64)
    odds[groups == 1, 0] *= effect
    subjects = np.array([rng.dirichlet(30 * row / row.sum()) for row in odds]) + 1e-6
    sources = rng.integers(n_sources, size=n_docs)
    drawn = draw_documents(smooth.topics[dates], subjects, sources, np.full(n_docs, 60), 1.0, rng)
    return replace(drawn, times=sources if in_turns else sources // 8), sources, groups[sources]
