"""The simultaneous power method (report 4.3): iterate on every direction at once, and orthonormalise."""

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.decompose.base import Observer, Problem, contract, ignore, unit_columns, with_eigenvalues

MAX_ITERATIONS = 200
TOLERANCE = 1e-12


def _orthonormal(columns: Floats) -> Floats:
    """The nearest orthonormal columns. Gram-Schmidt would pass each column's error on to the next."""
    left, _, right = np.linalg.svd(columns)
    return np.asarray(left @ right)


def made_orthogonal(tensor: Floats, vectors: Floats, n_iterations: int = 20) -> Floats:
    """An orthogonal decomposition near `vectors`, which need not be one."""
    directions = _orthonormal(unit_columns(vectors))
    for _ in range(n_iterations):
        directions = _orthonormal(contract(tensor, directions))
    return with_eigenvalues(tensor, directions)


def simultaneous_power(problem: Problem, rng: np.random.Generator, observe: Observer = ignore) -> Floats:
    tensor = problem.tensor
    directions = _orthonormal(rng.standard_normal(tensor.shape[:2]))
    observe(directions)
    for _ in range(MAX_ITERATIONS):
        previous, directions = directions, _orthonormal(contract(tensor, directions))
        observe(with_eigenvalues(tensor, directions))
        if np.abs(directions - previous).max() < TOLERANCE:
            break
    return with_eigenvalues(tensor, directions)
