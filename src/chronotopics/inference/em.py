"""The one EM loop. A first fit, an update and any refit differ only in their start and in the passes they ask for."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.compute import Corpus, Documents, simd
from chronotopics.compute.resident import beside, constant_beside, dot, namespace, on_host, to_host
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.inference.expected import ExpectedCounts, expected_counts
from chronotopics.knots import MAX_TABLE_ENTRIES, shares
from chronotopics.settings import ModelSettings
from chronotopics.temporal.smoother import Smoother, WordPrior
from chronotopics.temporal.smoothness import Probe, improve_variances
from chronotopics.threads import all_in_threads, release_freed_memory

SEED_SHARE = 0.98  # of a seed word's tokens; the rest go where the documents send them
INNER_ITERATIONS = 8  # on each document; the next pass corrects what is left
DISCOUNT_TOKENS, MAX_DISCOUNT = 30.0, 2.0  # a document of 30 tokens discounts one


def refinement_mixing(documents: Documents, n_topics: int, alpha0: float) -> Mixing:
    """In a short document a topic's count is mostly the token being placed, so a part of it is discounted."""
    discount = min(DISCOUNT_TOKENS / max(documents.lengths.mean(), 1), MAX_DISCOUNT)
    return Mixing(
        np.zeros(1, np.int64), np.full((1, n_topics), alpha0 / n_topics), INNER_ITERATIONS, 0, discount
    )


@dataclass(frozen=True)
class MStep:
    """Turns expected counts at `knots` into topics. The priors on words and on their change enter here.

    It works where the counts lie.
    """

    knots: Ints
    smoother: Smoother
    frequencies: Floats  # of the words, in the whole corpus
    n_topics: int
    n_threads: int = 1
    seeds: Sequence[Sequence[int]] = ()  # the words of the first topics
    living: Bools | None = None  # (n_knots, n_topics); other counts are erased

    @classmethod
    def of(
        cls, corpus: Corpus, settings: ModelSettings, knots: Ints, smoother: Smoother, frequencies: Floats
    ) -> "MStep":
        """A fit, an update and a refit all come here, so a prior that has a setting enters once."""
        return cls(
            knots, smoother, frequencies, settings.n_topics, corpus.backend.n_threads, settings.seed_columns
        )

    def within(self, alive: Bools | None, periods: Ints) -> "MStep":
        """Wording that ignores a dead topic's stray tokens. It would bend towards them, and then attract more."""
        if alive is None:
            return self
        gated = replace(self, living=shares(periods, self.knots).T @ alive > 0)
        vars(gated).update(prior=self.prior, probe=self.probe)  # which a device may hold already
        return gated

    @cached_property
    def prior(self) -> WordPrior:
        return WordPrior.for_frequencies(self.frequencies)

    @cached_property
    def probe(self) -> Probe:
        return Probe.for_frequencies(self.frequencies)

    def __call__(self, counts: Floats, variances: Floats, contrast: float = 0) -> TopicTable:
        """For padded counts of shape (n_knots, n_words, columns), and padded variances."""
        xp, n_threads = namespace(counts), self._threads_for(counts)
        if self.seeds:
            self._allot_seeds(counts)
        ones = xp.ones_like(constant_beside(counts, self.prior.counts))
        kept = None if self.living is None else simd.padded(self.living.astype(np.float32))

        def total(knot: int) -> Any:
            if kept is not None and not kept[knot, : self.n_topics].all():
                counts[knot, ...] *= beside(counts, kept[knot])
            return dot(ones, counts[knot, ...])

        by_knot = all_in_threads(total, range(counts.shape[0]), n_threads)
        totals = to_host(xp.stack(by_knot))
        rates, sums = self.smoother.rates(counts, totals, self.prior, variances, contrast, n_threads)
        return TopicTable(self.knots, rates, simd.padded(1 / sums[:, : self.n_topics]), self.n_topics)

    def _threads_for(self, counts: Floats) -> int:
        return self.n_threads if on_host(counts) else 1

    def _allot_seeds(self, counts: Floats) -> None:
        """In place, so that the counts which a model keeps agree with its topics. Subjects may share a seed."""
        words = sorted({word for own in self.seeds for word in own})
        owners = np.zeros((len(words), counts.shape[2]), np.float32)
        for topic, own in enumerate(self.seeds):
            owners[np.searchsorted(words, own), topic] = 1
        xp = namespace(counts)
        found = xp.take(counts, beside(counts, np.array(words, np.int64)), axis=1)
        allotted = xp.sum(found, axis=2, keepdims=True) * beside(counts, owners)
        allotted /= beside(counts, owners.sum(1, keepdims=True))
        mixed = (1 - SEED_SHARE) * found + SEED_SHARE * allotted
        for position, word in enumerate(words):  # the standard cannot assign by an array of indices
            counts[:, int(word), :] = mixed[:, position, :]

    def tune(self, sums: ExpectedCounts, variances: Floats, scales: Ints) -> Floats:
        at_knots = shares(sums.periods, self.knots).T
        held = sums.held_counts, simd.padded(at_knots @ sums.held_period_counts)
        rest = (
            namespace(sums.counts).maximum(self.probe.among(sums.counts) - sums.held_counts, 0.0),
            simd.padded(at_knots @ (sums.period_counts - sums.held_period_counts)),
        )
        return improve_variances(
            self.smoother,
            scales,
            variances,
            self.probe,
            self.prior,
            rest,
            held,
            self._threads_for(sums.counts),
        )


