"""Planted corpora whose documents are pieces of sources, each with its own subjects and pet words."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.arrays import Ints
from chronotopics.corpus.planted import Planted, draw_documents, plant

FOCUS = 15.0  # the Dirichlet concentration of a source's subjects around those of its period
HABIT = 0.3  # the standard deviation of a source's log weight on a word


def plant_clusters(
    n_clusters: int, n_treated: int, effect: float = 0.0, boost: float = 1.0, seed: int = 0
) -> tuple[Planted, pd.DataFrame]:
    """Five topics, and each document's `source`, `cluster` and whether it is `treated` (0 or 1).

    A cluster has its own subjects and pet words, and a source in each of 12 periods. Treatment moves a share of
    `effect` from topic 1 to topic 0, and multiplies the weight of topic 0's fifth commonest word by `boost`.
    """
    rng, n_periods, n_topics, pieces = np.random.default_rng([seed, 3]), 12, 5, 6
    plain = plant(1, 500, n_topics, n_periods, drift=0.5, seed=seed)
    treated = (np.arange(n_clusters) < n_treated).astype(int)
    means = 1 / n_topics + effect * np.outer(treated, [1, -1, 0, 0, 0])
    leanings = np.array([rng.dirichlet(4 * FOCUS * row) for row in means])
    subjects = np.array([rng.dirichlet(2 * FOCUS * row) for row in leanings.repeat(n_periods, 0)]) + 1e-6
    habits = np.exp(HABIT * rng.standard_normal((n_clusters, 1, 1, plain.topics.shape[2])))
    topics = plain.topics * habits
    topics[:n_treated, :, 0, np.argsort(-plain.topics.mean(0)[0])[4]] *= boost
    topics = (topics / topics.sum(3, keepdims=True)).reshape(len(subjects), n_topics, -1)
    sources = np.arange(len(subjects)).repeat(pieces)
    drawn = draw_documents(topics, subjects, sources, np.full(len(sources), 80), 1.0, rng)
    clusters = sources // n_periods
    columns = pd.DataFrame({"source": sources, "cluster": clusters, "treated": treated[clusters]})
    return replace(drawn, times=sources % n_periods, topics=plain.topics, prevalence=subjects), columns


def plant_sources(n_sources: int, *sizes: int, seed: int = 0, **options: Any) -> tuple[Planted, Ints]:
    """`plant`'s corpus, and each document's source. The truths stay those of the periods."""
    plain = plant(*sizes, seed=seed, **options)
    rng = np.random.default_rng([seed, n_sources])
    n_periods, _, n_words = plain.topics.shape
    dates = np.arange(n_sources) * n_periods // n_sources
    topics = plain.topics[dates] * np.exp(HABIT * rng.standard_normal((n_sources, 1, n_words)))
    topics /= topics.sum(2, keepdims=True)
    subjects = np.array([rng.dirichlet(FOCUS * shares) for shares in plain.prevalence[dates]]) + 1e-6
    sources, lengths = rng.integers(n_sources, size=len(plain.times)), plain.counts.sum(1)
    drawn = draw_documents(topics, subjects, sources, lengths, 1.0, rng)
    return replace(drawn, times=dates[sources], topics=plain.topics, prevalence=plain.prevalence), sources
