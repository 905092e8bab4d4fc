"""Alternating least squares, with the three factors of the symmetric tensor tied together."""

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.decompose.base import (
    Observer,
    Problem,
    contract,
    ignore,
    relative_residual,
    unit_columns,
    with_eigenvalues,
)

N_STARTS = 4
ORTHOGONAL_ITERATIONS = 15
TRIAL_ITERATIONS = 10
MAX_ITERATIONS = 150
TOLERANCE = 1e-11
# An iteration costs k⁴. With more topics than this, one start is about as good as another, and late steps move noise.
MANY_TOPICS, FEW_ITERATIONS = 64, 15


def _orthogonal_start(tensor: Floats, rng: np.random.Generator) -> list[Floats]:
    """Orthogonal columns cannot fall on one component, which is how ALS goes wrong from a random start."""
    directions = unit_columns(rng.standard_normal(tensor.shape[:2]))
    iterates = [directions]
    for _ in range(ORTHOGONAL_ITERATIONS):
        left, _, right = np.linalg.svd(contract(tensor, directions))
        directions = left @ right
        iterates.append(with_eigenvalues(tensor, directions))
    return iterates


def _continue(tensor: Floats, iterates: list[Floats], n_iterations: int) -> list[Floats]:
    directions = unit_columns(iterates[-1])
    for _ in range(n_iterations):
        gram = (directions.T @ directions) ** 2
        factor = np.linalg.solve(gram + 1e-12 * np.eye(len(gram)), contract(tensor, directions).T).T
        signs = np.where((factor * directions).sum(0) < 0, -1, 1)
        # Tied factors all move at once, so a full step can overshoot for ever; half a step does not.
        previous = directions * signs
        directions = unit_columns(previous + unit_columns(factor))
        iterates.append(directions * np.cbrt(np.linalg.norm(factor, axis=0)))
        if np.abs(directions - previous).max() < TOLERANCE:
            break
    return iterates


def als_iterates(tensor: Floats, rng: np.random.Generator, n_iterations: int) -> list[Floats]:
    """ALS alone, from one random start, which comes first. It ends early if nothing moves."""
    return _continue(tensor, [unit_columns(rng.standard_normal(tensor.shape[:2]))], n_iterations)


def trial(tensor: Floats, rng: np.random.Generator) -> list[Floats]:
    """The first iterations from one start. They are enough where EM follows."""
    return _continue(tensor, _orthogonal_start(tensor, rng), TRIAL_ITERATIONS)


def als(problem: Problem, rng: np.random.Generator, observe: Observer = ignore) -> Floats:
    """Try a few random starts and finish the best; `observe` sees that one."""
    tensor = problem.tensor
    n_starts, n_iterations = (N_STARTS, MAX_ITERATIONS) if len(tensor) <= MANY_TOPICS else (1, FEW_ITERATIONS)
    trials = [trial(tensor, rng) for _ in range(n_starts)]
    best = min(trials, key=lambda iterates: round(relative_residual(tensor, iterates[-1]), 6))
    for vectors in _continue(tensor, best, n_iterations):
        observe(vectors)
    return best[-1]
