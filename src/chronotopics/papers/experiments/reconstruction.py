"""Thesis, chapter 8: how well k components rebuild the whitened tensor."""

import pandas as pd

from chronotopics.compute import Corpus
from chronotopics.compute.backends import Threads
from chronotopics.corpus.planted import plant
from chronotopics.decompose.base import relative_residual
from chronotopics.moments.stages import take_moments
from chronotopics.papers.drawing import label, lines, panels
from chronotopics.papers.measures import decompose_by
from chronotopics.papers.outcome import Outcome, Plot, Table, verdict_of
from chronotopics.papers.study import Study, timeless

METHODS = ("stgd", "als", "power")
REAL = "State of the Union"
CAPTION = (
    "‖T - Σ v⊗v⊗v‖ / ‖T‖. A planted corpus has k true topics. At k = 2, V has as many free entries as T."
)


def run(study: Study) -> Outcome:
    sizes, n_docs = (
        study.sized([2, 3, 4, 5, 7, 10, 15, 20, 30, 40, 50], [2, 3, 5, 8]),
        study.sized(40_000, 3000),
    )
    real, rows = timeless(study.corpus()), []
    for size in sizes:
        planted = Corpus.from_counts(plant(n_docs, 2000, size, seed=study.seed).counts, backend=Threads(1))
        for name, corpus in ((REAL, real), (f"Planted, {n_docs:,} documents", planted)):
            settings = study.settings(size, theta=1.0)
            pooled = take_moments(corpus, settings)
            for method in METHODS:
                vectors = decompose_by(method, corpus, pooled, settings).vectors
                rows.append((name, size, method, relative_residual(pooled.tensor, vectors)))
    data = pd.DataFrame(rows, columns=["corpus", "topics", "method", "residual"])
    figure, axes = panels(2)
    for each, (title, group) in zip(axes, data.groupby("corpus", sort=False), strict=True):
        lines(each, group, "topics", "residual", "method")
        label(each, str(title), "Topics, k", "Relative residual", whole="x")
        each.set_ylim(0, 1.1 * group["residual"].max())
    table = data[data["method"] == "stgd"].pivot(index="topics", columns="corpus", values="residual")
    on_text, on_planted = table[REAL], table.drop(columns=REAL).iloc[:, 0]
    return Outcome(
        verdict_of((on_text[on_text.index > 3] >= 1).all()),
        f"Gradient descent leaves at most {on_text.max():.2f} of the tensor's norm unexplained on real text, for k "
        f"from 2 to {sizes[-1]}, and at most {on_planted.max():.2g} on planted topics. Rebuilding nothing would "
        "leave 1. The moments here have the corrections in docs/papers.md, which the thesis's lack.",
        [Plot("residual-against-k", CAPTION, figure, data)],
        [
            Table(
                "residuals",
                "The relative residual of gradient descent, with θ = 1 undone.",
                table.reset_index(),
            )
        ],
    )
