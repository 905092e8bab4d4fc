"""Thesis, Figure 3."""

import numpy as np
import pandas as pd

from chronotopics.decompose.batches import Batch, draw_batches
from chronotopics.decompose.stgd import gradient, loss, numerical_gradient
from chronotopics.moments.second import EmpiricalSecondMoment
from chronotopics.moments.whitening import whiten
from chronotopics.papers.drawing import label, legend_below, lines, panels
from chronotopics.papers.measures import timed
from chronotopics.papers.outcome import Outcome, Plot, verdict_of
from chronotopics.papers.study import Study

N_DOCUMENTS, THETA, N_REPEATS = 10, 1.0, 100


def _time(batch: Batch, size: int, rng: np.random.Generator) -> list[tuple[int, str, float, float]]:
    vectors = rng.standard_normal((size, size)) / np.sqrt(size)
    exact, seconds = timed(
        lambda: [gradient(vectors, batch.contract(vectors), THETA) for _ in range(N_REPEATS)]
    )
    numerical, slow = timed(numerical_gradient, lambda now: loss(now, batch.contract(now), THETA), vectors)
    difference = float(np.linalg.norm(numerical - exact[0]) / np.linalg.norm(exact[0]))
    return [(size, "exact", seconds / N_REPEATS, 0.0), (size, "numerical", slow, difference)]


def run(study: Study) -> Outcome:
    sizes = study.sized([2, 5, 10, 15, 20, 30, 40, 50], [2, 4, 6, 8])
    moment = EmpiricalSecondMoment.of(study.corpus(), 1.0)
    matrix, rows = whiten(moment, sizes[-1], study.rng()).matrix, []
    for size in sizes:  # the first k columns whiten for k topics, and one seed draws the same documents
        batch = next(draw_batches(moment, matrix[:, :size].copy(), 1, N_DOCUMENTS, study.rng()))
        rows += _time(batch, size, study.rng())
    data = pd.DataFrame(rows, columns=["topics", "gradient", "seconds", "difference from exact"])
    figure, axes = panels(2)
    for each, title, log in zip(axes, ("(a) Linear scale", "(b) Logarithmic scale"), ("", "y"), strict=True):
        lines(each, data, "topics", "seconds", "gradient")
        label(each, title, "Topics, k", "CPU seconds for one step", log=log, whole="x")
    legend_below(figure)
    exact, numerical = data["seconds"].to_numpy()[-2:]
    return Outcome(
        verdict_of(numerical > 50 * exact),
        f"At k = {sizes[-1]} a step takes {1000 * exact:.2g} ms with the exact gradient and {numerical:.2g} s by "
        f"central differences, {numerical / exact:,.0f} times as long. The two gradients agree to "
        f"{data['difference from exact'].max():.0e} of their length.",
        [Plot("figure-3", "Ten documents of the State of the Union a step.", figure, data)],
    )
