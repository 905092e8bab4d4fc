"""The SVD method (report 4.2.2): T(I, I, θ) = Σ_j λ_j (e_j·θ) e_j e_jᵀ has the components as eigenvectors."""

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.decompose.base import Observer, Problem, ignore, with_eigenvalues
from chronotopics.decompose.projections import N_PROJECTIONS, Attempt, best_projection


def svd(
    problem: Problem,
    rng: np.random.Generator,
    observe: Observer = ignore,
    *,
    n_projections: int = N_PROJECTIONS,
) -> Floats:
    """The matrix is symmetric, so its SVD is taken with signs: +s and -s would tie as singular values."""
    tensor = problem.tensor

    def attempt() -> Attempt:
        theta = rng.standard_normal(len(tensor))
        values, directions = np.linalg.eigh(tensor @ theta)
        return Attempt(with_eigenvalues(tensor, directions), values, theta)

    return best_projection("svd", tensor, attempt, n_projections)
