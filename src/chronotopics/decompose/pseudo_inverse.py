"""The pseudo-inverse method (report C.1): diagonalise G = M2^(†/2) M3(I, I, η) M2^(†/2)."""

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.decompose.base import Observer, Problem, ignore
from chronotopics.decompose.projections import Attempt, best_projection, word_basis


def pseudo_inverse(problem: Problem, rng: np.random.Generator, observe: Observer = ignore) -> Floats:
    """G is taken in the basis U, where M2^(†/2) A is a rotation. Each λ is read off an eigenvalue of G."""
    tensor, (_, frame) = problem.tensor, word_basis(problem)
    left, _, right = np.linalg.svd(frame)
    rotation = left @ right

    def attempt() -> Attempt:
        projection = frame.T @ rng.standard_normal(len(tensor))
        values, roots = np.linalg.eigh(rotation @ (tensor @ projection) @ rotation.T)
        directions = rotation.T @ roots
        return Attempt(directions * np.cbrt(values / (projection @ directions)), values, projection)

    return best_projection("pseudo_inverse", tensor, attempt)
