"""Thesis, chapter 8: held-out perplexity against CPU time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from chronotopics.arrays import Floats
from chronotopics.compute import Corpus
from chronotopics.decompose import METHODS
from chronotopics.evaluate.metrics import perplexity
from chronotopics.fitting.fit import fit_model
from chronotopics.inference.variational import random_topics, variational_em
from chronotopics.moments.stages import take_moments
from chronotopics.papers.drawing import label, legend_below, panels, style
from chronotopics.papers.measures import coherence, decompose_by, timed, topics_by_method, topics_of
from chronotopics.papers.outcome import Outcome, Plot, Table
from chronotopics.papers.study import OURS, Study, hold_out, timeless
from chronotopics.settings import ModelSettings

SMOOTHING = 0.05
BLUR = 0.1  # the share of word frequencies that stands in for the zeros that the moments clip
SCORED_PASSES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100)
PLAIN, REFINED, RANDOM_EM, TENSOR_EM = "als, plain", "als, refined", "EM from a random start", "EM from als"


def _fits(corpus: Corpus, settings: ModelSettings, n_passes: int) -> Iterator[tuple[str, int, float, Floats]]:
    """The method, its passes of EM, its CPU seconds so far, and its topics."""
    pooled, shared = timed(take_moments, corpus, settings)
    starts = {RANDOM_EM: (random_topics(corpus, settings.n_topics, settings.generator("em")), 0.0)}
    for method in METHODS:
        found, seconds = timed(decompose_by, method, corpus, pooled, settings)
        topics = (1 - BLUR) * topics_of(pooled, found) + BLUR * pooled.mean
        yield method, 0, shared + seconds, topics
        if method == "als":
            starts[TENSOR_EM] = topics.T + 1e-12, shared + seconds
    plain = ModelSettings.model_validate(settings.model_dump() | {"plain": True})
    theirs, seconds = timed(topics_by_method, corpus, plain, ["als"])
    yield PLAIN, 0, seconds, (1 - BLUR) * theirs["als"] + BLUR * pooled.mean
    model, seconds = timed(fit_model, corpus, settings.model_copy(update={"refine": True}))
    yield REFINED, len(model.diagnostics.curves["refinement"]), seconds, model.average_topics
    for name, (topics, total) in starts.items():
        alpha = np.full(settings.n_topics, settings.alpha0 / settings.n_topics)
        passes = variational_em(corpus, np.ascontiguousarray(topics), alpha, SMOOTHING)
        for number in range(1, n_passes + 1):
            state, seconds = timed(next, passes)
            total += seconds
            if number in SCORED_PASSES:
                yield name, number, total, state.topics.T


def _draw(data: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(height=4)
    for method, group in data.groupby("method", sort=False):
        text, colour, marker, line = style(str(method))
        look: dict[str, Any] = {
            "marker": marker,
            "ls": line if len(group) > 1 else "",
            "lw": 1,
            "fillstyle": "none",
        }
        axes.plot(group["seconds"], group["perplexity"], color=colour, label=text, **look)
    label(axes, "State of the Union", "CPU seconds", "Held-out perplexity (lower is better)", log="x")
    legend_below(figure, 3)
    return figure


def run(study: Study) -> Outcome:
    train, held = hold_out(timeless(study.corpus()))
    settings, always = study.settings(study.sized(20, 8), OURS), np.zeros(1, np.int64)
    list(_fits(train.sample(50_000), settings, 1))  # so that no method is charged for compiling
    rows, last = [], {}
    for method, n_passes, seconds, topics in _fits(train, settings, study.sized(70, 10)):
        rows.append((method, n_passes, seconds, perplexity(held, always, topics.T[None])))
        last[method] = topics
    data = pd.DataFrame(rows, columns=["method", "passes", "seconds", "perplexity"])
    table = data.drop_duplicates("method", keep="last").assign(
        NPMI=[coherence(train, t).mean() for t in last.values()]
    )
    told = {
        row["method"]: f"{row['perplexity']:,.0f} in {row['seconds']:.2g} s" for _, row in table.iterrows()
    }
    return Outcome(
        "no claim",
        f"At k = {settings.n_topics}, ALS reaches a perplexity of {told[PLAIN]} with the papers' estimator, "
        f"{told['als']} on our moments, and with our refinement {told[REFINED]}. "
        f"Variational EM reaches {told[RANDOM_EM]} from a random start, "
        f"and {told[TENSOR_EM]} from the ALS topics.",
        [
            Plot(
                "quality-against-time",
                "Document completion on a held-out tenth. The eight methods decompose our moments.",
                _draw(data),
                data,
            )
        ],
        [
            Table(
                "methods",
                "Each method at its end. The moments' topics are mixed with 10% of word frequencies.",
                table,
            )
        ],
    )
