"""Counts and arrays that wait on disk, in files without names: not even a killed process leaves one behind."""

import tempfile
import threading
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import scipy.sparse as sp

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute import Corpus, Shard
from chronotopics.progress import log

SHARD_TOKENS = 4_000_000
MIN_SHARDS = 4


def scratch_file(folder: Path | None) -> IO[bytes]:
    """In `folder` if that can be written: the system's temporary folder is often held in memory."""
    try:
        return tempfile.TemporaryFile(dir=folder)
    except OSError:
        return tempfile.TemporaryFile()


def scratch_array(
    shape: tuple[int, ...], folder: Path | None, dtype: type[np.floating[Any]] = np.float32
) -> Floats:
    """Zeros, whose memory the system can take back at any time."""
    with scratch_file(folder) as file:
        return np.memmap(file, dtype, "w+", shape=shape)


def _deal(shard: Shard, targets: Ints) -> list[tuple[int, Sparse]]:
    """A shard's rows for each target, in time order."""
    wanted = targets[shard.documents.rows]
    order = np.lexsort((shard.documents.periods, wanted))
    distinct, firsts = np.unique(wanted[order], return_index=True)
    return [
        (int(to), shard.counts[rows]) for to, rows in zip(distinct, np.split(order, firsts[1:]), strict=True)
    ]


class _Spill:
    """Deals the rows of a corpus to new shards, when the first of them is asked for."""

    def __init__(self, source: Corpus, targets: Ints, folder: Path | None) -> None:
        self._source, self._targets, self._n_words = source, targets, source.n_words
        self._file, self._lock = scratch_file(folder), threading.Lock()
        self._pieces: dict[int, list[tuple[int, int, int]]] = {}  # offset, documents and entries
        weakref.finalize(self, self._file.close)

    def _write(self) -> None:
        log.info("Sorting the counts by time, on disk")
        pieces: dict[int, list[tuple[int, int, int]]] = {}
        for dealt in self._source.map(_deal, self._targets):
            for target, counts in dealt:
                pieces.setdefault(target, []).append((self._file.tell(), counts.shape[0], counts.nnz))
                for array in (np.diff(counts.indptr), counts.indices):
                    self._file.write(array.astype(np.int32, copy=False).data)
                self._file.write(counts.data.data)
        self._pieces = pieces

    def read(self, target: int) -> Sparse:
        with self._lock:
            if not self._pieces:
                self._write()
            _, n_docs, n_entries = np.sum(self._pieces[target], axis=0)
            indptr, indices = np.zeros(n_docs + 1, np.int32), np.empty(n_entries, np.int32)
            data, doc, entry = np.empty(n_entries, np.float32), 1, 0
            file: Any = self._file
            for offset, docs, entries in self._pieces[target]:
                file.seek(offset)
                file.readinto(indptr[doc : (doc := doc + docs)])
                file.readinto(indices[entry : entry + entries])
                file.readinto(data[entry : (entry := entry + entries)])
        return sp.csr_array((data, indices, np.cumsum(indptr, dtype=np.int32)), shape=(n_docs, self._n_words))


@dataclass(frozen=True, eq=False)
class _Spilled:
    spill: _Spill
    number: int

    def load(self) -> Sparse:
        return self.spill.read(self.number)


def in_time_order(corpus: Corpus, folder: Path | None) -> Corpus:
    """The same documents in shards that each cover a stretch of time, at 8 bytes of disk for each count.

    A shard's sums have a table for every knot that it touches, so shards that span all time are slow and large.
    Reading these back is also several times quicker than decoding Parquet.
    """
    documents = corpus.documents
    by_time = np.argsort(documents.periods, kind="stable")
    lengths = documents.lengths[by_time] + 1
    n_shards = max(int(lengths.sum() // SHARD_TOKENS) + 1, MIN_SHARDS)
    targets = np.empty(len(documents), np.int32)
    targets[by_time] = (np.cumsum(lengths) - lengths) * n_shards // lengths.sum()
    origins = np.repeat(np.arange(len(corpus.parts)), np.diff(corpus.bounds))
    order = np.lexsort((documents.periods, origins, targets))
    numbers, sizes = np.unique(targets, return_counts=True)
    spill = _Spill(corpus, corpus.in_callers_order(targets), folder)
    blocks = [_Spilled(spill, int(number)) for number in numbers]
    return Corpus(blocks, np.cumsum([0, *sizes]), documents[order], corpus.n_words, corpus.backend)