class Pass(NamedTuple):
    corpus: Corpus
    mixing: Mixing  # the prior on mixtures enters here
    mstep: MStep
    tune: Ints | None = None  # the scales whose variances are chosen again, on a held-out fold
    contrast: float = 0


@dataclass
class EM:
    """The state between passes. A generator of passes may read it, to adapt a prior or to stop.

    Until `run` returns, the arrays with an axis of words lie where the backend put them.
    """

    table: TopicTable
    variances: Floats  # (len(SCALES), padded n_topics)
    sums: ExpectedCounts = field(init=False)  # of the latest pass
    # After each pass but the first, about how much of a topic's overall word distribution moved.
    changes: list[float] = field(default_factory=list)
    overall: Floats | None = (
        None  # the probe words' probabilities over all time; given, the first pass counts too
    )

    def run(self, passes: Iterable[Pass]) -> "EM":
        for corpus, mixing, mstep, scales, contrast in passes:
            vars(self).pop("sums", None)  # two arrays of a table's size are enough at any moment
            probed = mstep.probe.words if scales is not None and len(scales) else None
            self.table = replace(self.table, rates=corpus.backend.put(self.table.rates))
            self.sums = expected_counts(corpus, self.table, mixing, mstep.knots, probed)
            if scales is not None and len(scales):
                self.variances = mstep.tune(self.sums, self.variances, scales)
            del self.table
            if math.prod(self.sums.counts.shape) > MAX_TABLE_ENTRIES / 4:
                release_freed_memory()
            self.table = mstep(self.sums.counts, self.variances, contrast)
            self._measure_change(mstep.probe)
        self.table = replace(self.table, rates=to_host(self.table.rates))
        self.sums.counts, self.sums.held_counts = map(to_host, (self.sums.counts, self.sums.held_counts))
        self.overall = None if self.overall is None else to_host(self.overall)
        return self

    def _measure_change(self, probe: Probe) -> None:
        totals, previous = self.sums.period_counts.sum(0), self.overall
        xp, counts = namespace(self.sums.counts), probe.among(self.sums.counts)[..., : len(totals)]
        self.overall = xp.sum(counts, axis=0) / beside(counts, np.maximum(totals, 1e-9))
        if previous is not None:
            moved = xp.abs(self.overall - (beside(counts, previous) if on_host(previous) else previous))
            self.changes.append(float(to_host(constant_beside(counts, probe.weights) @ moved).mean() / 2))
