"""Report, Figure 1."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from chronotopics.papers.deviation import CellMoments
from chronotopics.papers.drawing import label, lines, panels, root_n_line
from chronotopics.papers.measures import sample_sizes, slopes
from chronotopics.papers.outcome import Outcome, Plot, Table, verdict_of
from chronotopics.papers.study import N_FOLDS, Labelled, Study

N_SIZES = 7


def _deviations(documents: Labelled) -> Iterator[tuple[str, int, int, float, str, float]]:
    """Each fold is cut into cells, so that every sample is the first few cells of two folds."""
    places = np.arange(len(documents) - len(documents) % N_FOLDS)
    sizes = sample_sizes(len(places) // N_FOLDS, N_SIZES)
    cells = np.searchsorted(sizes, places // N_FOLDS, side="right") * N_FOLDS + places % N_FOLDS
    moments, numbers = CellMoments(documents.counts[places], cells), np.unique(cells)
    for fold in range(N_FOLDS):
        held = numbers % N_FOLDS == fold
        for rung, size in enumerate((N_FOLDS - 1) * sizes):
            found = moments.distances(numbers[~held & (numbers // N_FOLDS <= rung)], numbers[held])
            for name, distance in zip(("M2", "M3"), found, strict=True):
                yield documents.title, fold, size, 1 / (1 / size + 1 / sizes[-1]), name, distance


def run(study: Study) -> Outcome | None:
    if not (corpora := study.classes(3)):
        return None
    rows = [row for documents in corpora for row in _deviations(documents)]
    data = pd.DataFrame(rows, columns=["corpus", "fold", "documents", "effective", "moment", "error"])
    figure, axes = panels(len(corpora))
    for each, (title, group) in zip(axes, data.groupby("corpus", sort=False), strict=True):
        lines(each, group, "documents", "error", "moment", spread=True)
        root_n_line(each, group[group["moment"] == "M2"], "error")
        label(each, str(title), "Documents, N", "Frobenius distance to the held-out fold", log="xy")
    table = slopes(data, ["corpus", "moment"])
    fair = slopes(data.assign(documents=data["effective"]), ["corpus", "moment"])["slope"]
    table["slope, allowing for the fold"] = fair
    return Outcome(
        verdict_of(*table["slope"].between(-0.5, 0)),
        f"The slopes are {table['slope'].min():.2f} to {table['slope'].max():.2f}. The held-out fold is a sample too, "
        "of H documents, so the distance should fall as √(1/N + 1/H). Against that the slopes are "
        f"{fair.min():.2f} to {fair.max():.2f}, where the theory's is -0.5.",
        [
            Plot(
                "figure-1",
                "Exact distances, with M3 never formed. The mean and range of three folds.",
                figure,
                data,
            )
        ],
        [Table("slopes", "Log deviation against log sample size.", table)],
    )
