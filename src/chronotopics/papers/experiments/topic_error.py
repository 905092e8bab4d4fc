"""Report, Figures 2 and 3."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.arrays import Floats
from chronotopics.corpus.planted import draw_documents
from chronotopics.papers.drawing import label, lines, panels, root_n_line
from chronotopics.papers.measures import l2_error, likeliest_topic, sample_sizes, slopes, topics_by_method
from chronotopics.papers.outcome import Outcome, Plot, Table, verdict_of
from chronotopics.papers.study import N_FOLDS, Labelled, Study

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
    settings = study.settings(len(documents.classes), alpha0=0.0)
    for fold in range(N_FOLDS):
        train, held = documents.split(fold)
        for size in sample_sizes(len(documents) // N_FOLDS * (N_FOLDS - 1), study.sized(6, 3)):
            for method, topics in topics_by_method(
                train[np.arange(size)].corpus(), settings, METHODS
            ).items():
                error, matched = l2_error(held.class_topics(), topics)
                accuracy = np.mean(likeliest_topic(held, topics) == matched[held.labels])
                yield documents.title, fold, size, method, error, accuracy
                if truth is not None:
                    yield EXACT, fold, size, method, l2_error(truth, topics)[0], accuracy


def _plot(name: str, caption: str, data: pd.DataFrame) -> Plot:
    figure, axes = panels(data["corpus"].nunique())
    for each, (title, group) in zip(axes, data.groupby("corpus", sort=False), strict=True):
        lines(each, group, "documents", "error", "method", spread=True)
        root_n_line(each, group, "error")
        label(each, str(title), "Documents, N", "Mean L2 topic error", log="xy")
    return Plot(name, caption, figure, data)


def run(study: Study) -> Outcome | None:
    if not (corpora := study.classes(3)):
        return None
    columns = ["corpus", "fold", "documents", "method", "error", "accuracy"]
    real = pd.DataFrame([row for documents in corpora for row in _runs(study, documents)], columns=columns)
    plots = [_plot("figure-2", "Against a held-out fold's classes; the mean and range of three folds.", real)]
    if corpora[0].title == REAL:
        runs = _runs(study, _simulate(corpora[0], study.rng()), corpora[0].class_topics())
        caption = "Against a held-out fold, as in the report, and against the topics that drew the documents."
        plots.append(_plot("figure-3", caption, pd.DataFrame(sorted(runs), columns=columns)))
    data = pd.concat([plot.data for plot in plots])
    table = slopes(data, ["corpus", "method"])
    table["accuracy there"] = slopes(data, ["corpus", "method"], "accuracy")["error there"]
    by_corpus = table.groupby("corpus", sort=False)
    rates, ratios = by_corpus["slope"].mean(), by_corpus["error there"].max() / by_corpus["error there"].min()
    titles = [documents.title for documents in corpora]
    checks = [*rates[titles].between(-0.5, 0), *(ratios[titles] < ALIKE)]
    remark = ""
    if SIMULATED in rates:
        checks.append(abs(rates[SIMULATED] + 0.5) < abs(rates[REAL] + 0.5))
        remark = (
            f"Scored as in the report, the simulation is {'closer' if checks[-1] else 'no closer'} to that rate than "
            "CLASSIC3. The held-out fold is itself a sample, which puts a floor under the error. "
        )
    return Outcome(
        verdict_of(*checks),
        f"Mean slopes, where 1/√N has -0.5: {'; '.join(f'{name} {rate:.2f}' for name, rate in rates.items())}. "
        f"{remark}On all documents, the worst method's error is "
        f"{' and '.join(f'{ratios[name]:.2f} times the best on {name}' for name in titles)}.",
        plots,
        [
            Table(
                "slopes",
                "Accuracy is the share of held-out documents whose likeliest topic is their class's.",
                table,
            )
        ],
    )
