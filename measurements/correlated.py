"""CorrelatedCP against TensorLy's CP fitted slice by slice, on planted series, and Corollary 5.1.

Run `python measurements/correlated.py [--seeds N]`. It needs TensorLy, from the `dev` extra.
"""

import argparse
import time
from functools import reduce
from itertools import permutations

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment, minimize
from tensorly.decomposition import parafac

from chronotopics import CorrelatedCP

RANK = 3
SHAPES = {2: (20, 15), 3: (10, 9, 8), 4: (7, 6, 6, 5)}
CASES = {
    "smooth": {},
    "far drift": {"drift": 1.5},
    "low noise": {"noise": 0.1},
    "half missing": {"missing": 0.5},
}


def outer_sum(weights, factors):
    """One CP model as a tensor."""
    return sum(
        weight * reduce(np.multiply.outer, [factor[:, j] for factor in factors])
        for j, weight in enumerate(weights)
    )


def plant(shape, seed, n_times=50, drift=0.5, noise=0.5, missing=0.0):
    """Times, noisy tensors, noiseless tensors and factors. Paths are sine waves, not draws from our prior.

    `drift` is the size of a vector's moving part against its fixed part, and `noise` that of the noise
    against the signal, both as root mean squares.
    """
    rng = np.random.default_rng(seed)
    times = np.sort(rng.uniform(0, 1, n_times))

    def waves(size):
        cycles, phase = rng.uniform(0.3, 1.5, (size, RANK)), rng.uniform(0, 2 * np.pi, (size, RANK))
        return np.sqrt(2) * np.sin(2 * np.pi * cycles * times[:, None, None] + phase)

    factors = [rng.standard_normal((size, RANK)) + drift * waves(size) for size in shape]
    factors = [factor / np.linalg.norm(factor, axis=1, keepdims=True) for factor in factors]
    weights = np.linspace(2, 1, RANK) * (1 + 0.2 * waves(1)[:, 0])
    clean = np.array([outer_sum(weights[t], [factor[t] for factor in factors]) for t in range(n_times)])
    noisy = clean + noise * np.sqrt(np.mean(clean**2)) * rng.standard_normal(clean.shape)
    noisy[rng.random(clean.shape) < missing] = np.nan
    return times, noisy, clean, factors


def relative_error(found, truth):
    return float(np.linalg.norm(found - truth) / np.linalg.norm(truth))


def factor_error(found, truth):
    """The mean distance between unit vectors, with order and signs matched afresh at each time.

    That favours the slice-by-slice fit, which has no order over time.
    """
    cosines = np.abs([np.einsum("tdi,tdj->tij", ours, true) for ours, true in zip(found, truth, strict=True)])
    distances = np.sqrt(np.maximum(2 - 2 * cosines, 0)).mean(axis=0)
    return float(np.mean([costs[linear_sum_assignment(costs)].mean() for costs in distances]))


def slice_by_slice(noisy, restarts=2):
    """TensorLy's CP of each tensor: the closest fit from its SVD start and `restarts` random ones."""
    rebuilt, factors = [], []
    for tensor in noisy:
        observed, values = ~np.isnan(tensor), np.nan_to_num(tensor)
        mask = None if observed.all() else observed.astype(float)
        fits = [
            parafac(values, RANK, init="random" if seed else "svd", mask=mask, random_state=seed, tol=1e-7)
            for seed in range(1 + restarts)
        ]
        best = min(fits, key=lambda fit: np.linalg.norm((outer_sum(*fit) - values) * observed))
        rebuilt.append(outer_sum(*best))
        factors.append([factor / np.linalg.norm(factor, axis=0) for factor in best.factors])
    return np.array(rebuilt), [np.array(mode) for mode in zip(*factors, strict=True)]


def compare(order, seed, restarts=2, n_init=3, **case):
    times, noisy, clean, truth = plant(SHAPES[order], seed, **case)
    started = time.process_time()
    model = CorrelatedCP(RANK, n_init=n_init, random_state=0).fit(noisy, times=times)
    halfway = time.process_time()
    rebuilt, factors = slice_by_slice(noisy, restarts)
    identifiable = order >= 3  # a matrix's factors can be rotated
    return {
        "tensor": relative_error(model.predict(), clean),
        "tensor_tensorly": relative_error(rebuilt, clean),
        "factors": factor_error(model.factors_, truth) if identifiable else np.nan,
        "factors_tensorly": factor_error(factors, truth) if identifiable else np.nan,
        "cpu": halfway - started,
        "cpu_tensorly": time.process_time() - halfway,
    }


def corollary(seed, theta, size=5):
    """The largest gap between our vectors and those that minimise Definition 4.1, on one symmetric tensor."""
    rng = np.random.default_rng(seed)
    planted = np.linalg.qr(rng.standard_normal((size, RANK)))[0] * np.linspace(1.5, 1, RANK)
    noise = 0.05 * rng.standard_normal((size,) * 3)
    tensor = outer_sum(np.ones(RANK), [planted] * 3) + sum(map(noise.transpose, permutations(range(3)))) / 6

    def definition(flat):
        cubes = outer_sum(np.ones(RANK), [flat.reshape(size, RANK)] * 3)
        return np.sum((tensor - cubes) ** 2) + theta * np.sum(cubes**2)

    wanted = minimize(definition, planted.ravel(), jac="3-point", tol=1e-10).x.reshape(size, RANK)
    model = CorrelatedCP(RANK, random_state=0).fit([tensor])
    vectors = np.array(model.factors_)[:, 0]
    signs = np.sign(np.sum(vectors * vectors[0], axis=1))
    # θ only shrinks the weights, by 1 + θ. All three modes are compared, so symmetry is checked too.
    found = vectors * signs[:, None] * np.cbrt(model.weights_[0] * signs.prod(axis=0) / (1 + theta))
    gaps = np.abs(found[:, :, :, None] - wanted[:, None, :]).max(axis=(0, 1))
    return float(gaps[linear_sum_assignment(gaps)].max())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    seeds = range(100, 100 + parser.parse_args().seeds)
    runs = pd.DataFrame(
        {"case": name, "order": order} | compare(order, seed, **case)
        for name, case in CASES.items()
        for order in SHAPES
        for seed in seeds
    )
    groups = ["case", "order"]
    table = runs.groupby(groups, sort=False).mean()
    for measure in ("tensor", "factors"):
        ratios = runs.assign(ratio=runs[measure] / runs[f"{measure}_tensorly"])
        table[f"worst_{measure}_ratio"] = ratios.groupby(groups)["ratio"].max()
    print(table.round(3).to_string())
    for theta in (0.0, 0.5):
        print(f"Corollary 5.1, θ = {theta}: largest gap {max(corollary(seed, theta) for seed in seeds):.1e}")


if __name__ == "__main__":
    main()
