"""The evaluation table: each model's scores on one split."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from chronotopics.arrays import Ints
from chronotopics.compute import Corpus
from chronotopics.evaluate.metrics import perplexity, word_scores
from chronotopics.evaluate.split import Role
from chronotopics.moments.pooled import word_counts
from chronotopics.progress import log
from chronotopics.temporal.shared_frame import TopicPaths

_HELD = {"perplexity_documents": Role.HELD_DOCUMENT, "perplexity_sources": Role.HELD_SOURCE}


def word_frequencies(train: Corpus) -> TopicPaths:
    """The baseline with one topic that never changes."""
    counts = train.sum(word_counts) + 0.1
    return TopicPaths(np.zeros(1, np.int64), (counts / counts.sum())[None, :, None])


def compare(corpus: Corpus, roles: Ints, models: Iterable[tuple[str, TopicPaths]]) -> pd.DataFrame:
    """Score models that were fitted on the documents whose role is TRAIN. They are read one at a time."""
    train = corpus.subset(roles == Role.TRAIN)
    held = {column: corpus.subset(roles == role) for column, role in _HELD.items() if (roles == role).any()}
    rows = []
    for name, paths in models:
        log.info("Scoring: %s", name)
        scores = {column: perplexity(part, paths.knots, paths.topics) for column, part in held.items()}
        note = paths.note if held else "The corpus is too small to hold documents out."
        rows.append({"model": name, **scores, **word_scores(train, paths.knots, paths.topics), "note": note})
        del paths  # or it would be held while the next is read
    return pd.DataFrame(rows).reindex(columns=["model", *_HELD, "npmi", "diversity", "smoothness", "note"])
