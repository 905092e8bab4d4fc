"""How much of what looks like a subject's text, at each time, the subject's own words bear out."""

import numpy as np

from chronotopics.arrays import Floats

FULL_SUPPORT = (
    0.25  # of the words' usual rate in the subject's text; wording changes, so less than all is enough
)


def support(uses: Floats, tokens: Floats) -> Floats:
    """From 0 to 1 at each time, given the `uses` of the words and the `tokens` that are taken for the subject's.

    Times in a row with no use are judged together, since a long silence says more than a short one.
    """
    due = FULL_SUPPORT * tokens * uses.sum() / max(tokens.sum(), 1e-9)
    is_used = uses > 0
    stretch = np.cumsum(is_used | np.append(True, is_used[:-1]))
    return np.asarray(
        np.minimum((np.bincount(stretch, uses) + 1) / (np.bincount(stretch, due) + 1), 1)[stretch]
    )
