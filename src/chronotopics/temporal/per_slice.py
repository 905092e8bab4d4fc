"""Algorithm 1 as the thesis prints it: every period is whitened and decomposed by itself, then tied to the rest.

It is a baseline. The periods' vectors live in unrelated bases, in unrelated orders, so the prior that pulls them
together has no meaning.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute import HELD_FOLD, Corpus
from chronotopics.compute.backends import Threads
from chronotopics.decompose import METHODS
from chronotopics.decompose.base import Problem, ignore
from chronotopics.decompose.simultaneous_power import made_orthogonal
from chronotopics.decompose.topics import onto_simplex
from chronotopics.errors import ChronotopicsError
from chronotopics.knots import choose_knots
from chronotopics.moments.pooled import equal_weights
from chronotopics.moments.second import MIN_TOKENS, EmpiricalSecondMoment
from chronotopics.moments.third import whitened_tensor
from chronotopics.moments.whitening import TooManyTopicsError, whiten
from chronotopics.progress import track
from chronotopics.settings import ModelSettings
from chronotopics.temporal.algorithm1 import Trajectory, printed_descent
from chronotopics.temporal.kernels import covariance
from chronotopics.temporal.shared_frame import STRENGTHS, TopicPaths

MAX_SLICES, MAX_ENTRIES = 256, 100_000_000
# In slices. Step (58) multiplies by K⁻¹, whose largest eigenvalue leaves a longer one no usable rate.
LENGTH_SCALES = (0.5, 1.0, 1.5)
PRIOR_STRENGTH = 1.0
BLUR = 0.05  # the share of the corpus's word frequencies that stands in for the many words a slice lacks


@dataclass(frozen=True)
class SeparateSlices:
    """Lines 1 to 5 of Algorithm 1. Each slice is held over the words that it uses."""

    periods: Ints
    frequencies: Floats  # of all words, over all slices
    words: Ints  # those words, slice after slice
    bounds: Ints  # where each slice's begin
    colourings: Floats  # M2_t W_t, one row for each of `words`
    means: Floats
    tensors: Floats
    vectors: Floats
    n_borrowing: int  # slices that could not support the topics without their neighbours' documents

    def topics(self, vectors: Floats) -> Floats:
        topics = np.empty((len(self.periods), len(self.frequencies), vectors.shape[-1]), np.float32)
        topics[:] = np.repeat(BLUR * self.frequencies[:, None], vectors.shape[-1], 1).astype(np.float32)
        for position, rows in enumerate(map(slice, self.bounds[:-1], self.bounds[1:])):
            own = onto_simplex(self.colourings[rows] @ vectors[position], self.means[rows])
            topics[position, self.words[rows]] += (1 - BLUR) * own
        return topics

    def paths(self, vectors: Floats, objective: Floats, strength: float) -> TopicPaths:
        note = (
            f"{self.n_borrowing} of {len(self.periods)} periods cannot support {vectors.shape[-1]} topics alone, "
            "and borrowed their neighbours' documents."
        )
        return TopicPaths(
            self.periods, self.topics(vectors), objective, strength, note if self.n_borrowing else ""
        )


def _fit_slice(counts: Sparse, settings: ModelSettings, rng: np.random.Generator) -> tuple[Floats, ...]:
    words = np.unique(counts.indices)
    n_usable = min(int(np.sum(counts.sum(1) >= MIN_TOKENS)), len(words))
    if n_usable < settings.n_topics:
        raise TooManyTopicsError(settings.n_topics, n_usable, "there are too few documents or words")
    corpus = Corpus.from_counts(counts[:, words], backend=Threads(1))
    moment = EmpiricalSecondMoment.of(
        corpus.replace(weights=equal_weights(corpus.documents)), settings.alpha0
    )
    whitening = whiten(moment, settings.n_topics, rng, solver=settings.whitening, scale_words=False)
    tensor = whitened_tensor(moment, whitening.matrix)
    vectors = METHODS[settings.method](Problem(tensor, whitening, None, settings.theta), rng, ignore)
    return words, whitening.colouring, moment.mean, tensor, made_orthogonal(tensor, vectors)


def fit_separate_slices(corpus: Corpus, settings: ModelSettings) -> SeparateSlices:
    """As in the thesis, the documents of a slice weigh the same, and its own M2 is whitened."""
    documents, rng = corpus.documents, settings.generator("slices")
    limit = min(MAX_SLICES, MAX_ENTRIES // (corpus.n_words * settings.n_topics + settings.n_topics**3))
    periods = choose_knots(documents.periods, documents.tokens, limit)
    nearest = np.interp(documents.periods, periods, np.arange(len(periods))).round()
    counts = corpus.counts()
    fits, n_borrowing = [], 0
    for position in track(range(len(periods)), "Fitting each period"):
        for reach in range(len(periods)):
            docs = np.flatnonzero(np.abs(nearest - position) <= reach)
            try:
                fits.append(_fit_slice(counts[docs], settings, rng))
            except ChronotopicsError:
                if len(docs) == len(documents):
                    raise
            else:
                n_borrowing += reach > 0
                break
    words, colourings, means, tensors, vectors = zip(*fits, strict=True)
    return SeparateSlices(
        periods,
        np.asarray(counts.sum(0) / counts.sum()).ravel(),
        np.concatenate(words),
        np.cumsum([0, *map(len, words)]),
        np.concatenate(colourings).astype(np.float32),
        np.concatenate(means),
        np.stack(tensors),
        np.stack(vectors),
        n_borrowing,
    )


def independent_periods(slices: SeparateSlices) -> TopicPaths:
    """Each period's own topics, with no prior."""
    return slices.paths(slices.vectors, np.zeros(0), 0.0)


