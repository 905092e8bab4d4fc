"""Where refinement starts: the topics of the whole corpus and of windows of time, merged."""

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
from chronotopics.inference.background import background_strength
from chronotopics.inference.expected import ExpectedCounts
from chronotopics.inference.refine import first_estimate, rough_pass, still_mstep
from chronotopics.model.regrouping import normalised
from chronotopics.moments.pooled import NEGLIGIBLE_CHANGE, PooledMoments, commonest, pooled_moments
from chronotopics.moments.second import MIN_TOKENS
from chronotopics.moments.stages import SAMPLE_WORDS
from chronotopics.moments.whitening import TooManyTopicsError
from chronotopics.progress import log
from chronotopics.settings import DEFAULT, ModelSettings
from chronotopics.threads import all_in_threads

WINDOW_TOPICS = 0.7  # of the model's
MAX_WINDOW_TOPICS = 48  # with more, the whole corpus's own topics are small enough
SURPLUS = 1.6  # times the model's topics are left by the first round of merging
DOCUMENTS_PER_TOPIC = 5  # a window with fewer has only noise to offer
# A window's whitening reads so many words for each topic. Rarer ones bring only noise.
WINDOW_WORDS, LEAST_WINDOW_WORDS = 100, 1000
ROUGH = 0.1  # the tolerance of a window's whitening; EM follows
FEW_TOPICS = 8  # with fewer, the surplus is mostly eras of one subject, which must not be kept apart
CANDIDATE_PASSES = 8  # enough to clear a tensor's noise from a topic


@dataclass(frozen=True)
class Start:
    weights: Floats  # of the documents, in shard order
    topics: Floats  # (n_words, n_topics), in the order of the pooled topics that are most like them
    strength: float  # of the background; 0 for none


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


def _still_passes(
    corpus: Corpus, topics: Floats, frequencies: Floats, alpha0: float, strength: float
) -> ExpectedCounts:
    settings = DEFAULT.model_copy(update={"n_topics": topics.shape[1], "alpha0": alpha0})
    em = first_estimate(corpus, np.zeros(1, np.int64), topics[None], frequencies, settings, strength)
    return em.run([rough_pass(corpus, still_mstep(corpus, settings, frequencies))] * CANDIDATE_PASSES).sums


def _candidates(corpus: Corpus, columns: Floats, frequencies: Floats, alpha0: float) -> Floats:
    """Counts of shape (n_topics, n_words). A tensor's topics are too noisy to be compared until EM has seen them."""
    timeless = corpus.replace(periods=np.zeros_like(corpus.documents.periods))
    counts = _still_passes(timeless, onto_simplex(columns, frequencies), frequencies, alpha0, 0).counts
    return np.asarray(counts[0, :, : columns.shape[1]].T + np.float32(1e-9))


def _all_candidates(
    corpus: Corpus, columns: Floats, frequencies: Floats, settings: ModelSettings
) -> list[Floats]:
    """Of the whole sample, from `columns`, and then of each window. Each takes one thread, whatever the backend."""
    documents, alpha0 = corpus.documents, settings.alpha0
    n_topics = min(max(round(WINDOW_TOPICS * settings.n_topics), 2), MAX_WINDOW_TOPICS)
    n_words = max(WINDOW_WORDS * n_topics, LEAST_WINDOW_WORDS)
    local = Corpus(corpus.blocks, corpus.bounds, documents, corpus.n_words, Threads(1))

    def candidates(number: int, first: int, last: int) -> Floats | None:
        inside = (documents.periods >= first) & (documents.periods <= last)
        if np.sum(inside & (documents.lengths >= MIN_TOKENS)) < DOCUMENTS_PER_TOPIC * n_topics:
            return None
        window, rng = local.subset(inside), settings.generator(f"window {number}")
        try:
            moments = pooled_moments(
                window,
                n_topics,
                alpha0,
                rng,
                robust=False,
                solver=settings.whitening,
                max_words=n_words,
                tolerance=ROUGH,
            )
        except TooManyTopicsError:
            return None  # it has few subjects, which the other windows and the whole corpus have too
        columns = moments.whitening.colouring @ trial(moments.tensor, rng)[-1]
        return _candidates(window, columns, moments.mean, alpha0)

    windows = [
        partial(candidates, number, *span) for number, span in enumerate(time_windows(documents.periods))
    ]
    if windows:
        log.info("Decomposing %d windows of time", len(windows))
    tasks: list[Callable[[], Floats | None]] = [
        partial(_candidates, local, columns, frequencies, alpha0),
        *windows,
    ]
    found = all_in_threads(lambda task: task(), tasks, corpus.backend.n_threads)
    return [each for each in found if each is not None]


def _merged(
    sample: Corpus, candidates: list[Floats], frequencies: Floats, settings: ModelSettings, strength: float
) -> Floats:
    """The last merges are the doubtful ones, so they wait until the survivors have competed for the same text."""
    languages = np.repeat([each.sum(0) for each in candidates], list(map(len, candidates)), axis=0)
    counts = merge_closest(np.concatenate(candidates), round(SURPLUS * settings.n_topics), languages)
    sums = _still_passes(sample, counts.T / counts.sum(1), frequencies, settings.alpha0, strength)
    at_knots = sums.counts[..., : len(counts)] + np.float32(1e-9)
    by_knot = sums.counts.sum(2) + np.float32(1e-9)
    languages = at_knots.sum(1).T @ (by_knot / by_knot.sum(1, keepdims=True))
    eras = by_era(sums.period_counts[:, : len(counts)]) if settings.n_topics >= FEW_TOPICS else None
    return merge_closest(at_knots.sum(0).T, settings.n_topics, languages, eras)


def window_start(
    corpus: Corpus, settings: ModelSettings, pooled: PooledMoments, decomposition: Decomposition
) -> Start:
    """A corpus with one period has no windows, and starts from its own topics."""
    n_topics = settings.n_topics
    weights = lenient_weights(pooled) if np.ptp(corpus.documents.periods) else pooled.weights
    sample = corpus.replace(weights=weights).sample(min(TOKENS_PER_TOPIC * n_topics, SAMPLE_TOKENS))
    words = commonest(pooled.mean, SAMPLE_WORDS)
    sample, frequencies = _on_words(sample, words), pooled.mean[words] / pooled.mean[words].sum()
    columns = pooled.whitening.colouring[words] @ decomposition.vectors
    candidates = _all_candidates(sample, columns, frequencies, settings)
    topics = whole = normalised(candidates[0]).T
    strength = background_strength(whole) if settings.has_background else 0.0
    if len(candidates) > 1:
        topics = normalised(_merged(sample, candidates, frequencies, settings, strength)).T
        topics = topics[:, linear_sum_assignment(np.sqrt(whole.T) @ np.sqrt(topics), maximize=True)[1]]
    everywhere = np.repeat(pooled.mean[:, None], n_topics, axis=1)
    everywhere[words] = topics * pooled.mean[words].sum()
    return Start(weights, everywhere, strength)
