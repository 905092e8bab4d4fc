"""Report, section 5: the rate of all eight methods, on samples of a planted model."""

import numpy as np
import pandas as pd

from chronotopics.compute import Corpus
from chronotopics.compute.backends import Threads
from chronotopics.corpus.planted import plant
from chronotopics.decompose import METHODS
from chronotopics.papers.drawing import label, lines, panels, root_n_line
from chronotopics.papers.measures import SLOPE_TOLERANCE, l2_error, sample_sizes, slopes, topics_by_method
from chronotopics.papers.outcome import Outcome, Plot, Table, verdict_of
from chronotopics.papers.study import Study

N_TOPICS, N_WORDS = 8, 1000


def run(study: Study) -> Outcome:
    n_docs, n_models, rows = study.sized(64_000, 4000), study.sized(4, 1), []
    for alpha0 in (0.0, 1.0):
        for number in range(n_models):
            planted = plant(n_docs, N_WORDS, N_TOPICS, length=50, alpha0=alpha0, seed=study.seed + number)
            for size in sample_sizes(n_docs, study.sized(7, 3)):
                corpus = Corpus.from_counts(planted.counts[np.arange(size)], backend=Threads(1))
                found = topics_by_method(corpus, study.settings(N_TOPICS, alpha0=alpha0), METHODS)
                rows += [
                    (alpha0, number, size, m, l2_error(planted.topics[0], t)[0]) for m, t in found.items()
                ]
    data = pd.DataFrame(rows, columns=["alpha0", "model", "documents", "method", "error"])
    figure, axes = panels(2, width=5.2, height=4)
    for each, (value, group) in zip(axes, data.groupby("alpha0"), strict=True):
        lines(each, group, "documents", "error", "method")
        root_n_line(each, group, "error")
        label(each, f"α0 = {value:g}", "Documents, N", "Mean L2 topic error", log="xy", legend=False)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center", frameon=False, fontsize=9)
    table = slopes(data, ["alpha0", "method"])
    claimed = table.loc[table["method"].isin(["svd", "power"]), "slope"]
    return Outcome(
        verdict_of(*(claimed < SLOPE_TOLERANCE - 0.5)),
        f"The fitted slopes are {claimed.min():.2f} to {claimed.max():.2f} for those two methods, and "
        f"{table['slope'].min():.2f} to {table['slope'].max():.2f} over all eight. The theory's is -0.5.",
        [
            Plot(
                "planted-error",
                f"{N_TOPICS} planted topics, 50 tokens a document; means of {n_models} model(s).",
                figure,
                data,
            )
        ],
        [Table("slopes", "Log error against log sample size.", table)],
    )
