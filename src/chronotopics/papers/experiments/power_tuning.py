"""Report, section 7: what restarts and iterations buy the tensor power method."""

from collections.abc import Iterator
from itertools import product

import pandas as pd

from chronotopics.decompose.base import Problem, relative_residual
from chronotopics.decompose.power import power
from chronotopics.decompose.topics import onto_simplex
from chronotopics.moments.stages import take_moments
from chronotopics.papers.drawing import label, legend_below, lines, panels
from chronotopics.papers.measures import interval, l2_error, told, within
from chronotopics.papers.outcome import Outcome, Plot, Table, verdict_of
from chronotopics.papers.study import Labelled, Study

RESTARTS, ITERATIONS = (1, 4, 16, 64), (1, 2, 4, 10, 30, 100)
UNTUNED = (1, 10)  # section 4.2.1: one random start, and "several iterations"
BOOST = 1.0  # per cent of the error; less is no boost


def _runs(study: Study, documents: Labelled) -> Iterator[tuple[str, int, int, int, float, float]]:
    for each in study.seeds(6):
        train, held = documents[each.rng().permutation(len(documents))].split(0)
        pooled = take_moments(train.corpus(), each.settings(len(documents.classes), alpha0=0.0))
        problem, truth = Problem(pooled.tensor, pooled.whitening), held.class_topics()
        for restarts, iterations in product(RESTARTS, ITERATIONS):
            vectors = power(problem, each.rng(), n_restarts=restarts, n_iterations=iterations)
            error = l2_error(truth, onto_simplex(pooled.whitening.colouring @ vectors, pooled.mean).T)[0]
            yield (
                documents.title,
                each.seed,
                restarts,
                iterations,
                relative_residual(pooled.tensor, vectors),
                error,
            )


def run(study: Study) -> Outcome:
    rows = [
        row for documents in [study.planted_classes(), *study.classes(3)] for row in _runs(study, documents)
    ]
    data = pd.DataFrame(rows, columns=["corpus", "seed", "restarts", "iterations", "residual", "error"])
    figure, axes = panels(data["corpus"].nunique(), height=2.8)
    gains = {}
    for each, (title, runs) in zip(axes, data.groupby("corpus", sort=False), strict=True):
        lines(
            each, runs.assign(name=runs["restarts"].map("Starts: {}".format)), "iterations", "error", "name"
        )
        label(each, str(title), "Iterations", "Mean L2 topic error", log="x")
        # Tuned by the residual, which needs no held-out document.
        tuned = runs.loc[runs.groupby("seed")["residual"].idxmin(), "error"].to_numpy()
        untuned = runs.loc[
            (runs[["restarts", "iterations"]] == list(UNTUNED)).all(axis=1), "error"
        ].to_numpy()
        gains[title] = interval(100 * (1 - tuned / untuned))
    legend_below(figure)
    table = data.groupby(["corpus", "restarts", "iterations"], sort=False)[["residual", "error"]].mean()
    return Outcome(
        verdict_of(*(within(low, high, least=BOOST) for _, low, high in gains.values())),
        f"Against one start and {UNTUNED[1]} iterations, the setting that rebuilds the tensor best lowers the error by "
        f"these percentages, with 90% intervals over seeds: "
        f"{'; '.join(f'{name} {told(*gain)}' for name, gain in gains.items())}. A boost needs over {BOOST:g}%.",
        [
            Plot(
                "tuning",
                "The papers' estimator, against a held-out third's classes; means over seeds.",
                figure,
                data,
            )
        ],
        [Table("grid", "Means over the seeds.", table.reset_index())],
    )
