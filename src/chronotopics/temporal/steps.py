"""Let a topic's wording jump between two neighbouring periods, where a smooth prior would smear it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.temporal.smoother import NO_VARIANCE, Smoother, Windows, WordPrior

STEP_VARIANCE = 2.0  # of a word's relative change, in the topic that breaks


class Break(NamedTuple):
    topic: int
    period: int  # the first of the new state


def step_knots(breaks: Sequence[Break], periods: Ints) -> Ints:
    """The period with documents on either side of each break: two such knots make a step."""
    after = np.searchsorted(periods, [each.period for each in breaks])
    return np.unique(periods[np.concatenate([after - 1, after])])


def _stretches(breaks: Sequence[Break], topic: int, periods: Ints) -> Ints:
    """How many of the topic's breaks each period has passed."""
    return np.searchsorted(
        sorted(each.period for each in breaks if each.topic == topic), periods, side="right"
    )


@dataclass(frozen=True)
class SteppedSmoother(Smoother):
    """Before the usual scales comes one for each topic that breaks, whose windows are the stretches between breaks.

    The smooth scales then find no jump left to explain.
    """

    topics: Ints
    inner: Smoother

    def rates(
        self,
        counts: Floats,
        totals: Floats,
        prior: WordPrior,
        variances: Floats,
        n_threads: int = 1,
        evidence: Floats | None = None,
    ) -> tuple[Floats, Floats]:
        own = self.topics[:, None] == np.arange(variances.shape[1])
        stacked = np.concatenate([np.where(own, STEP_VARIANCE, NO_VARIANCE), variances[self.scales]])
        return self.inner.rates(counts, totals, prior, stacked, n_threads, evidence)


def with_steps(smoother: Smoother, knots: Ints, breaks: Sequence[Break]) -> Smoother:
    topics = np.unique([each.topic for each in breaks])
    if not len(topics):
        return smoother
    sizes = [np.bincount(_stretches(breaks, topic, knots)) for topic in topics]
    usual, n_entries = smoother.windows, len(topics) * len(knots)
    n_windows, ones = np.cumsum([0, *map(len, sizes)]), np.ones(n_entries, np.float32)
    windows = Windows(
        np.concatenate([n_windows[:-1], usual.first_of_scale + n_windows[-1]]),
        np.concatenate([[0], np.cumsum(np.concatenate(sizes)), usual.indptr[1:] + n_entries]).astype(
            np.uint32
        ),
        np.concatenate([np.tile(np.arange(len(knots), dtype=np.uint32), len(topics)), usual.knot]),
        np.concatenate([ones, usual.gather]),
        np.concatenate([ones, usual.spread]),
    )
    return SteppedSmoother(
        smoother.scales, usual, topics, Smoother(np.arange(len(windows.first_of_scale) - 1), windows)
    )
