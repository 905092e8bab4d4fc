"""Decompose the pooled tensor by the method that the settings name, and keep its iterations."""

from dataclasses import dataclass

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import SAMPLE_TOKENS, Corpus
from chronotopics.decompose import METHODS
from chronotopics.decompose.als import MANY_TOPICS
from chronotopics.decompose.base import Problem
from chronotopics.moments.pooled import PooledMoments
from chronotopics.moments.second import EmpiricalSecondMoment
from chronotopics.settings import ModelSettings

MAX_FRAMES, FEW_FRAMES = 60, 6  # each frame's residual costs as much as an iteration


@dataclass(frozen=True)
class Decomposition:
    method: str
    vectors: Floats  # V
    iterations: Ints  # the numbers of the iterations that were kept
    iterates: Floats  # V at each of those


def decompose(corpus: Corpus, pooled: PooledMoments, settings: ModelSettings) -> Decomposition:
    if settings.n_topics == 1:
        return Decomposition(settings.method, np.ones((1, 1)), np.zeros(1, int), np.ones((1, 1, 1)))
    documents = None
    if settings.method == "stgd":
        sample = corpus.replace(weights=pooled.weights).sample(SAMPLE_TOKENS)
        documents = EmpiricalSecondMoment.of(sample, settings.alpha0, pooled.era_starts)
    seen: list[Floats] = []
    problem = Problem(pooled.tensor, pooled.whitening, documents, settings.theta)
    vectors = METHODS[settings.method](
        problem, settings.generator("decompose"), lambda now: seen.append(now.copy())
    )
    seen = seen or [vectors]
    # Most of the movement is early, so frames thin out as the iterations go on.
    n_frames = MAX_FRAMES if settings.n_topics <= MANY_TOPICS else FEW_FRAMES
    kept = np.unique(
        (np.geomspace(MAX_FRAMES / 4, MAX_FRAMES / 4 + len(seen) - 1, n_frames) - MAX_FRAMES / 4).round()
    )
    return Decomposition(
        settings.method, vectors, kept.astype(int), np.array([seen[int(each)] for each in kept])
    )
