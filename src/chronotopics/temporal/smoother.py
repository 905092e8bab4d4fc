"""Smooth expected counts over time, at several time scales and as far as each word's counts allow.

A word's rate in a topic starts flat. Each scale, from the longest to the shortest, then multiplies it by

    (observed + 1/v) / (expected + 1/v),

where both counts are summed under a kernel and v is the prior variance of the relative change at that scale.
This is the posterior mean of a gamma factor on Poisson counts, so a frequent word follows its own history
while a rare one stays flat.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import simd
from chronotopics.compute.resident import beside, constant_beside, namespace, on_host, to_host, zeros_beside
from chronotopics.compute.simd import (
    LANES,
    column_sums,
    eight_rows,
    kernel,
    load,
    load_columns,
    load_tile,
    prefetch,
    put,
    store,
    take,
    zero_tile,
)
from chronotopics.knots import stretch
from chronotopics.temporal.kernels import covariance
from chronotopics.threads import all_in_threads

SCALES = (2, 6, 16, 48)  # how many cells the span is cut into
NO_VARIANCE = 1e-20
KERNEL_WIDTH = 0.65  # in cells
KERNEL_CUTOFF = 0.05
PSEUDO_COUNT = 0.3  # per word and topic, on average
PSEUDO_COUNT_POWER = 0.3
WORDS_PER_TASK = 1024
ENTRIES_AT_ONCE = 1 << 24  # on a device, where each of several temporary arrays has this size


class Windows(NamedTuple):
    """The kernel around each cell's edge at each scale, as rows of a sparse (n_windows, n_knots) matrix."""

    first_of_scale: Ints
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
        cls,
        knots: Ints,
        periods: Ints,
        tokens: Floats,
        kernel_name: str,
        shortest: float = 0,
        cells: Sequence[int] = SCALES,
    ) -> "Smoother":
        """`periods` and `tokens` say where the text lies; no scale but the longest is under `shortest` periods."""
        clock = np.interp(knots, *stretch(periods, tokens))
        scales = [
            position
            for position, n_cells in enumerate(cells)
            if len(knots) > 1
            and (position == 0 or (n_cells <= 2 * len(knots) and np.ptp(knots) / n_cells >= shortest))
        ]
        rows = [_kernel_rows(kernel_name, clock, cells[position]) for position in scales]
        gather = sp.csr_array(np.concatenate([np.zeros((0, len(knots))), *rows]))
        spread = sp.csr_array(
            np.concatenate([np.zeros((0, len(knots))), *(row / row.sum(0) for row in rows)])
        )
        windows = Windows(
            np.cumsum([0, *map(len, rows)]),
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
        n_threads: int = 1,
        evidence: Floats | None = None,
    ) -> tuple[Floats, Floats]:
        """Rates like `counts` (n_knots, n_words, padded n_topics), and their sums over words, which are near 1.

        `totals` is the counts' sum over the whole vocabulary; `variances` is (len(SCALES), padded n_topics).
        `evidence`, like `totals`, is the weight that each knot's counts have for each topic.
        The rates lie where `counts` does; the other arguments and the sums are on the host.
        """
        out = zeros_beside(counts, counts.shape)
        evidence = np.ones(totals.shape, np.float32) if evidence is None else evidence.astype(np.float32)
        totals = totals * evidence
        shapes = (1 / variances[self.scales]).astype(np.float32)
        flat = ((totals.sum(0) > 0) / (totals.sum(0, keepdims=True) + prior.total)).astype(
            np.float32
        ) + np.float32(1e-20)
        fixed = counts, evidence, totals.astype(np.float32), prior.counts, flat, shapes, self.windows, out
        if not on_host(counts):
            return out, _smooth_arrays(*fixed)

        def run(start: int) -> Floats:
            observed, rates = simd.aligned_zeros((2, simd.width(counts), len(counts), LANES, LANES))
            factor = simd.aligned_zeros((len(counts), LANES, LANES))
            pseudo_counts, counted = simd.aligned_zeros((2, LANES))
            scratch = observed, rates, factor, np.zeros(LANES, np.intp), pseudo_counts, counted
            sums = np.zeros(totals.shape, np.float32)
            _smooth(start, min(start + WORDS_PER_TASK, counts.shape[1]), *fixed, scratch, sums)
            return sums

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


