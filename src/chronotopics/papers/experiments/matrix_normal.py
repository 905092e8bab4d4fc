"""Thesis, Figure 8."""

import numpy as np
import pandas as pd

from chronotopics.correlated.matrix_normal import MatrixNormal
from chronotopics.papers.drawing import POINTS, label, panels
from chronotopics.papers.outcome import Outcome, Plot, Table, verdict_of
from chronotopics.papers.study import Study

SIZE, CORRELATION, N_DRAWS = 10, 0.95, 5000
CASES = {"a": ("I", "V"), "b": ("V", "I"), "c": ("V", "V"), "d": ("I", "I")}


def run(study: Study) -> Outcome:
    covariances = {"I": np.eye(SIZE), "V": CORRELATION + (1 - CORRELATION) * np.eye(SIZE)}
    figure, axes = panels(2, 2, width=5.4, height=2.4)
    rng, entries, rows, checks = study.rng(), [], [], []
    for each, (case, (first, second)) in zip(axes, CASES.items(), strict=True):
        draws = MatrixNormal(np.zeros((SIZE, SIZE)), covariances[first], covariances[second]).sample(
            N_DRAWS, rng
        )
        name = f"({case}) MN(0, {first}, {second})"
        image = each.imshow(
            draws[0], cmap="RdBu_r", vmin=-3, vmax=3, extent=(0.5, SIZE + 0.5, SIZE + 0.5, 0.5)
        )
        label(each, name, "Column", "Row", whole="xy")
        each.grid(False)
        entries += [(case, row + 1, column + 1, value) for (row, column), value in np.ndenumerate(draws[0])]
        found = np.asarray(np.corrcoef([draws[:, 0, 0], draws[:, 1, 0], draws[:, 0, 1]]))[0, 1:]
        rows.append((name, *found.round(2)))
        checks.append(np.allclose(found, [covariances[first][0, 1], covariances[second][0, 1]], atol=0.06))
    bar = figure.colorbar(image, ax=axes, shrink=0.6)
    bar.set_label("Value", fontsize=POINTS)
    bar.ax.tick_params(labelsize=POINTS)
    table = pd.DataFrame(rows, columns=["distribution", "within a column", "within a row"])
    data = pd.DataFrame(entries, columns=["case", "row", "column", "value"])
    return Outcome(
        verdict_of(*checks),
        f"Over {N_DRAWS:,} draws, {sum(checks)} of the four cases have the stated correlations to within 0.06.",
        [
            Plot(
                "figure-8",
                f"One draw of each. V has 1 on its diagonal and {CORRELATION} elsewhere.",
                figure,
                data,
            )
        ],
        [Table("correlations", "The correlation of two entries, over the draws.", table)],
    )
