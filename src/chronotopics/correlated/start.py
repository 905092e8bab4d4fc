"""Starting points, by alternating least squares."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from chronotopics.arrays import Floats
from chronotopics.correlated.algebra import contract, normalise, rebuild
from chronotopics.correlated.posterior import Series
from chronotopics.correlated.priors import Block

RESTARTS = 4
NEIGHBOURS = (3, 8, 1)  # how many times a tracked start averages over, in turn


def _least_squares(series: Series, factors: list[Floats], sweeps: int) -> tuple[list[Floats], float]:
    """Vectors that hold for all times, and weights for each time. Gaps take the model's own values."""
    factors, filled, previous = list(factors), series.values, np.inf
    rank = factors[0].shape[2]
    for sweep in range(sweeps):
        if sweep or factors[0].any():
            filled = series.values + (1 - series.observed) * rebuild(factors)
        for mode in range(len(factors)):
            others = [factor.reshape(-1, rank) for index, factor in enumerate(factors) if index != mode]
            gram = np.prod([other.T @ other for other in others], axis=0)
            (target,) = contract(filled, factors, [mode])
            target = target.sum(axis=0, keepdims=True) if mode else target
            factors[mode] = target @ np.linalg.pinv(gram, hermitian=True)
        factors = normalise(factors)
        error = float(np.sum(series.residual(factors) ** 2))
        if previous - error <= 1e-7 * error:
            break
        previous = error
    return factors, error


def _pooled(series: Series, rank: int, blocks: list[Block], rng: np.random.Generator) -> list[Floats]:
    fits = []
    for _ in range(RESTARTS):
        guess: list[Floats] = [rng.standard_normal(factor.shape) for factor in series.empty_model(rank, 1)]
        for block in blocks:
            if block.mode and block.given_mean is not None and block.given_mean.any():
                block.view(guess)[:] = block.given_mean.mean(axis=1, keepdims=True)
        fits.append(_least_squares(series, [series.empty_model(rank)[0], *guess[1:]], 25))
    return _least_squares(series, min(fits, key=lambda fit: fit[1])[0], 200)[0]


def _local_average(series: Series, weights: Floats) -> Series:
    totals = np.tensordot(weights, series.observed, 1)[None]
    values = np.tensordot(weights, series.values, 1)[None] / np.where(totals > 0, totals, 1)
    return Series(values, (totals > 0).astype(float))


def _tracked(
    series: Series, rank: int, blocks: list[Block], neighbours: int, rng: np.random.Generator
) -> list[Floats]:
    """Decompose around one time, then follow the components from each time to its nearest neighbour."""
    root = blocks[1].bases[-1].root
    distance = cdist(root, root)
    weights = np.exp(-(rankdata(distance, axis=1) - 1) / neighbours)
    seen = series.observed.reshape(len(root), -1).sum(axis=1)
    first = int(rng.choice(len(root), p=seen / seen.sum()))
    fits = {first: _pooled(_local_average(series, weights[first]), rank, blocks, rng)}
    while len(fits) < len(root):
        done, waiting = list(fits), [time for time in range(len(root)) if time not in fits]
        source, target = divmod(int(distance[np.ix_(done, waiting)].argmin()), len(waiting))
        local = _local_average(series, weights[waiting[target]])
        fits[waiting[target]] = _least_squares(local, fits[done[source]], 4)[0]
    return [np.concatenate([fits[time][mode] for time in sorted(fits)]) for mode in range(len(fits[first]))]


def _in_the_priors_units(factors: list[Floats], blocks: list[Block]) -> list[Floats]:
    """Trade length and sign between the vectors and the weights, to suit the means that the user gave."""
    n_times = len(factors[0])
    factors = [np.broadcast_to(factor, (n_times, *factor.shape[1:])).copy() for factor in factors]
    weights, spare = blocks[0].view(factors), {}
    for block in blocks[1:]:
        vectors = block.view(factors)
        if block.given_mean is None or not block.given_mean.any():
            spare[block.component] = vectors
        elif overlap := np.mean(np.sum(vectors * block.given_mean, axis=0)):
            vectors *= overlap
            weights[block.component] /= overlap
    wanted = blocks[0].given_mean
    for component, vectors in spare.items():
        found = weights[component].mean()
        goal = abs(found) if wanted is None else wanted[component].mean()
        if found and goal:
            vectors *= found / goal
            weights[component] *= goal / found
    return factors


def starts(
    series: Series, rank: int, blocks: list[Block], count: int, rng: np.random.Generator
) -> Iterator[list[Floats]]:
    """One pooled fit, which suits noisy data, then tracked fits, which suit vectors that turn far."""
    for index in range(count):
        if index and len(series.values) > 1:
            guess = _tracked(series, rank, blocks, NEIGHBOURS[(index - 1) % len(NEIGHBOURS)], rng)
        else:
            guess = _pooled(series, rank, blocks, rng)
        yield _in_the_priors_units(guess, blocks)
