"""Keys drawn from what a document says, so that no sample or fold depends on the order of the rows."""

from typing import Any

import numpy as np
import pandas as pd

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute.simd import kernel

N_MINHASHES = 48
_MULTIPLIERS = np.random.default_rng(0).integers(2**31, size=N_MINHASHES, dtype=np.uint32) * 2 + 1


@kernel
def _mix(value: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def _entry_hash(word: int, count: float) -> np.uint64:
    return _mix((np.uint64(word) << np.uint64(32)) + np.uint64(count) + np.uint64(0x9E3779B97F4A7C15))


@kernel
def _keys_and_lengths(indptr: Ints, indices: Ints, data: Floats) -> tuple[Ints, Floats]:
    keys, lengths = np.zeros(len(indptr) - 1, np.uint64), np.zeros(len(indptr) - 1)
    for doc in range(len(keys)):
        key, length = np.uint64(0), 0.0
        for entry in range(indptr[doc], indptr[doc + 1]):
            key += _entry_hash(indices[entry], data[entry])
            length += data[entry]
        keys[doc], lengths[doc] = key, length
    return keys, lengths


def keys_and_lengths(counts: Sparse) -> tuple[Ints, Floats]:
    """A 64-bit hash of each row, and its number of tokens."""
    return _keys_and_lengths(counts.indptr, counts.indices, counts.data)


def label_keys(labels: Any) -> Ints:
    """A 64-bit hash of each label's text."""
    codes, distinct = pd.factorize(pd.Series(labels, dtype=object), use_na_sentinel=False)
    return np.asarray(pd.util.hash_array(np.array([str(label) for label in distinct], dtype=object))[codes])


def uniform(keys: Ints, salt: int) -> Floats:
    """A number in [0, 1) for each key; different salts give independent draws."""
    salted = pd.util.hash_array(keys.astype(np.uint64) ^ pd.util.hash_array(np.array([salt + 1], np.uint64)))
    return np.asarray((salted >> np.uint64(11)) / 2.0**53)


@kernel
def _minhashes(indptr: Ints, indices: Ints, data: Floats, multipliers: Ints) -> Ints:
    signatures = np.empty((len(indptr) - 1, N_MINHASHES), np.uint8)
    hashes = np.empty(np.diff(indptr).max(), np.uint32)
    for doc in range(len(signatures)):
        start, size = indptr[doc], indptr[doc + 1] - indptr[doc]
        for entry in range(size):
            hashes[entry] = _entry_hash(indices[start + entry], data[start + entry]) >> np.uint64(32)
        for position in range(N_MINHASHES):
            least, multiplier = np.uint32(0xFFFFFFFF), multipliers[position]
            for entry in range(size):
                least = min(least, np.uint32(hashes[entry] * multiplier))
            signatures[doc, position] = least >> 1
    return signatures


def minhashes(counts: Sparse) -> Ints:
    """Signatures (n_docs, 48), which agree in about the share of (word, count) pairs that two rows have in common.

    The count is part of the pair because, over a small vocabulary, unrelated documents use the same words.
    """
    return _minhashes(counts.indptr, counts.indices, counts.data, _MULTIPLIERS)
