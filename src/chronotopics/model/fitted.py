"""Everything that a model folder holds, and its stored form."""

import json
import platform
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chronotopics import __version__
from chronotopics.arrays import Floats, Ints
from chronotopics.corpus.meaning.encoder import Encoder
from chronotopics.corpus.meaning.space import Space
from chronotopics.corpus.periods import TimeAxis
from chronotopics.errors import ChronotopicsError, UnanswerableError, warn
from chronotopics.model.subtopics import Subtopics
from chronotopics.model.topics import TopicModel
from chronotopics.settings import ModelSettings
from chronotopics.storage.atomic import MANIFEST, read_manifest, reading, revision
from chronotopics.storage.records import read_record
from chronotopics.storage.tables import read_parquet

KIND, FORMAT_VERSION = "model", 2
FITTED_AS = "fitted_as_version"  # in the `details` of a model whose method is that of an earlier format
Tables = dict[str, pd.DataFrame]
Subjects = dict[str, dict[str, Any]]


@cache
def library_versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "numba", "nltk")}
    return {"chronotopics": __version__, "python": platform.python_version()} | libraries


@dataclass(frozen=True)
class Fitted:
    model: TopicModel
    settings: ModelSettings
    axis: TimeAxis | None = None  # None for a static model
    vocabulary: list[str] | None = None
    preprocessing: dict[str, Any] | None = None  # how text became counts
    # Tables that cannot be rebuilt from the parameters, such as `documents`, `passages` and `evaluation`.
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    # Plain facts for JSON, such as `title`, `credit` and `estimator`.
    details: dict[str, Any] = field(default_factory=dict)
    fingerprints: pd.DataFrame | None = None  # by which its documents are known again
    word_counts: pd.DataFrame | None = None  # from `count_words`; the first release kept none
    subtopics: Subtopics | None = None
    phrase_counts: pd.DataFrame | None = None  # from `in_blocks`, where all the text was at hand
    space: Space | None = None  # of its documents' sentence vectors, if it was fitted with any
    # The folder that this was opened from, and its revision, so that saving there undoes nobody's work.
    origin: dict[Path, str | None] = field(default_factory=dict, compare=False, repr=False)

    @property
    def words(self) -> list[str]:
        """The vocabulary, or the columns' numbers where there is none."""
        return self.vocabulary or [f"word_{column}" for column in range(self.model.n_words)]

    @property
    def names(self) -> dict[int, str]:
        """Those that seeds or edits gave, by topic id."""
        return {int(topic): name for topic, name in self.details.get("names", {}).items()}

    @property
    def subjects(self) -> Subjects:
        """What was seeded, by its first name: the `words` as given, and the `topic` now, or None once dropped."""
        if "seeds" in self.details:
            return dict(self.details["seeds"])
        return {
            name: {"words": [self.words[column] for column in columns], "topic": topic}
            for topic, (name, columns) in enumerate(self.settings.seeds.items())
        }

    @property
    def encoder(self) -> Encoder | None:
        return Encoder(**self.space.encoder) if self.space and self.space.encoder else None

    @property
    def n_documents(self) -> int:
        return int(self.model.period_documents.sum())

    @cached_property
    def first_use(self) -> Ints | None:
        """The first period of each word in the text, where that was kept."""
        if self.word_counts is None:
            return None
        first = np.full(self.model.n_words, self.model.periods[-1])
        np.minimum.at(first, self.word_counts["word_id"].to_numpy(), self.word_counts["period"].to_numpy())
        return first

    @property
    def caps_unused_words(self) -> bool:
        smoothed = self.settings.refine and self.settings.drift == "auto" and len(self.model.knots) > 1
        return self.first_use is not None and smoothed

    def topics_at(self, periods: Ints) -> Floats:
        """The model's, but smoothing leaves a word that is not yet in use no likelier than one drawn at random."""
        topics = self.model.topics_at(periods)
        if self.caps_unused_words:
            assert self.first_use is not None
            for now, period in zip(topics, np.maximum(periods, self.model.periods[0]), strict=True):
                np.minimum(now, 1 / self.model.n_words, out=now, where=self.first_use > period)
                now /= now.sum(1, keepdims=True, dtype=float)
        return topics

    def periods_of(self, times: Any) -> Ints:
        """A static model is the same at any time."""
        times = [times] if np.ndim(times) == 0 else times
        if self.axis is None:
            warn("This model was fitted without times, so it is the same at any time. Fit it with times=...")
            return np.zeros(len(times), np.int64)
        return self.axis.index(times)

    def describe_periods(self, periods: Ints) -> pd.DataFrame:
        """`period` (a label), `start`, `end` and `position` (for plotting)."""
        if self.axis is None:
            return pd.DataFrame(
                {"period": ["all"] * len(periods), "start": None, "end": None, "position": 0.0}
            )
        return self.axis.table(periods)

    def check_topic(self, topic: int) -> int:
        if not 0 <= topic < self.model.n_topics:
            raise ChronotopicsError(
                f"There is no topic {topic}. The ids run from 0 to {self.model.n_topics - 1}."
            )
        return topic

    def need_subtopics(self) -> Subtopics:
        if self.subtopics is None:
            raise UnanswerableError('This model has no subtopics. Fit it with subtopics="auto", or a number.')
        return self.subtopics

    def check_subtopic(self, subtopic: int) -> int:
        if not 0 <= subtopic < (size := len(self.need_subtopics())):
            raise ChronotopicsError(f"There is no subtopic {subtopic}. The ids run from 0 to {size - 1}.")
        return subtopic

    @classmethod
    def open(cls, folder: str | Path) -> "Fitted":
        """Readers take no lock, since the folder may be read-only. One that was replaced meanwhile is read again."""
        from chronotopics.model.names import with_folders_names  # which takes a Fitted

        folder = Path(folder)
        while True:
            before = revision(folder)
            try:
                with reading(folder / MANIFEST):
                    fitted = cls._read(folder)
            except ChronotopicsError:
                if revision(folder) == before:
                    raise
            else:
                if revision(folder) == before:
                    fitted.origin[folder.resolve()] = before
                    return with_folders_names(fitted, folder)

    @classmethod
    def _read(cls, folder: Path) -> "Fitted":
        from chronotopics.model.migrations import migrated, stored_model, stored_settings

        manifest = read_manifest(folder, KIND, FORMAT_VERSION)
        vocabulary, preprocessing = folder / "vocabulary.parquet", folder / "preprocessing.json"
        fingerprints, word_counts = folder / "fingerprints.parquet", folder / "word_counts.parquet"
        phrase_counts = folder / "phrase_counts.parquet"
        with reading(preprocessing):
            text_settings = json.loads(preprocessing.read_text("utf-8")) if preprocessing.exists() else None
        with reading(vocabulary):
            words = read_parquet(vocabulary)["word"].tolist() if vocabulary.exists() else None
        fitted = cls(
            stored_model(folder / "parameters.parquet", manifest["format_version"]),
            stored_settings(manifest["settings"], manifest["format_version"]),
            TimeAxis.from_dict(manifest["axis"]) if manifest["axis"] else None,
            words,
            text_settings,
            {name: read_parquet(folder / "tables" / f"{name}.parquet") for name in manifest["tables"]},
            manifest["details"],
            read_parquet(fingerprints) if fingerprints.exists() else None,
            read_parquet(word_counts) if word_counts.exists() else None,
            read_record(Subtopics, folder / "subtopics.parquet") if manifest.get("subtopics") else None,
            read_parquet(phrase_counts) if phrase_counts.exists() else None,
            read_record(Space, folder / "vectors.parquet") if manifest.get("vectors") else None,
        )
        if words is not None and len(words) != fitted.model.n_words:
            raise ChronotopicsError(
                f"{vocabulary} has {len(words):,} words, and the topics {fitted.model.n_words:,}. "
                "Copy or build the model again."
            )
        return migrated(fitted, manifest["format_version"])
