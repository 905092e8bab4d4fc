"""Algorithm 1 of the thesis: decompose every period's tensor at once, under a Gaussian process prior.

It minimises Definition 5.1, with a weight w_t on each slice and S_t = Σ_j v_jt⊗v_jt⊗v_jt:

    ρ Σ_t w_t ‖T_t - S_t‖² + θ Σ_t w_t ‖S_t‖² + 3 tr[(V - Y) K⁻¹ (V - Y)ᵀ].

With V = Y + R Z and R Rᵀ = K the last term is 3‖Z‖², and K is never inverted. That is the repaired descent,
`algorithm1`. `printed_descent` follows the thesis's lines 6 to 14 instead.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from chronotopics.arrays import Floats, Ints
from chronotopics.decompose.base import contract

MAX_ITERATIONS = 40
MEAN_RENEWALS, ITERATIONS_PER_MEAN = 15, 5
EPSILON = 1e-4  # line 9's ε, as a share of the start's norm
MAX_STEPS = 300  # line 9 has no limit, and a strong prior keeps V moving for a very long time
NUGGET = 1e-6  # on K's diagonal, without which a smooth kernel has no inverse


class Trajectory(NamedTuple):
    vectors: Floats  # V, (n_slices, n_topics, n_topics), with v_jt in the columns
    objective: Floats  # at the start, and after each iteration


@dataclass(frozen=True)
class Objective:
    tensors: Floats  # (n_slices, n_topics, n_topics, n_topics)
    weights: Floats  # (n_slices,)
    root: Floats  # R, (n_slices, rank)
    rho: float
    theta: float = 0.0

    @cached_property
    def _constant(self) -> float:
        return self.rho * float(self.weights @ np.einsum("tabc,tabc->t", self.tensors, self.tensors))

    def vectors(self, mean: Floats, coefficients: Floats) -> Floats:
        return np.asarray(mean + np.tensordot(self.root, coefficients, 1))

    def __call__(self, mean: Floats, coefficients: Floats) -> tuple[float, Floats]:
        """The value, and its gradient in Z."""
        vectors = self.vectors(mean, coefficients)
        gram = vectors.swapaxes(1, 2) @ vectors
        own, fitted = (self.rho + self.theta) * vectors @ gram**2, self.rho * contract(self.tensors, vectors)
        weights = self.weights[:, None, None]
        value = self._constant + np.sum(weights * vectors * (own - 2 * fitted)) + 3 * np.sum(coefficients**2)
        return float(value), 6 * (np.tensordot(self.root.T, weights * (own - fitted), 1) + coefficients)

    def descend(self, mean: Floats, start: Floats, n_iterations: int, values: list[float]) -> Floats:
        """L-BFGS from Z = `start`, in units in which the curvature is about even."""
        stiffness = 2 * self.rho * np.linalg.norm(self.vectors(mean, start), axis=1) ** 4
        unit = (1 + (self.root**2).T @ (self.weights[:, None] * stiffness))[:, None, :] ** -0.5

        def scaled(flat: Floats) -> tuple[float, Floats]:
            value, gradient = self(mean, flat.reshape(start.shape) * unit)
            return value, (gradient * unit).ravel()

        result = minimize(
            scaled,
            (start / unit).ravel(),
            jac=True,
            method="L-BFGS-B",
            callback=lambda intermediate_result: values.append(intermediate_result.fun),
            options={"maxiter": n_iterations, "maxcor": 6, "ftol": 1e-15, "gtol": 1e-13},
        )
        return np.asarray(result.x.reshape(start.shape) * unit)


def neighbours_average(vectors: Floats, times: Floats | Ints) -> Floats:
    """The thesis's mean: each slice's two neighbours, the nearer counting for more; at an end, the only one."""
    if len(times) == 1:
        return vectors
    gaps = np.diff(times)
    later = (gaps[:-1] / (gaps[:-1] + gaps[1:]))[:, None, None]
    return np.concatenate([vectors[1:2], (1 - later) * vectors[:-2] + later * vectors[2:], vectors[-2:-1]])


def algorithm1(
    objective: Objective,
    start: Floats,
    neighbours_at: Floats | Ints | None = None,
    n_iterations: int = MAX_ITERATIONS,
) -> Trajectory:
    """The prior's mean is `start`, or, given the slices' times, the neighbours' average, renewed as V moves."""
    shrinkage = np.cbrt(objective.rho / (objective.rho + objective.theta))  # all that θ does
    mean = start * shrinkage
    if neighbours_at is not None:
        mean = (mean + neighbours_average(mean, neighbours_at)) / 2
    coefficients = np.zeros((objective.root.shape[1], *start.shape[1:]))
    values = [objective(mean, coefficients)[0]]
    if neighbours_at is None:
        coefficients = objective.descend(mean, coefficients, n_iterations, values)
    else:
        for renewal in range(MEAN_RENEWALS):
            if renewal:  # by half only: replaced outright, the mean oscillates for ever
                mean = (mean + neighbours_average(objective.vectors(mean, coefficients), neighbours_at)) / 2
            coefficients = objective.descend(mean, coefficients, ITERATIONS_PER_MEAN, values)
    return Trajectory(objective.vectors(mean, coefficients) / shrinkage, np.array(values))


def printed_descent(
    tensors: Floats,
    start: Floats,
    kernel: Floats,
    rho: float,
    theta: float = 0.0,
    *,
    epsilon: float = EPSILON,
    max_steps: int = MAX_STEPS,
) -> Trajectory:
    """Lines 6 to 14, with the derivative of (49) in place of the misprinted (57). `kernel` is K.

    The thesis leaves the rate α_j open. It is one over a bound on the curvature, with the prior's counted twice,
    since the mean lags a step behind and would otherwise swing for ever.
    """
    precision = np.linalg.inv(kernel + NUGGET * np.eye(len(kernel)))
    stiffness, slices = 12 * np.linalg.eigvalsh(precision)[-1], np.arange(len(start))
    squares = np.einsum("tabc,tabc->t", tensors, tensors)
    vectors, mean = start, neighbours_average(start, slices)  # line 8
    values, moved, least = [], np.inf, epsilon * np.linalg.norm(start)
    while True:
        gram = (vectors.swapaxes(1, 2) @ vectors) ** 2
        own, fitted = (rho + theta) * vectors @ gram, rho * contract(tensors, vectors)
        pull = np.tensordot(precision, vectors - mean, 1)
        fit = rho * squares.sum() + np.sum(vectors * (own - 2 * fitted))
        values.append(fit + 3 * np.sum((vectors - mean) * pull))
        if moved <= least or len(values) > max_steps:  # line 9
            return Trajectory(vectors, np.array(values))
        gradient = 6 * (own - fitted + pull)  # line 10
        longest = np.linalg.norm(vectors, axis=1).max(1)
        curvature = 30 * (rho + theta) * gram.sum(1).max(1) + 12 * rho * np.sqrt(squares) * longest
        step = gradient / (stiffness + curvature.max())
        vectors, mean = vectors - step, neighbours_average(vectors, slices)  # lines 11 and 12
        moved = float(np.linalg.norm(step))
