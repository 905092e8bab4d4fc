"""Thesis, Figures 6 and 7."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from chronotopics.arrays import Floats, Ints
from chronotopics.decompose.base import relative_residual
from chronotopics.decompose.stage import decompose
from chronotopics.decompose.topics import onto_simplex
from chronotopics.moments.stages import take_moments
from chronotopics.papers.drawing import COLOURS, MARKERS, label, panels
from chronotopics.papers.measures import best_words, coherence
from chronotopics.papers.outcome import Outcome, Plot, verdict_of
from chronotopics.papers.study import Study, timeless

N_SHOWN, N_WORDS = 5, 10
REPEAT_COST = 0.05  # in NPMI; a word in two lists can show only one of its colours
EARLY_FRAMES = (0, 1, 3)


def _choose(topics: Floats, scores: Floats) -> dict[int, Ints]:
    """The most coherent topics and their top words, passing over those that repeat words already chosen."""
    top, chosen = best_words(topics, N_WORDS), list[int]()
    for _ in range(N_SHOWN):
        repeats = np.isin(top, top[chosen]).sum(1)
        merit = np.where(np.isin(np.arange(len(top)), chosen), -np.inf, scores - REPEAT_COST * repeats)
        chosen.append(int(merit.argmax()))
    return {topic: top[topic] for topic in sorted(chosen)}


def _draw(axes: Axes, topics: Floats, words: dict[int, Ints], vocabulary: list[str]) -> pd.DataFrame:
    """An axis for each topic, and a line for each word in the colour of the topic that it was chosen for."""
    rows = []
    for number, (topic, chosen) in enumerate(words.items()):
        drawn = axes.plot(
            topics[:, chosen], color=COLOURS[number], lw=0.9, marker=MARKERS[number], markersize=3
        )
        drawn[0].set_label(f"Topic {topic}: {', '.join(vocabulary[word] for word in chosen)}")
        rows += [(vocabulary[w], topic, axis, topics[axis, w]) for w in chosen for axis in range(len(topics))]
    axes.set_xticks(range(len(topics)))
    axes.tick_params(labelsize=8.5)
    return pd.DataFrame(rows, columns=["word", "chosen for", "topic", "probability"])


def run(study: Study) -> Outcome:
    title, corpus, vocabulary = study.news()
    corpus, settings = timeless(corpus), study.settings(study.sized(20, 8), method="als")
    pooled = take_moments(corpus, settings)
    found = decompose(corpus, pooled, settings)
    frames = [*EARLY_FRAMES, -1]
    stages = onto_simplex(pooled.whitening.colouring @ found.iterates[frames], pooled.mean).swapaxes(1, 2)
    words = _choose(stages[-1], coherence(corpus, stages[-1]))

    overview, (single,) = panels(width=9.5, height=5)
    last = _draw(single, stages[-1], words, vocabulary)
    label(single, f"{title}, k = {settings.n_topics}", "Topic", "P(word | topic)", legend=False)
    steps, axes = panels(2, 2, width=5.2, height=3.2)
    parts, peaks = [], []
    for each, frame, topics in zip(axes, frames, stages, strict=True):
        iteration, residual = found.iterations[frame], relative_residual(pooled.tensor, found.iterates[frame])
        parts.append(_draw(each, topics, words, vocabulary).assign(iteration=iteration))
        name = f"Iteration {iteration}" if iteration else "Random start"
        label(each, f"{name}: residual {residual:.2f}", "Topic", "P(word | topic)", legend=False)
        each.set_ylim(0, 1.05 * stages[..., np.concatenate(list(words.values()))].max())
        peaks.append(
            sum(int(np.sum(topics[:, chosen].argmax(0) == topic)) for topic, chosen in words.items())
        )
    for figure in (overview, steps):
        figure.legend(
            *single.get_legend_handles_labels(), loc="outside lower center", frameon=False, fontsize=9
        )
    total = N_SHOWN * N_WORDS
    return Outcome(
        verdict_of(peaks[-1] > max(peaks[0], total / 2)),
        f"{title}: of the {total} words, {peaks[0]} peak on their own topic's axis at the start, and {peaks[-1]} "
        f"after {found.iterations[-1]} iterations. The thesis shows 10,000; the first iterations here keep the "
        "components orthogonal.",
        [
            Plot(
                "figure-6",
                "The top ten words of five coherent topics, on every topic.",
                overview,
                last,
            ),
            Plot("figure-7", f"{title}: the same words at four stages of ALS.", steps, pd.concat(parts)),
        ],
    )
