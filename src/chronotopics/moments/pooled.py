"""The first stage of a fit: weigh the documents, whiten, and take the third moment of the whole corpus."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus, Documents, Shard
from chronotopics.moments.outliers import leverage_weights, screening_weights
from chronotopics.moments.second import MIN_TOKENS, EmpiricalSecondMoment
from chronotopics.moments.third import whitened_tensor
from chronotopics.moments.whitening import TOLERANCE, TooManyTopicsError, Whitening, whiten

MAX_ERAS = 8
DOCUMENTS_PER_ERA = 200  # an era's own mean biases its moments by about one part in this many
ROBUST_ROUNDS = 3
# Caps cost signal, so a round is kept only if it finds a real freak: one whose weight falls below this share.
NEGLIGIBLE_CHANGE = 0.05
PLAIN_TOLERANCE = 1e-5  # of the eigenvectors, which the papers take to be exact


@dataclass(frozen=True)
class PooledMoments:
    weights: Floats  # of the documents, in shard order
    era_starts: Ints
    mean: Floats  # m1
    whitening: Whitening
    tensor: Floats
    screened: Floats | None = None  # `weights` before the cap on leverage, if there was one


def era_starts(documents: Documents) -> Ints:
    """Cut time into stretches with about equally many documents."""
    n_eras = min(MAX_ERAS, len(documents) // DOCUMENTS_PER_ERA)
    starts = np.unique(np.quantile(documents.periods, np.arange(1, n_eras) / max(n_eras, 1), method="lower"))
    return np.asarray(starts[starts > documents.periods.min()], np.int64)


def check_size(corpus: Corpus, n_topics: int) -> None:
    n_docs = int(np.sum(corpus.documents.lengths >= MIN_TOKENS))
    if 0 < n_docs < n_topics or corpus.n_words < n_topics:
        cause = f"there are {n_docs} document(s) of {MIN_TOKENS} or more tokens, and {corpus.n_words} word(s)"
        raise TooManyTopicsError(n_topics, min(n_docs, corpus.n_words), cause)


def commonest(frequencies: Floats, n_words: int | None) -> Ints:
    """In order of id. Many words tie, and their last bits must not decide."""
    return np.sort(np.argsort(-frequencies.astype(np.float32), kind="stable")[:n_words])


def _whiten_on(words: Ints, moment: EmpiricalSecondMoment, *arguments: Any, **options: Any) -> Whitening:
    """W is 0 for the other words, so Wᵀ M2 W = I still holds."""
    if len(words) == moment.corpus.n_words:
        return whiten(moment, *arguments, **options)
    narrow = whiten(moment.on_words(words), *arguments, **options)
    matrix = np.zeros((moment.corpus.n_words, narrow.matrix.shape[1]))
    matrix[words] = narrow.matrix
    return replace(narrow, matrix=matrix, colouring=np.ascontiguousarray(moment @ matrix))


def pooled_moments(
    corpus: Corpus,
    n_topics: int,
    alpha0: float,
    rng: np.random.Generator,
    *,
    robust: bool = True,
    solver: str = "chebyshev",
    max_tokens: float = np.inf,
    max_words: int | None = None,
    tolerance: float = TOLERANCE,
) -> PooledMoments:
    """Moments of the corpus, or of a sample of `max_tokens`. The weights cover every document either way.

    The whitening reads only the commonest `max_words`, and its colouring still gives them all.
    """
    check_size(corpus, n_topics)
    if robust:
        corpus = corpus.replace(weights=corpus.documents.weights * screening_weights(corpus))
    sample = corpus.sample(max_tokens)
    eras = era_starts(sample.documents)
    moment = EmpiricalSecondMoment.of(sample, alpha0, eras)
    options: dict[str, Any] = {"solver": solver, "n_threads": corpus.backend.n_threads}
    words = commonest(moment.mean, max_words)
    whitening = _whiten_on(words, moment, n_topics, rng, tolerance=tolerance, **options)
    caps: Floats = np.ones(len(sample.documents))
    for _ in range(ROBUST_ROUNDS if robust else 0):
        # Caps only fall: once a freak has lost its own direction, it would look harmless again.
        previous, caps = caps, np.minimum(caps, leverage_weights(sample, whitening.matrix))
        if np.min(caps / previous) > NEGLIGIBLE_CHANGE:
            caps = previous
            break
        moment = EmpiricalSecondMoment.of(
            sample.replace(weights=sample.documents.weights * caps), alpha0, eras
        )
        whitening = _whiten_on(words, moment, n_topics, rng, start=whitening.basis, **options)
    if sample is not corpus:
        caps = leverage_weights(corpus, whitening.matrix) if robust else np.ones(len(corpus.documents))
    weights, whitening = corpus.documents.weights * caps, replace(whitening, basis=None)
    tensor, screened = whitened_tensor(moment, whitening.matrix), corpus.documents.weights if robust else None
    return PooledMoments(weights, eras, moment.mean, whitening, tensor, screened)


def equal_weights(documents: Documents) -> Floats:
    """Weights under which a long document counts for no more than a short one. The total of tokens is kept."""
    lengths = np.maximum(documents.lengths, 1)
    return np.asarray(documents.weights * lengths.mean() / lengths)


def plain_moments(
    corpus: Corpus, n_topics: int, alpha0: float, rng: np.random.Generator, *, solver: str = "chebyshev"
) -> PooledMoments:
    """The papers' own estimate (report, appendix B): equal documents, one mean, and the eigenvectors of M2 itself."""
    check_size(corpus, n_topics)
    weights = equal_weights(corpus.documents)
    moment = EmpiricalSecondMoment.of(corpus.replace(weights=weights), alpha0)
    whitening = whiten(
        moment,
        n_topics,
        rng,
        solver=solver,
        scale_words=False,
        tolerance=PLAIN_TOLERANCE,
        n_threads=corpus.backend.n_threads,
    )
    tensor = whitened_tensor(moment, whitening.matrix)
    return PooledMoments(weights, moment.era_starts, moment.mean, whitening, tensor)


def word_counts(shard: Shard) -> Floats:
    return np.asarray(shard.documents.weights @ shard.counts)


def single_topic_moments(corpus: Corpus) -> PooledMoments:
    """One topic is the word frequencies, whose exact moments need no estimate from pairs or triples."""
    mean = corpus.sum(word_counts)
    mean /= mean.sum()
    matrix = np.ones((corpus.n_words, 1))
    whitening = Whitening(matrix, mean[:, None], np.ones(1), matrix)
    return PooledMoments(corpus.documents.weights, np.zeros(0, np.int64), mean, whitening, np.ones((1, 1, 1)))
