"""Raw, additive moments through time, in the one frame that whitens the pooled corpus."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.compute import HELD_FOLD, Corpus, Documents, Shard, simd
from chronotopics.compute.products import project
from chronotopics.knots import choose_knots, place
from chronotopics.moments.second import TupleWeights, tuple_weights
from chronotopics.moments.third import centre, pair_products, repeated_word_terms, sym
from chronotopics.progress import track

MAX_BINS, MAX_BIN_ENTRIES = 256, 8_000_000
MAX_KNOTS, MAX_KNOT_ENTRIES = 25, 40_000_000


class WhitenedSums(NamedTuple):
    """Σ u, and u times the whitened m1, E2 and E3, over any leading axes."""

    mass: Floats
    first: Floats
    second: Floats
    third: Floats

    def tensors(self, alpha0: float) -> Floats:
        """M3(W, W, W); zero where there is no mass."""
        mass = np.where(self.mass > 0, self.mass, np.inf)[..., None]
        return centre(
            self.first / mass, self.second / mass[..., None], self.third / mass[..., None, None], alpha0
        )


class WordSums(NamedTuple):
    """u m1 and u E2 W in word space, over any leading axes."""

    first: Floats
    second: Floats

    def colourings(self, matrix: Floats, alpha0: float) -> Floats:
        """u M2 W."""
        mass = self.first.sum(-1, keepdims=True)
        whitened = self.first @ matrix.astype(self.first.dtype) / np.where(mass > 0, mass, 1)
        return np.asarray(
            (alpha0 + 1) * self.second - self.first[..., None] * (alpha0 * whitened[..., None, :])
        )


@dataclass(frozen=True)
class SliceMoments:
    """The first axis of every sum has two parts: the documents outside the held-out fold, and those in it."""

    bins: Ints  # a document counts in the nearest of these periods
    whitened: WhitenedSums  # (2, n_bins, ...)
    knots: Ints  # and is shared between the two nearest of these
    words: WordSums  # (2, n_knots, n_words, ...)


def whitened_sums(shard: Shard, matrix: Floats) -> WhitenedSums:
    """The sums over a few documents; the work grows with the words that they use, not with the vocabulary."""
    weights, given, used = tuple_weights(shard.documents), shard.counts, np.zeros(len(matrix), bool)
    used[given.indices] = True
    rows, columns = matrix[used], (np.cumsum(used, dtype=np.int32) - 1)[given.indices]
    counts = sp.csr_array((given.data.astype(float), columns, given.indptr), (given.shape[0], len(rows)))
    whitened = counts @ rows
    repeats = repeated_word_terms(counts, weights.triple, whitened, rows)
    return WhitenedSums(
        np.asarray(weights.document.sum()),
        weights.single @ whitened,
        (whitened.T * weights.pair) @ whitened - (rows.T * (weights.pair @ counts)) @ rows,
        pair_products(whitened, weights.triple[:, None] * whitened) - sym(pair_products(rows, repeats)),
    )


def _word_sums(
    shard: Shard, matrix: Floats, weights: TupleWeights, whitened: Floats, share: Floats
) -> WordSums:
    docs = np.flatnonzero(share)
    columns = np.column_stack([weights.single, weights.pair, weights.pair[:, None] * whitened])
    sums = shard.counts[docs].T @ (share[docs, None] * columns[docs])
    return WordSums(sums[:, 0].astype(np.float32), (sums[:, 2:] - sums[:, 1:2] * matrix).astype(np.float32))


def _parts(documents: Documents) -> Iterator[tuple[int, Bools]]:
    return enumerate([documents.folds != HELD_FOLD, documents.folds == HELD_FOLD])


def bin_members(documents: Documents, bins: Ints) -> Iterator[tuple[tuple[int, int], Bools]]:
    """Each (part, bin) that has documents, and which they are."""
    nearest = np.interp(documents.periods, bins, np.arange(len(bins))).round().astype(int)
    for part, inside in _parts(documents):
        for position in np.unique(nearest[inside]):
            yield (part, position), inside & (nearest == position)


def knot_shares(documents: Documents, knots: Ints) -> Iterator[tuple[tuple[int, int], Floats]]:
    """Each (part, knot) that has documents, and its share of every document."""
    if not len(knots):
        return
    left, right, fraction = place(documents.periods, knots)
    for part, inside in _parts(documents):
        for knot in np.union1d(left[inside], right[inside]):
            yield (part, knot), inside * ((left == knot) * (1 - fraction) + (right == knot) * fraction)


def shard_slice_sums(
    shard: Shard, matrix: Floats, bins: Ints, knots: Ints
) -> tuple[dict[tuple[int, int], WhitenedSums], dict[tuple[int, int], WordSums]]:
    """Sums by (part, bin) and by (part, knot), for those that the shard touches."""
    documents = shard.documents
    by_bin = {
        cell: whitened_sums(Shard(shard.counts[inside], documents[inside]), matrix)
        for cell, inside in bin_members(documents, bins)
    }
    by_knot = {}
    if len(knots):
        weights, whitened = tuple_weights(documents), project(shard.counts, simd.padded(matrix, np.float64))
        for cell, share in knot_shares(documents, knots):
            by_knot[cell] = _word_sums(shard, matrix, weights, whitened[:, : matrix.shape[1]], share)
    return by_bin, by_knot


def _add_cells(totals: tuple[Floats, ...], cells: Mapping[tuple[int, int], tuple[Floats, ...]]) -> None:
    for cell, sums in cells.items():
        for total, addend in zip(totals, sums, strict=True):
            total[cell] += addend


def slice_moments(
    corpus: Corpus, matrix: Floats, max_bins: int = MAX_BINS, max_knots: int = MAX_KNOTS
) -> SliceMoments:
    """The numbers of bins and knots are capped, and do not depend on the kernel. No knots means no word sums."""
    (n_words, n_topics), periods, tokens = matrix.shape, corpus.documents.periods, corpus.documents.tokens
    bins = choose_knots(periods, tokens, min(max_bins, MAX_BIN_ENTRIES // n_topics**3))
    n_knots = min(max_knots, MAX_KNOT_ENTRIES // matrix.size)
    knots = choose_knots(periods, tokens, n_knots) if max_knots else bins[:0]
    whitened = WhitenedSums(*(np.zeros((2, len(bins), *(n_topics,) * order)) for order in range(4)))
    words = WordSums(*(np.zeros((2, len(knots), *shape), np.float32) for shape in ((n_words,), matrix.shape)))
    shards = corpus.map(shard_slice_sums, matrix, bins, knots)
    for by_bin, by_knot in track(shards, "Slice moments", len(corpus.parts)):
        _add_cells(whitened, by_bin)
        _add_cells(words, by_knot)
    return SliceMoments(bins, whitened, knots, words)
