"""What every decomposition takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.moments.second import EmpiricalSecondMoment
from chronotopics.moments.whitening import Whitening

IN_CACHE = 50_000  # entries of tensors that are contracted at once
# Called after each iteration with the current vectors, as columns v_j = λ_j^(1/3) e_j.
Observer: TypeAlias = Callable[[Floats], None]


@dataclass(frozen=True)
class Problem:
    """Find the columns v_j of V such that T ≈ Σ_j v_j⊗v_j⊗v_j."""

    tensor: Floats  # T = M3(W, W, W), (n_topics,) * 3
    whitening: Whitening
    documents: EmpiricalSecondMoment | None = None  # for methods that draw mini-batches
    theta: float = 0.0  # the thesis's θ, for gradient descent


def ignore(_: Floats) -> None:
    """The observer that keeps nothing."""


def contract(tensor: Floats, vectors: Floats) -> Floats:
    """T(I, v_j, v_j) for each column, over any leading axes."""
    size = tensor.shape[-1]
    if (
        tensor.ndim == 4
        and vectors.ndim == 3
        and len(tensor) == len(vectors) > (step := max(IN_CACHE // size**3, 1))
    ):
        return np.concatenate(
            [contract(tensor[n : n + step], vectors[n : n + step]) for n in range(0, len(tensor), step)]
        )
    once = tensor.reshape(*tensor.shape[:-3], size * size, size) @ vectors
    return np.asarray(np.einsum("...abj,...bj->...aj", once.reshape(*tensor.shape[:-1], -1), vectors))


def rebuild(vectors: Floats) -> Floats:
    """Σ_j v_j⊗v_j⊗v_j, over any leading axes."""
    return np.asarray(np.einsum("...aj,...bj,...cj->...abc", vectors, vectors, vectors, optimize=True))


def relative_residual(tensor: Floats, vectors: Floats) -> float:
    """‖T - Σ_j v_j⊗v_j⊗v_j‖ / ‖T‖."""
    return float(np.linalg.norm(tensor - rebuild(vectors)) / np.linalg.norm(tensor))


def unit_columns(matrix: Floats) -> Floats:
    return np.asarray(matrix / np.maximum(np.linalg.norm(matrix, axis=-2, keepdims=True), 1e-150))


def with_eigenvalues(tensor: Floats, directions: Floats) -> Floats:
    """v_j = λ_j^(1/3) e_j with λ_j = T(e_j, e_j, e_j), for nearly orthonormal directions of either sign."""
    return np.asarray(directions * np.cbrt((directions * contract(tensor, directions)).sum(0)))
