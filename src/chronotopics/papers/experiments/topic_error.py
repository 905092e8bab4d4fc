"""Report, Figures 2 and 3."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.arrays import Floats
from chronotopics.corpus.planted import draw_documents
from chronotopics.papers.drawing import label, legend_below, lines, panels, root_n_line
from chronotopics.papers.measures import (
    SLOPE_BOUNDARY,
    interval,
    l2_error,
    likeliest_topic,
    not_quite_root_n,
    sample_sizes,
    seed_slopes,
    slopes,
    told,
    topics_by_method,
    within,
)
from chronotopics.papers.outcome import Outcome, Plot, Table, verdict_of
from chronotopics.papers.study import N_FOLDS, OURS, PAPERS, Labelled, Study

METHODS = ("svd", "power", "simultaneous_power")
REAL, SIMULATED, EXACT = "CLASSIC3", "Simulated from CLASSIC3", "Simulated, against its true topics"
ALIKE = 1.5  # the worst method's error over the best one's


def _simulate(documents: Labelled, rng: np.random.Generator) -> Labelled:
    """As many documents, as long, from the classes' word frequencies."""
    shares, times = np.bincount(documents.labels) / len(documents), np.zeros(len(documents), int)
    drawn = draw_documents(
        documents.class_topics()[None], shares[None], times, documents.counts.sum(1), 0, rng
    )
    return replace(documents, title=SIMULATED, counts=drawn.counts, labels=drawn.mixtures.argmax(1))


def _runs(study: Study, documents: Labelled, truth: Floats | None = None) -> Iterator[tuple[Any, ...]]:
    """Each seed deals the folds afresh, and holds one out."""
    sizes = sample_sizes(len(documents) // N_FOLDS * (N_FOLDS - 1), study.sized(6, 3))
    for each in study.seeds(6):
        train, held = documents[each.rng().permutation(len(documents))].split(0)
        for estimator, size in product((PAPERS, OURS), sizes):
            settings = each.settings(len(documents.classes), estimator, alpha0=0.0)
            for method, topics in topics_by_method(
                train[np.arange(size)].corpus(), settings, METHODS
            ).items():
                error, matched = l2_error(held.class_topics(), topics)
                accuracy = np.mean(likeliest_topic(held, topics) == matched[held.labels])
                yield estimator, documents.title, each.seed, size, method, error, accuracy
                if truth is not None:
                    yield estimator, EXACT, each.seed, size, method, l2_error(truth, topics)[0], accuracy


def _plot(name: str, caption: str, data: pd.DataFrame) -> Plot:
    figure, axes = panels(data["corpus"].nunique(), 2, one_scale="col")
    for each, (estimator, title) in zip(axes, product((PAPERS, OURS), data["corpus"].unique()), strict=True):
        group = data[(data["estimator"] == estimator) & (data["corpus"] == title)]
        lines(each, group, "documents", "error", "method", spread=True)
        root_n_line(each, group, "error")
        label(each, f"{title}\n{estimator}", "Documents, N", "Mean L2 topic error", log="xy")
    legend_below(figure)
    return Plot(name, caption, figure, data)


def run(study: Study) -> Outcome | None:
    if not (corpora := study.classes(3)):
        return None
    columns = ["estimator", "corpus", "seed", "documents", "method", "error", "accuracy"]
    real = pd.DataFrame([row for documents in corpora for row in _runs(study, documents)], columns=columns)
    plots = [_plot("figure-2", "Against a held-out fold's classes; the mean and range of the seeds.", real)]
    if corpora[0].title == REAL:
        runs = _runs(study, _simulate(corpora[0], study.rng()), corpora[0].class_topics())
        caption = "Against a held-out fold, as in the report, and against the topics that drew the documents."
        plots.append(_plot("figure-3", caption, pd.DataFrame(runs, columns=columns)))
    data, keys = pd.concat([plot.data for plot in plots]), ["estimator", "corpus", "method"]
    table = slopes(data, keys)
    table["accuracy there"] = slopes(data, keys, "accuracy")["error there"]
    rates = {
        name: seed_slopes(runs)
        for name, runs in data[data["estimator"] == PAPERS].groupby("corpus", sort=False)
    }
    ends = table.groupby(["estimator", "corpus"])["error there"]
    ratios, titles = ends.max() / ends.min(), [documents.title for documents in corpora]
    checks = [not_quite_root_n(*interval(rates[name])[1:]) for name in titles]
    checks += [bool(ratios[PAPERS][name] < ALIKE) for name in titles]
    remark = ""
    if SIMULATED in rates:
        gain = interval(np.abs(rates[REAL] + 0.5) - np.abs(rates[SIMULATED] + 0.5))
        checks.append(within(*gain[1:], least=0))
        remark = (
            f"Scored as in the report, the simulation is closer to that rate than CLASSIC3 by {told(*gain)}. "
            "The held-out fold is itself a sample, which puts a floor under the error. "
        )
    worst = {name: " and ".join(f"{ratios[name][title]:.2f}" for title in titles) for name in (PAPERS, OURS)}
    return Outcome(
        verdict_of(*checks),
        f"Slopes of the three methods' mean error, with 90% intervals over seeds: "
        f"{'; '.join(f'{name!s} {told(*interval(each))}' for name, each in rates.items())}. 1/√N has -0.5, and “not "
        f"quite” needs an interval above {SLOPE_BOUNDARY}. {remark}On all of {' and '.join(titles)}, the worst "
        f"method's error is {worst[PAPERS]} times the best; with our estimator, {worst[OURS]}.",
        plots,
        [
            Table(
                "slopes",
                "Accuracy is the share of held-out documents whose likeliest topic is their class's.",
                table,
            )
        ],
    )
