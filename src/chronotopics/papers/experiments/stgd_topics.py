"""Thesis, Table 1."""

import numpy as np
import pandas as pd

from chronotopics.fitting.fit import fit_model
from chronotopics.papers.measures import best_words, coherence
from chronotopics.papers.outcome import Outcome, Table, verdict_of
from chronotopics.papers.study import OURS, Study, timeless

N_SHOWN, N_WORDS = 4, 25


def run(study: Study) -> Outcome:
    title, corpus, vocabulary = study.news()
    n_topics = study.sized(50, 8)
    model = fit_model(timeless(corpus), study.settings(n_topics, method="stgd", alpha0=1.0, theta=1.0))
    topics = model.average_topics
    ours = fit_model(timeless(corpus), study.settings(n_topics, OURS, method="stgd", alpha0=1.0, theta=1.0))
    words = np.array(vocabulary, object)[best_words(topics, N_WORDS)]
    scores, baseline = np.split(coherence(corpus, np.vstack([topics, model.weights @ topics])), [n_topics])
    shown = pd.DataFrame({f"topic {topic}": words[topic] for topic in np.argsort(-scores)[:N_SHOWN]})
    every = pd.DataFrame(
        {
            "topic": range(n_topics),
            "weight": model.weights,
            "NPMI": scores,
            "words": list(map(" ".join, words)),
        }
    )
    n_better = int(np.sum(scores > baseline))
    return Outcome(
        verdict_of(n_better >= N_SHOWN, n_better > n_topics / 2),
        f"{title}, k = {n_topics}: the top ten words of {n_better} topics occur together more than the corpus's "
        f"commonest ten do (NPMI {baseline[0]:.2f}). The median topic scores {np.median(scores):.2f}, "
        f"and {np.median(coherence(corpus, ours.average_topics)):.2f} with our estimator.",
        tables=[
            Table(
                "table-1", f"{title}: the four most coherent topics. The thesis chose its four by eye.", shown
            ),
            Table("all-topics", f"{title}: every topic, with its weight and coherence.", every),
        ],
    )
