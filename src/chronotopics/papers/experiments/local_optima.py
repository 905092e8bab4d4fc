"""Report, section 7: the tensor power method and variational EM, from several seeds, against labelled truth."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from chronotopics.arrays import Floats
from chronotopics.estimators.tensor import TensorLDA
from chronotopics.estimators.variational import VariationalLDA
from chronotopics.papers.drawing import label, legend_below, panels, style
from chronotopics.papers.measures import l2_error, likeliest_topic, timed, topics_by_method
from chronotopics.papers.outcome import Outcome, Plot, Table, verdict_of
from chronotopics.papers.study import Labelled, Study

POWER, OURS, REFINED, EM = "power", "power, ours", "power, refined", "variational EM"


def _fits(study: Study, train: Labelled, n_passes: int) -> dict[str, Callable[[], Floats]]:
    size, seed = len(train.classes), study.seed

    def topics(model: TensorLDA | VariationalLDA) -> Callable[[], Floats]:
        return lambda: model.fit(train.counts).components_

    return {
        POWER: lambda: topics_by_method(train.corpus(), study.settings(size, alpha0=0.0), [POWER])[POWER],
        OURS: topics(TensorLDA(size, alpha0=0.0, method="power", refine=False, random_state=seed, n_jobs=1)),
        REFINED: topics(TensorLDA(size, alpha0=0.0, method="power", random_state=seed, n_jobs=1)),
        EM: topics(VariationalLDA(size, max_iter=n_passes, random_state=seed, n_jobs=1)),
    }


def run(study: Study) -> Outcome:
    corpora, seeds, rows = [study.planted_classes(), *study.classes(3)], study.seeds(5), []
    for fit in _fits(study, corpora[0], 2).values():  # so that no method is charged for compiling
        fit()
    for documents in corpora:
        train, held = documents.split(0)
        for seeded in seeds:
            for name, fit in _fits(seeded, train, study.sized(100, 20)).items():
                topics, seconds = timed(fit)
                error, matched = l2_error(held.class_topics(), topics)
                accuracy = np.mean(likeliest_topic(held, topics) == matched[held.labels])
                rows.append((documents.title, name, seeded.seed, seconds, error, accuracy))
    data = pd.DataFrame(rows, columns=["corpus", "method", "seed", "seconds", "error", "accuracy"])
    figure, axes = panels(len(corpora), height=2.8)
    for each, (title, group) in zip(axes, data.groupby("corpus", sort=False), strict=True):
        for method, runs in group.groupby("method", sort=False):
            text, colour, marker, _ = style(str(method))
            each.plot(runs["seconds"], runs["error"], marker, color=colour, fillstyle="none", label=text)
        each.set_ylim(0, 1.15 * group["error"].max())
        label(each, str(title), "CPU seconds", "Mean L2 topic error", log="x")
    legend_below(figure)
    groups = data.groupby(["corpus", "method"], sort=False)
    table = (
        groups[["seconds", "accuracy"]].mean().assign(best=groups["error"].min(), worst=groups["error"].max())
    )
    ranges = (table["worst"] - table["best"]).unstack()
    steadier, better = ranges[POWER] <= ranges[EM] + 1e-4, table["best"].unstack()
    return Outcome(
        verdict_of(*steadier),
        f"Over {len(seeds)} seeds, the error varies by at most {ranges[POWER].max():.4f} for the report's power method "
        f"and {ranges[EM].max():.4f} for EM. The power method is as steady or more on {steadier.sum()} corpora. "
        "Steady need not be right: EM's best seed beats that method's "
        f"on {(better[EM] < better[POWER]).sum()} of {len(corpora)} corpora, and ours, refined, on "
        f"{(better[EM] < better[REFINED]).sum()}.",
        [
            Plot(
                "error-against-time",
                "A point for each seed, scored against a held-out third's classes.",
                figure,
                data,
            )
        ],
        [
            Table(
                "seeds",
                "Mean CPU seconds and held-out accuracy; the best and worst L2 error.",
                table.reset_index(),
            )
        ],
    )
