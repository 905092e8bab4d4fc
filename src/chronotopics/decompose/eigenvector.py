"""The eigenvector method (report C.2): M3(U, U, η) (UᵀM2U)⁻¹ has the eigenvectors Uᵀβ_j."""

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.decompose.base import Observer, Problem, ignore, unit_columns, with_eigenvalues
from chronotopics.decompose.projections import Attempt, best_projection, moment_ratio, word_basis


def eigenvector(problem: Problem, rng: np.random.Generator, observe: Observer = ignore) -> Floats:
    """An eigenvector has no scale or sign of its own. The sign is the one that gives the topic a positive sum."""
    tensor, (basis, frame) = problem.tensor, word_basis(problem)
    sums = basis.sum(0) @ frame

    def attempt() -> Attempt:
        theta = rng.standard_normal(len(tensor))
        values, topics = np.linalg.eig(moment_ratio(tensor, frame, theta))
        # The real and imaginary parts of a conjugate pair span its plane.
        directions = unit_columns(np.linalg.solve(frame, topics.real + topics.imag))
        vectors = with_eigenvalues(tensor, directions)
        return Attempt(vectors * np.where(sums @ vectors < 0, -1, 1), values, frame.T @ theta)

    return best_projection("eigenvector", tensor, attempt)