def _smooth_arrays(
    counts: Floats,
    evidence: Floats,
    totals: Floats,
    prior: Floats,
    flat: Floats,
    shapes: Floats,
    windows: Windows,
    out: Floats,
) -> Floats:
    """The smoother in the array API, which fills `out` and returns its sums. On a CPU `_smooth` is faster."""
    xp, (n_knots, n_words, n_columns) = namespace(counts), counts.shape
    layout, size = (windows.knot.astype(int), windows.indptr.astype(int)), (len(windows.indptr) - 1, n_knots)
    gather, spread = (
        [beside(counts, rows[first:last].toarray()) for first, last in pairwise(windows.first_of_scale)]
        for rows in (sp.csr_array((values, *layout), size) for values in (windows.gather, windows.spread))
    )
    evidence, totals, flat, shapes = (
        beside(counts, each) for each in (evidence[:, None], totals[:, None], flat, shapes)
    )
    prior, step = constant_beside(counts, prior), max(ENTRIES_AT_ONCE // (n_knots * n_columns), 1)
    for words in (slice(start, min(start + step, n_words)) for start in range(0, n_words, step)):
        observed = counts[:, words, :] * evidence
        rates = (xp.sum(observed, axis=0, keepdims=True) + prior[words, None]) * flat
        for scale in range(len(gather)):
            seen, due = (xp.tensordot(gather[scale], each, axes=1) for each in (observed, rates * totals))
            ratio = (seen + shapes[scale, :]) / (due + shapes[scale, :])
            rates = rates * xp.tensordot(spread[scale].T, ratio, axes=1)
        out[:, words, :] = rates
    return to_host(xp.sum(out, axis=1))


@kernel
def _smooth(
    start: int,
    stop: int,
    counts: Floats,
    evidence: Floats,
    totals: Floats,
    prior: Floats,
    flat: Floats,
    shapes: Floats,
    windows: Windows,
    out: Floats,
    scratch: tuple[Floats, Floats, Floats, Ints, Floats, Floats],
    sums: Floats,
) -> None:
    """Eight words at a time. The scratch `observed` and `rates` have a tile for each vector of topics and knot."""
    first_of_scale, indptr, knot_of, gather, spread = windows
    observed, rates, factor, rows, pseudo_counts, counted = scratch
    width, n_knots, n_words = observed.shape[0], counts.shape[0], counts.shape[1]
    for first in range(start, stop, LANES):
        for lane in range(LANES):
            word = min(first + lane, stop - 1)  # a short last group repeats its last word, which counts once
            rows[lane], pseudo_counts[lane], counted[lane] = word * width, prior[word], first + lane < stop
        words = eight_rows(rows, 0)
        for knot in range(n_knots):
            for part in range(width):
                prefetch(counts, (knot * n_words + LANES) * width + part, words)
                tile = take(counts, knot * n_words * width + part, words)
                store(observed, part * n_knots + knot, tile * load(evidence, knot * width + part))
        for part in range(width):
            row, tile = part * n_knots, load_columns(pseudo_counts, 0)
            for knot in range(n_knots):
                tile += load_tile(observed, row + knot)
            tile *= load(flat, part)
            for knot in range(n_knots):
                store(rates, row + knot, tile)
            for scale in range(len(shapes)):
                shape = load(shapes, scale * width + part)
                for window in range(first_of_scale[scale], first_of_scale[scale + 1]):
                    seen, due = zero_tile(counts), zero_tile(counts)
                    for entry in range(indptr[window], indptr[window + 1]):
                        at = knot_of[entry]
                        seen += load_tile(observed, row + at) * gather[entry]
                        due += load_tile(rates, row + at) * (load(totals, at * width + part) * gather[entry])
                    ratio = (seen + shape) / (due + shape)
                    for entry in range(indptr[window], indptr[window + 1]):
                        at = knot_of[entry]
                        store(factor, at, load_tile(factor, at) + ratio * spread[entry])
                for knot in range(n_knots):
                    store(rates, row + knot, load_tile(rates, row + knot) * load_tile(factor, knot))
                    store(factor, knot, zero_tile(counts))
        for knot in range(n_knots):
            for part in range(width):
                tile = load_tile(rates, part * n_knots + knot)
                prefetch(out, (knot * n_words + LANES) * width + part, words)
                put(out, knot * n_words * width + part, words, tile)
                found = column_sums(tile * load_columns(counted, 0))
                store(sums, knot * width + part, load(sums, knot * width + part) + found)
