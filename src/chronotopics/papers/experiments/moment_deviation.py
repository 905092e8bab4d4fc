"""Report, Figure 1."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from chronotopics.papers.deviation import CellMoments
from chronotopics.papers.drawing import label, legend_below, lines, panels, root_n_line
from chronotopics.papers.measures import SLOPE_BOUNDARY, not_quite_root_n, slopes
from chronotopics.papers.outcome import Outcome, Plot, Table, verdict_of
from chronotopics.papers.study import N_FOLDS, Labelled, Study

N_SIZES, DELTA = 7, 0.05
CELLS_IN_FOLD = 2 ** (N_SIZES - 1)


def _deviations(study: Study, documents: Labelled) -> Iterator[tuple[str, int, int, int, float, str, float]]:
    """The documents are cut into equal cells once, and each seed deals those into folds and samples."""
    in_fold = min(CELLS_IN_FOLD, len(documents) // N_FOLDS)
    n_cells = N_FOLDS * in_fold
    in_cell = len(documents) // n_cells
    places = np.arange(n_cells * in_cell)
    moments = CellMoments(documents.counts[places], places % n_cells)
    for each, fold in product(study.seeds(10), range(N_FOLDS)):
        folds = each.rng().permutation(n_cells).reshape(N_FOLDS, in_fold)
        for taken in 2 ** np.arange(in_fold.bit_length()):
            sample = np.delete(folds, fold, 0)[:, :taken].ravel()
            size = len(sample) * in_cell
            effective = 1 / (1 / size + 1 / (in_fold * in_cell))
            for name, distance in zip(("M2", "M3"), moments.distances(sample, folds[fold]), strict=True):
                yield documents.title, each.seed, fold, size, effective, name, distance


def run(study: Study) -> Outcome | None:
    if not (corpora := study.classes(3)):
        return None
    rows = [row for documents in corpora for row in _deviations(study, documents)]
    data = pd.DataFrame(rows, columns=["corpus", "seed", "fold", "documents", "effective", "moment", "error"])
    figure, axes = panels(len(corpora), height=2.8)
    for each, (title, group) in zip(axes, data.groupby("corpus", sort=False), strict=True):
        lines(each, group, "documents", "error", "moment", spread=True)
        root_n_line(each, group[group["moment"] == "M2"], "error")
        label(each, str(title), "Documents, N", "Distance to the held-out fold", log="xy")
    legend_below(figure)
    table = slopes(data, ["corpus", "moment"])
    fair = slopes(data.assign(documents=data["effective"]), ["corpus", "moment"])["slope"]
    table["slope, allowing for the fold"] = fair
    # Section 5 bounds each sample's distance from the truth, so their distance from each other by the sum.
    in_fold = 1 / (1 / data["effective"] - 1 / data["documents"])
    bound = (1 + np.sqrt(np.log(1 / DELTA))) * (data["documents"] ** -0.5 + in_fold**-0.5)
    return Outcome(
        verdict_of(*map(not_quite_root_n, table["low"], table["high"])),
        f"The slopes are {table['slope'].min():.2f} to {table['slope'].max():.2f}, and their 90% intervals over "
        f"seeds reach from {table['low'].min():.2f} to {table['high'].max():.2f}; the claim needs them above "
        f"{SLOPE_BOUNDARY}. The held-out fold is a sample too, of H documents, so the distance should fall as "
        f"√(1/N + 1/H). Against that the slopes are {fair.min():.2f} to {fair.max():.2f}, where the theory's is -0.5. "
        f"The largest distance is {(data['error'] / bound).max():.1%} of section 5's bound for δ = {DELTA}.",
        [
            Plot(
                "figure-1",
                "Exact Frobenius distances, with M3 never formed. The mean and range of seeds and folds.",
                figure,
                data,
            )
        ],
        [Table("slopes", "Log deviation against log sample size, with its 90% interval over seeds.", table)],
    )
