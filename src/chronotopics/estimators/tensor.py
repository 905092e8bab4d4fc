"""LDA by the method of moments."""

from typing import Any, Self

from chronotopics.arrays import Floats
from chronotopics.estimators.base import BaseLDA
from chronotopics.estimators.validation import check_counts


class TensorLDA(BaseLDA):
    """Latent Dirichlet allocation, learnt by decomposing the whitened third moment of the word counts.

    Parameters
    ----------
    n_topics : int or "auto"
        "auto" chooses, and keeps its reasons in `table("n_topics")`.
    alpha0 : float
        The sum of the Dirichlet parameters: how mixed documents are. 0 gives each a single topic.
    method : str
        The decomposition: als, stgd, power, simultaneous_power, svd, pseudo_inverse, eigenvector or eigenvalue.
    refine : bool
        Follow the method of moments with a few passes of EM.
    robust : bool
        Down-weight near-copies and freak documents.
    whitening : {"chebyshev", "simultaneous"}
        The eigensolver. Both find the same frame; the first needs fewer passes over the documents.
    theta : float
        The thesis's θ. It shrinks the tensor during gradient descent, and is undone afterwards.
    random_state : int, RandomState or None
    n_jobs : int or None
        Threads; None means every core. The result does not depend on it.
    backend : str
        Where the passes over the documents run: local, out_of_core, dask, gpu, or a Dask scheduler's address.

    Attributes
    ----------
    components_ : (n_topics, n_words), rows sum to 1
    n_topics_ : int
    weights_, alpha_ : (n_topics,), p and α0 p
    vocabulary_ : list of str, or None
    """

    def __init__(
        self,
        n_topics: int | str = 20,
        *,
        alpha0: float = 1.0,
        method: str = "als",
        refine: bool = True,
        robust: bool = True,
        whitening: str = "chebyshev",
        theta: float = 0.0,
        random_state: Any = 0,
        n_jobs: int | None = None,
        backend: str = "local",
    ) -> None:
        self.n_topics = n_topics
        self.alpha0 = alpha0
        self.method = method
        self.refine = refine
        self.robust = robust
        self.whitening = whitening
        self.theta = theta
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.backend = backend

    def fit(self, X: Any, y: Any = None, *, vocabulary: Any = None) -> Self:
        """Learn from counts of shape (n_docs, n_words). `vocabulary` names the columns."""
        return self._fit(check_counts(self, X, reset=True), None, None, None, vocabulary)

    def transform(self, X: Any, *, normalize: bool = True) -> Floats:
        """Each document's mixture, (n_docs, n_topics); with `normalize=False`, its Dirichlet parameters γ."""
        return self._transform(X, None, normalize)

    def fit_transform(
        self, X: Any, y: Any = None, *, vocabulary: Any = None, normalize: bool = True
    ) -> Floats:
        """`fit`, then `transform`."""
        return self.fit(X, vocabulary=vocabulary)._transform(X, None, normalize)

    def score(self, X: Any, y: Any = None) -> float:
        """Log likelihood per token of half of each document, given the other half. Perplexity is exp(-score)."""
        return self._score(X, None)