def _gap(periods: Ints) -> float:
    """The thesis numbers its slices, and takes no notice of uneven gaps."""
    return float(np.median(np.diff(periods))) if len(periods) > 1 else 1.0


def _strength(settings: ModelSettings) -> float:
    return PRIOR_STRENGTH if settings.prior_strength == "auto" else settings.prior_strength


def descend_as_printed(tensors: Floats, start: Floats, periods: Ints, settings: ModelSettings) -> Trajectory:
    """Lines 6 to 14, under the prior that the settings give."""
    given = settings.length_scale
    length_scale = LENGTH_SCALES[0] if given == "auto" else given / _gap(periods)
    kernel = covariance(settings.kernel, np.arange(len(periods), dtype=float), length_scale)
    return printed_descent(tensors, start, kernel, 1 / _strength(settings), settings.theta)


def tie_slices(slices: SeparateSlices, settings: ModelSettings) -> TopicPaths:
    """Lines 6 to 17. Give it the settings from `choose_prior`: it takes a fixed prior for `auto`."""
    trajectory = descend_as_printed(slices.tensors, slices.vectors, slices.periods, settings)
    return slices.paths(*trajectory, _strength(settings))


def best_prior(
    settings: ModelSettings, periods: Ints, score: Callable[[ModelSettings], float]
) -> ModelSettings:
    """Fill in what is `auto`: the strength from those that the shared frame tries, and then the length scale."""
    strengths = STRENGTHS if settings.prior_strength == "auto" else (settings.prior_strength,)
    lengths = [each * _gap(periods) for each in LENGTH_SCALES]
    lengths = lengths if settings.length_scale == "auto" else [settings.length_scale]

    def given(strength: float, length: float) -> ModelSettings:
        return settings.model_copy(update={"prior_strength": strength, "length_scale": length})

    trial = cache(lambda strength, length: score(given(strength, length)))
    strength = max(track(strengths, "Choosing the prior"), key=lambda each: trial(each, lengths[0]))
    return given(strength, max(lengths, key=lambda each: trial(strength, each)))


def choose_prior(
    corpus: Corpus, settings: ModelSettings, score: Callable[[Ints, Floats], float]
) -> ModelSettings:
    """The prior whose topics, fitted without the held-out fold, get the best `score(knots, topics)` on it."""
    held = corpus.documents.folds == HELD_FOLD
    if "auto" not in (settings.prior_strength, settings.length_scale) or held.all() or not held.any():
        return settings
    try:
        rest = fit_separate_slices(corpus.subset(~held), settings)
    except ChronotopicsError:  # the corpus supports the topics only with the fold
        return settings
    return best_prior(settings, rest.periods, lambda each: score(rest.periods, tie_slices(rest, each).topics))
