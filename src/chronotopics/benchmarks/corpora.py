"""The corpora of the benchmarks, made once so that every solver sees the same documents."""

import json
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from chronotopics.arrays import Bools, Floats, Ints, Sparse
from chronotopics.corpus.planted import plant

HELD_SHARE, MAX_HELD = 0.1, 3000
TUNING_TOKENS = 3_000_000
# In a corpus's folder.
TRAIN, TEST, TEXTS, EMBEDDINGS, SPEECHES = (
    "train.npz",
    "test.npz",
    "texts.json",
    "embeddings.npy",
    "speeches.csv",
)


@dataclass(frozen=True)
class Sample:
    counts: Sparse
    periods: Ints
    sources: Ints  # empty where documents have no sources in common

    def __getitem__(self, rows: Ints | Bools | slice) -> "Sample":
        sources = self.sources[rows] if len(self.sources) else self.sources
        return Sample(self.counts[rows], self.periods[rows], sources)

    def save(self, path: Path) -> None:
        counts = self.counts
        np.savez(path, counts.data, counts.indices, counts.indptr, counts.shape, self.periods, self.sources)

    @classmethod
    def open(cls, path: Path) -> "Sample":
        with np.load(path) as stored:
            data, indices, indptr, shape, periods, sources = stored.values()
        return cls(sp.csr_array((data, indices, indptr), shape=tuple(shape)), periods, sources)


@dataclass(frozen=True)
class Split:
    """Solvers are scored by perplexity if there are `test` documents, and by agreement if there are `codes`."""

    train: Sample
    n_topics: int
    test: Sample | None = None
    codes: Floats | None = None  # (n_docs, n_codes): shares, and NaN where nobody coded
    texts: list[str] | None = None
    embeddings: Floats | None = None

    @classmethod
    def of(cls, whole: Sample, n_topics: int) -> "Split":
        order = np.random.default_rng(0).permutation(len(whole.periods))
        n_held = min(max(int(HELD_SHARE * len(order)), 1), MAX_HELD)
        return cls(whole[order[n_held:]], n_topics, whole[order[:n_held]])

    def for_tuning(self) -> "Split":
        """A split of the training documents alone; of a sample of them, if they are many."""
        order = np.random.default_rng(1).permutation(len(self.train.periods))
        n_docs = int(len(order) * TUNING_TOKENS / self.train.counts.sum())
        return Split.of(self.train[order[:n_docs]], self.n_topics)

    def describe(self) -> dict[str, int]:
        counts = self.train.counts
        return {
            "documents": counts.shape[0],
            "words": counts.shape[1],
            "tokens": int(counts.sum()),
            "periods": len(np.unique(self.train.periods)),
            "topics": self.n_topics,
        } | ({} if self.codes is None else {"codes": self.codes.shape[1]})

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.train.save(folder / TRAIN)
        if self.test:
            self.test.save(folder / TEST)
        facts: dict[str, Any] = {"n_topics": self.n_topics, "codes": self.codes}
        np.savez(folder / "facts.npz", **{name: fact for name, fact in facts.items() if fact is not None})
        (folder / TEXTS).write_text(json.dumps(self.texts), encoding="utf-8")
        if self.embeddings is not None:
            np.save(folder / EMBEDDINGS, self.embeddings)

    @classmethod
    def open(cls, folder: Path) -> "Split":
        """Without the texts and embeddings, which only solvers read."""
        with np.load(folder / "facts.npz") as facts:
            n_topics, codes = int(facts["n_topics"]), facts.get("codes")
        test = Sample.open(folder / TEST) if (folder / TEST).exists() else None
        return cls(Sample.open(folder / TRAIN), n_topics, test, codes)


def addresses(table: Path, scale: float) -> Split:
    """The State of the Union as the workflow reads it, with each document's year as its period."""
    from chronotopics.corpus.build import build_dataset  # not in the solvers, whose memory is measured

    with tempfile.TemporaryDirectory() as scratch:
        dataset = build_dataset(table, Path(scratch, "dataset"), workers=1)
        years = dataset.documents["time"].dt.year.to_numpy(np.int64)
        whole = Sample(sp.csr_array(dataset.counts()), years, dataset.documents["source_id"].factorize()[0])
    if scale < 1:
        whole = whole[np.random.default_rng(1).random(len(years)) < max(scale, 0.05)]
        whole = replace(whole, counts=whole.counts[:, np.flatnonzero((whole.counts > 0).sum(0) >= 5)])
    return Split.of(whole, 20)


def planted_sample(n_docs: int, n_words: int, n_topics: int, n_periods: int, length: int) -> Sample:
    planted = plant(n_docs, n_words, n_topics, n_periods, length=length)
    return Sample(planted.counts, planted.times, np.zeros(0, np.int64))


def scaled(n_docs: int, n_words: int, scale: float) -> tuple[int, int]:
    return max(int(scale * n_docs), 600), max(int(min(scale, 1) * n_words), 500)


def large(scale: float) -> Split:
    """The size of the New York Times corpus."""
    return Split.of(planted_sample(*scaled(300_000 + MAX_HELD, 102_660, scale), 50, 20, 333), 50)


def planted_codes(n_topics: int, scale: float) -> Split:
    """The codes are the true mixtures."""
    planted = plant(*scaled(6000, 2000, scale), 12, 24, sway=1.2)
    return Split(
        Sample(planted.counts, planted.times, np.zeros(0, np.int64)), n_topics, codes=planted.mixtures
    )
