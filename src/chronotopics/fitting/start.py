"""Where refinement starts: the topics of the whole corpus and of windows of time, merged, and their courses."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from chronotopics.arrays import Floats
from chronotopics.compute import SAMPLE_TOKENS, Corpus
from chronotopics.decompose.stage import Decomposition, decompose
from chronotopics.decompose.windows import merge_closest, time_windows
from chronotopics.inference.paths import pooled_paths
from chronotopics.inference.refine import still_counts
from chronotopics.moments.outliers import screening_weights
from chronotopics.moments.pooled import NEGLIGIBLE_CHANGE, PooledMoments, pooled_moments
from chronotopics.moments.second import MIN_TOKENS
from chronotopics.moments.slices import slice_moments
from chronotopics.moments.whitening import TooManyTopicsError
from chronotopics.progress import track
from chronotopics.settings import ModelSettings
from chronotopics.temporal.courses import Courses, find_courses, frame_of

WINDOW_TOPICS = 0.7  # of the model's
SURPLUS = 1.6  # times the model's topics are left by the first round of merging
DOCUMENTS_PER_TOPIC = 5  # a window with fewer has only noise to offer
TOKENS_PER_TOPIC = 100_000  # of a large corpus, the start sees a sample of this size
ROUGH = 0.1  # the tolerance of a window's whitening; EM follows
MAX_BINS = 24


@dataclass(frozen=True)
class Start:
    weights: Floats  # of the documents, in shard order
    topics: Floats  # (n_words, n_topics), in the order of the pooled topics that are most like them
    courses: Courses


def lenient_weights(corpus: Corpus, pooled: PooledMoments, settings: ModelSettings) -> Floats:
    """To the leverage cap a short-lived subject's documents look like mild freaks, so only real ones keep it."""
    if not settings.robust:
        return pooled.weights
    screened = corpus.documents.weights * screening_weights(corpus)
    return np.where(pooled.weights < NEGLIGIBLE_CHANGE * screened, pooled.weights, screened)


def _candidates(corpus: Corpus, pooled: PooledMoments, vectors: Decomposition, alpha0: float) -> Floats:
    """Counts of shape (n_topics, n_words). A tensor's topics are too noisy to be compared until EM has seen them."""
    return still_counts(corpus, pooled_paths(pooled, vectors).topics[0], pooled.mean, alpha0)


def _window_candidates(corpus: Corpus, settings: ModelSettings) -> list[Floats]:
    documents, found = corpus.documents, list[Floats]()
    own = settings.model_copy(update={"n_topics": max(round(WINDOW_TOPICS * settings.n_topics), 2)})
    for first, last in track(time_windows(documents.periods), "Decomposing windows"):
        inside = (documents.periods >= first) & (documents.periods <= last)
        if np.sum(inside & (documents.lengths >= MIN_TOKENS)) < DOCUMENTS_PER_TOPIC * own.n_topics:
            continue
        window, rng = corpus.subset(inside), own.generator(f"window {len(found)}")
        try:
            moments = pooled_moments(
                window, own.n_topics, own.alpha0, rng, robust=False, solver=own.whitening, tolerance=ROUGH
            )
        except TooManyTopicsError:
            continue  # it has few subjects, which the other windows and the whole corpus have too
        found.append(_candidates(window, moments, decompose(window, moments, own), own.alpha0))
    return found


def window_start(
    corpus: Corpus, settings: ModelSettings, pooled: PooledMoments, decomposition: Decomposition
) -> Start:
    n_topics, weights = settings.n_topics, lenient_weights(corpus, pooled, settings)
    sample = corpus.replace(weights=weights).sample(min(TOKENS_PER_TOPIC * n_topics, SAMPLE_TOKENS))
    whole = _candidates(sample, pooled, decomposition, settings.alpha0)
    counts = np.concatenate([whole, *_window_candidates(sample, settings)])
    # The last merges are the doubtful ones, so they wait until the survivors have competed for the same text.
    counts = merge_closest(counts, round(SURPLUS * n_topics), pooled.mean)
    counts = still_counts(sample, counts.T / counts.sum(1), pooled.mean, settings.alpha0)
    counts = merge_closest(counts, n_topics, pooled.mean)
    likeness = np.sqrt(whole / whole.sum(1, keepdims=True)) @ np.sqrt(counts / counts.sum(1, keepdims=True)).T
    counts = counts[linear_sum_assignment(likeness, maximize=True)[1]].astype(float)
    topics, shares = counts.T / counts.sum(1), counts.sum(1) / counts.sum()
    slices = slice_moments(sample, frame_of(topics, shares), MAX_BINS, max_knots=2)
    return Start(weights, topics, find_courses(slices, shares, settings))
