"""Algorithm 1 as printed, and then with one repair after another."""

from collections.abc import Callable, Iterator

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus
from chronotopics.decompose.als import als
from chronotopics.decompose.base import Problem
from chronotopics.decompose.simultaneous_power import made_orthogonal
from chronotopics.decompose.stage import decompose
from chronotopics.decompose.topics import onto_simplex
from chronotopics.inference.paths import fold_score, shared_frame_paths
from chronotopics.moments.pooled import PooledMoments
from chronotopics.moments.slices import SliceMoments, WhitenedSums
from chronotopics.moments.stages import take_moments, take_slice_moments
from chronotopics.settings import ModelSettings
from chronotopics.temporal.per_slice import (
    BLUR,
    best_prior,
    choose_prior,
    descend_as_printed,
    fit_separate_slices,
    independent_periods,
    tie_slices,
)
from chronotopics.temporal.shared_frame import TopicPaths

STATIC, INDEPENDENT, PRINTED = "Static topics", "Independent periods", "As printed"
ONE_WHITENING, ONE_START = "+ one whitening for all periods", "+ one start for all periods"
OWN_WORDS = "+ words from nearby periods' M2, L-BFGS, periods weighed by size"
POOLED_MEAN, REPAIRED = "+ the pooled solution as the prior's mean", "+ our moments (repaired)"
FROZEN = "Repaired, with the components frozen"


def _unwhitened(pooled: PooledMoments, vectors: Floats) -> Floats:
    """Equation 32 in the pooled frame, blurred as the separate periods are."""
    mean = pooled.mean.astype(np.float32)
    columns = pooled.whitening.colouring.astype(np.float32) @ vectors.astype(np.float32)
    return np.asarray((1 - BLUR) * onto_simplex(columns, mean) + BLUR * mean[:, None])


def _in_one_frame(
    pooled: PooledMoments,
    moments: SliceMoments,
    start: Floats | None,
    settings: ModelSettings,
    on_fold: Callable[[Ints, Floats], float],
) -> TopicPaths:
    """The printed descent on tensors with one whitening, from `start` or from each period's own decomposition."""
    rng = settings.generator("slices")

    def problem(parts: slice) -> tuple[Floats, Floats, Ints]:
        sums = WhitenedSums(*(each[parts].sum(0) for each in moments.whitened))
        tensors = sums.tensors(settings.alpha0)[sums.mass > 0]
        own = (made_orthogonal(each, als(Problem(each, pooled.whitening), rng)) for each in tensors)
        return (
            tensors,
            np.stack(list(own) if start is None else [start] * len(tensors)),
            moments.bins[sums.mass > 0],
        )

    rest, whole = problem(slice(0, 1)), problem(slice(0, 2))

    def score(trial: ModelSettings) -> float:
        return on_fold(rest[2], _unwhitened(pooled, descend_as_printed(*rest, trial).vectors))

    chosen = best_prior(settings, rest[2], score)
    vectors, objective = descend_as_printed(*whole, chosen)
    return TopicPaths(whole[2], _unwhitened(pooled, vectors), objective, float(chosen.prior_strength))


def repairs(corpus: Corpus, plain: ModelSettings, ours: ModelSettings) -> Iterator[tuple[str, TopicPaths]]:
    """Every prior is chosen from the same strengths, by the same score on one fold of `corpus`."""
    pooled = take_moments(corpus, plain)
    on_fold = fold_score(corpus.replace(weights=pooled.weights), plain.n_topics)
    found = decompose(corpus, pooled, plain)
    yield STATIC, TopicPaths(np.zeros(1, np.int64), _unwhitened(pooled, found.vectors[None]))
    slices = fit_separate_slices(corpus, plain)
    yield INDEPENDENT, independent_periods(slices)
    yield PRINTED, tie_slices(slices, choose_prior(corpus, plain, on_fold))
    moments = take_slice_moments(corpus, pooled)
    yield ONE_WHITENING, _in_one_frame(pooled, moments, None, plain, on_fold)
    yield ONE_START, _in_one_frame(pooled, moments, found.vectors, plain, on_fold)
    neighbours = plain.model_copy(update={"prior_mean": "neighbours"})
    yield OWN_WORDS, shared_frame_paths(corpus, pooled, moments, found, neighbours)
    yield POOLED_MEAN, shared_frame_paths(corpus, pooled, moments, found, plain)
    pooled = take_moments(corpus, ours)
    shared = corpus, pooled, take_slice_moments(corpus, pooled), decompose(corpus, pooled, ours), ours
    yield REPAIRED, shared_frame_paths(*shared)
    yield FROZEN, shared_frame_paths(*shared, frozen=True)
