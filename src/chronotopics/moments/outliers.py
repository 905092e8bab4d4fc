"""Weights that stop copies, boilerplate and freak documents from taking whole topics."""

from itertools import islice
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus, Shard, simd
from chronotopics.compute.backends import Shuffle
from chronotopics.compute.hashing import N_MINHASHES, minhashes
from chronotopics.compute.products import project

BAND = 3
MIN_AGREEMENT = 0.45  # independent draws from one topic share under a fifth of their (word, count) pairs
MIN_DISTINCT_WORDS = 8  # shorter documents coincide by chance
DOCUMENTS_AT_ONCE = 4_000_000  # whose signatures one task compares
MAX_REPEATS = 50  # of one word, in a document that has little else
LEVERAGE_QUANTILE = 0.99
LEVERAGE_SPREAD = 10  # times the 90th percentile, for when the 99th is itself a freak's


class _Signed(NamedTuple):
    rows: Ints
    keys: Ints
    signatures: Ints


class _Buckets(NamedTuple):
    """The buckets of some bands. One band of a large corpus is dealt to `divisor` groups, by the remainder."""

    bands: range
    divisor: int = 1
    remainder: int = 0


def _bucket(signed: _Signed, band: int) -> Ints:
    return np.asarray(signed.signatures[:, band * BAND : (band + 1) * BAND] @ 256 ** np.arange(BAND))


def signatures(shard: Shard) -> _Signed:
    """Of the documents that are long enough to judge."""
    judged, documents = np.diff(shard.counts.indptr) >= MIN_DISTINCT_WORDS, shard.documents
    return _Signed(documents.rows[judged], documents.keys[judged], minhashes(shard.counts)[judged])


def _inside(signed: _Signed, buckets: _Buckets) -> _Signed:
    if buckets.divisor == 1:
        return signed
    (band,) = buckets.bands
    chosen = np.flatnonzero(_bucket(signed, band) % buckets.divisor == buckets.remainder)
    return _Signed(*(column[chosen] for column in signed))


def _links(pieces: list[_Signed], buckets: _Buckets) -> Ints:
    """Pairs of rows, each in one number, that are alike and are neighbours in a bucket that is sorted by key."""
    signed = _Signed(*map(np.concatenate, zip(*pieces, strict=True)))
    order, found = np.argsort(signed.keys), []
    for band in buckets.bands:
        packed = np.sort(_bucket(signed, band)[order] << 32 | np.arange(len(order)))
        neighbours = np.flatnonzero(np.diff(packed >> 32) == 0)
        first, second = (order[packed[at] & 0xFFFFFFFF] for at in (neighbours, neighbours + 1))
        alike = (signed.signatures[first] == signed.signatures[second]).mean(1) >= MIN_AGREEMENT
        found.append(signed.rows[first[alike]].astype(np.int64) << 32 | signed.rows[second[alike]])
    return np.concatenate(found)


def copy_clusters(corpus: Corpus) -> Ints:
    """A label for each document, which near-copies share. The signatures stay where the shards are."""
    rows, bands = corpus.documents.rows, range(N_MINHASHES // BAND)
    divisor = len(rows) // DOCUMENTS_AT_ONCE + 1
    n_rounds = len(bands) if divisor > 1 else min(corpus.backend.n_threads, len(bands))
    groups = [_Buckets(bands[n::n_rounds], divisor, rest) for n in range(n_rounds) for rest in range(divisor)]
    found = corpus.backend.shuffle(Shuffle(signatures, _inside, _links), corpus.parts, groups)
    links = np.zeros(0, np.int64)
    for _ in range(n_rounds):  # most bands find the same pairs
        links = np.union1d(links, np.concatenate(list(islice(found, divisor))))
    graph = sp.coo_array(
        (np.ones(len(links)), (links >> 32, links & 0xFFFFFFFF)), shape=(rows.max() + 1,) * 2
    )
    return np.asarray(connected_components(graph, directed=False)[1][rows])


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
    scores = corpus.gather(leverage, simd.padded(matrix, np.float64))
    high, highest = np.quantile(scores[scores > 0], [0.9, LEVERAGE_QUANTILE])
    cap = min(highest, LEVERAGE_SPREAD * high)
    return np.asarray((cap / np.maximum(scores, cap)) ** 1.5)
