"""What a question is asked of: a model, and where they are at hand, the documents that it was fitted on."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.analysis.measure import Measure, Timeline
from chronotopics.arrays import Bools, Floats, Ints, Sparse
from chronotopics.compute import Corpus
from chronotopics.compute.backends import Backend
from chronotopics.corpus.dataset import Dataset
from chronotopics.corpus.meaning.space import check_vectors
from chronotopics.corpus.periods import TimeAxis
from chronotopics.errors import ChronotopicsError, UnanswerableError, warn
from chronotopics.fitting.datasets import dataset_corpus
from chronotopics.model.documents import BACKGROUND, Texts, topic_columns
from chronotopics.model.fingerprints import has_own_ids, held_rows, with_model_ids
from chronotopics.model.fitted import Fitted
from chronotopics.model.fitted import Tables as Tables
from chronotopics.model.new_documents import by_subtopic, nearest_centres, read_again
from chronotopics.model.sources import source_weights
from chronotopics.model.topics import Mixtures
from chronotopics.storage.atomic import MANIFEST

SAME_CORPUS = 0.995  # of the documents


@dataclass(frozen=True)
class Study:
    """`documents`, `texts`, `periods` and `shares` are in the model's order; `corpus` is in shard order.

    Documents have the model's own ids, so that no answer depends on where the caller has their rows.
    """

    fitted: Fitted
    corpus: Corpus | None = None
    documents: pd.DataFrame | None = None  # `doc_id`, `source_id`, `time`, then the user's own columns
    texts: Texts | None = None
    given_rows: Ints | None = None  # where the caller has each document, if in another order
    chosen: Measure | None = None  # in the place of the model's topics
    is_part: bool = False
    embeddings: Floats | None = None  # those that the user gave

    def part(self, chosen: Bools) -> "Study":
        rows, corpus, texts = np.flatnonzero(chosen), self.corpus, self.texts
        if corpus is not None:
            corpus = corpus.subset(chosen[corpus.documents.rows])
            corpus = corpus.replace(rows=np.searchsorted(rows, corpus.documents.rows))
        return Study(
            self.fitted,
            corpus,
            self.need_documents().iloc[rows].reset_index(drop=True),
            None if texts is None else lambda some: texts(rows[np.fromiter(some, np.int64)]),
            chosen=None if self.chosen is None else self.chosen[rows],
            is_part=True,
            embeddings=None if self.embeddings is None else self.embeddings[rows],
        )

    def arranged(self, values: Any) -> Any:
        """Values for the caller's rows, in the order of `documents`.

        With no data, a Series that is labelled by the rows of the fitted DataFrame is matched by its labels.
        """
        documents = self.need_documents()
        if self.corpus is None and isinstance(values, pd.Series) and not has_own_ids(self.fitted):
            labels, is_labelled = (
                values.index.astype(str),
                not values.index.equals(pd.RangeIndex(len(values))),
            )
            if is_labelled and labels.is_unique and documents["source_id"].isin(labels).all():
                return values.set_axis(labels).loc[documents["source_id"]]
        if self.given_rows is None or np.shape(values) != (len(documents),):
            return values
        return pd.Series(values).iloc[self.given_rows]

    def need_corpus(self) -> Corpus:
        if self.corpus is None:
            raise UnanswerableError(
                "This question needs the words of the documents. Give the input or dataset that the model was "
                "fitted on, after the model."
            )
        return self.corpus

    def need_documents(self) -> pd.DataFrame:
        if self.documents is None:
            raise UnanswerableError(
                "This model was fitted on a matrix, and keeps no documents. Give X and its times, after the model."
            )
        return self.documents

    def need_time(self) -> TimeAxis:
        if self.fitted.axis is None or len(self.fitted.model.periods) < 2:
            raise UnanswerableError("This question is about change, and the model has a single period.")
        if self.is_part and not np.ptp(self.periods):
            raise UnanswerableError(
                "This question is about change, and the chosen documents have a single period."
            )
        return self.fitted.axis

    @cached_property
    def periods(self) -> Ints:
        if self.corpus is not None:
            return self.corpus.in_callers_order(self.corpus.documents.periods)
        times = self.need_documents()["time"]
        return np.zeros(len(times), np.int64) if self.fitted.axis is None else self.fitted.periods_of(times)

    @cached_property
    def has_text(self) -> bool:
        return self.texts is not None and self.texts([0]) is not None

    @cached_property
    def lengths(self) -> Floats:
        if self.corpus is not None:
            return self.corpus.in_callers_order(self.corpus.documents.lengths)
        model, lengths = self.fitted.model, source_weights(self.need_documents())[2]
        if np.isnan(lengths).any():
            warn(
                "This model did not keep its documents' lengths, so the pieces of a source count equally, and all are "
                "taken to be of average length. Give the input that it was fitted on to weight them."
            )
        return np.nan_to_num(lengths, nan=model.period_counts.sum() / model.period_documents.sum())

    @cached_property
    def vectors(self) -> Floats | None:
        """Each document's sentence vector, if they were given, or if there are an encoder and the text."""
        if self.embeddings is not None or (encoder := self.fitted.encoder) is None or self.texts is None:
            return self.embeddings
        texts = self.texts(range(len(self.need_documents())))
        return None if texts is None else encoder.vectors(texts, self.need_corpus().backend.n_threads)

    @cached_property
    def topics(self) -> Measure:
        """A document weighs as much as it has of text that is not background."""
        weights = self.lengths * (1 - self.background)
        return Measure(self.shares, weights, concentrations=weights + self.fitted.model.alpha0)

    @property
    def measure(self) -> Measure:
        return self.topics if self.chosen is None else self.chosen

    @property
    def is_of_model(self) -> bool:
        """Whether this is about all of the topics in all of the text, whose sums and curves the model keeps."""
        return self.chosen is None and not self.is_part

    @cached_property
    def timeline(self) -> Timeline:
        model = self.fitted.model
        if self.is_of_model:
            return Timeline(model.periods, model.period_counts, model.period_documents)
        return self.measure.timeline(self.periods)

    @cached_property
    def curves(self) -> Floats:
        """(len(timeline.span), n_columns)."""
        if self.is_of_model:
            return self.fitted.model.prevalence
        return self.timeline.curves(self.timeline.span, self.fitted.settings.kernel)

    @cached_property
    def _mixtures(self) -> Mixtures:
        if self.corpus is not None:
            return self.fitted.model.mixtures(self.corpus)
        table = self.need_documents()
        background = table[BACKGROUND].to_numpy(float) if BACKGROUND in table else None
        return Mixtures(table[topic_columns(self.fitted.model.n_topics)].to_numpy(float), background)

    @cached_property
    def shares(self) -> Floats:
        """Each document's mixture, (n_docs, n_topics)."""
        gamma = self._mixtures.gamma.astype(float)
        return gamma if self.corpus is None else np.asarray(gamma / gamma.sum(1, keepdims=True))

    @cached_property
    def subtopic_shares(self) -> Floats | None:
        """The same for the subtopics, if the model has any."""
        if self.fitted.subtopics is None:
            return None
        return by_subtopic(self.fitted, self.shares, self.need_corpus(), timed=True)

    @property
    def background(self) -> Floats:
        """The share of each document that is in no topic."""
        found = self._mixtures.background
        return np.zeros(len(self.shares)) if found is None else found

    @cached_property
    def shares_of_text(self) -> Floats:
        """Each topic's share of a document's whole text."""
        return np.asarray(self.shares * (1 - self.background)[:, None])

    @cached_property
    def has_fitted_documents(self) -> bool:
        """Whether the model was fitted on these words at these times, give or take a few. Columns may differ."""
        if self.corpus is None:
            return True
        sizes = len(self.corpus.documents), self.fitted.n_documents
        held = min(sizes) if self.fitted.fingerprints is None else len(held_rows(self.fitted, self.corpus))
        return bool(held >= SAME_CORPUS * max(sizes))

    @classmethod
    def of(
        cls,
        model: Any,
        data: Any = None,
        *,
        times: Any = None,
        groups: Any = None,
        embeddings: Any = None,
        backend: Backend | None = None,
        **reading: Any,
    ) -> "Study":
        """`model` is an estimator or its folder. `data` is a dataset folder, text input, or a matrix of counts."""
        fitted = _fitted(model)
        if backend is None and hasattr(model, "_backend"):
            backend = model._backend()
        is_text = isinstance(data, str | Path | pd.DataFrame | list) and fitted.preprocessing is not None
        if (data is None or is_text) and any(each is not None for each in (times, groups, embeddings)):
            raise ChronotopicsError(
                "`times`, `groups` and `embeddings` describe the rows of a matrix. Give X with them."
            )
        if data is None:
            return cls(fitted, documents=fitted.tables.get("documents"))
        if isinstance(data, str | Path) and (Path(data) / MANIFEST).is_file():
            study = _of_dataset(fitted, Dataset.open(data), backend)
        elif is_text:
            study = _of_text(fitted, data, backend, reading)
        else:
            study = _of_matrix(fitted, data, times, groups, backend)
        if not study.has_fitted_documents:
            given, fitted_on = len(study.need_documents()), fitted.n_documents
            warn(
                f"The model was fitted on {fitted_on:,} documents, and these are {given:,}, "
                f"{'with other words or times' if given == fitted_on else 'so they are not the same'}. "
                "The answers assume that they are the same corpus."
            )
        if embeddings is not None:
            study = replace(study, embeddings=check_vectors(embeddings, len(study.need_documents())))
        return _with_centres(_in_models_order(study))


