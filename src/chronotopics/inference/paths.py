"""Topics from the moments alone: still, or moving as Algorithm 1 and a held-out fold decide."""

from collections.abc import Callable

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import HELD_FOLD, N_FOLDS, Corpus
from chronotopics.decompose.stage import Decomposition
from chronotopics.decompose.topics import onto_simplex
from chronotopics.inference.completion import shard_log_likelihood
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.moments.pooled import PooledMoments
from chronotopics.moments.slices import SliceMoments
from chronotopics.progress import log
from chronotopics.settings import ModelSettings
from chronotopics.temporal.per_slice import SeparateSlices, choose_prior, fit_separate_slices, tie_slices
from chronotopics.temporal.shared_frame import TopicPaths, fit_shared_frame

SCORING_TOKENS = 1_000_000


def pooled_paths(pooled: PooledMoments, decomposition: Decomposition) -> TopicPaths:
    """The static topics, as paths that stand still."""
    topics = onto_simplex(pooled.whitening.colouring @ decomposition.vectors, pooled.mean)
    return TopicPaths(np.zeros(1, np.int64), topics[None])


def fold_score(weighted: Corpus, n_topics: int) -> Callable[[Ints, Floats], float]:
    """How well topics at some knots predict the held-out fold."""
    some = weighted.sample(N_FOLDS * SCORING_TOKENS)
    held = some.documents.folds == HELD_FOLD
    judges = some.subset(held) if held.any() else some
    mixing = Mixing(np.zeros(1, np.int64), np.full((1, n_topics), 0.1), 15, 0, 0)

    def score(knots: Ints, topics: Floats) -> float:
        return judges.sum(shard_log_likelihood, TopicTable.of(knots, topics), mixing)

    return score


def shared_frame_paths(
    corpus: Corpus,
    pooled: PooledMoments,
    slices: SliceMoments,
    decomposition: Decomposition,
    settings: ModelSettings,
    frozen: bool = False,
) -> TopicPaths:
    """`frozen` keeps the pooled eigenvectors, and only smooths."""
    if len(slices.bins) == 1:
        return pooled_paths(pooled, decomposition)
    log.info("Algorithm 1 on %d slices", len(slices.bins))
    score = fold_score(corpus.replace(weights=pooled.weights), settings.n_topics)
    return fit_shared_frame(slices, pooled.whitening.matrix, decomposition.vectors, settings, score, frozen)


def separate_periods(corpus: Corpus, settings: ModelSettings, pooled: PooledMoments) -> SeparateSlices:
    return fit_separate_slices(corpus.replace(weights=pooled.weights), settings)


def per_slice_paths(
    corpus: Corpus, settings: ModelSettings, pooled: PooledMoments, slices: SeparateSlices
) -> TopicPaths:
    weighted = corpus.replace(weights=pooled.weights)
    return tie_slices(slices, choose_prior(weighted, settings, fold_score(weighted, settings.n_topics)))
