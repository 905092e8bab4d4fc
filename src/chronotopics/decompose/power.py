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


def power(problem: Problem, rng: np.random.Generator, observe: Observer = ignore) -> Floats:
    """`observe` sees the best start of each component; columns that are still to be found are zero."""
    rest, size = problem.tensor.copy(), len(problem.tensor)
    vectors = np.zeros((size, size))
    for column in range(size):
        starts = unit_columns(rng.standard_normal((size, N_RESTARTS)))
        for _ in range(TRIAL_ITERATIONS):
            starts = unit_columns(contract(rest, starts))
        direction = starts[:, [np.argmax(np.abs((starts * contract(rest, starts)).sum(0)))]]
        for _ in range(MAX_ITERATIONS):
            previous, direction = direction, unit_columns(contract(rest, direction))
            vectors[:, [column]] = with_eigenvalues(rest, direction)
            observe(vectors)
            if np.abs(direction - previous).max() < TOLERANCE:
                break
        rest -= rebuild(vectors[:, [column]])
    return vectors
