"""Pair two lists of the same documents by their mixtures, where nothing else tells them apart."""

import numpy as np
import pandas as pd

from chronotopics.arrays import Floats, Ints

ROUNDING = 1e-4


def certain_pairs(new_cells: Ints, old_cells: Ints, new: Floats, old: Floats) -> tuple[Ints, Ints]:
    """Rows of `new`, and those of `old` in the same cells. Rows that could be taken for another are left out.

    Updates and edits move mixtures. How far shows in the best pairing of all.
    """
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    mine, theirs = (pd.Series(cells).groupby(cells).indices for cells in (new_cells, old_cells))
    cells = [(np.asarray(mine[cell]), np.asarray(theirs[cell])) for cell in mine.keys() & theirs.keys()]

    def distances(cell: tuple[Ints, Ints]) -> Floats:
        return np.asarray(cdist(new[cell[0]], old[cell[1]], "cityblock"))

    best = (each[linear_sum_assignment(each)].max() for each in map(distances, cells))
    reach = 2 * max(best, default=0) + ROUNDING
    is_in_order = all(len(a) == len(b) and (np.abs(new[a] - old[b]).sum(1) <= reach).all() for a, b in cells)
    pairs = [np.zeros((2, 0), np.int64)]
    for cell in cells:
        if is_in_order:
            pairs.append(np.stack(cell))
        else:
            near = distances(cell) <= reach
            first, second = np.nonzero(near & (near.sum(0) == 1) & (near.sum(1, keepdims=True) == 1))
            pairs.append(np.stack([cell[0][first], cell[1][second]]))
    found = np.hstack(pairs)
    return found[0], found[1]
