"""What the two LDA estimators share."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from chronotopics.analysis.study import Study
from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute import Corpus
from chronotopics.compute.backends import Backend
from chronotopics.corpus.meaning.space import Space, check_vectors
from chronotopics.corpus.periods import TimeAxis
from chronotopics.errors import ChronotopicsError
from chronotopics.fitting.backends import choose_backend
from chronotopics.fitting.edits import Edits, edited
from chronotopics.fitting.meaning import check_settings
from chronotopics.fitting.seed_words import seeds_to_refit, with_seed_columns, with_seed_words
from chronotopics.fitting.subtopics import learn_subtopics
from chronotopics.fitting.validation import check_counts, check_length, check_vocabulary
from chronotopics.fitting.whole import fit_corpus
from chronotopics.inference.completion import completion_log_likelihood
from chronotopics.model import saving, subtopic_tables, tables
from chronotopics.model.documents import topic_columns
from chronotopics.model.fitted import Fitted
from chronotopics.model.new_documents import by_subtopic, nearest_centres, new_corpus, transform_text
from chronotopics.settings import ModelSettings, RequestedSettings, validate


class BaseLDA(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    n_jobs: int | None
    backend: str
    _fitted: Fitted

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags

    @property
    def _state(self) -> Fitted:
        check_is_fitted(self)
        return self._fitted

    def _settings(self) -> ModelSettings:
        given = {
            name: value for name, value in self.get_params().items() if name in ModelSettings.model_fields
        }
        if not isinstance(given["random_state"], int | np.integer):
            given["random_state"] = check_random_state(given["random_state"]).randint(2**31 - 1)
        plain = {
            name: value.item() if isinstance(value, np.generic) else value for name, value in given.items()
        }
        if isinstance(plain.get("seeds"), Path):
            plain["seeds"] = str(plain["seeds"])
        return validate(RequestedSettings, {"background": False} | plain)  # TensorLDA is plain LDA

    def _backend(self) -> Backend:
        return choose_backend(self.n_jobs, self.backend)

    def _fit(
        self,
        counts: Sparse,
        axis: TimeAxis | None,
        periods: Ints | None,
        groups: Any,
        vocabulary: Any,
        embeddings: Any = None,
    ) -> Self:
        settings = self._settings()
        if groups is not None:
            check_length("groups", groups, counts.shape[0], "rows")
        columns = getattr(self, "feature_names_in_", None)
        vocabulary = columns if vocabulary is None else vocabulary
        words = None if vocabulary is None else check_vocabulary(vocabulary, counts.shape[1])
        if columns is not None and words != list(columns):
            raise ChronotopicsError("vocabulary differs from X's column names. Give only one of them.")
        period = getattr(self, "period", "auto")
        corpus = Corpus.from_counts(counts, periods, groups, self._backend())
        space = None
        if embeddings is not None:
            check_settings(settings, self.backend)
            space = Space.of(check_vectors(embeddings, counts.shape[0]))
            corpus = space.given_to(corpus)
        fitted = with_seed_words(fit_corpus(corpus, with_seed_columns(settings, words), axis), settings)
        if settings.subtopics:
            fitted = replace(fitted, subtopics=learn_subtopics(corpus, fitted.model, fitted.settings)[0])
        details = {
            "n_tokens": int(counts.data.sum()),
            "period": period if isinstance(period, str) else float(period),
            "named_columns": columns is not None,
        }
        self._fitted = replace(fitted, vocabulary=words, details=fitted.details | details, space=space)
        return self

    def _periods(self, times: Any, counts: Sparse) -> Ints | None:
        if times is None:
            return None
        check_length("times", times, counts.shape[0], "rows")
        return self._state.periods_of(times)

    def _transform(
        self, X: Any, times: Any, normalize: bool, level: str = "topics", embeddings: Any = None
    ) -> Floats:
        fitted, counts = self._state, check_counts(self, X, reset=False)
        periods, narrow = self._periods(times, counts), subtopic_tables.is_subtopics(level)
        nearest = nearest_centres(fitted, counts.shape[0], embeddings)
        corpus = new_corpus(fitted, counts, periods, nearest, self._backend())
        gamma = fitted.model.mixtures(corpus, timed=periods is not None).gamma.astype(float)
        if narrow:
            gamma = by_subtopic(fitted, gamma, corpus, timed=periods is not None)
        return gamma / gamma.sum(1, keepdims=True) if normalize else gamma

    def _score(self, X: Any, times: Any, sample_weight: Any) -> float:
        """A Pipeline's `score` always routes a `sample_weight`, if only None."""
        if sample_weight is not None:
            raise ChronotopicsError("score takes no sample_weight: every token counts the same.")
        model, counts = self._state.model, check_counts(self, X, reset=False)
        periods = self._periods(times, counts)
        corpus = Corpus.from_counts(counts, periods, backend=self._backend())
        return completion_log_likelihood(corpus, *model.posterior(timed=periods is not None))

    @property
    def n_topics_(self) -> int:
        """The number of topics, which `n_topics="auto"` chose or you gave."""
        return self._state.model.n_topics

    @property
    def n_iter_(self) -> int:
        """The passes of EM that the fit took."""
        return len(self._state.model.diagnostics.curves.get("refinement", ()))

    @property
    def components_(self) -> Floats:
        """(n_topics, n_words): each topic's word probabilities, over all time. Rows sum to 1."""
        return self._state.model.average_topics

    @property
    def weights_(self) -> Floats:
        """(n_topics,): each topic's share of the text, p. Topics are numbered from the largest share down."""
        return self._state.model.weights

    @property
    def alpha_(self) -> Floats:
        """(n_topics,): the Dirichlet parameters, α0 p."""
        return self._state.model.alpha0 * self.weights_

    @property
    def vocabulary_(self) -> list[str] | None:
        """The word of each column, if known."""
        return self._state.vocabulary

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        names = np.array(topic_columns(self._state.model.n_topics), object)
        if input_features is not None:
            if not np.array_equal(input_features, getattr(self, "feature_names_in_", input_features)):
                raise ChronotopicsError("input_features is not equal to feature_names_in_.")
            if len(input_features) != self.n_features_in_:
                raise ChronotopicsError(f"input_features should have length equal to {self.n_features_in_}.")
        return names

    def top_words(
        self,
        n_words: int = 10,
        *,
        times: Any = None,
        relevance: float = 1.0,
        vocabulary: Any = None,
        level: str = "topics",
    ) -> pd.DataFrame:
        """The best words of each topic, at each of `times` or over all time.

        A `relevance` below 1 favours words that are rare outside the topic; about 0.6 reads well. In a Pipeline,
        name the columns with `vocabulary=pipeline[:-1].get_feature_names_out()`.
        With `level="subtopics"`, those of each subtopic, which has one wording for all time.
        """
        fitted = self._state
        if vocabulary is not None:
            fitted = replace(fitted, vocabulary=check_vocabulary(vocabulary, fitted.model.n_words))
        if subtopic_tables.is_subtopics(level):
            if times is not None:
                raise ChronotopicsError("A subtopic has one wording for all time. Leave `times` out.")
            return subtopic_tables.top_words(fitted, n_words, relevance)
        return tables.top_words(
            fitted, None if times is None else fitted.periods_of(times), n_words, relevance
        )

    def table(self, name: str) -> pd.DataFrame:
        """One of the tables that `save` writes: `topics`, `top_words`, `prevalence` and `background`, and for a
        model that was fitted on text, `documents`, `sources`, `typical_documents` and `passages`. With subtopics,
        also `subtopics`, `subtopic_prevalence` and `subtopic_passages`.
        """
        if name in self._state.tables:
            return self._state.tables[name].copy()
        if name in ("subtopics", "subtopic_prevalence"):
            self._state.need_subtopics()
            return subtopic_tables.summary_tables(self._state)[name]
        derived = tables.summary_tables(self._state)
        if name not in derived:
            known = ", ".join([*derived, *self._state.tables])
            raise ChronotopicsError(f"This model has no table {name!r}. It has: {known}.")
        return derived[name]

    def transform_text(
        self, documents: str | Path | pd.DataFrame | list[str], **reading: Any
    ) -> pd.DataFrame:
        """Mixtures of a file, DataFrame or list of texts, preprocessed as the model's own corpus was.

        `reading` takes options that describe the input, such as `text_column`. Rows that cannot be used are
        counted in a warning and listed in the result's `attrs["set_aside"]`.
        """
        table, set_aside = transform_text(self._state, documents, **reading)
        table.attrs["set_aside"] = set_aside.astype(str).to_dict("records")
        return table

    def merge_topics(self, groups: Sequence[Sequence[int]]) -> Self:
        """A new model in which each group is one topic. It has the sum of their shares, and the first one's place."""
        return self._edited({"merge": groups})

    def drop_topics(self, topics: Sequence[int]) -> Self:
        """A new model without these topics. Their text joins the background, so the others' shares grow."""
        return self._edited({"drop": topics})

    def split_topic(self, topic: int, data: Any, **about: Any) -> Self:
        """A new model in which the topic's text is divided between its own place and a new last topic.

        `data` has the model's documents, in any order: the text or a dataset folder, or X with `times=`.
        """
        return self._edited({"split": [topic]}, data, **about)

    def move_subtopics(self, topics: Mapping[int, int], data: Any, **about: Any) -> Self:
        """A new model in which each of these subtopics, with its text and words, belongs to the given topic.

        `data` is as for `split_topic`.
        """
        return self._edited({"move": topics}, data, **about)

    def name_topics(self, names: Mapping[int, str], *, level: str = "topics") -> Self:
        """A new model whose topics have these names, in `table("topics")`, the plots and the explorer.

        A blank name takes a topic's away. With `level="subtopics"`, they are the labels of subtopics.
        """
        return self._edited({"subtopic_names" if subtopic_tables.is_subtopics(level) else "names": names})

    def _edited(self, edits: dict[str, Any], data: Any = None, **about: Any) -> Self:
        study, new = Study.of(self, data, **about), copy(self)
        new._fitted = edited(self._state, validate(Edits, edits), study.corpus, study.texts, study.documents)
        new.n_topics = new.n_topics_
        if getattr(new, "seeds", None):
            new.set_params(seeds=seeds_to_refit(new._fitted))
        return new

    def save(self, folder: str | Path, *, force: bool = False) -> None:
        """Write a folder of Parquet, JSON and CSV that `load` reads. An earlier model there is replaced in one step.

        If that has updates, edits or answers which this one lacks, it takes `force`.
        """
        details = self._state.details | {"estimator": type(self).__name__}
        saving.save(replace(self._state, details=details), folder, force)
