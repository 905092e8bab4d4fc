"""What an experiment is given: the corpora that are there, the size of the run, and a seed."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import NDArray

from chronotopics.arrays import Bools, Floats, Ints, Sparse
from chronotopics.compute import Corpus
from chronotopics.compute.backends import Threads
from chronotopics.compute.hashing import uniform
from chronotopics.corpus.dataset import Dataset
from chronotopics.corpus.planted import plant
from chronotopics.fitting.datasets import dataset_corpus
from chronotopics.moments.second import MIN_TOKENS
from chronotopics.papers.corpora import FORMAT_VERSION, KIND
from chronotopics.settings import ModelSettings, validate
from chronotopics.storage.atomic import read_manifest

Value = TypeVar("Value")
N_FOLDS = 3
SMALL_TOKENS = 200_000
HELD_SHARE = 0.1
PAPERS, OURS = "The papers' estimator", "Ours"


@dataclass(frozen=True)
class Labelled:
    """Documents with one class each, in a random order."""

    title: str
    counts: Sparse
    labels: Ints
    classes: list[str]
    vocabulary: list[str]

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, chosen: Ints | Bools) -> "Labelled":
        return replace(self, counts=self.counts[chosen], labels=self.labels[chosen])

    def corpus(self) -> Corpus:
        return Corpus.from_counts(self.counts, backend=Threads(1))

    def split(self, fold: int) -> tuple["Labelled", "Labelled"]:
        """Two folds to learn from, and the third."""
        held = np.arange(len(self)) % N_FOLDS == fold
        return self[~held], self[held]

    def class_topics(self) -> Floats:
        """The report's equation 4: each class's word frequencies, (n_classes, n_words)."""
        sums = (self.labels == np.arange(len(self.classes))[:, None]).astype(float) @ self.counts
        return np.asarray(sums / np.maximum(sums.sum(1, keepdims=True), 1))


@dataclass(frozen=True)
class Study:
    folders: dict[str, Path]
    small: bool = False
    seed: int = 0

    def sized(self, full: Value, small: Value) -> Value:
        return small if self.small else full

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def settings(self, n_topics: int, estimator: str = PAPERS, **others: Any) -> ModelSettings:
        """Either estimator stops after the moments. Verdicts are on the papers'."""
        given = {
            "n_topics": n_topics,
            "plain": estimator == PAPERS,
            "refine": False,
            "background": False,  # the papers' model is plain LDA, also where an experiment refines it
            "random_state": self.seed,
        }
        return validate(ModelSettings, given | others)

    def seeds(self, n_seeds: int) -> list["Study"]:
        """The same study under consecutive seeds."""
        return [replace(self, seed=self.seed + number) for number in range(self.sized(n_seeds, 3))]

    def has(self, corpus: str) -> bool:
        return corpus in self.folders and not self._manifest(corpus)["missing"]

    def _manifest(self, corpus: str) -> dict[str, Any]:
        return read_manifest(self.folders[corpus], KIND, FORMAT_VERSION)

    def dataset(self, corpus: str) -> Dataset:
        return Dataset.open(self.folders[corpus] / "dataset")

    def corpus(self, name: str = "sotu") -> Corpus:
        corpus = dataset_corpus(self.dataset(name), Threads(1))
        return corpus.sample(SMALL_TOKENS) if self.small else corpus

    def addresses(self, years_in_period: int) -> tuple[Corpus, Floats, list[str]]:
        """The State of the Union by the recipe of the thesis's chapter 6, each period's first year, and the words."""
        dataset = Dataset.open(self.folders["sotu"] / "thesis")
        corpus = dataset_corpus(dataset, Threads(1))
        years = dataset.documents["time"].dt.year.to_numpy(np.int64)[corpus.documents.rows]
        first = max(years.min(), years.max() - self.sized(1000, 60))
        corpus = corpus.replace(periods=(years - first) // years_in_period).subset(years >= first)
        return corpus, np.arange(first, years.max() + 1.0, years_in_period), dataset.vocabulary

    def news(self) -> tuple[str, Corpus, list[str]]:
        """The title, documents and words of the thesis's corpus, or of its stand-in."""
        name = "nytimes" if self.has("nytimes") else "sotu"
        title = self._manifest(name)["title"] + ("" if name == "nytimes" else " (not the New York Times)")
        return title, self.corpus(name), self.dataset(name).vocabulary

    def ratings(self) -> pd.DataFrame:
        table = pd.read_parquet(self.folders["movielens"] / "ratings.parquet")
        return table[pd.factorize(table["user"])[0] < 200] if self.small else table

    def labelled(
        self, title: str, dataset: Dataset, labels: NDArray[Any], keep: Bools | bool = True
    ) -> Labelled:
        counts = sp.csr_array(dataset.counts())
        rows = self.rng().permutation(np.flatnonzero(keep & (counts.sum(1) >= MIN_TOKENS)))
        rows = rows[: self.sized(None, 1500)]
        words = np.unique(counts[rows].indices)
        classes, codes = np.unique(labels[rows], return_inverse=True)
        stems = {word: stem for stem, word in dataset.preprocessing.readable.items()}
        vocabulary = [stems.get(dataset.vocabulary[word], dataset.vocabulary[word]) for word in words]
        return Labelled(title, counts[rows][:, words], codes, list(map(str, classes)), vocabulary)

    def classes(self, classic: int) -> list[Labelled]:
        """CLASSIC3 or CLASSIC4, and 20 Newsgroups in six classes: those that are there."""
        found = []
        for name, title in (("classic", f"CLASSIC{classic}"), ("newsgroups", "20 Newsgroups")):
            if self.has(name):
                dataset = self.dataset(name)
                labels = dataset.documents["label"].to_numpy(str)
                found.append(self.labelled(title, dataset, labels, (labels != "CACM") | (classic == 4)))
        return found

    def planted_classes(self, n_classes: int = 6) -> Labelled:
        planted = plant(self.sized(6000, 900), 2000, n_classes, length=30, alpha0=0, seed=self.seed)
        names = [str(number) for number in range(2000)]
        return Labelled("Planted", planted.counts, planted.mixtures.argmax(1), names[:n_classes], names)


def hold_out(corpus: Corpus) -> tuple[Corpus, Corpus]:
    """Nine tenths of the documents, and the rest."""
    held = uniform(corpus.documents.keys, salt=3) < HELD_SHARE
    return corpus.subset(~held), corpus.subset(held)


def timeless(corpus: Corpus) -> Corpus:
    return corpus.replace(periods=np.zeros(len(corpus.documents), np.int64))
