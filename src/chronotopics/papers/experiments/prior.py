"""Thesis, chapter 8: what the prior's strength and length scale do to the topics of Algorithm 1."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from chronotopics.compute import Corpus
from chronotopics.compute.backends import Threads
from chronotopics.corpus.planted import plant
from chronotopics.decompose.stage import decompose
from chronotopics.evaluate.metrics import perplexity
from chronotopics.evaluate.recovery import match_topics
from chronotopics.inference.paths import shared_frame_paths
from chronotopics.knots import interpolate
from chronotopics.moments.stages import take_moments, take_slice_moments
from chronotopics.papers.drawing import label, legend_below, lines, panels
from chronotopics.papers.outcome import Outcome, Plot, Table
from chronotopics.papers.study import OURS, Study, hold_out
from chronotopics.temporal.shared_frame import TopicPaths

FROZEN = "frozen components"
N_PERIODS = 40
SCORES = {"Planted": "Distance to the true topics", "State of the Union": "Held-out perplexity"}


def _grid(
    study: Study, corpus: Corpus, n_topics: int, score: Callable[[TopicPaths], float]
) -> Iterator[tuple[str, float, float, float]]:
    """The length scale, the strength, how far the topics are from those of frozen components, and their score."""
    settings, span = study.settings(n_topics, OURS), float(np.ptp(corpus.documents.periods))
    pooled = take_moments(corpus, settings)
    shared = corpus, pooled, take_slice_moments(corpus, pooled), decompose(corpus, pooled, settings)
    frozen = shared_frame_paths(*shared, settings, frozen=True)
    yield FROZEN, np.inf, 0.0, score(frozen)
    for divisor in study.sized((2, 5, 20), (2, 20)):
        for strength in study.sized((0.001, 0.01, 0.1, 1.0, 10.0), (0.01, 1.0)):
            chosen = study.settings(n_topics, OURS, length_scale=span / divisor, prior_strength=strength)
            paths = shared_frame_paths(*shared, chosen)
            moved = np.abs(paths.topics - frozen.topics).sum(1).mean() / 2
            yield f"1/{divisor} of the span", strength, float(moved), score(paths)


def run(study: Study) -> Outcome:
    planted = plant(study.sized(12_000, 2000), 1000, 8, N_PERIODS, seed=study.seed)
    train, held = hold_out(study.corpus())

    def error(paths: TopicPaths) -> float:
        found = interpolate(paths.topics, paths.knots, np.arange(N_PERIODS)).swapaxes(1, 2)
        return match_topics(planted.topics, found)[1]

    grids = (
        _grid(study, Corpus.from_counts(planted.counts, planted.times, backend=Threads(1)), 8, error),
        _grid(study, train, study.sized(20, 8), lambda paths: perplexity(held, paths.knots, paths.topics)),
    )
    rows = [(name, *row) for name, grid in zip(SCORES, grids, strict=True) for row in grid]
    data = pd.DataFrame(rows, columns=["corpus", "length scale", "strength", "moved", "score"])
    figure, axes = panels(2, 2)
    sentences = []
    for column, (name, measure) in enumerate(SCORES.items()):
        frozen, grid = np.split(np.flatnonzero(data["corpus"] == name), [1])
        baseline, runs = data["score"].iloc[frozen[0]], data.iloc[grid]
        axes[2 + column].axhline(baseline, color="0.35", ls="--", lw=1, label=FROZEN.capitalize())
        for each, y, title in (
            (axes[column], "moved", "Distance from the frozen topics"),
            (axes[2 + column], "score", measure),
        ):
            lines(each, runs, "strength", y, "length scale")
            label(each, name, "The prior's strength, 1/ρ", title, log="x")
        form = ".3f" if baseline < 1 else ",.0f"
        sentences.append(
            f"{name}: the topics move by up to {runs['moved'].max():.2f} in total variation, and the "
            f"{measure.lower()} runs from {runs['score'].min():{form}} to {runs['score'].max():{form}}, "
            f"against {baseline:{form}} with the components frozen at the pooled solution."
        )
    legend_below(figure)
    caption = (
        "Algorithm 1 in the shared frame, without refinement; a line for each length scale. Distances are total "
        "variation. Frozen components still give moving topics, because each period's M2 supplies the words."
    )
    table = Table("grid", "The score is the distance to the truth, or the perplexity: lower is better.", data)
    return Outcome("no claim", " ".join(sentences), [Plot("prior", caption, figure, data)], [table])
