"""Report, section 5: the rate of all eight methods, on samples of a planted model."""

from itertools import product

import numpy as np
import pandas as pd

from chronotopics.compute import Corpus
from chronotopics.compute.backends import Threads
from chronotopics.corpus.planted import plant
from chronotopics.decompose import METHODS
from chronotopics.moments.stages import take_moments
from chronotopics.papers.drawing import label, legend_below, lines, panels, root_n_line, style
from chronotopics.papers.measures import (
    SLOPE_BOUNDARY,
    as_root_n,
    likely_error,
    sample_sizes,
    slopes,
    told,
)
from chronotopics.papers.outcome import Outcome, Plot, Table, verdict_of
from chronotopics.papers.study import OURS, PAPERS, Study

N_TOPICS, N_WORDS = 8, 1000
CLAIMED = ("power", "svd")


def run(study: Study) -> Outcome:
    n_docs, seeds, rows = study.sized(32_000, 8000), study.seeds(8), []
    for alpha0, each in product((0.0, 1.0), seeds):
        planted = plant(n_docs, N_WORDS, N_TOPICS, length=50, alpha0=alpha0, seed=each.seed)
        for size in sample_sizes(n_docs, study.sized(6, 4)):
            corpus = Corpus.from_counts(planted.counts[np.arange(size)], backend=Threads(1))
            for estimator, methods in ((PAPERS, CLAIMED), (OURS, study.sized(tuple(METHODS), CLAIMED))):
                settings = each.settings(N_TOPICS, estimator, alpha0=alpha0)
                pooled = take_moments(corpus, settings)
                for method in methods:
                    error = likely_error(planted.topics[0], method, corpus, pooled, settings)
                    rows.append((estimator, alpha0, each.seed, size, method, error))
    data = pd.DataFrame(rows, columns=["estimator", "alpha0", "seed", "documents", "method", "error"])
    figure, axes = panels(2, 2, one_scale="row")
    for panel, ((value, name), group) in zip(
        axes, data.groupby(["alpha0", "estimator"], sort=False), strict=True
    ):
        lines(panel, group, "documents", "error", "method")
        root_n_line(panel, group, "error")
        label(panel, f"{name}, α₀ = {value:g}", "Documents, N", "Mean L2 topic error", log="xy")
    legend_below(figure, 3)
    table = slopes(data, ["estimator", "alpha0", "method"])
    claimed, ours = table[table["estimator"] == PAPERS], table["slope"][table["estimator"] == OURS]
    measured = "; ".join(
        f"{style(method).label} at α0 = {value:g}, {told(*ends)}"
        for method, value, *ends in claimed[["method", "alpha0", "slope", "low", "high"]].to_numpy()
    )
    return Outcome(
        verdict_of(*map(as_root_n, claimed["low"], claimed["high"])),
        f"Slopes, with 90% intervals over {len(seeds)} seeds: {measured}. The theory's is -0.5, and the claim needs "
        f"an interval below {SLOPE_BOUNDARY}. With our estimator the methods have {ours.min():.2f} to "
        f"{ours.max():.2f}.",
        [
            Plot(
                "planted-error",
                f"{N_TOPICS} planted topics, 50 tokens a document; means over the seeds. The papers' error is "
                "the upper quartile over random starts or projections, which is what the report bounds. "
                "Our eight methods nearly coincide.",
                figure,
                data,
            )
        ],
        [Table("slopes", "Log error against log sample size, with its 90% interval over seeds.", table)],
    )
