"""The eigenvalue method (report C.3): the eigenvalues of M3(U, U, Uθ) (UᵀM2U)⁻¹ are θ·Uᵀβ_j, for k choices of θ."""

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.decompose.base import Observer, Problem, ignore
from chronotopics.decompose.projections import Attempt, best_projection, moment_ratio, word_basis


def eigenvalue(problem: Problem, rng: np.random.Generator, observe: Observer = ignore) -> Floats:
    """The first matrix's eigenvectors diagonalise all k, which keeps the topics in one order."""
    tensor, (_, frame) = problem.tensor, word_basis(problem)

    def attempt() -> Attempt:
        thetas = np.linalg.qr(rng.standard_normal(frame.shape))[0].T  # orthonormal, so that Θ⁻¹ = Θᵀ
        values, shared = np.linalg.eig(moment_ratio(tensor, frame, thetas[0]))
        shared = shared.real + shared.imag
        inverse = np.linalg.inv(shared)
        diagonals = [((inverse @ moment_ratio(tensor, frame, theta)) * shared.T).sum(1) for theta in thetas]
        whitened = np.linalg.solve(frame, thetas.T @ np.array(diagonals))  # Wᵀβ_j = λ_j e_j
        return Attempt(whitened / np.linalg.norm(whitened, axis=0) ** (2 / 3), values, frame.T @ thetas[0])

    return best_projection("eigenvalue", tensor, attempt)
