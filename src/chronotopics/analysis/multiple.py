"""Correct for making many tests."""

import numpy as np

from chronotopics.arrays import Floats


def holm(p_values: Floats) -> Floats:
    """Adjusted so that the chance of any false alarm in the array is at most the level. Missing values are no tests.

    statsmodels' version runs the garbage collector in every call, and `wording` makes thousands.
    """
    flat = p_values.ravel()
    order, adjusted = np.argsort(flat, kind="stable")[: np.isfinite(flat).sum()], np.full(len(flat), np.nan)
    adjusted[order] = np.maximum.accumulate(flat[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted.reshape(p_values.shape)
