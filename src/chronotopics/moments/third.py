"""T = M3(W, W, W), where M3 = (α0+1)(α0+2)/2 E3 - α0(α0+1)/2 sym(E2⊗m1) + α0² m1⊗m1⊗m1.

With y = Wᵀc and W_i row i of W, the mean over triples of distinct tokens is
E3(W,W,W) = Σ_d w3 y⊗y⊗y - sym(Σ_i W_i⊗W_i⊗ Σ_d w3 c_i y) + 2 Σ_i (Σ_d w3 c_i) W_i⊗W_i⊗W_i.
"""

from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Floats, Sparse
from chronotopics.compute import Shard, simd
from chronotopics.compute.products import project
from chronotopics.compute.resident import dot
from chronotopics.moments.second import EmpiricalSecondMoment, tuple_weights
from chronotopics.threads import by_rows


def sym(tensor: Floats) -> Floats:
    """Add the three placements of the last factor, for a tensor that is symmetric in the two before it."""
    return np.asarray(tensor + np.swapaxes(tensor, -1, -2) + np.swapaxes(tensor, -1, -3))


def pair_products(twice: Floats, once: Floats) -> Floats:
    """Σ_i twice_i ⊗ twice_i ⊗ once_i, over rows."""
    size = twice.shape[1]
    result = np.zeros((size, size, size))
    for start in range(0, len(twice), 2048):  # pieces that stay in cache
        columns, last = np.ascontiguousarray(twice[start : start + 2048].T), once[start : start + 2048]
        for first in range(size):
            result[first, first:] += dot(columns[first] * columns[first:], last)
    upper = np.triu_indices(size, 1)
    result[upper[::-1]] = result[upper]
    return result


def repeated_word_terms(counts: Sparse, triple_weights: Floats, whitened: Floats, matrix: Floats) -> Floats:
    """B of shape (n_words, n_topics), such that E3(W,W,W) = Σ_d w3 y⊗y⊗y - sym(Σ_i W_i⊗W_i⊗B_i)."""
    sums = counts.T @ (triple_weights[:, None] * np.column_stack([whitened, np.ones(len(whitened))]))
    return np.asarray(sums[:, :-1] - 2 / 3 * sums[:, -1:] * matrix)


def centre(first: Floats, second: Floats, third: Floats | float, alpha0: float) -> Floats:
    """M3 from m1, E2 and E3, over any leading axes."""
    mixed = sym(second[..., None] * first[..., None, None, :])
    cube = first[..., :, None, None] * first[..., None, :, None] * first[..., None, None, :]
    return np.asarray((alpha0 + 1) * ((alpha0 + 2) * third - alpha0 * mixed) / 2 + alpha0**2 * cube)


class PooledSums(NamedTuple):
    squares: Floats  # Σ w2 y⊗y in each era
    cubes: Floats  # Σ w3 y⊗y⊗y
    repeats: Floats  # B


def pooled_sums(shard: Shard, matrix: Floats, era_starts: Floats) -> PooledSums:
    weights = tuple_weights(shard.documents)
    whitened = project(shard.counts, simd.padded(matrix, np.float64))[:, : matrix.shape[1]]
    eras = np.searchsorted(era_starts, shard.documents.periods, side="right")
    inside = [eras == era for era in range(len(era_starts) + 1)]
    return PooledSums(
        np.stack([(whitened[docs].T * weights.pair[docs]) @ whitened[docs] for docs in inside]),
        pair_products(whitened, weights.triple[:, None] * whitened),
        repeated_word_terms(shard.counts, weights.triple, whitened, matrix),
    )


def whitened_tensor(moment: EmpiricalSecondMoment, matrix: Floats) -> Floats:
    """T of the whole corpus, centred within the same eras as `moment`."""
    sums = moment.corpus.sum(pooled_sums, matrix, moment.era_starts)
    alpha0 = moment.alpha0
    n_threads = moment.corpus.backend.n_threads
    read = np.flatnonzero(matrix.any(1))
    repeats = by_rows(
        lambda at: pair_products(matrix[read[at]], sums.repeats[read[at]]), len(read), n_threads
    )
    third = (sums.cubes - sym(np.sum(repeats, axis=0))) / moment.mass
    tensor = (alpha0 + 1) * (alpha0 + 2) / 2 * third
    for era in np.flatnonzero(moment.era_shares):
        share = moment.era_shares[era]
        second = sums.squares[era] / moment.mass - dot(matrix.T * moment.era_diagonals[era], matrix)
        tensor += share * centre(moment.era_means[era] @ matrix, second / share, 0.0, alpha0)
    return np.asarray(tensor)
