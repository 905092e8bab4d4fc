"""Covariances over time, and their truncated square roots."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.linalg.lapack import dpstrf

from chronotopics.arrays import Floats
from chronotopics.errors import ChronotopicsError

ROOTS_KEPT = 32  # one topic after another asks for the same ones


def _rbf(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.exp(-0.5 * (first - second) ** 2))


def _matern(first: Floats, second: Floats) -> Floats:
    """Matérn with ν = 3/2: paths that are smooth, but may turn quickly."""
    distance = np.sqrt(3) * np.abs(first - second)
    return np.asarray((1 + distance) * np.exp(-distance))


def _brownian(first: Floats, second: Floats) -> Floats:
    """A random walk that has unit variance at the origin, and gains as much over each length scale."""
    return np.asarray(1 + np.maximum(np.minimum(first, second), 0))


KERNELS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "rbf": _rbf,
    "matern": _matern,
    "brownian": _brownian,
}


def covariance(kernel: str, times: Floats, length_scale: float, at: Floats | None = None) -> Floats:
    """K between `at` (by default `times`) and `times`, of shape (n_at, n_times). Gaps count as they are."""
    if kernel not in KERNELS:
        raise ChronotopicsError(f"Unknown kernel {kernel!r}. Choose from {', '.join(KERNELS)}.")
    if not length_scale > 0:
        raise ChronotopicsError(f"The length scale must be positive, not {length_scale}.")
    origin = np.min(times)
    rows = np.asarray(times if at is None else at, dtype=float)
    return KERNELS[kernel]((rows[:, None] - origin) / length_scale, (times[None, :] - origin) / length_scale)


@lru_cache(ROOTS_KEPT)
def _cholesky_root(kernel: str, times: tuple[float, ...], length_scale: float) -> Floats:
    """R with R Rᵀ = K. A smooth kernel needs few columns."""
    triangle, pivots, rank, _ = dpstrf(covariance(kernel, np.array(times), length_scale), lower=True)
    return np.asarray(np.tril(triangle[:, :rank])[np.argsort(pivots)])


def spectrum(kernel: str, times: Floats, length_scale: float, scale: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues of K with its rows and columns times `scale`, and a root of it with orthogonal columns."""
    root = scale * _cholesky_root(kernel, tuple(times.tolist()), float(length_scale))
    values, rotation = np.linalg.eigh(root.T @ root)
    return np.maximum(values, 0), root @ rotation


def covariance_root(matrix: Floats, tolerance: float = 1e-6) -> Floats:
    """R of shape (n, rank) with R Rᵀ ≈ K and orthogonal columns, the largest first.

    A smooth kernel is numerically singular, so priors are written as mean + R Z and K is never inverted.
    """
    values, vectors = np.linalg.eigh(matrix)
    kept = np.flatnonzero(values > tolerance * values[-1])[::-1]
    return np.asarray(vectors[:, kept] * np.sqrt(values[kept]))
