"""Thesis, chapter 8: the Frobenius norm of what k components leave of the whitened tensor."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from chronotopics.arrays import Floats
from chronotopics.compute import Corpus
from chronotopics.compute.backends import Threads
from chronotopics.corpus.planted import plant
from chronotopics.decompose.als import als
from chronotopics.decompose.base import Problem, rebuild
from chronotopics.moments.stages import take_moments
from chronotopics.papers.drawing import label, legend_below, lines, panels
from chronotopics.papers.measures import decompose_by
from chronotopics.papers.outcome import Outcome, Plot, Table, verdict_of
from chronotopics.papers.study import OURS, PAPERS, Study, timeless

THETA = 1.0
MANY_POWERS = 100  # the least norm that can be called many powers of ten
REAL, PLANTED = "State of the Union", "Planted"
MISPRINTED = "Whitened as misprinted"
CAPTION = (
    "‖T - Σ v⊗v⊗v‖, by gradient descent with α0 = θ = 1. The papers' estimator keeps the thesis's θ, which halves "
    "Σ v⊗v⊗v, and ours undoes it. The third line takes W = UΣ⁻¹, as section 4.1 prints it, and fits by ALS."
)


def _fits(study: Study, corpus: Corpus, size: int) -> Iterator[tuple[str, Floats, Floats]]:
    """Each estimator's tensor, and what it rebuilds."""
    for estimator in (PAPERS, OURS):
        settings = study.settings(size, estimator, theta=THETA)
        pooled = take_moments(corpus, settings)
        rebuilt = rebuild(decompose_by("stgd", corpus, pooled, settings).vectors)
        yield estimator, pooled.tensor, rebuilt / (1 + THETA) if settings.plain else rebuilt
        if settings.plain:
            whitening, scale = pooled.whitening, pooled.whitening.spectrum[:size] ** -0.5
            tensor = np.einsum("abc,a,b,c->abc", pooled.tensor, scale, scale, scale)
    yield MISPRINTED, tensor, rebuild(als(Problem(tensor, whitening), study.rng())) / (1 + THETA)


def run(study: Study) -> Outcome:
    sizes, n_docs = study.sized([2, 3, 4, 5, 10, 20, 30, 50], [2, 3, 5, 8]), study.sized(20_000, 3000)
    real, rows = timeless(study.corpus()), []
    for size in sizes:
        planted = Corpus.from_counts(plant(n_docs, 2000, size, seed=study.seed).counts, backend=Threads(1))
        for name, corpus in ((REAL, real), (PLANTED, planted)):
            for estimator, tensor, rebuilt in _fits(study, corpus, size):
                norm = np.linalg.norm(tensor - rebuilt)
                rows.append((name, estimator, size, norm, norm / np.linalg.norm(tensor)))
    data = pd.DataFrame(rows, columns=["corpus", "estimator", "topics", "norm", "residual"])
    figure, axes = panels(2, height=2.8, one_scale="all")
    for each, (title, group) in zip(axes, data.groupby("corpus", sort=False), strict=True):
        lines(each, group, "topics", "norm", "estimator")
        label(each, str(title), "Topics, k", "Frobenius norm of the difference", log="y", whole="x")
    legend_below(figure)
    norms = data[data["corpus"] == REAL].pivot(index="topics", columns="estimator", values="norm")
    few, many = norms[norms.index <= 3], norms[norms.index > 3]
    ours = data[data["estimator"] == OURS].groupby("corpus")["residual"].max()
    shares = data.loc[(data["corpus"] == REAL) & (data["estimator"] == PAPERS), "residual"]
    return Outcome(
        verdict_of(*((many[PAPERS] >= MANY_POWERS) & (few[PAPERS].max() < MANY_POWERS))),
        f"On real text the norm is at most {few[PAPERS].max():.2g} for k ≤ 3, and {many[PAPERS].min():.2g} to "
        f"{many[PAPERS].max():.3g} for k from {many.index[0]} to {sizes[-1]}; the claim needs {MANY_POWERS} or more. "
        f"That is {shares.min():.2f} to {shares.max():.2f} of the tensor's norm, and θ alone leaves "
        f"{THETA / (1 + THETA):.2f}. Whitened as misprinted, the difference is "
        f"{norms[MISPRINTED].min():,.0f} to {norms[MISPRINTED].max():,.0f}, over "
        f"every k. Our estimator leaves at most {ours[REAL]:.2f} of the tensor's norm on real text, and "
        f"{ours[PLANTED]:.2g} on {n_docs:,} documents of k planted topics.",
        [Plot("residual-against-k", CAPTION, figure, data)],
        [
            Table(
                "residuals", "The norm of the difference; the residual is that over the tensor's norm.", data
            )
        ],
    )
