"""What the four methods that diagonalise a random projection of the tensor share."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.decompose.base import Problem, relative_residual
from chronotopics.errors import ChronotopicsError, warn

N_PROJECTIONS = 16
LEAST_GAP = 2.0  # times the noise in the projected matrix; closer eigenvalues mix their eigenvectors


class Attempt(NamedTuple):
    vectors: Floats
    eigenvalues: Floats  # of the projected matrix; they may be complex
    projection: Floats  # in whitened coordinates


def word_basis(problem: Problem) -> tuple[Floats, Floats]:
    """U, an orthonormal basis of M2's columns, and A = Uᵀ M2 W.

    M2 = (M2 W)(M2 W)ᵀ at rank k, so UᵀM2U = A Aᵀ and M3(U, U, Uθ) = A T(I, I, Aᵀθ) Aᵀ. These are all that
    the report's appendix C needs, and no words-by-words matrix is formed.
    """
    basis, triangle = np.linalg.qr(problem.whitening.colouring)
    return basis, triangle


def moment_ratio(tensor: Floats, frame: Floats, theta: Floats) -> Floats:
    """M3(U, U, Uθ) (UᵀM2U)⁻¹, for `frame` = A."""
    return np.asarray(np.linalg.solve(frame.T, (frame @ (tensor @ (frame.T @ theta))).T).T)


def _fault(attempt: Attempt, tensor: Floats, residual: float) -> str:
    if np.iscomplex(attempt.eigenvalues).any():
        return "complex eigenvalues"
    noise = residual * np.sqrt(np.mean(tensor**2)) * np.linalg.norm(attempt.projection)
    gap = np.diff(np.sort(attempt.eigenvalues.real)).min(initial=np.inf)
    return "eigenvalues closer together than the noise" if gap < LEAST_GAP * noise else ""


def best_projection(
    method: str, tensor: Floats, attempt: Callable[[], Attempt], n_projections: int = N_PROJECTIONS
) -> Floats:
    """Keep the attempt that rebuilds the tensor best, and warn if even that one is in doubt."""
    usable = []
    for _ in range(n_projections):
        try:
            with np.errstate(all="ignore"):
                found = attempt()
                residual = relative_residual(tensor, found.vectors)
        except np.linalg.LinAlgError:
            continue
        if np.isfinite(residual):
            usable.append((residual, found))
    if not usable:
        raise ChronotopicsError(
            f"The {method} method found no usable projection in {n_projections} tries. "
            "Set the method to als, or ask for fewer topics."
        )
    residual, best = min(usable, key=lambda pair: pair[0])
    if fault := _fault(best, tensor, residual):
        warn(
            f"The {method} method tried {n_projections} projections, and the best has {fault}, "
            "so some topics may be mixed. The als method does not have this weakness."
        )
    return best.vectors
