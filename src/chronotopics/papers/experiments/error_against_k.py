"""Report, section 5: the SVD method's bound has a factor of K³ that the power method's lacks."""

from itertools import product

import pandas as pd

from chronotopics.compute import Corpus
from chronotopics.compute.backends import Threads
from chronotopics.corpus.planted import plant
from chronotopics.moments.stages import take_moments
from chronotopics.papers.drawing import label, legend_below, lines, panels
from chronotopics.papers.measures import (
    decompose_by,
    interval,
    likely_error,
    seed_slopes,
    timed,
    told,
    within,
)
from chronotopics.papers.outcome import Outcome, Plot, Table, verdict_of
from chronotopics.papers.study import OURS, PAPERS, Study

DOCUMENTS_PER_TOPIC, N_WORDS = 500, 1000
# The name of a line, its method, and the estimator that says how many projections that takes.
RUNS = (("power", "power", PAPERS), ("svd", "svd", PAPERS), ("svd, ours", "svd", OURS))


def run(study: Study) -> Outcome:
    rows = []
    for each, size in product(study.seeds(8), study.sized((3, 6, 12, 24), (2, 4, 8))):
        planted = plant(DOCUMENTS_PER_TOPIC * size, N_WORDS, size, length=50, alpha0=0, seed=each.seed)
        corpus = Corpus.from_counts(planted.counts, backend=Threads(1))
        pooled = take_moments(corpus, each.settings(size, alpha0=0.0))
        for name, method, estimator in RUNS:
            fit = method, corpus, pooled, each.settings(size, estimator, alpha0=0.0)
            error = likely_error(planted.topics[0], *fit)
            rows.append((each.seed, size, name, error, timed(decompose_by, *fit)[1]))
    data = pd.DataFrame(rows, columns=["seed", "topics", "method", "error", "seconds"])
    figure, axes = panels(2, height=2.8)
    for panel, y, name in zip(
        axes, ("error", "seconds"), ("Mean L2 topic error", "CPU seconds"), strict=True
    ):
        lines(panel, data, "topics", y, "method", spread=True)
        label(panel, "Accuracy" if y == "error" else "Cost of the decomposition", "Topics, K", name, log="xy")
        panel.set_xticks(data["topics"].unique())
        panel.set_xticks([], minor=True)
    legend_below(figure)
    errors = data.pivot(index=["seed", "topics"], columns="method", values="error")
    ratios = errors.div(errors["power"], axis=0).reset_index()
    theirs, ours = (interval(seed_slopes(ratios, "topics", name)) for name in ("svd", "svd, ours"))
    table = data.groupby(["method", "topics"], sort=False)[["error", "seconds"]].mean().reset_index()
    return Outcome(
        verdict_of(within(*theirs[1:], least=0, most=3)),
        f"The SVD method's error over the power method's grows as K to the power {told(*theirs)}, with a 90% "
        "interval over seeds. The claim needs a power above 0, and the bound allows up to 3. With our best of 16 "
        f"projections the power is {told(*ours)}.",
        [
            Plot(
                "error-against-k",
                f"K planted topics with {DOCUMENTS_PER_TOPIC} documents each, α0 = 0, and the papers' moments. "
                "The mean and range of the seeds. The papers' error is the upper quartile over random starts or "
                "projections, which is what the report bounds.",
                figure,
                data,
            )
        ],
        [Table("errors", "Means over the seeds.", table)],
    )