def _with_centres(study: Study) -> Study:
    """The model knows its own documents' centres, so a question about those needs no encoder."""
    if (space := study.fitted.space) is None:
        return study
    ids = study.need_documents()["doc_id"].to_numpy()
    nearest, others = space.nearest.take(ids, 0, mode="clip"), np.flatnonzero(ids >= len(space.nearest))
    if study.embeddings is not None:
        nearest = space.locate(study.embeddings, len(ids))
    elif len(others):
        texts = study.texts and study.texts(others)
        nearest[others] = np.asarray(nearest_centres(study.fitted, len(others), None, texts))
    return replace(study, corpus=space.given_to(study.need_corpus(), nearest))


def _in_models_order(study: Study) -> Study:
    corpus, documents, texts = study.need_corpus(), study.need_documents(), study.texts
    if documents["doc_id"].is_monotonic_increasing:
        return study
    rows = np.argsort(documents["doc_id"].to_numpy())
    return Study(
        study.fitted,
        corpus.replace(rows=np.argsort(rows)[corpus.documents.rows]),
        documents.iloc[rows].reset_index(drop=True),
        None if texts is None else lambda chosen: texts(rows[np.fromiter(chosen, np.int64)]),
        rows,
        embeddings=None if study.embeddings is None else study.embeddings[rows],
    )


