"""A fitted model: topics at knots, and how much of each period's text belongs to each."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus
from chronotopics.inference.estep import Mixing, TopicTable, infer_gamma
from chronotopics.inference.meaning import meaning_tokens
from chronotopics.knots import interpolate, shares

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
    """Time is counted in periods here; a `TimeAxis` turns dates into those. A static model has one knot.

    The *components* are the topics and then, if there is one, the background.
    """

    knots: Ints
    wording: Floats  # (n_knots, n_words, n_components), summing to 1 over words; others read it by `rates`
    mixing: Mixing  # α of the components over time, and the rule by which a document's mixture is found
    alpha0: float
    weights: Floats  # (n_topics,): shares of all the text that is in a topic
    periods: Ints  # those with documents
    period_documents: Ints
    period_tokens: Floats  # (n_periods, n_components): the text's own, whatever weights steadied the fit
    prevalence: Floats  # (len(span), n_topics): the drawn curves
    # What an update carries over; None without refinement.
    expected_counts: Floats | None  # like `wording`
    draws: Floats | None  # (n_periods, n_topics)
    variances: Floats | None  # (len(SCALES), n_components): how far the smoother lets each move
    background_strength: float  # 0 unless a background was learned
    diagnostics: Diagnostics

    @property
    def n_topics(self) -> int:
        return len(self.weights)

    @property
    def n_components(self) -> int:
        return int(self.wording.shape[2])

    @property
    def has_background(self) -> bool:
        return self.n_components > self.n_topics

    @property
    def n_words(self) -> int:
        return int(self.wording.shape[1])

    @property
    def span(self) -> Ints:
        """Every period from the first to the last."""
        return np.arange(self.periods[0], self.periods[-1] + 1)

    @property
    def period_counts(self) -> Floats:
        """(n_periods, n_topics): tokens."""
        return self.period_tokens[:, : self.n_topics]

    @property
    def background_share(self) -> float:
        """Of all the tokens."""
        return float(self.period_tokens[:, self.n_topics :].sum() / max(self.period_tokens.sum(), 1e-9))

    def rates(self, words: Index = ALL, topics: Index = ALL, knots: Index = ALL) -> Floats:
        """Probabilities at the knots, (n_knots, n_words, n_topics). Arrays of words and topics index in pairs."""
        return self.wording[knots, :, : self.n_topics][..., words, topics]

    def topics_at(self, periods: Ints | Floats) -> Floats:
        """(n_times, n_topics, n_words). Before the first knot and after the last, topics stand still."""
        return interpolate(self.rates(), self.knots, periods).swapaxes(1, 2)

    def background_at(self, periods: Ints | Floats) -> Floats:
        """(n_times, n_words)."""
        return interpolate(self.wording[..., self.n_topics], self.knots, periods)

    def prevalence_at(self, periods: Ints | Floats) -> Floats:
        return interpolate(self.prevalence, self.span, periods)

    def alpha_at(self, periods: Ints | Floats) -> Floats:
        """(n_times, n_components)."""
        return interpolate(self.mixing.alpha, self.mixing.periods, periods)

    @cached_property
    def average_wording(self) -> Floats:
        """(n_components, n_words): each over all time, weighted by how much it was used."""
        usage = shares(self.periods, self.knots).T @ self.period_tokens + 1e-9
        average = np.einsum("rwk,rk->kw", self.wording, usage.astype(np.float32)).astype(float)
        return np.asarray(average / average.sum(1, keepdims=True))

    @property
    def average_topics(self) -> Floats:
        return self.average_wording[: self.n_topics]

    @property
    def frequencies(self) -> Floats:
        """Of the words, in all the text."""
        return np.asarray(text_shares(self.period_tokens) @ self.average_wording)

    def posterior(self, timed: bool = True) -> tuple[TopicTable, Mixing]:
        """What the E-step needs, for every component. Without times, wording and α are averaged over the text."""
        if timed:
            return TopicTable.of(self.knots, self.wording), self.mixing
        alpha = text_shares(self.period_tokens.T) @ self.alpha_at(self.periods)
        table = TopicTable.of(self.knots[:1], self.average_wording.T[None])
        return table, self.mixing._replace(periods=table.knots, alpha=alpha[None])

    def mixtures(self, corpus: Corpus, timed: bool = True) -> "Mixtures":
        """In the caller's order."""
        table, mixing = self.posterior(timed)
        return self.apart(infer_gamma(corpus, table, mixing), corpus, mixing)

    def apart(self, gamma: Floats, corpus: Corpus, mixing: Mixing) -> "Mixtures":
        """From every component's γ."""
        if not self.has_background:
            return Mixtures(gamma, None)
        periods, lengths = (
            corpus.in_callers_order(each) for each in (corpus.documents.periods, corpus.documents.lengths)
        )
        tokens = gamma[:, -1] - np.interp(periods, mixing.periods, mixing.alpha[:, -1])
        if mixing.meaning is not None and mixing.meaning[:, -1].any() and corpus.documents.nearest.size:
            # A dropped topic took its meaning to the background.
            tokens -= corpus.in_callers_order(meaning_tokens(corpus.documents, mixing.meaning)[:, -1])
        return Mixtures(gamma[:, :-1], (tokens / np.where(lengths > 0, lengths, np.inf)).clip(0, 1))

    def gamma(self, corpus: Corpus, timed: bool = True) -> Floats:
        return self.mixtures(corpus, timed).gamma


class Mixtures(NamedTuple):
    gamma: (
        Floats  # (n_docs, n_topics): the variational Dirichlet parameters, which are α and the topic's tokens
    )
    background: Floats | None  # (n_docs,): its share of the tokens


def text_shares(period_counts: Floats) -> Floats:
    """Each column's share of all the text."""
    return np.asarray((period_counts.sum(0) + 1e-9) / (period_counts.sum() + period_counts.shape[1] * 1e-9))
