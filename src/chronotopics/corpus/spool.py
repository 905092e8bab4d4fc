"""Counts and texts waiting on disk between the passes of a build, so that memory stays bounded."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from chronotopics.arrays import Sparse

SHARD_NONZEROS = 2_000_000


class CountSpool:
    """Takes (document, word, count) in any order, and gives back blocks of consecutive documents."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.first_document = 0  # added to the documents that come next
        self._runs: list[tuple[Path, int, int]] = []  # each sorted, with its first and last document

    def add(self, docs: NDArray[Any], words: NDArray[Any], counts: NDArray[Any]) -> None:
        if len(docs):
            run = np.stack([docs + self.first_document, words, counts], dtype=np.int32, casting="unsafe")
            if (np.diff(run[0]) < 0).any():
                run = run.take(np.argsort(run[0], kind="stable"), axis=1)
            path = self.folder / f"counts-{len(self._runs)}.npy"
            np.save(path, run)
            self._runs.append((path, int(run[0, 0]), int(run[0, -1])))

    def blocks(self, n_docs: int, n_words: int) -> Iterator[tuple[int, Sparse]]:
        """Each block's first document, and its counts."""
        sizes = np.zeros(n_docs, np.int64)
        for path, first, last in self._runs:
            sizes[first : last + 1] += np.bincount(np.load(path, mmap_mode="r")[0] - first)
        shard = (np.cumsum(sizes) - sizes) // SHARD_NONZEROS
        edges = [0, *(np.flatnonzero(np.diff(shard)) + 1).tolist(), n_docs]
        for start, stop in pairwise(edges):
            parts = [np.empty((3, 0), np.int32)]
            for path, first, last in self._runs:
                if first < stop and last >= start:
                    run = np.load(path, mmap_mode="r")
                    low, high = np.searchsorted(run[0], np.array([start, stop], np.int32))
                    parts.append(np.array(run[:, low:high]))
            docs, words, counts = np.hstack(parts)
            block = sparse.csr_matrix((counts, (docs - start, words)), shape=(stop - start, n_words))
            block.eliminate_zeros()
            yield start, block


class TextSpool:
    """Batches of texts, read back in the order in which they came."""

    def __init__(self, folder: Path, name: str) -> None:
        self._stem = folder / name
        self.n_batches = self.n_texts = self.n_characters = 0

    def add(self, texts: list[str]) -> None:
        table = pa.table({"text": pa.array(texts, pa.large_string())})
        with pa.ipc.new_file(f"{self._stem}-{self.n_batches}", table.schema) as writer:
            writer.write_table(table)
        self.n_batches += 1
        self.n_texts += len(texts)
        self.n_characters += sum(map(len, texts))

    def arrays(self) -> Iterator[tuple[int, pa.ChunkedArray]]:
        """Each batch's first position, and its texts."""
        start = 0
        for number in range(self.n_batches):
            with pa.OSFile(f"{self._stem}-{number}") as stream:
                texts = pa.ipc.open_file(stream).read_all()["text"]
            yield start, texts
            start += len(texts)

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        return ((start, texts.to_pylist()) for start, texts in self.arrays())
