"""Thesis, Figures 6 and 7."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from chronotopics.arrays import Floats, Ints
from chronotopics.decompose.als import als_iterates
from chronotopics.decompose.base import relative_residual
from chronotopics.decompose.topics import onto_simplex
from chronotopics.moments.stages import take_moments
from chronotopics.papers.drawing import COLOURS, MARKERS, label, legend_below, panels
from chronotopics.papers.measures import best_words, coherence, topics_by_method
from chronotopics.papers.outcome import Outcome, Plot, verdict_of
from chronotopics.papers.study import OURS, Study, timeless

N_SHOWN, N_WORDS = 5, 10
REPEAT_COST = 0.05  # in NPMI; a word in two lists can show only one of its colours
STAGES = (0, 0.1, 0.5, 1)  # of the run: the thesis shows 0, 1,000, 5,000 and 10,000 iterations
MAX_ITERATIONS = 10_000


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
            topics[:, chosen], color=COLOURS[number], lw=0.7, marker=MARKERS[number], markersize=2
        )
        drawn[0].set_label(f"Topic {topic}: {', '.join(vocabulary[word] for word in chosen)}")
        rows += [(vocabulary[w], topic, axis, topics[axis, w]) for w in chosen for axis in range(len(topics))]
    axes.set_yscale(
        "function", functions=(lambda y: np.sign(y) * np.sqrt(np.abs(y)), lambda y: y * np.abs(y))
    )
    axes.set_yticks([0, 0.01, 0.04, 0.1, 0.2, 0.4, 0.7, 1])
    axes.set_xticks(range(0, len(topics), 2))
    axes.set_xticks(range(len(topics)), minor=True)
    return pd.DataFrame(rows, columns=["word", "chosen for", "topic", "probability"])


def _peaks(topics: Floats, words: dict[int, Ints]) -> int:
    """How many of the words are likeliest in the topic that they were chosen for."""
    return sum(int(np.sum(topics[:, chosen].argmax(0) == topic)) for topic, chosen in words.items())


def run(study: Study) -> Outcome:
    title, corpus, vocabulary = study.news()
    corpus, settings = timeless(corpus), study.settings(study.sized(20, 8), method="als")
    pooled = take_moments(corpus, settings)
    iterates = np.array(als_iterates(pooled.tensor, study.rng(), MAX_ITERATIONS))
    frames = np.ceil(np.multiply(STAGES, len(iterates) - 1)).astype(int)
    stages = onto_simplex(pooled.whitening.colouring @ iterates[frames], pooled.mean).swapaxes(1, 2)
    words = _choose(stages[-1], coherence(corpus, stages[-1]))

    overview, (single,) = panels(height=3.8)
    last = _draw(single, stages[-1], words, vocabulary)
    single.set_ylim(0, 1.1 * last["probability"].max())
    label(single, f"{title}, k = {settings.n_topics}", "Topic", "P(word | topic)")
    steps, axes = panels(2, 2)
    parts = []
    for each, frame, topics in zip(axes, frames, stages, strict=True):
        parts.append(_draw(each, topics, words, vocabulary).assign(iteration=frame))
        name = f"Iteration {frame:,}" if frame else "Random start"
        residual = relative_residual(pooled.tensor, iterates[frame])
        label(each, f"{name}: residual {residual:.2f}", "Topic", "P(word | topic)")
        each.set_ylim(0, 1.1 * stages[..., np.concatenate(list(words.values()))].max())
    for figure in (overview, steps):
        legend_below(figure, 1)
    ours = topics_by_method(corpus, study.settings(settings.n_topics, OURS), ["als"])["als"]
    total, first, final = N_SHOWN * N_WORDS, _peaks(stages[0], words), _peaks(stages[-1], words)
    return Outcome(
        verdict_of(final > max(first, total / 2)),
        f"{title}: of the {total} words, {first} peak on their own topic's axis at the start, and {final} after "
        f"{frames[-1]:,} iterations of ALS, which stops at {MAX_ITERATIONS:,} or when nothing moves. The claim "
        "needs over half. With our "
        f"estimator, {_peaks(ours, _choose(ours, coherence(corpus, ours)))} of its {total} do.",
        [
            Plot(
                "figure-6",
                "The top ten words of five coherent topics, on every topic. The scale is the square root.",
                overview,
                last,
            ),
            Plot("figure-7", f"{title}: the same words at four stages of ALS.", steps, pd.concat(parts)),
        ],
    )
