"""Keys drawn from what a document says, so that no sample or fold depends on the order of the rows."""

from typing import Any

import numpy as np
import pandas as pd

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute.simd import inlined, kernel

N_MINHASHES = 48
_MULTIPLIERS = np.random.default_rng(0).integers(2**31, size=N_MINHASHES, dtype=np.uint32) * 2 + 1


@inlined
def _mix(value: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@inlined
def _entry_hash(word: int, count: float) -> np.uint64:
    return _mix((np.uint64(word) << np.uint64(32)) + np.uint64(count) + np.uint64(0x9E3779B97F4A7C15))


@kernel
def _keys_and_lengths(indptr: Ints, indices: Ints, data: Floats, keys: Ints, lengths: Floats) -> None:
    for doc in range(len(keys)):
        key, length = np.uint64(0), 0.0
        for entry in range(indptr[doc], indptr[doc + 1]):
            key += _entry_hash(indices[entry], data[entry])
            length += data[entry]
        keys[doc], lengths[doc] = key, length


def keys_and_lengths(counts: Sparse) -> tuple[Ints, Floats]:
    """A 64-bit hash of each row, and its number of tokens."""
    keys, lengths = np.zeros(counts.shape[0], np.uint64), np.zeros(counts.shape[0])
    _keys_and_lengths(counts.indptr, counts.indices, counts.data, keys, lengths)
    return keys, lengths


def label_keys(labels: Any) -> Ints:
    """A 64-bit hash of each label's text."""
    codes, distinct = pd.factorize(pd.Series(labels, dtype=object), use_na_sentinel=False)
    return np.asarray(pd.util.hash_array(np.array([str(label) for label in distinct], dtype=object))[codes])


def uniform(keys: Ints, salt: int) -> Floats:
    """A number in [0, 1) for each key; different salts give independent draws."""
    salted = pd.util.hash_array(keys.astype(np.uint64) ^ pd.util.hash_array(np.array([salt + 1], np.uint64)))
    return np.asarray((salted >> np.uint64(11)) / 2.0**53)


@kernel
def _minhashes(indptr: Ints, indices: Ints, data: Floats, multipliers: Ints, least: Ints) -> None:
    for doc in range(len(least)):
        for entry in range(indptr[doc], indptr[doc + 1]):
            key = np.uint32(_entry_hash(indices[entry], data[entry]) >> np.uint64(32))
            for position in range(len(multipliers)):
                found, so_far = np.uint32(key * multipliers[position]), least[doc, position]
                least[doc, position] = found if found < so_far else so_far


def minhashes(counts: Sparse) -> Ints:
    """Signatures (n_docs, 48), which agree in about the share of (word, count) pairs that two rows have in common.

    The count is part of the pair because, over a small vocabulary, unrelated documents use the same words.
    """
    least = np.full((counts.shape[0], N_MINHASHES), 0xFFFFFFFF, np.uint32)
    _minhashes(counts.indptr, counts.indices, counts.data, _MULTIPLIERS, least)
    return (least >> 1).astype(np.uint8)
