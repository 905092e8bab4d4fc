"""LDA by variational EM."""

from itertools import islice
from typing import Any, Self

import numpy as np
from pydantic import Field
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from chronotopics.arrays import Floats
from chronotopics.compute import Corpus
from chronotopics.compute.backends import one_blas_thread
from chronotopics.fitting.backends import choose_backend
from chronotopics.fitting.validation import check_counts
from chronotopics.inference.completion import completion_log_likelihood
from chronotopics.inference.estep import infer_gamma
from chronotopics.inference.variational import posterior, random_topics, variational_em
from chronotopics.model.documents import topic_columns
from chronotopics.progress import track
from chronotopics.settings import MAX_TOPICS, Section, validate

LEAST_PASSES = 10  # the bound also moves slowly at first, while the topics are still alike


class _Settings(Section):
    n_topics: int = Field(ge=1, le=MAX_TOPICS)
    alpha0: float = Field(gt=0)
    learn_alpha: bool
    smoothing: float = Field(gt=0)
    max_iter: int = Field(ge=1)
    tol: float = Field(ge=0)


class VariationalLDA(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Latent Dirichlet allocation by variational EM from a random start: the baseline for `TensorLDA`.

    Parameters
    ----------
    n_topics : int
    alpha0 : float
        The sum of the Dirichlet parameters, at the start.
    learn_alpha : bool
        Fit every Dirichlet parameter by Newton's method after each pass.
    smoothing : float
        Added to the count of every word in every topic.
    max_iter : int
        The most passes over the documents.
    tol : float
        Stop when a pass raises the bound by less than this share of it.
    random_state : int, RandomState or None
    n_jobs : int or None
        Threads; None means every core. The result does not depend on it.

    Attributes
    ----------
    components_ : (n_topics, n_words), rows sum to 1
    weights_, alpha_ : (n_topics,), α / α0 and α, from the largest down
    bounds_ : (n_iter_,), the lower bound in each pass, which never falls
    """

    def __init__(
        self,
        n_topics: int = 20,
        *,
        alpha0: float = 1.0,
        learn_alpha: bool = True,
        smoothing: float = 0.05,
        max_iter: int = 100,
        tol: float = 1e-5,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.alpha0 = alpha0
        self.learn_alpha = learn_alpha
        self.smoothing = smoothing
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags

    def _corpus(self, X: Any, reset: bool) -> Corpus:
        if not reset:
            check_is_fitted(self, "components_")
        return Corpus.from_counts(check_counts(self, X, reset=reset), backend=choose_backend(self.n_jobs))

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from counts of shape (n_docs, n_words)."""
        settings = validate(_Settings, {name: getattr(self, name) for name in _Settings.model_fields})
        corpus, n_topics = self._corpus(X, reset=True), settings.n_topics
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        start = random_topics(corpus, n_topics, rng), np.full(n_topics, settings.alpha0 / n_topics)
        passes = variational_em(corpus, *start, settings.smoothing, settings.learn_alpha)
        bounds = []
        with one_blas_thread():
            for state in track(islice(passes, settings.max_iter), "Variational EM", settings.max_iter):
                bounds.append(state.bound)
                if len(bounds) >= LEAST_PASSES and bounds[-1] - bounds[-2] < settings.tol * abs(bounds[-2]):
                    break
        order = np.argsort(-state.alpha, kind="stable")
        self.components_, self.alpha_ = state.topics.T[order], state.alpha[order]
        self.weights_ = self.alpha_ / self.alpha_.sum()
        self.bounds_, self.n_iter_ = np.array(bounds), len(bounds)
        return self

    def transform(self, X: Any, *, normalize: bool = True) -> Floats:
        """Each document's mixture, (n_docs, n_topics); with `normalize=False`, its Dirichlet parameters γ."""
        corpus = self._corpus(X, reset=False)
        gamma = infer_gamma(corpus, *posterior(self.components_.T, self.alpha_)).astype(float)
        return gamma / gamma.sum(1, keepdims=True) if normalize else gamma

    def score(self, X: Any, y: Any = None) -> float:
        """Log likelihood per token of half of each document, given the other half. Perplexity is exp(-score)."""
        corpus = self._corpus(X, reset=False)
        return completion_log_likelihood(corpus, *posterior(self.components_.T, self.alpha_))

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        return np.array(topic_columns(len(self.components_)), object)
