"""A dataset folder: documents, vocabulary and counts in Parquet, read only as they are needed."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from chronotopics.arrays import Sparse
from chronotopics.corpus.periods import TimeAxis
from chronotopics.corpus.text.preprocessing import Preprocessing
from chronotopics.errors import ChronotopicsError
from chronotopics.storage.atomic import read_manifest, reading
from chronotopics.storage.tables import read_parquet
from chronotopics.threads import all_in_threads

KIND, FORMAT_VERSION = "dataset", 1
PHRASES = "phrase_counts.parquet"


@dataclass(frozen=True)
class CountShard:
    """The counts of documents `start` to `stop` - 1. Small, so it can be sent to another process."""

    path: Path
    start: int
    stop: int
    n_words: int
    nonzeros: int

    def load(self) -> Sparse:
        """(stop - start, n_words), of int32."""
        with reading(self.path), pq.ParquetFile(self.path) as file:
            table = file.read(use_threads=False)
        docs, words, counts = (np.array(table[name]) for name in ("doc_id", "word_id", "count"))
        starts = np.searchsorted(docs, np.arange(self.start, self.stop + 1))
        return sparse.csr_matrix((counts, words, starts), shape=(self.stop - self.start, self.n_words))


def write_counts(counts: Sparse, first_document: int, path: Path) -> None:
    counts.sort_indices()
    docs = np.repeat(np.arange(counts.shape[0], dtype=np.int32) + first_document, np.diff(counts.indptr))
    table = {
        "doc_id": docs,
        "word_id": counts.indices.astype(np.int32),
        "count": counts.data.astype(np.int32),
    }
    pq.write_table(pa.table(table), path, compression="zstd")


class Dataset:
    """Get one from `build_dataset` or `Dataset.open`."""

    def __init__(self, folder: Path, manifest: dict[str, Any]) -> None:
        self.folder = folder
        self._manifest = manifest
        self.n_docs: int = manifest["n_docs"]
        self.n_words: int = manifest["n_words"]
        self.n_tokens: int = manifest["n_tokens"]
        self.has_texts: bool = "texts.parquet" in manifest["files"]
        self.credit: str | None = manifest["credit"]
        self.axis = TimeAxis.from_dict(manifest["axis"]) if manifest["axis"] else None

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        return cls(Path(folder).resolve(), read_manifest(folder, KIND, FORMAT_VERSION))

    def __repr__(self) -> str:
        return f"Dataset({str(self.folder)!r}: {self.n_docs:,} documents, {self.n_words:,} words)"

    @cached_property
    def documents(self) -> pd.DataFrame:
        """A row for each row of the counts. With no axis, `time` and `period` are all missing."""
        return read_parquet(self.folder / "documents.parquet")

    def document_columns(self, *names: str) -> pd.DataFrame:
        """Of `documents`, which is not kept in memory for this."""
        return read_parquet(self.folder / "documents.parquet", names)

    @cached_property
    def vocabulary(self) -> list[str]:
        return read_parquet(self.folder / "vocabulary.parquet")["word"].tolist()

    @cached_property
    def preprocessing(self) -> Preprocessing:
        with reading(path := self.folder / "preprocessing.json"):
            return Preprocessing.from_dict(json.loads(path.read_text("utf-8")))

    @cached_property
    def set_aside(self) -> pd.DataFrame:
        return read_parquet(self.folder / "set_aside.parquet")

    @cached_property
    def periods(self) -> pd.DataFrame | None:
        """Every period from the first to the last, with `n_docs`, which may be 0."""
        return read_parquet(self.folder / "periods.parquet") if self.axis else None

    def phrase_counts(self) -> pd.DataFrame | None:
        return read_parquet(self.folder / PHRASES) if PHRASES in self._manifest["files"] else None

    def count_shards(self) -> list[CountShard]:
        return [
            CountShard(
                self.folder / "counts.parquet" / s["file"], s["start"], s["stop"], self.n_words, s["nonzeros"]
            )
            for s in self._manifest["shards"]
        ]

    def counts(self, n_threads: int = 1) -> Sparse:
        """(n_docs, n_words), of int32."""
        return sparse.vstack(all_in_threads(CountShard.load, self.count_shards(), n_threads), format="csr")

    def texts(self, doc_ids: Iterable[int]) -> list[str] | None:
        """The documents' texts in the order asked for; None for ready-made counts."""
        if not self.has_texts:
            return None
        wanted = np.fromiter(doc_ids, np.int64)
        if len(wanted) and not 0 <= wanted.min() <= wanted.max() < self.n_docs:
            raise ChronotopicsError(f"Document ids run from 0 to {self.n_docs - 1}.")
        found = np.empty(len(wanted), object)
        with reading(path := self.folder / "texts.parquet"), pq.ParquetFile(path) as file:
            starts = np.cumsum(
                [0, *(file.metadata.row_group(n).num_rows for n in range(file.num_row_groups))]
            )
            groups = np.searchsorted(starts, wanted, side="right") - 1
            for group in np.unique(groups).tolist():
                here = groups == group
                column = file.read_row_group(group, columns=["text"])["text"]
                found[here] = column.take(wanted[here] - starts[group]).to_pylist()
        return list(found)

    def summary(self) -> dict[str, Any]:
        """What was read and what was chosen, ready for JSON."""
        labels = [] if self.periods is None else self.periods["period"].tolist()
        return {
            "folder": str(self.folder),
            "n_docs": self.n_docs,
            "n_words": self.n_words,
            "n_tokens": self.n_tokens,
            "n_set_aside": len(self.set_aside),
            "axis": self._manifest["axis"],
            "n_periods": len(labels),
            "first_period": labels[0] if labels else None,
            "last_period": labels[-1] if labels else None,
            "credit": self.credit,
            "settings": self.preprocessing.settings.model_dump(mode="json"),
        }
