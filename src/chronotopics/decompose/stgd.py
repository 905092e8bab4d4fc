"""Stochastic tensor gradient descent (thesis 4.5) on L(V) = (1+θ) ‖S‖² - 2 ⟨S, T⟩, where S = Σ_j v_j⊗v_j⊗v_j."""

from collections.abc import Callable

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.decompose.base import Observer, Problem, contract, ignore, unit_columns
from chronotopics.decompose.batches import draw_batches

N_STEPS = 300
BATCH_SIZE = 48
ORTHOGONAL_SHARE = 0.6  # of the steps
FIRST_RATE, LAST_RATE = 0.5, 0.01
LONGEST_MOVE = 0.4  # as a share of the column's length
MAX_FULL_STEPS = 200
TOLERANCE = 1e-11


def loss(vectors: Floats, contracted: Floats, theta: float) -> float:
    """Lemma 4.2, where `contracted` has the columns T(I, v_j, v_j)."""
    return float((1 + theta) * ((vectors.T @ vectors) ** 3).sum() - 2 * (vectors * contracted).sum())


def gradient(vectors: Floats, contracted: Floats, theta: float) -> Floats:
    """Lemma 4.3, in the matrix form of equation 35."""
    return np.asarray(6 * ((1 + theta) * vectors @ (vectors.T @ vectors) ** 2 - contracted))


def numerical_gradient(function: Callable[[Floats], float], vectors: Floats, step: float = 1e-4) -> Floats:
    """Central differences (equation 36), to check `gradient` and to time it against."""
    slopes, nudge = np.zeros(vectors.shape), np.zeros(vectors.shape)
    for entry in np.ndindex(vectors.shape):
        nudge[entry] = step
        slopes[entry] = (function(vectors + nudge) - function(vectors - nudge)) / (2 * step)
        nudge[entry] = 0
    return slopes


def _step(vectors: Floats, contracted: Floats, theta: float, rate: float) -> Floats:
    """Equation 30 with a rate for each column: the curvature grows as ‖v‖⁴, and topics differ widely in that."""
    lengths = np.maximum(np.linalg.norm(vectors, axis=0), 1e-30)
    move = rate * gradient(vectors, contracted, theta) / (6 * (1 + theta) * lengths**4)
    longest = LONGEST_MOVE * lengths
    return np.asarray(vectors - move * longest / np.maximum(np.linalg.norm(move, axis=0), longest))


def _orthogonal(vectors: Floats, shortest: float) -> Floats:
    left, _, right = np.linalg.svd(unit_columns(vectors))
    return np.asarray(left @ right * np.maximum(np.linalg.norm(vectors, axis=0), shortest))


def _finish(tensor: Floats, vectors: Floats, theta: float, observe: Observer) -> Floats:
    """Full gradients (Remark 4.1), with the rate halved whenever the loss would rise."""
    contracted, rate = contract(tensor, vectors), FIRST_RATE
    for _ in range(MAX_FULL_STEPS):
        trial = _step(vectors, contracted, theta, rate)
        if np.abs(trial - vectors).max() < TOLERANCE:
            break
        at_trial, current = contract(tensor, trial), loss(vectors, contracted, theta)
        if loss(trial, at_trial, theta) > current + 1e-13 * abs(current):
            rate /= 2
            continue
        vectors, contracted, rate = trial, at_trial, min(1.2 * rate, FIRST_RATE)
        observe(vectors)
    return vectors


def stgd(problem: Problem, rng: np.random.Generator, observe: Observer = ignore) -> Floats:
    """Steps on mini-batches of documents, or on T itself if there are none, and then full gradients.

    θ does not keep the columns apart, as the thesis hopes: it only shrinks λ by 1+θ, which is undone here.
    So the early steps are projected onto orthogonal columns, which cannot fall on one component.
    """
    tensor, theta, size = problem.tensor, problem.theta, len(problem.tensor)
    shrunk = np.cbrt(1 / (1 + theta))  # also the least length of a true column, since λ = 1/√p ≥ 1
    vectors = _orthogonal(unit_columns(rng.standard_normal((size, size))), 0) * shrunk * size ** (1 / 6)
    observe(vectors / shrunk)
    batches = problem.documents and draw_batches(
        problem.documents, problem.whitening.matrix, N_STEPS, BATCH_SIZE, rng
    )
    for step, rate in enumerate(np.geomspace(FIRST_RATE, LAST_RATE if batches else FIRST_RATE, N_STEPS)):
        contracted = next(batches).contract(vectors) if batches else contract(tensor, vectors)
        vectors = _step(vectors, contracted, theta, rate)
        if step < ORTHOGONAL_SHARE * N_STEPS:
            vectors = _orthogonal(vectors, shrunk)
        observe(vectors / shrunk)
    # A column that noise left pointing away from its component would shrink to nothing instead of turning round.
    vectors = vectors * np.where((vectors * contract(tensor, vectors)).sum(0) < 0, -1, 1)
    return np.asarray(_finish(tensor, vectors, theta, lambda now: observe(now / shrunk)) / shrunk)
