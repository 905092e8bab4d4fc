"""The robust tensor power method (report 4.2.1): find one component from many starts, subtract it, repeat."""

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.decompose.base import (
    Observer,
    Problem,
    contract,
    ignore,
    rebuild,
    unit_columns,
    with_eigenvalues,
)

N_RESTARTS = 16
TRIAL_ITERATIONS = 12
MAX_ITERATIONS = 60
TOLERANCE = 1e-12


def power(
    problem: Problem,
    rng: np.random.Generator,
    observe: Observer = ignore,
    *,
    n_restarts: int = N_RESTARTS,
    n_iterations: int = TRIAL_ITERATIONS + MAX_ITERATIONS,
) -> Floats:
    """`observe` sees the best start of each component; columns that are still to be found are zero."""
    rest, size = problem.tensor.copy(), len(problem.tensor)
    vectors, n_trial = np.zeros((size, size)), min(TRIAL_ITERATIONS, n_iterations - 1)
    for column in range(size):
        starts = unit_columns(rng.standard_normal((size, n_restarts)))
        for _ in range(n_trial):
            starts = unit_columns(contract(rest, starts))
        direction = starts[:, [np.argmax(np.abs((starts * contract(rest, starts)).sum(0)))]]
        for _ in range(n_iterations - n_trial):
            previous, direction = direction, unit_columns(contract(rest, direction))
            vectors[:, [column]] = with_eigenvalues(rest, direction)
            observe(vectors)
            if np.abs(direction - previous).max() < TOLERANCE:
                break
        rest -= rebuild(vectors[:, [column]])
    return vectors
