"""Weights that stop copies, boilerplate and freak documents from taking whole topics."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus, Shard, simd
from chronotopics.compute.backends import all_in_threads
from chronotopics.compute.hashing import N_MINHASHES, minhashes
from chronotopics.moments.second import project

BAND = 3
MIN_AGREEMENT = 0.45  # independent draws from one topic share under a fifth of their (word, count) pairs
MIN_DISTINCT_WORDS = 8  # shorter documents coincide by chance
MAX_REPEATS = 50  # of one word, in a document that has little else
LEVERAGE_QUANTILE = 0.99
LEVERAGE_SPREAD = 10  # times the 90th percentile, for when the 99th is itself a freak's


def signatures(shard: Shard) -> Ints:
    """MinHashes, and a last column that says whether the document is long enough to judge."""
    return np.column_stack([minhashes(shard.counts), np.diff(shard.counts.indptr) >= MIN_DISTINCT_WORDS])


def copy_clusters(corpus: Corpus) -> Ints:
    """A label for each document, which near-copies share."""
    table = corpus.gather(signatures)
    judged = np.flatnonzero(table[:, -1])
    judged = judged[np.argsort(corpus.documents.keys[judged], kind="stable")]

    def links(start: int) -> Ints:
        buckets = table[judged, start : start + BAND].astype(np.int64) @ 256 ** np.arange(BAND)
        packed = np.sort(buckets << 32 | np.arange(len(judged)))
        neighbours = np.flatnonzero(np.diff(packed >> 32) == 0)
        pairs = judged[np.stack([packed[neighbours], packed[neighbours + 1]]) & 0xFFFFFFFF]
        return np.asarray(pairs[:, (table[pairs[0], :-1] == table[pairs[1], :-1]).mean(1) >= MIN_AGREEMENT])

    edges = np.hstack(all_in_threads(links, range(0, N_MINHASHES, BAND), corpus.backend.n_threads))
    graph = sp.coo_array((np.ones(edges.shape[1]), tuple(edges)), shape=(len(table), len(table)))
    return np.asarray(connected_components(graph, directed=False)[1])


def copy_weights(corpus: Corpus) -> Floats:
    """A cluster of near-copies counts as one document."""
    clusters = copy_clusters(corpus)
    return np.asarray(1 / np.bincount(clusters)[clusters])


def repetition_weights(shard: Shard) -> Floats:
    """Cap a document that is mostly one word: in a small corpus it would own the whitening's frame."""
    most = shard.counts.max(axis=1).toarray().ravel()
    return np.asarray(np.minimum(np.maximum(shard.documents.lengths - most, MAX_REPEATS) / most.clip(1), 1))


def screening_weights(corpus: Corpus) -> Floats:
    """The weights that need no whitening."""
    return np.asarray(copy_weights(corpus) * corpus.gather(repetition_weights))


def leverage(shard: Shard, matrix: Floats) -> Floats:
    """s = L ‖Wᵀc / L‖², a document's pull on the whitened moments, for a padded W."""
    whitened = project(shard.counts, matrix)
    return np.asarray(np.einsum("dk,dk->d", whitened, whitened) / np.maximum(shard.documents.lengths, 1))


def leverage_weights(corpus: Corpus, matrix: Floats) -> Floats:
    """min(1, q / s)^1.5, where q is the 99th percentile of s. A document's third moment grows as s^1.5."""
    scores = corpus.gather(leverage, simd.padded(matrix)).astype(float)
    high, highest = np.quantile(scores[scores > 0], [0.9, LEVERAGE_QUANTILE])
    cap = min(highest, LEVERAGE_SPREAD * high)
    return np.asarray((cap / np.maximum(scores, cap)) ** 1.5)
