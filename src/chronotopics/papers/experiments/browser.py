"""Thesis 7.2.1: what a browser would have to hold and compute, to fit the topics or only to play the fit back."""

import pandas as pd

from chronotopics.decompose.stage import decompose
from chronotopics.moments.stages import take_moments
from chronotopics.papers.measures import timed
from chronotopics.papers.outcome import Outcome, Table
from chronotopics.papers.study import Study, timeless

N_WORDS = 50  # as in Figures 6 and 7
MEGABYTES_PER_NUMBER = 4e-6


def run(study: Study) -> Outcome:
    title, corpus, _ = study.news()
    corpus, settings = timeless(corpus), study.settings(study.sized(20, 8), method="als")
    take_moments(corpus.sample(50_000), settings)  # so that compiling is not timed
    pooled, reading = timed(take_moments, corpus, settings)
    found, fitting = timed(decompose, corpus, pooled, settings)
    n_entries, shown = sum(part.load().counts.nnz for part in corpus.parts), N_WORDS * settings.n_topics
    rows = [
        (
            "Everything, from the counts",
            2 * n_entries + len(pooled.mean) * len(pooled.whitening.spectrum),
            reading + fitting,
        ),
        ("ALS alone, from the whitened tensor", pooled.tensor.size + shown, fitting),
        ("Playing back stored iterations", len(found.iterates) * shown, 0.0),
    ]
    table = pd.DataFrame(rows, columns=["work", "megabytes", "CPU seconds"])
    sizes = table["megabytes"] = table["megabytes"] * MEGABYTES_PER_NUMBER
    return Outcome(
        "no claim",
        f"Emscripten and the browsers of 2016 were not tried. {title}, k = {settings.n_topics}: a whole fit needs at "
        f"least {sizes[0]:,.1f} MB, and playing it back {sizes[2]:.2f} MB. The explorer plays back too.",
        tables=[
            Table(
                "work", f"Four bytes a number, for {N_WORDS} words shown. Times are outside a browser.", table
            )
        ],
    )
