"""Planted corpora whose documents are pieces of sources, each with its own subjects and pet words."""

from dataclasses import replace
from typing import Any

import numpy as np

from chronotopics.arrays import Ints
from chronotopics.corpus.planted import Planted, draw_documents, plant

FOCUS = 15.0  # the Dirichlet concentration of a source's subjects around those of its period
HABIT = 0.3  # the standard deviation of a source's log weight on a word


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
