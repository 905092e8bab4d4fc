"""The one EM loop. A fit, an update and a refit differ only in their start and in the counts carried over."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus
from chronotopics.compute.resident import beside, constant_beside, namespace, on_host, to_host
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.inference.expected import ExpectedCounts, expected_counts
from chronotopics.inference.mstep import MStep
from chronotopics.knots import MAX_TABLE_ENTRIES
from chronotopics.temporal.smoothness import Probe
from chronotopics.threads import release_freed_memory

QUICK_ITERATIONS = 8  # on each document; the next pass corrects what is left


class Pass(NamedTuple):
    corpus: Corpus
    mstep: MStep
    tune: Ints = np.zeros(0, np.int64)  # the scales whose variances are chosen again, on a held-out fold


@dataclass
class EM:
    """The parameters between passes. A generator of passes may read them, to know when to stop.

    Until `run` returns, the arrays with an axis of words lie where the backend put them.
    """

    table: TopicTable
    mixing: Mixing
    variances: Floats  # (len(SCALES), padded columns)
    background_strength: float
    overall: Floats | None = (
        None  # the probe words' probabilities over all time; given, the first pass counts too
    )
    # After each pass, about how much of a topic's overall word distribution moved.
    changes: list[float] = field(default_factory=list)
    sums: ExpectedCounts = field(init=False)  # of the latest pass

    def run(self, passes: Iterable[Pass]) -> "EM":
        for corpus, mstep, scales in passes:
            vars(self).pop("sums", None)  # two arrays of a table's size are enough at any moment
            self.table = replace(self.table, rates=corpus.backend.put(self.table.rates))
            quick = self.mixing._replace(iterations=QUICK_ITERATIONS, tolerance=0)
            probed = mstep.probe.words if len(scales) else None
            self.sums = expected_counts(corpus, self.table, quick, mstep.knots, probed)
            del self.table
            if math.prod(self.sums.counts.shape) > MAX_TABLE_ENTRIES / 4:
                release_freed_memory()
            if len(scales):
                self.variances = mstep.variances(self.sums, self.variances, scales)
            self.table = mstep.wording(self.sums, self.variances, self.background_strength)
            self.mixing = mstep.mixing(self.sums, self.mixing)
            self._measure_change(mstep.probe, mstep.settings.n_topics)
        self.table = replace(self.table, rates=to_host(self.table.rates))
        self.sums.counts, self.sums.held_counts = map(to_host, (self.sums.counts, self.sums.held_counts))
        self.overall = None if self.overall is None else to_host(self.overall)
        return self

    def _measure_change(self, probe: Probe, n_topics: int) -> None:
        totals, previous = self.sums.period_counts.sum(0)[:n_topics], self.overall
        xp, counts = namespace(self.sums.counts), probe.among(self.sums.counts)[..., :n_topics]
        self.overall = xp.sum(counts, axis=0) / beside(counts, np.maximum(totals, 1e-9))
        if previous is not None:
            moved = xp.abs(self.overall - (beside(counts, previous) if on_host(previous) else previous))
            self.changes.append(float(to_host(constant_beside(counts, probe.weights) @ moved).mean() / 2))
