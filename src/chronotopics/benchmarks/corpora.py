"""The corpora of the benchmarks, split once so that every solver sees the same documents."""

import json
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from chronotopics.arrays import Bools, Floats, Ints, Sparse
from chronotopics.corpus.planted import Planted, plant
from chronotopics.storage.atomic import atomic_file

HELD_SHARE, MAX_HELD = 0.1, 3000
TUNING_TOKENS = 3_000_000
DAYS_AN_ERA = 73  # the topics of the daily corpus move in 50 steps
TEXTS, SPEECHES = "texts.json", "speeches.csv"  # in a corpus's folder


@dataclass(frozen=True)
class Sample:
    """What a solver may see."""

    counts: Sparse
    periods: Ints
    sources: Ints  # empty where documents have no sources in common

    def __getitem__(self, rows: Ints | Bools | slice) -> "Sample":
        sources = self.sources[rows] if len(self.sources) else self.sources
        return Sample(self.counts[rows], self.periods[rows], sources)

    def save(self, path: Path) -> None:
        counts = self.counts
        with atomic_file(path) as scratch, scratch.open("wb") as file:
            arrays = counts.data, counts.indices, counts.indptr, counts.shape, self.periods, self.sources
            np.savez(file, *arrays)

    @classmethod
    def open(cls, path: Path) -> "Sample":
        with np.load(path) as stored:
            data, indices, indptr, shape, periods, sources = stored.values()
        return cls(sp.csr_array((data, indices, indptr), shape=tuple(shape)), periods, sources)


@dataclass(frozen=True)
class Split:
    train: Sample
    test: Sample
    n_topics: int
    truth: Floats | None = None  # (n_periods, n_topics, n_words)
    subjects: Floats | None = None  # the training documents' true shares, (n_docs, n_subjects)
    texts: list[str] | None = None  # theirs too

    @classmethod
    def of(cls, whole: Sample, n_topics: int, n_held: int | None = None) -> "Split":
        n_docs = len(whole.periods)
        order = np.random.default_rng(0).permutation(n_docs)
        n_held = n_held or min(max(int(HELD_SHARE * n_docs), 1), MAX_HELD)
        return cls(whole[order[n_held:]], whole[order[:n_held]], n_topics)

    def for_tuning(self) -> "Split":
        """A split of the training documents alone; of a sample of them, if they are many."""
        n_docs = len(self.train.periods)
        return Split.of(self.train[: int(n_docs * TUNING_TOKENS / self.train.counts.sum())], self.n_topics)

    def coarser(self, width: int) -> "Split":
        train, test = (replace(part, periods=part.periods // width) for part in (self.train, self.test))
        return Split(train, test, self.n_topics)

    def describe(self) -> dict[str, int]:
        counts = self.train.counts
        return {
            "documents": counts.shape[0],
            "words": counts.shape[1],
            "tokens": int(counts.sum()),
            "periods": len(np.unique(self.train.periods)),
            "topics": self.n_topics,
        }

    def save(self, folder: Path) -> None:
        self.train.save(folder / "train.npz")
        self.test.save(folder / "test.npz")
        facts: dict[str, Any] = {"n_topics": self.n_topics, "truth": self.truth, "subjects": self.subjects}
        np.savez(folder / "facts.npz", **{name: fact for name, fact in facts.items() if fact is not None})
        (folder / TEXTS).write_text(json.dumps(self.texts), encoding="utf-8")

    @classmethod
    def open(cls, folder: Path) -> "Split":
        with np.load(folder / "facts.npz") as facts:
            n_topics, truth, subjects = int(facts["n_topics"]), facts.get("truth"), facts.get("subjects")
        train, test = (Sample.open(folder / f"{name}.npz") for name in ("train", "test"))
        return cls(train, test, n_topics, truth, subjects, json.loads((folder / TEXTS).read_text("utf-8")))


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


def _planted(
    n_docs: int, n_words: int, n_topics: int, n_periods: int, length: int, scale: float
) -> tuple[Planted, Split]:
    n_docs, n_words = max(int(scale * n_docs), 1000), max(int(min(scale, 1) * n_words), 500)
    n_held = min(int(HELD_SHARE * n_docs), MAX_HELD)
    planted = plant(n_docs + n_held, n_words, n_topics, n_periods, length=length)
    return planted, Split.of(Sample(planted.counts, planted.times, np.zeros(0, np.int64)), n_topics, n_held)


def planted_split(name: str, scale: float) -> Split:
    """`large` is the size of the New York Times corpus, `short` has posts, and `daily` covers ten years."""
    if name == "large":
        return _planted(300_000, 102_660, 50, 20, 333, scale)[1]
    if name == "short":
        planted, split = _planted(30_000, 3000, 10, 50, 12, scale)
        return replace(split, truth=planted.topics.astype(np.float32))
    split, rng = _planted(50_000, 20_000, 20, 50, 100, scale)[1], np.random.default_rng(2)
    train, test = (
        replace(part, periods=part.periods * DAYS_AN_ERA + rng.integers(DAYS_AN_ERA, size=len(part.periods)))
        for part in (split.train, split.test)
    )
    return Split(train, test, split.n_topics)
