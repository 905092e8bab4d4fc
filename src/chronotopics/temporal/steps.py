"""Let a topic's wording or prevalence jump between two neighbouring periods, where a smooth prior would smear it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.temporal.lifetimes import alive_at
from chronotopics.temporal.prevalence import FLOOR, smooth_prevalence
from chronotopics.temporal.smoother import Smoother, Windows, WordPrior

STEP_VARIANCE, NO_VARIANCE = (
    2.0,
    1e-9,
)  # of a word's relative change, in the topic that breaks and in the others


class Break(NamedTuple):
    topic: int
    period: int  # the first of the new state
    in_wording: bool  # or else in prevalence


def step_knots(breaks: Sequence[Break], periods: Ints) -> Ints:
    """The period with documents on either side of each break in wording: two such knots make a step."""
    after = np.searchsorted(periods, [each.period for each in breaks if each.in_wording])
    return np.unique(periods[np.concatenate([after - 1, after])])


def _stretches(breaks: Sequence[Break], topic: int, in_wording: bool, periods: Ints) -> Ints:
    """How many of the topic's breaks each period has passed."""
    dates = sorted(each.period for each in breaks if each.topic == topic and each.in_wording == in_wording)
    return np.searchsorted(dates, periods, side="right")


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
        contrast: float = 0,
        n_threads: int = 1,
    ) -> tuple[Floats, Floats]:
        own = self.topics[:, None] == np.arange(variances.shape[1])
        stacked = np.concatenate([np.where(own, STEP_VARIANCE, NO_VARIANCE), variances[self.scales]])
        return self.inner.rates(counts, totals, prior, stacked, contrast, n_threads)


def with_steps(smoother: Smoother, knots: Ints, breaks: Sequence[Break]) -> Smoother:
    topics = np.unique([each.topic for each in breaks if each.in_wording])
    if not len(topics):
        return smoother
    sizes = [np.bincount(_stretches(breaks, topic, True, knots)) for topic in topics]
    usual, n_entries = smoother.windows, len(topics) * len(knots)
    n_windows, ones = np.cumsum([0, *map(len, sizes)]), np.ones(n_entries, np.float32)
    windows = Windows(
        np.concatenate([n_windows[:-1], usual.first_of_scale + n_windows[-1]]),
        np.concatenate([np.zeros(len(topics), bool), usual.common]),
        np.concatenate([[0], np.cumsum(np.concatenate(sizes)), usual.indptr[1:] + n_entries]).astype(
            np.uint32
        ),
        np.concatenate([np.tile(np.arange(len(knots), dtype=np.uint32), len(topics)), usual.knot]),
        np.concatenate([ones, usual.gather]),
        np.concatenate([ones, usual.spread]),
    )
    return SteppedSmoother(smoother.scales, usual, topics, Smoother(np.arange(len(windows.common)), windows))


def stepped_prevalence(
    periods: Ints, counts: Floats, kernel: str, breaks: Sequence[Break] = (), alive: Bools | None = None
) -> Floats:
    """`smooth_prevalence` over the whole span. A topic that breaks is smoothed on each side by itself.

    The other topics divide what is left, so they make room for it just as suddenly.
    """
    span = np.arange(periods[0], periods[-1] + 1)
    broken = sorted({each.topic for each in breaks if not each.in_wording})
    if not broken:
        return smooth_prevalence(periods, counts, span, kernel, alive)
    alive = np.ones(counts.shape, bool) if alive is None else alive
    shares = np.zeros((len(span), counts.shape[1]))
    for topic in broken:
        pair = np.column_stack([counts[:, topic], counts.sum(1) - counts[:, topic]]).clip(0)
        observed, wanted = (_stretches(breaks, topic, False, each) for each in (periods, span))
        for stretch in np.unique(wanted):
            rows, at = observed == stretch, wanted == stretch
            shares[at, topic] = smooth_prevalence(periods[rows], pair[rows] + FLOOR, span[at], kernel)[:, 0]
    if len(others := np.setdiff1d(np.arange(counts.shape[1]), broken)):
        left = np.maximum(1 - shares.sum(1, keepdims=True), FLOOR)
        rest = smooth_prevalence(periods, counts[:, others] + FLOOR, span, kernel, alive[:, others])
        shares[:, others] = left * rest
    shares[~alive_at(alive, periods, span)] = FLOOR
    return np.asarray(shares / shares.sum(1, keepdims=True))
