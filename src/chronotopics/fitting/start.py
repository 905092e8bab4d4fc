"""Where refinement starts: the topics of the whole corpus and of windows of time, merged, and their courses."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import SAMPLE_TOKENS, TOKENS_PER_TOPIC, Corpus
from chronotopics.compute.backends import Threads
from chronotopics.decompose.als import trial
from chronotopics.decompose.stage import Decomposition
from chronotopics.decompose.topics import onto_simplex
from chronotopics.decompose.windows import by_era, merge_closest, time_windows
from chronotopics.inference.refine import still_counts
from chronotopics.moments.pooled import NEGLIGIBLE_CHANGE, PooledMoments, pooled_moments
from chronotopics.moments.second import MIN_TOKENS
from chronotopics.moments.slices import slice_moments
from chronotopics.moments.whitening import TooManyTopicsError
from chronotopics.progress import log
from chronotopics.settings import ModelSettings
from chronotopics.temporal.courses import Courses, find_courses, frame_of
from chronotopics.threads import all_in_threads

WINDOW_TOPICS = 0.7  # of the model's
MAX_WINDOW_TOPICS = 48  # with more, the whole corpus's own topics are small enough
SURPLUS = 1.6  # times the model's topics are left by the first round of merging
DOCUMENTS_PER_TOPIC = 5  # a window with fewer has only noise to offer
MAX_WORDS = 20_000  # of a large corpus: the start's sample has too few tokens of the others to place them
ROUGH = 0.1  # the tolerance of a window's whitening; EM follows
MAX_BINS = 12  # Algorithm 1's shares only guide the first passes
FEW_TOPICS = 8  # with fewer, the surplus is mostly eras of one subject, which must not be kept apart
GROUP_TOPICS = 24


@dataclass(frozen=True)
class Start:
    weights: Floats  # of the documents, in shard order
    topics: Floats  # (n_words, n_topics), in the order of the pooled topics that are most like them
    courses: Courses


def lenient_weights(pooled: PooledMoments) -> Floats:
    """To the leverage cap a short-lived subject's documents look like mild freaks, so only real ones keep it."""
    if pooled.screened is None:
        return pooled.weights
    return np.where(pooled.weights < NEGLIGIBLE_CHANGE * pooled.screened, pooled.weights, pooled.screened)


def _on_words(corpus: Corpus, words: Ints) -> Corpus:
    if len(words) == corpus.n_words:
        return corpus
    documents = corpus.documents
    counts = corpus.counts()[:, words]
    narrow = Corpus.from_counts(counts, documents.periods, backend=corpus.backend)
    rows = narrow.documents.rows
    return narrow.replace(weights=documents.weights[rows], folds=documents.folds[rows])


def _candidates(corpus: Corpus, columns: Floats, frequencies: Floats, alpha0: float) -> Floats:
    """Counts of shape (n_topics, n_words). A tensor's topics are too noisy to be compared until EM has seen them."""
    return still_counts(corpus, onto_simplex(columns, frequencies), frequencies, alpha0)[0]


def _all_candidates(
    corpus: Corpus, columns: Floats, frequencies: Floats, settings: ModelSettings
) -> list[Floats]:
    """Of the whole sample, from `columns`, and then of each window. Each takes one thread, whatever the backend."""
    documents, alpha0 = corpus.documents, settings.alpha0
    n_topics = min(max(round(WINDOW_TOPICS * settings.n_topics), 2), MAX_WINDOW_TOPICS)
    local = Corpus(corpus.blocks, corpus.bounds, documents, corpus.n_words, Threads(1))

    def candidates(number: int, first: int, last: int) -> Floats | None:
        inside = (documents.periods >= first) & (documents.periods <= last)
        if np.sum(inside & (documents.lengths >= MIN_TOKENS)) < DOCUMENTS_PER_TOPIC * n_topics:
            return None
        window, rng = local.subset(inside), settings.generator(f"window {number}")
        try:
            moments = pooled_moments(
                window, n_topics, alpha0, rng, robust=False, solver=settings.whitening, tolerance=ROUGH
            )
        except TooManyTopicsError:
            return None  # it has few subjects, which the other windows and the whole corpus have too
        columns = moments.whitening.colouring @ trial(moments.tensor, rng)[-1]
        return _candidates(window, columns, moments.mean, alpha0)

    windows = [
        partial(candidates, number, *span) for number, span in enumerate(time_windows(documents.periods))
    ]
    log.info("Decomposing %d windows of time", len(windows))
    tasks: list[Callable[[], Floats | None]] = [
        partial(_candidates, local, columns, frequencies, alpha0),
        *windows,
    ]
    found = all_in_threads(lambda task: task(), tasks, corpus.backend.n_threads)
    return [each for each in found if each is not None]


def _courses(corpus: Corpus, topics: Floats, shares: Floats, settings: ModelSettings) -> Courses:
    """The frame makes topics orthogonal, so Algorithm 1 can follow a few at a time, at a cost linear in them."""
    frame, n_groups = frame_of(topics, shares), -(-len(shares) // GROUP_TOPICS)

    def follow(group: Ints) -> Courses:
        return find_courses(slice_moments(corpus, frame[:, group], MAX_BINS, 0), shares[group], settings)

    found = list(map(follow, np.array_split(np.arange(len(shares)), n_groups)))
    joined, n_steps = np.hstack([each.shares for each in found]), min(len(each.objective) for each in found)
    objective = np.sum([each.objective[:n_steps] for each in found], axis=0)
    return Courses(found[0].periods, joined / joined.sum(1, keepdims=True), objective)


def window_start(
    corpus: Corpus, settings: ModelSettings, pooled: PooledMoments, decomposition: Decomposition
) -> Start:
    n_topics, weights = settings.n_topics, lenient_weights(pooled)
    sample = corpus.replace(weights=weights).sample(min(TOKENS_PER_TOPIC * n_topics, SAMPLE_TOKENS))
    words = np.sort(np.argsort(-pooled.mean.astype(np.float32), kind="stable")[:MAX_WORDS])
    sample, frequencies = _on_words(sample, words), pooled.mean[words] / pooled.mean[words].sum()
    columns = pooled.whitening.colouring[words] @ decomposition.vectors
    whole, *windows = _all_candidates(sample, columns, frequencies, settings)
    counts = np.concatenate([whole, *windows])
    # The last merges are the doubtful ones, so they wait until the survivors have competed for the same text.
    counts = merge_closest(counts, round(SURPLUS * n_topics), frequencies)
    counts, by_period = still_counts(sample, counts.T / counts.sum(1), frequencies, settings.alpha0)
    counts = merge_closest(
        counts, n_topics, frequencies, by_era(by_period) if n_topics >= FEW_TOPICS else None
    )
    likeness = np.sqrt(whole / whole.sum(1, keepdims=True)) @ np.sqrt(counts / counts.sum(1, keepdims=True)).T
    counts = counts[linear_sum_assignment(likeness, maximize=True)[1]].astype(float)
    topics, shares = counts.T / counts.sum(1), counts.sum(1) / counts.sum()
    everywhere = np.repeat(pooled.mean[:, None], n_topics, axis=1)
    everywhere[words] = topics * pooled.mean[words].sum()
    return Start(weights, everywhere, _courses(sample, topics, shares, settings))
