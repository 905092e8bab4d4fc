"""Algorithm 1 with one whitening for all periods, and each period's words recovered outside that frame.

In the shared frame v_jt = p_jt^(1/3) Wᵀβ_jt, so M2_t W V_t⁻ᵀ has the columns p_jt^(2/3) β_jt.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.decompose.base import unit_columns
from chronotopics.decompose.topics import onto_simplex
from chronotopics.knots import interpolate
from chronotopics.moments.slices import SliceMoments, WhitenedSums, WordSums
from chronotopics.progress import track
from chronotopics.settings import ModelSettings
from chronotopics.temporal.algorithm1 import Objective, Trajectory, algorithm1
from chronotopics.temporal.kernels import covariance, covariance_root

FROZEN = np.inf
STRENGTHS = (10.0, 1.0, 0.1, 0.01, 0.001)
BANDWIDTHS = (np.inf, 1 / 4, 1 / 8, 1 / 16, 1 / 32)  # of the span
LENGTH_SCALE = 1 / 5  # of the span
FLAT_SHARE = 0.05  # a dormant topic has no words of its own, and takes those of all time
RIDGE = 0.02
BLUR = 0.01  # the share of the time's word frequencies that stands in for clipped zeros
TRIAL_ITERATIONS = 20


@dataclass(frozen=True)
class TopicPaths:
    """Topics through time from the moments alone."""

    knots: Ints
    topics: Floats  # (n_knots, n_words, n_topics)
    objective: Floats = field(default_factory=lambda: np.zeros(0))  # Definition 5.1 at each iteration
    prior_strength: float = FROZEN
    note: str = ""


def recover_topics(colourings: Floats, vectors: Floats, fallback: Floats, ridge: float = RIDGE) -> Floats:
    """Topics (..., n_words, n_topics) from M2_t W and V_t. Only directions matter, so V's columns are made unit."""
    directions = unit_columns(vectors)
    gram = directions.swapaxes(-1, -2) @ directions + ridge * np.eye(vectors.shape[-1])
    inverse = np.linalg.solve(gram, directions.swapaxes(-1, -2)).swapaxes(-1, -2)
    return onto_simplex(colourings @ inverse.astype(colourings.dtype), fallback)


class _Slices:
    """The centred moments of some of the documents."""

    def __init__(
        self, moments: SliceMoments, parts: slice, matrix: Floats, pooled: Floats, settings: ModelSettings
    ):
        self.bins, self.knots, self.settings = moments.bins, moments.knots, settings
        whitened = WhitenedSums(*(sums[parts].sum(0) for sums in moments.whitened))
        words = WordSums(*(sums[parts].sum(0) for sums in moments.words))
        self.tensors, self.weights = whitened.tensors(settings.alpha0), whitened.mass / whitened.mass.sum()
        self.word_counts, self.colourings = words.first, words.colourings(matrix, settings.alpha0)
        self.start = np.broadcast_to(pooled, (len(self.bins), *pooled.shape))
        self.span = max(float(np.ptp(self.bins)), 1.0)
        length_scale = LENGTH_SCALE * self.span if settings.length_scale == "auto" else settings.length_scale
        self.root = covariance_root(covariance(settings.kernel, self.bins.astype(float), length_scale), 1e-4)

    def trajectory(self, strength: float, n_iterations: int | None = None) -> Trajectory:
        if strength == FROZEN:
            return Trajectory(self.start, np.zeros(0))
        objective = Objective(self.tensors, self.weights, self.root, 1 / strength, self.settings.theta)
        times = self.bins if self.settings.prior_mean == "neighbours" else None
        return algorithm1(objective, self.start, times, *([n_iterations] if n_iterations else []))

    def topics(self, vectors: Floats, bandwidth: float) -> Floats:
        weights = covariance("rbf", self.knots.astype(float), bandwidth * self.span)
        mass = self.word_counts.sum(1)
        weights = (1 - FLAT_SHARE) * weights / np.maximum(weights @ mass, 1e-9)[
            :, None
        ] + FLAT_SHARE / mass.sum()
        frequencies = weights.astype(np.float32) @ self.word_counts
        frequencies /= frequencies.sum(1, keepdims=True)
        colourings = np.tensordot(weights.astype(np.float32), self.colourings, 1)
        topics = recover_topics(colourings, interpolate(vectors, self.bins, self.knots), frequencies)
        topics *= 1 - BLUR
        topics += BLUR * frequencies[..., None]
        return topics


def fit_shared_frame(
    moments: SliceMoments,
    matrix: Floats,
    pooled: Floats,
    settings: ModelSettings,
    score: Callable[[Ints, Floats], float],
    frozen: bool = False,
) -> TopicPaths:
    """Start from the `pooled` vectors, in the frame of the whitening `matrix`.

    The smoothing's bandwidth and the prior's strength are those whose topics, fitted without the held-out fold,
    get the best `score(knots, topics)` on it. `frozen` keeps V at the pooled solution: smoothing alone.
    """
    given = FROZEN if frozen else settings.prior_strength
    strengths = STRENGTHS if given == "auto" else (given,)
    strength, bandwidth = strengths[0], BANDWIDTHS[1]
    if moments.whitened.mass.sum(1).all():
        rest = _Slices(moments, slice(0, 1), matrix, pooled, settings)
        trial_vectors = cache(lambda strength: rest.trajectory(strength, TRIAL_ITERATIONS).vectors)
        trial = cache(lambda strength, width: score(rest.knots, rest.topics(trial_vectors(strength), width)))
        bandwidth = max(BANDWIDTHS, key=lambda width: trial(strength, width))
        strength = max(
            track(strengths, "Choosing the prior"), key=lambda strength: trial(strength, bandwidth)
        )
        bandwidth = max(BANDWIDTHS, key=lambda width: trial(strength, width))
    whole = _Slices(moments, slice(0, 2), matrix, pooled, settings)
    vectors, objective = whole.trajectory(strength)
    return TopicPaths(whole.knots, whole.topics(vectors, bandwidth), objective, strength)