def _fitted(model: Any) -> Fitted:
    if isinstance(model, str | Path):
        return Fitted.open(model)
    fitted = model if isinstance(model, Fitted) else getattr(model, "_state", None)
    if not isinstance(fitted, Fitted):
        raise ChronotopicsError(
            "Give a fitted TemporalLDA or TensorLDA, or the path of a model folder, first."
        )
    return fitted


def _of_dataset(fitted: Fitted, dataset: Dataset, backend: Backend | None) -> Study:
    if dataset.vocabulary != fitted.words or (fitted.axis is not None and dataset.axis != fitted.axis):
        raise ChronotopicsError(
            f"The words or periods of {dataset.folder} are not the model's. "
            "Give the dataset or the text that the model was fitted on."
        )
    corpus = dataset_corpus(dataset, backend)
    if fitted.axis is None:
        corpus = corpus.replace(periods=np.zeros(dataset.n_docs, np.int64))
    named = dataset.preprocessing.settings.id_column not in ("auto", "none")
    return Study(fitted, corpus, with_model_ids(fitted, corpus, dataset.documents, named), dataset.texts)


def _of_counts(
    fitted: Fitted, counts: Sparse, documents: pd.DataFrame, named: bool, backend: Backend | None
) -> Study:
    """The sources are the model's, unless they were `named`."""
    periods = None if documents["time"].isna().all() else fitted.periods_of(documents["time"])
    corpus = Corpus.from_counts(counts, periods, backend=backend)
    documents = with_model_ids(fitted, corpus, documents, named)
    if documents["source_id"].duplicated().any():
        corpus = Corpus.from_counts(counts, periods, documents["source_id"].to_numpy(), backend)
    return Study(fitted, corpus, documents)


def _of_text(fitted: Fitted, source: Any, backend: Backend | None, reading: dict[str, Any]) -> Study:
    new = read_again(fitted, source, **reading)
    named = new.settings.id_column not in ("auto", "none")
    study, texts = _of_counts(fitted, new.counts, new.documents, named, backend), new.texts
    return study if texts is None else replace(study, texts=lambda rows: [texts[row] for row in rows])


def _of_matrix(fitted: Fitted, X: Any, times: Any, groups: Any, backend: Backend | None) -> Study:
    from chronotopics.fitting.validation import check_length, counts_of_width  # it loads scikit-learn

    if isinstance(X, str | Path):
        raise ChronotopicsError(
            "This model was fitted on a matrix, so it cannot count text. Give it that matrix."
        )
    if isinstance(X, pd.DataFrame) and set(X.columns) == set(fitted.words):
        X = X[fitted.words]
    counts = counts_of_width(X.to_numpy() if isinstance(X, pd.DataFrame) else X, fitted.model.n_words)
    if times is None and fitted.axis is not None:
        raise ChronotopicsError("Give `times` with X: one for each row, as in the fit.")
    rows = np.arange(counts.shape[0])
    documents = pd.DataFrame({"doc_id": rows, "source_id": rows, "time": None})
    for column, name, values in (("time", "times", times), ("source_id", "groups", groups)):
        if values is not None:
            check_length(name, values, len(rows), "rows")
            documents[column] = pd.Series(values).reset_index(drop=True)
    return _of_counts(fitted, counts, documents, groups is not None, backend)
