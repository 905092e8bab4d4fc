"""What a fit will cost, said before a long one starts."""

import numpy as np

from chronotopics.compute import SAMPLE_TOKENS, Corpus
from chronotopics.knots import FINAL_KNOTS, MAX_TABLE_ENTRIES
from chronotopics.progress import log

# Fitted to four corpora on one server core. Other machines differ by a factor of two or so.
SECONDS_A_TOKEN = 2e-9  # for each topic and pass
SECONDS_AN_ENTRY = 2e-7  # of the table of topics
SAMPLE_PASSES, FULL_PASSES = 20, 2
LONG = 20  # seconds


def cost(corpus: Corpus, n_topics: int) -> tuple[float, float]:
    """Seconds and bytes, with the default settings."""
    documents = corpus.documents
    tokens, n_knots = documents.lengths.sum(), min(len(np.unique(documents.periods)), FINAL_KNOTS)
    entries = min(n_knots * corpus.n_words * n_topics, MAX_TABLE_ENTRIES)
    read = SAMPLE_PASSES * min(tokens, SAMPLE_TOKENS) + FULL_PASSES * tokens
    seconds = SECONDS_A_TOKEN * n_topics * read + SECONDS_AN_ENTRY * entries
    memory = 3e8 + 12 * entries + 64 * n_topics**3 + (100 + 8 * n_topics) * len(documents)
    return float(seconds / corpus.backend.n_threads**0.7), float(memory)


def announce(corpus: Corpus, n_topics: int) -> None:
    seconds, memory = cost(corpus, n_topics)
    if seconds > LONG:
        wait = f"{seconds / 60:.0f} minutes" if seconds > 100 else f"{round(seconds, -1):.0f} seconds"
        log.info(
            "On this machine's cores, expect about %s, and %.1f GB besides the counts", wait, memory / 1e9
        )
