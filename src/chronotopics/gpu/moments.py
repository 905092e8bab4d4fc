"""Twins of the tasks in chronotopics.moments, with the same arguments. Their sums cancel, so all are in float64."""

import numpy as np

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.gpu.device import OnDevice
from chronotopics.gpu.shard import DeviceShard
from chronotopics.moments.slices import WhitenedSums, WordSums, bin_members, knot_shares
from chronotopics.moments.third import PooledSums, sym

PAIR_ENTRIES = 1 << 25


def _pair_products(shard: DeviceShard, twice: OnDevice, once: OnDevice) -> OnDevice:
    size = twice.shape[1]
    result, step = shard.device.xp.zeros((size * size, size), np.float64), PAIR_ENTRIES // size**2
    for start in range(0, len(twice), step):
        some = twice[start : start + step]
        result += (some[:, :, None] * some[:, None, :]).reshape(len(some), -1).T @ once[start : start + step]
    return result.reshape(size, size, size)


def word_sums(shard: DeviceShard, era_starts: Ints) -> tuple[OnDevice, OnDevice]:
    weights, eras = (
        shard.kept.tuple_weights,
        np.searchsorted(era_starts, shard.documents.periods, side="right"),
    )
    sums = shard.spread(shard.device.xp.hstack([weights.single, weights.pair]), eras, len(era_starts) + 1)
    return sums[..., 0], sums[..., 1]


def outer_products(shard: DeviceShard, block: Floats) -> OnDevice:
    sums = shard.spread(shard.project(shard.argument(block, np.float64)) * shard.kept.tuple_weights.pair)
    return sums[0].astype(block.dtype, copy=False)


def leverage(shard: DeviceShard, matrix: Floats) -> OnDevice:
    whitened = shard.project(shard.argument(matrix, np.float64))
    return (whitened * whitened).sum(1) / shard.device.put(np.maximum(shard.documents.lengths, 1), np.float64)


def pooled_sums(shard: DeviceShard, matrix: Floats, era_starts: Ints) -> PooledSums:
    xp, weights, frame = shard.device.xp, shard.kept.tuple_weights, shard.argument(matrix, np.float64)
    whitened = shard.project(frame)
    eras = shard.device.put(np.searchsorted(era_starts, shard.documents.periods, side="right"), np.int32)
    paired, tripled = whitened * weights.pair, whitened * weights.triple
    sums = shard.spread(xp.hstack([tripled, weights.triple]))[0]
    return PooledSums(
        xp.stack([(paired * (eras == era)[:, None]).T @ whitened for era in range(len(era_starts) + 1)]),
        _pair_products(shard, whitened, tripled),
        sums[:, :-1] - 2 / 3 * sums[:, -1:] * frame,
    )


def shard_slice_sums(
    shard: DeviceShard, matrix: Floats, bins: Ints, knots: Ints
) -> tuple[dict[tuple[int, int], WhitenedSums], dict[tuple[int, int], WordSums]]:
    device, documents, xp = shard.device, shard.documents, shard.device.xp
    weights, frame = shard.kept.tuple_weights, shard.argument(matrix, np.float64)
    whitened = shard.project(frame)
    for_bins = xp.hstack([weights.pair, weights.triple, weights.triple * whitened])
    for_knots = xp.hstack([weights.single, weights.pair, weights.pair * whitened])

    def in_bin(chosen: Bools) -> WhitenedSums:
        docs, sums = device.put(np.flatnonzero(chosen), np.int64), shard.spread(for_bins, chosen - 1)[0]
        words = xp.flatnonzero(sums[:, 0])
        sums, rows, own = sums[words], frame[words], whitened[docs]
        repeats = _pair_products(shard, rows, sums[:, 2:] - 2 / 3 * sums[:, 1:2] * rows)
        return WhitenedSums(
            device.get(weights.document[docs].sum()),
            device.get((weights.single[docs] * own).sum(0)),
            device.get((own * weights.pair[docs]).T @ own - (rows * sums[:, :1]).T @ rows),
            device.get(_pair_products(shard, own, own * weights.triple[docs])) - sym(device.get(repeats)),
        )

    def at_knot(share: Floats) -> WordSums:
        sums = shard.spread(for_knots * device.put(share[:, None], np.float64), (share > 0) - 1)[0]
        return WordSums(
            sums[:, 0].astype(np.float32), (sums[:, 2:] - sums[:, 1:2] * frame).astype(np.float32)
        )

    by_bin = {cell: in_bin(inside) for cell, inside in bin_members(documents, bins)}
    return by_bin, {cell: at_knot(share) for cell, share in knot_shares(documents, knots)}
