"""LDA whose topics and prevalence change over time."""

from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from chronotopics.arrays import Floats
from chronotopics.corpus.periods import TimeAxis
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.estimators.base import BaseLDA
from chronotopics.fitting.batches import align_words, update_fitted, update_with_text
from chronotopics.fitting.validation import check_counts, check_length, check_vocabulary
from chronotopics.model.fitted import Fitted
from chronotopics.model.subtopic_tables import is_subtopics
from chronotopics.settings import DEFAULT


class TemporalLDA(BaseLDA):
    """A dynamic topic model: tensor LDA whose periods are tied together by a prior over time.

    Parameters
    ----------
    n_topics, alpha0, method, refine, robust, plain, whitening, theta, max_iter, tol, random_state, n_jobs, backend
        As in `TensorLDA`. With `refine=False` the result is that of the thesis's Algorithm 1.
    subtopics : int or "auto"
        How many narrower subjects to divide the topics into, in all; "auto" finds as many as the corpus supports.
        The topics are the same with them as without.
    period : str or float
        auto, day, week, month, quarter, year or decade; or a width, for times that are plain numbers.
    drift : {"auto", "none", "free"}
        With "auto" a topic's wording may change once its subject has settled. With "none" it has one wording for
        all time. With "free" it changes from the first pass, so a topic whose subject is absent may take up
        another, which predicts words a little better but makes its curve misleading.
    background : bool
        Set the common language of each time apart. The topics' shares are then of the rest of the text.
    seeds : dict, path or None
        Subjects and a few words for each, or a YAML file of them. They become the first topics, with those names.
    frame : {"shared", "per_slice"}
        Whiten once, or each period by itself. The second is Algorithm 1 as printed, and only a baseline.
    kernel : {"rbf", "matern", "brownian"}
        How periods are tied together, in Algorithm 1, in the refinement and in the prevalence curves.
    length_scale : "auto" or float
        In periods: the length scale of Algorithm 1's prior, and the shortest scale that refinement may use.
    prior_strength : "auto" or float
        1/ρ in Algorithm 1; "auto" chooses it on a fifth of the documents.
    prior_mean : {"pooled", "neighbours"}
        The mean of that prior. The second is the thesis's.
    refine_from : {"pooled", "algorithm1"}
        Where refinement starts: the topics of the whole corpus and of windows of time, or Algorithm 1's.
    breaks : bool
        List sudden changes in `table("breaks")`, and let wording step at them. Prevalence steps in any case.

    Attributes
    ----------
    components_, weights_, alpha_, vocabulary_
        As in `TensorLDA`, over all time.
    background_share_ : float
        The share of the tokens that are in no topic.
    """

    __metadata_request__fit: ClassVar = {"times": True, "embeddings": True}
    __metadata_request__transform: ClassVar = {"times": True, "embeddings": True}
    __metadata_request__score: ClassVar = {"times": True}

    def __init__(
        self,
        n_topics: int | str = DEFAULT.n_topics,
        *,
        subtopics: int | str = DEFAULT.subtopics,
        period: str | float = "auto",
        drift: str = DEFAULT.drift,
        background: bool = DEFAULT.background,
        seeds: dict[str, list[str]] | str | Path | None = None,
        alpha0: float = DEFAULT.alpha0,
        method: str = DEFAULT.method,
        refine: bool = DEFAULT.refine,
        robust: bool = DEFAULT.robust,
        plain: bool = DEFAULT.plain,
        whitening: str = DEFAULT.whitening,
        theta: float = DEFAULT.theta,
        frame: str = DEFAULT.frame,
        kernel: str = DEFAULT.kernel,
        length_scale: str | float = DEFAULT.length_scale,
        prior_strength: str | float = DEFAULT.prior_strength,
        prior_mean: str = DEFAULT.prior_mean,
        refine_from: str = DEFAULT.refine_from,
        breaks: bool = DEFAULT.breaks,
        max_iter: int = DEFAULT.max_iter,
        tol: float = DEFAULT.tol,
        random_state: Any = DEFAULT.random_state,
        n_jobs: int | None = None,
        backend: str = "local",
    ) -> None:
        self.n_topics = n_topics
        self.subtopics = subtopics
        self.period = period
        self.drift = drift
        self.background = background
        self.seeds = seeds
        self.alpha0 = alpha0
        self.method = method
        self.refine = refine
        self.robust = robust
        self.plain = plain
        self.whitening = whitening
        self.theta = theta
        self.frame = frame
        self.kernel = kernel
        self.length_scale = length_scale
        self.prior_strength = prior_strength
        self.prior_mean = prior_mean
        self.refine_from = refine_from
        self.breaks = breaks
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.backend = backend

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        times: Any = None,
        groups: Any = None,
        vocabulary: Any = None,
        embeddings: Any = None,
    ) -> Self:
        """Learn from counts of shape (n_docs, n_words), with a number or date for each row, in any order.

        `groups` names each document's source, such as the speech that it was cut from, so that smoothness is not
        judged on pieces of one text. With no `times` the model is static. `embeddings` has a sentence vector for
        each row; `transform` and `update` then need them too.
        """
        counts = check_counts(self, X, reset=True)
        if times is None:
            if y is not None:
                warn(
                    "The second argument is y, which is ignored, so this model is static. Write fit(X, times=...)."
                )
            return self._fit(counts, None, None, groups, vocabulary, embeddings)
        check_length("times", times, counts.shape[0], "rows")
        axis = TimeAxis.infer(times, self.period)
        return self._fit(counts, axis, axis.index(times), groups, vocabulary, embeddings)

    def update(self, X: Any, *, times: Any = None, vocabulary: Any = None, embeddings: Any = None) -> Self:
        """Add documents, in new periods or old, without the earlier ones. Topic ids and word columns stay.

        `vocabulary` names X's columns, which may then be any words in any order; new ones are appended to
        `vocabulary_`. Warns if the text calls for a new topic, and refuses documents that the model holds already.
        `table("updates")` has a row for each batch.
        """
        fitted, reader = self._state, TemporalLDA()
        counts = check_counts(reader, X, reset=True)
        vocabulary = getattr(reader, "feature_names_in_", None) if vocabulary is None else vocabulary
        words = None if vocabulary is None else check_vocabulary(vocabulary, counts.shape[1])
        if times is None and fitted.axis is not None:
            raise ChronotopicsError("Give `times` with X: a number or a date for each new document.")
        documents = pd.DataFrame({"source_id": np.arange(counts.shape[0]), "time": None})
        if times is not None:
            check_length("times", times, counts.shape[0], "rows")
            documents["time"] = pd.Series(times).reset_index(drop=True)
        counts, words = align_words(fitted, counts, words)
        return self._become(
            update_fitted(fitted, counts, words, documents, backend=self._backend(), embeddings=embeddings)
        )

    def update_text(self, documents: str | Path | pd.DataFrame | list[str], **reading: Any) -> Self:
        """`update` with a file or DataFrame of dated text, preprocessed as the model's own corpus was.

        `reading` takes options that describe the input, such as `text_column`, and `min_df` for new words.
        """
        return self._become(update_with_text(self._state, documents, self._backend(), **reading))

    def _become(self, fitted: Fitted) -> Self:
        self._fitted, self.n_features_in_ = fitted, len(fitted.words)
        if hasattr(self, "feature_names_in_"):
            self.feature_names_in_ = np.array(fitted.words, object)
        return self

    def transform(
        self,
        X: Any,
        *,
        times: Any = None,
        normalize: bool = True,
        level: str = "topics",
        embeddings: Any = None,
    ) -> Floats:
        """Each topic's share of a document's text outside the background, (n_docs, n_topics).

        With `normalize=False`, its Dirichlet parameters γ. With no `times`, the time-averaged topics are used.
        With `level="subtopics"` there is a column for each subtopic, and those of a topic add up to its own.
        """
        return self._transform(X, times, normalize, level, embeddings)

    def fit_transform(
        self,
        X: Any,
        y: Any = None,
        *,
        times: Any = None,
        groups: Any = None,
        vocabulary: Any = None,
        normalize: bool = True,
        embeddings: Any = None,
    ) -> Floats:
        """`fit`, then `transform` at the same times."""
        self.fit(X, y, times=times, groups=groups, vocabulary=vocabulary, embeddings=embeddings)
        return self._transform(X, times, normalize, embeddings=embeddings)

    def score(self, X: Any, y: Any = None, *, times: Any = None, sample_weight: None = None) -> float:
        """Log likelihood per token of half of each document, given the other half. Perplexity is exp(-score)."""
        if times is None and self._state.axis is not None:
            warn(
                "Scored without times, so with the time-averaged topics. Give times=...; a Pipeline or a search "
                "passes them on only after sklearn.set_config(enable_metadata_routing=True)."
            )
        return self._score(X, times, sample_weight)

    def topics_at(self, times: Any) -> Floats:
        """(n_times, n_topics, n_words), at any times. Outside the corpus's span, those of its nearer end."""
        return self._state.topics_at(self._state.periods_of(times))

    def background_at(self, times: Any) -> Floats:
        """(n_times, n_words): the common language of those times, which is in no topic."""
        if not self._state.model.has_background:
            raise ChronotopicsError(
                "This model has no background. That takes `background`, `refine` and at least three topics."
            )
        return self._state.model.background_at(self._state.periods_of(times))

    @property
    def background_share_(self) -> float:
        return self._state.model.background_share

    def prevalence_at(self, times: Any, *, level: str = "topics") -> Floats:
        """(n_times, n_topics): each topic's smoothed share of the text outside the background. Rows sum to 1.

        With `level="subtopics"`, each subtopic's.
        """
        model, periods = self._state.model, self._state.periods_of(times)
        if is_subtopics(level):
            return self._state.need_subtopics().prevalence_at(model, periods)
        return model.prevalence_at(periods)
