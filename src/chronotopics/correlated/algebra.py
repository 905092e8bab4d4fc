"""Products of a series of CP models.

A model is a list of factors, each of shape (n_times, size, rank). The weights come first, as a factor of size
one, so that they need no code of their own. A factor with one time serves for all times.
"""

from collections.abc import Iterable
from functools import cache
from math import prod

import numpy as np

from chronotopics.arrays import Floats


def _khatri_rao(factors: list[Floats], rank: int) -> Floats:
    product = np.ones((1, 1, rank))
    for factor in factors:
        product = product[:, :, None, :] * factor[:, None, :, :]
        product = product.reshape(len(product), -1, rank)
    return product


def rebuild(factors: list[Floats]) -> Floats:
    """Σ_j λ_j a_1j ⊗ ... ⊗ a_lj at each time (38), of shape (n_times, d_1, ..., d_l)."""
    half, rank = (len(factors) + 1) // 2, factors[0].shape[2]
    flat = _khatri_rao(factors[:half], rank) @ _khatri_rao(factors[half:], rank).transpose(0, 2, 1)
    return flat.reshape(len(flat), *(factor.shape[1] for factor in factors[1:]))


def contract(tensors: Floats, factors: list[Floats], modes: Iterable[int] | None = None) -> list[Floats]:
    """For each mode (by default all), the tensors times the other factors, of shape (n_times, size, rank)."""
    half, rank = (len(factors) + 1) // 2, factors[0].shape[2]
    sides = factors[:half], factors[half:]
    matrices = tensors.reshape(len(tensors), prod(factor.shape[1] for factor in sides[0]), -1)

    @cache
    def without_other_side(side: int) -> Floats:
        """The one large product, which all the modes of a side share."""
        return (matrices.transpose(0, 2, 1) if side else matrices) @ _khatri_rao(sides[1 - side], rank)

    results = []
    for mode in range(len(factors)) if modes is None else modes:
        side, place = divmod(mode, half)
        before, after = _khatri_rao(sides[side][:place], rank), _khatri_rao(sides[side][place + 1 :], rank)
        partial = without_other_side(side).reshape(len(tensors), before.shape[1], -1, after.shape[1], rank)
        results.append(np.einsum("...bsaj,...bj,...aj->...sj", partial, before, after))
    return results


def normalise(factors: list[Floats]) -> list[Floats]:
    """The same model with unit vectors, their lengths moved into the weights."""
    weights, units = factors[0], []
    for factor in factors[1:]:
        lengths = np.linalg.norm(factor, axis=1, keepdims=True)
        weights = weights * lengths
        units.append(factor / np.where(lengths > 0, lengths, 1))
    return [weights, *units]
