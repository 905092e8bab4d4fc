"""The M-step: from expected counts to the wording of the topics and the background, and to the prior on mixtures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus, simd
from chronotopics.compute.resident import constant_beside, dot, namespace, on_host, to_host
from chronotopics.inference.background import mix_in_frequencies
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.inference.expected import ExpectedCounts
from chronotopics.inference.prior import alpha_of, smooth_rates
from chronotopics.inference.seeded import allot_seeds, hold_to_seeds, seeded_limits
from chronotopics.knots import interpolate, shares
from chronotopics.settings import ModelSettings
from chronotopics.temporal.smoother import NO_VARIANCE, Smoother, WordPrior
from chronotopics.temporal.smoothness import Probe, improve_variances
from chronotopics.temporal.steps import Break, with_steps
from chronotopics.threads import all_in_threads

FULL_EVIDENCE = 0.3  # of a topic's usual share


class Carried(NamedTuple):
    """The evidence of documents that are no longer at hand."""

    counts: Floats  # padded, at the M-step's knots
    periods: Ints  # theirs, and those of the documents at hand
    draws: Floats  # (n_periods, n_topics)
    meaning: Floats | None = None


@dataclass(frozen=True)
class MStep:
    """Every prior on words and on mixtures enters here. It works where the counts lie."""

    settings: ModelSettings
    knots: Ints
    smoother: Smoother
    frequencies: Floats  # of the words, in the whole corpus
    n_threads: int = 1
    still: bool = False  # the topics have one wording for all time; the background always follows time
    carried: Carried | None = None
    seeded_limits: Floats | None = None

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        settings: ModelSettings,
        knots: Ints,
        frequencies: Floats,
        breaks: Sequence[Break] = (),
        text: tuple[Ints, Floats] | None = None,
    ) -> "MStep":
        """`text` is the periods and their tokens, where those are not the corpus's own."""
        periods, tokens = text or (corpus.documents.periods, corpus.documents.tokens)
        smoother = Smoother.on(knots, periods, tokens, settings.kernel, settings.shortest_scale)
        stepped, n_threads = with_steps(smoother, knots, breaks), corpus.backend.n_threads
        limits = seeded_limits(corpus, settings.seed_columns) if any(settings.seed_columns) else None
        return cls(settings, knots, stepped, frequencies, n_threads, settings.drift == "none", None, limits)

    @cached_property
    def word_prior(self) -> WordPrior:
        return WordPrior.for_frequencies(self.frequencies)

    @cached_property
    def probe(self) -> Probe:
        return Probe.for_frequencies(self.frequencies)

    def wording(self, sums: ExpectedCounts, variances: Floats, strength: float) -> TopicTable:
        """The counts in `sums` gain what the priors add and what is carried, so that an update can go on from them."""
        counts, n_topics, n_components = sums.counts, self.settings.n_topics, sums.period_counts.shape[1]
        if self.seeded_limits is not None:
            hold_to_seeds(counts, self.seeded_limits)
        if any(self.settings.seed_columns):
            allot_seeds(counts, self.settings.seed_columns)
        if n_components > n_topics and strength < 1:
            mix_in_frequencies(counts, n_topics, strength)
        if self.carried is not None:
            counts += constant_beside(counts, self.carried.counts)
        if self.still:
            variances = np.where(np.arange(variances.shape[1]) < n_topics, NO_VARIANCE, variances)
        xp, n_threads = namespace(counts), self._threads_for(counts)
        ones = xp.ones_like(constant_beside(counts, self.word_prior.counts))

        def total(knot: int) -> Any:
            return dot(ones, counts[knot, ...])

        totals = to_host(xp.stack(all_in_threads(total, range(counts.shape[0]), n_threads)))
        evidence = None if self.still else evidence_of(totals, n_topics)
        rates, masses = self.smoother.rates(counts, totals, self.word_prior, variances, n_threads, evidence)
        return TopicTable(self.knots, rates, simd.padded(1 / masses[:, :n_components]), n_components)

    def draws(self, sums: ExpectedCounts) -> tuple[Ints, Floats]:
        """The periods, and each topic's draws in them."""
        own = sums.period_draws[:, : self.settings.n_topics]
        if self.carried is None:
            return sums.periods, own
        draws = self.carried.draws.copy()
        draws[np.searchsorted(self.carried.periods, sums.periods)] += own
        return self.carried.periods, draws

    def mixing(self, sums: ExpectedCounts, previous: Mixing) -> Mixing:
        """The topics' α and meaning are learned. The background's α stays, and it gains no meaning."""
        (periods, draws), settings = self.draws(sums), self.settings
        alpha = interpolate(previous.alpha, previous.periods, periods)
        alpha[:, : settings.n_topics] = alpha_of(
            smooth_rates(periods, draws, settings.kernel), settings.alpha0
        )
        if previous.meaning is None:
            return previous._replace(periods=periods, alpha=alpha)
        meaning = sums.centre_counts * (np.arange(alpha.shape[1]) < settings.n_topics)
        if self.carried is not None and self.carried.meaning is not None:
            meaning = meaning + self.carried.meaning
        return previous._replace(periods=periods, alpha=alpha, meaning=meaning)

    def variances(self, sums: ExpectedCounts, previous: Floats, scales: Ints) -> Floats:
        at_knots = shares(sums.periods, self.knots).T
        held = sums.held_counts, simd.padded(at_knots @ sums.held_period_counts)
        rest = (
            namespace(sums.counts).maximum(self.probe.among(sums.counts) - sums.held_counts, 0.0),
            simd.padded(at_knots @ (sums.period_counts - sums.held_period_counts)),
        )
        n_threads = self._threads_for(sums.counts)
        return improve_variances(
            self.smoother,
            scales,
            previous,
            self.probe,
            self.word_prior,
            rest,
            held,
            self.settings.n_topics,
            n_threads,
        )

    def _threads_for(self, counts: Floats) -> int:
        return self.n_threads if on_host(counts) else 1


def evidence_of(totals: Floats, n_topics: int) -> Floats:
    """How much a topic's tokens at each knot say of its wording, from `totals` of shape (n_knots, columns).

    Where it has far less than its usual share they are mostly strays. Bent towards those, it would attract more.
    """
    tokens, evidence = totals[:, :n_topics].astype(float) + 1e-9, np.ones(totals.shape)
    share = tokens / tokens.sum(1, keepdims=True)
    usual = np.average(share, axis=0, weights=tokens)  # while it is in use, however briefly
    evidence[:, :n_topics] = np.minimum(share / (FULL_EVIDENCE * usual), 1) ** 2
    return evidence
