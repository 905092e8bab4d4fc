"""A fitted model: topics at knots, and how much of each period's text belongs to each."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.compute import Corpus
from chronotopics.inference.estep import Mixing, TopicTable, infer_gamma
from chronotopics.knots import interpolate, shares
from chronotopics.temporal.lifetimes import alive_at, dirichlet_prior

Index = int | slice | Ints | list[int]
ALL = slice(None)


@dataclass(frozen=True)
class Diagnostics:
    """What the numerics saw on the way."""

    spectrum: Floats  # the leading eigenvalues of the scaled M2
    residual: float  # ‖T - Σ v⊗v⊗v‖ / ‖T‖ for the pooled tensor
    clipped_mass: float  # the negative mass cut from the pooled topics, as a share of the positive
    colouring: Floats  # M2 W: an iterate V gives the topics onto_simplex(colouring @ V)
    iterates: dict[
        str, Floats
    ]  # by method, V of shape (n_frames, n_topics, n_topics), in the model's topic order
    curves: dict[str, Floats]  # rows of (iteration, value), by method and for "algorithm1" and "refinement"
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class TopicModel:
    """Time is counted in periods here; a `TimeAxis` turns dates into those. A static model has one knot."""

    knots: Ints
    topics: Floats  # (n_knots, n_words, n_topics), summing to 1 over words; others read it by `rates`
    alpha0: float
    weights: Floats  # p, (n_topics,)
    periods: Ints  # those with documents
    period_documents: Ints
    period_counts: Floats  # (n_periods, n_topics): tokens, after the documents' weights
    prevalence: Floats  # smoothed, for every period from the first to the last
    expected_counts: Floats | None  # like `topics`; None without refinement
    variances: Floats | None  # (len(SCALES), n_topics): how far the smoother lets each topic move
    diagnostics: Diagnostics
    alive: Bools | None = None  # like `prevalence`; None in a model whose topics have no lifetimes

    @property
    def n_topics(self) -> int:
        return int(self.topics.shape[2])

    @property
    def n_words(self) -> int:
        return int(self.topics.shape[1])

    def rates(self, words: Index = ALL, topics: Index = ALL, knots: Index = ALL) -> Floats:
        """Probabilities at the knots, (n_knots, n_words, n_topics). Arrays of words and topics index in pairs."""
        return self.topics[knots][..., words, topics]

    def table(self) -> TopicTable:
        """The topics as the E-step reads them."""
        return TopicTable.of(self.knots, self.topics)

    @property
    def span(self) -> Ints:
        """Every period from the first to the last."""
        return np.arange(self.periods[0], self.periods[-1] + 1)

    def topics_at(self, periods: Ints | Floats) -> Floats:
        """(n_times, n_topics, n_words). Before the first knot and after the last, topics stand still."""
        return interpolate(self.topics, self.knots, periods).swapaxes(1, 2)

    def prevalence_at(self, periods: Ints | Floats) -> Floats:
        return interpolate(self.prevalence, self.span, periods)

    def alive_at(self, periods: Ints) -> Bools | None:
        return None if self.alive is None else alive_at(self.alive, self.span, periods)

    def gated(self, mixing: Mixing) -> Mixing:
        """`mixing` for further passes of EM, under the model's own prior if its topics have lifetimes."""
        if self.alive is None:
            return mixing
        return mixing._replace(
            periods=self.span, alpha=dirichlet_prior(self.prevalence, self.alpha0, self.alive)
        )

    @cached_property
    def average_topics(self) -> Floats:
        """(n_topics, n_words): each topic over all time, weighted by how much it was used."""
        usage = shares(self.periods, self.knots).T @ self.period_counts + 1e-9
        average = np.einsum("rwk,rk->kw", self.topics, usage.astype(np.float32)).astype(float)
        return np.asarray(average / average.sum(1, keepdims=True))

    def posterior(self, timed: bool = True) -> tuple[TopicTable, Mixing]:
        """What the E-step needs. Without times it uses the time-averaged topics and weights."""
        if timed:
            return self.table(), Mixing(self.span, dirichlet_prior(self.prevalence, self.alpha0, self.alive))
        table = TopicTable.of(self.knots[:1], self.average_topics.T[None])
        return table, Mixing(table.knots, dirichlet_prior(self.weights[None], self.alpha0))

    def gamma(self, corpus: Corpus, timed: bool = True) -> Floats:
        """Each document's variational Dirichlet parameters, (n_docs, n_topics), in the caller's order."""
        return infer_gamma(corpus, *self.posterior(timed))


def text_shares(period_counts: Floats) -> Floats:
    """Each topic's share of all the text."""
    return np.asarray((period_counts.sum(0) + 1e-9) / (period_counts.sum() + period_counts.shape[1] * 1e-9))
