"""Fit part of a corpus from scratch, and compare two models by how they divide the same text."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from scipy.optimize import linear_sum_assignment

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus
from chronotopics.errors import ChronotopicsWarning
from chronotopics.fitting.fit import fit_model
from chronotopics.inference.estep import run_estep
from chronotopics.model.topics import TopicModel
from chronotopics.progress import log
from chronotopics.settings import ModelSettings

JUDGED_TOKENS = 500_000


@contextmanager
def quietly() -> Iterator[None]:
    """The progress and the assumptions of a refit are not about the user's model."""
    level = log.level
    log.setLevel(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore", category=ChronotopicsWarning):
            yield
    finally:
        log.setLevel(level)


@quietly()
def refit(corpus: Corpus, settings: ModelSettings) -> TopicModel:
    return fit_model(corpus, settings)


def topic_tokens(corpus: Corpus, model: TopicModel) -> Floats:
    """Each document's tokens by topic, in shard order."""
    return corpus.gather(run_estep, *model.posterior())[:, : model.n_topics]


def shared_text(first: Floats, second: Floats) -> tuple[Ints, Floats]:
    """Match topics one to one, given `topic_tokens`. Returns each one's match, and the Dice overlap of their text."""
    common = np.stack([np.minimum(column[:, None], second).sum(0, dtype=float) for column in first.T])
    overlap = 2 * common / (first.sum(0, dtype=float)[:, None] + second.sum(0, dtype=float) + 1e-9)
    rows, matches = linear_sum_assignment(overlap, maximize=True)
    return matches, overlap[rows, matches]
