"""Smooth expected counts over time, at several time scales and as far as each word's counts allow.

A word's rate in a topic starts flat. Each scale, from the longest to the shortest, then multiplies it by

    (observed + 1/v) / (expected + 1/v),

where both counts are summed under a kernel and v is the prior variance of the relative change at that scale.
This is the posterior mean of a gamma factor on Poisson counts, so a frequent word follows its own history
while a rare one stays flat. A *common* scale pools the counts over topics: it is a change in the language.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.compute import simd
from chronotopics.compute.backends import all_in_threads
from chronotopics.compute.simd import Width, kernel, load, prefetch, store, total, zeros
from chronotopics.knots import stretch
from chronotopics.temporal.kernels import covariance

# How many cells the span is cut into, and whether the scale is common to all topics.
SCALES = ((2, True), (6, True), (16, True), (48, True), (2, False), (6, False), (16, False), (48, False))
KERNEL_WIDTH = 0.65  # in cells
KERNEL_CUTOFF = 0.05
PSEUDO_COUNT = 0.3  # per word and topic, on average
PSEUDO_COUNT_POWER = 0.3
WORDS_PER_TASK = 1024


class Windows(NamedTuple):
    """The kernel around each cell's edge at each scale, as rows of a sparse (n_windows, n_knots) matrix."""

    first_of_scale: Ints
    common: Bools
    indptr: Ints
    knot: Ints
    gather: Floats  # the kernel
    spread: Floats  # the same, summing to 1 over the windows of a scale


def _kernel_rows(name: str, clock: Floats, n_cells: int) -> Floats:
    centres = np.linspace(0, 1, n_cells + 1) if n_cells < len(clock) - 1 else clock
    if name == "brownian":  # tents at ever finer scales are Lévy's construction of a random walk
        return np.asarray(np.maximum(1 - np.abs(centres[:, None] - clock) * n_cells, 0))
    rows = covariance(name, clock, KERNEL_WIDTH / n_cells, at=centres)
    return np.where(rows > KERNEL_CUTOFF, rows, 0)


@dataclass(frozen=True)
class Smoother:
    """The scales that a set of knots can resolve."""

    scales: Ints  # positions in SCALES
    windows: Windows

    @classmethod
    def on(
        cls, knots: Ints, periods: Ints, tokens: Floats, kernel_name: str, shortest: float = 0
    ) -> "Smoother":
        """`periods` and `tokens` say where the text lies; no scale but the longest is under `shortest` periods."""
        clock = np.interp(knots, *stretch(periods, tokens))
        longest = SCALES[0][0]
        scales = [
            position
            for position, (n_cells, _) in enumerate(SCALES)
            if len(knots) > 1
            and (n_cells == longest or (n_cells <= 2 * len(knots) and np.ptp(knots) / n_cells >= shortest))
        ]
        rows = [_kernel_rows(kernel_name, clock, SCALES[position][0]) for position in scales]
        gather = sp.csr_array(np.concatenate([np.zeros((0, len(knots))), *rows]))
        spread = sp.csr_array(
            np.concatenate([np.zeros((0, len(knots))), *(row / row.sum(0) for row in rows)])
        )
        windows = Windows(
            np.cumsum([0, *map(len, rows)]),
            np.array([SCALES[position][1] for position in scales], bool),
            gather.indptr.astype(np.uint32),
            gather.indices.astype(np.uint32),
            gather.data.astype(np.float32),
            spread.data.astype(np.float32),
        )
        return cls(np.array(scales, int), windows)

    def rates(
        self,
        counts: Floats,
        totals: Floats,
        prior: "WordPrior",
        variances: Floats,
        contrast: float = 0,
        n_threads: int = 1,
    ) -> tuple[Floats, Floats]:
        """Rates like `counts` (n_knots, n_words, padded n_topics), and their sums over words, which are near 1.

        `totals` is the counts' sum over the whole vocabulary; `variances` is (len(SCALES), padded n_topics).
        A rate grows by `contrast` times its topic's share of the word, which makes topics more distinct.
        """
        out = simd.aligned_zeros(counts.shape)
        shapes = (1 / variances[self.scales]).astype(np.float32)
        flat = ((totals.sum(0) > 0) / (totals.sum(0, keepdims=True) + prior.total)).astype(
            np.float32
        ) + np.float32(1e-20)
        fixed = (
            counts,
            totals.astype(np.float32),
            prior.counts,
            flat,
            shapes,
            self.windows,
            float(contrast),
            out,
        )

        def run(start: int) -> Floats:
            return _smooth(start, min(start + WORDS_PER_TASK, counts.shape[1]), *fixed, simd.width(counts))

        return out, np.sum(all_in_threads(run, range(0, counts.shape[1], WORDS_PER_TASK), n_threads), axis=0)


class WordPrior(NamedTuple):
    """Pseudo-counts that every topic starts with."""

    counts: Floats
    total: float

    @classmethod
    def for_frequencies(cls, frequencies: Floats) -> "WordPrior":
        counts = (frequencies + 0.01 * frequencies.mean()) ** PSEUDO_COUNT_POWER
        counts *= PSEUDO_COUNT / counts.mean()
        return cls(counts.astype(np.float32), float(counts.sum()))


@kernel
def _apply_scale(
    scale: int,
    observed: Floats,
    expected: Floats,
    shapes: Floats,
    windows: Windows,
    factor: Floats,
    width: Width,
) -> None:
    first_of_scale, common, indptr, knot, gather, spread = windows
    shape = load(shapes, scale, width)
    for window in range(first_of_scale[scale], first_of_scale[scale + 1]):
        seen, due = zeros(factor, width), zeros(factor, width)
        for entry in range(indptr[window], indptr[window + 1]):
            seen += load(observed, knot[entry], width) * gather[entry]
            due += load(expected, knot[entry], width) * gather[entry]
        ratio = (
            (shape + total(seen)) / (shape + total(due)) if common[scale] else (shape + seen) / (shape + due)
        )
        for entry in range(indptr[window], indptr[window + 1]):
            store(factor, knot[entry], load(factor, knot[entry], width) + ratio * spread[entry])


@kernel
def _smooth(
    start: int,
    stop: int,
    counts: Floats,
    totals: Floats,
    prior: Floats,
    flat: Floats,
    shapes: Floats,
    windows: Windows,
    contrast: float,
    out: Floats,
    width: Width,
) -> Floats:
    n_knots, n_words, _ = counts.shape
    observed, expected, rates = np.empty_like(totals), np.empty_like(totals), np.empty_like(totals)
    factor, sums = np.zeros_like(totals), np.zeros_like(totals)
    for word in range(start, stop):
        overall = zeros(counts, width) + prior[word]
        for knot in range(n_knots):
            row = load(counts, knot * n_words + word, width)
            prefetch(counts, knot * n_words + word + 2, width)
            prefetch(out, knot * n_words + word + 1, width)
            store(observed, knot, row)
            overall += row
        overall *= load(flat, 0, width)
        for knot in range(n_knots):
            store(rates, knot, overall)
        for scale in range(len(shapes)):
            for knot in range(n_knots):
                store(expected, knot, load(rates, knot, width) * load(totals, knot, width))
                store(factor, knot, zeros(counts, width))
            _apply_scale(scale, observed, expected, shapes, windows, factor, width)
            for knot in range(n_knots):
                store(rates, knot, load(rates, knot, width) * load(factor, knot, width))
        for knot in range(n_knots):
            row = load(rates, knot, width)
            row *= row * (contrast / total(row)) + 1
            store(out, knot * n_words + word, row)
            store(sums, knot, load(sums, knot, width) + row)
    return sums
