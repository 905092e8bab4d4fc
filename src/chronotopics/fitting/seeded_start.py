"""Start each seeded topic from the documents that hold its seeds."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import SAMPLE_TOKENS, Corpus
from chronotopics.errors import warn
from chronotopics.model.regrouping import membership, normalised

BACKGROUND = 0.05  # of a seeded start, so that it rules out no word
LEAST_LIFT = 1.2  # how much more often than by chance the seeds of one subject meet


def _warn_if_unsupported(name: str, uses: Floats, lengths: Floats) -> None:
    """`uses` is (n_docs, n_seeds). Counts the pairs of tokens of two different seeds within a document."""
    if uses.shape[1] < 2:
        return
    rates = uses.sum(0, keepdims=True) / lengths.sum()
    met, due = ((each.sum(1) ** 2 - (each**2).sum(1)).sum() / 2 for each in (uses, rates))
    due *= float(np.sum(lengths * (lengths - 1.0)))
    if met < LEAST_LIFT * due + 2 * np.sqrt(due) or not met:
        warn(
            f"The corpus may not support {name!r}: its seeds meet in a document {met:.0f} times, and would "
            f"about {due:.0f} times by chance. Read the topic before you trust its name."
        )


def seeded_start(
    corpus: Corpus, topics: Floats, frequencies: Floats, seeds: dict[str, list[int]]
) -> tuple[Floats, Ints]:
    """Topics like `topics` (n_knots, n_words, n_topics) with the seeded ones in place, and whose place each took.

    The seeds are those of the first topics, of which some may have none.
    """
    ids = [topic for topic, columns in enumerate(seeds.values()) if columns]
    seeds = {name: columns for name, columns in seeds.items() if columns}
    sample = corpus.sample(SAMPLE_TOKENS)
    counts, lengths = (
        sample.counts(),
        sample.documents.lengths,
    )
    for name, columns in seeds.items():
        _warn_if_unsupported(name, counts[:, columns].toarray().astype(float), lengths)
    density = counts @ membership(list(seeds.values()), counts.shape[1]) / lengths.clip(1)[:, None]
    company = normalised(counts.T @ (density * sample.documents.weights[:, None]), 0)
    # What those documents have beyond any text is the subject.
    own = normalised(np.maximum(company - frequencies[:, None], 0), 0)
    own = (1 - BACKGROUND) * own + BACKGROUND * frequencies[:, None]
    taken = linear_sum_assignment(np.sqrt(own.T) @ np.sqrt(topics.mean(0)), maximize=True)[1]
    places = np.arange(topics.shape[2])
    places[np.setdiff1d(places, ids)], places[ids] = np.setdiff1d(places, taken), taken
    topics = topics[..., places]
    topics[..., ids] = own
    return topics, places
