"""LDA by the method of moments."""

from typing import Any, Self

from chronotopics.arrays import Floats
from chronotopics.estimators.base import BaseLDA
from chronotopics.fitting.validation import check_counts
from chronotopics.settings import DEFAULT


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
    plain : bool
        The papers' own estimator: documents weigh the same, M2 itself is whitened, and `robust` and `refine` are off.
    whitening : {"chebyshev", "simultaneous"}
        The eigensolver. Both find the same frame; the first needs fewer passes over the documents.
    theta : float
        The thesis's θ. It shrinks the tensor during gradient descent, and is undone afterwards.
    max_iter : int
        The most passes of EM. A `ConvergenceWarning` says when they were too few.
    tol : float
        Once a pass moves less than this share of a topic's wording, only the closing passes follow.
    random_state : int, RandomState or None
    n_jobs : int or None
        Threads; None means every core. The result does not depend on it.
    backend : str
        Where the passes over the documents run: local, out_of_core, dask, gpu, or a Dask scheduler's address.

    Attributes
    ----------
    components_ : (n_topics, n_words), rows sum to 1
    n_topics_, n_iter_ : int
    weights_, alpha_ : (n_topics,), p and α0 p
    vocabulary_ : list of str, or None
    """

    def __init__(
        self,
        n_topics: int | str = DEFAULT.n_topics,
        *,
        alpha0: float = DEFAULT.alpha0,
        method: str = DEFAULT.method,
        refine: bool = DEFAULT.refine,
        robust: bool = DEFAULT.robust,
        plain: bool = DEFAULT.plain,
        whitening: str = DEFAULT.whitening,
        theta: float = DEFAULT.theta,
        max_iter: int = DEFAULT.max_iter,
        tol: float = DEFAULT.tol,
        random_state: Any = DEFAULT.random_state,
        n_jobs: int | None = None,
        backend: str = "local",
    ) -> None:
        self.n_topics = n_topics
        self.alpha0 = alpha0
        self.method = method
        self.refine = refine
        self.robust = robust
        self.plain = plain
        self.whitening = whitening
        self.theta = theta
        self.max_iter = max_iter
        self.tol = tol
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

    def score(self, X: Any, y: Any = None, *, sample_weight: None = None) -> float:
        """Log likelihood per token of half of each document, given the other half. Perplexity is exp(-score)."""
        return self._score(X, None, sample_weight)
