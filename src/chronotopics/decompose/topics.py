"""From the whitened vectors back to topics: β_j ∝ M2 W v_j, brought onto the simplex."""

import numpy as np

from chronotopics.arrays import Floats

LEAST_WEIGHT = 0.01  # of an even share, for a topic whose estimated weight is not positive


def onto_simplex(columns: Floats, fallback: Floats) -> Floats:
    """Clip each column (words on axis -2) at zero and normalise it; one with no positive mass becomes `fallback`."""
    clipped = np.maximum(columns, 0)
    mass = clipped.sum(-2, keepdims=True)
    return np.asarray(np.where(mass > 0, clipped / np.where(mass > 0, mass, 1), fallback[..., None]))


def mixing_weights(topics: Floats, mean: Floats, scale: Floats) -> Floats:
    """p from m1 = Σ_j p_j β_j, by least squares. It equals 1/λ² on exact moments, and is steadier on text."""
    scaled = topics * scale
    weights = np.linalg.lstsq(scaled @ scaled.T, scaled @ (mean * scale), rcond=1e-12)[0]
    weights = np.where(weights > 0, weights, LEAST_WEIGHT / len(weights))
    return np.asarray(weights / weights.sum())


def eigenvalue_weights(vectors: Floats) -> Floats:
    """The papers' p ∝ 1/λ², with λ_j = ‖v_j‖³ (thesis, equation 33), over any leading axes."""
    weights = np.maximum(np.linalg.norm(vectors, axis=-2), 1e-30) ** -6.0
    return np.asarray(weights / weights.sum(-1, keepdims=True))
