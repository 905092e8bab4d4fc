"""The evaluation table: each model's scores on one split."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from chronotopics.arrays import Ints
from chronotopics.compute import Corpus
from chronotopics.evaluate.echo import echo
from chronotopics.evaluate.metrics import common_mixing, model_word_scores, table_perplexity, word_scores
from chronotopics.evaluate.split import Role
from chronotopics.inference.estep import TopicTable
from chronotopics.model.topics import TopicModel
from chronotopics.moments.pooled import word_counts
from chronotopics.progress import log
from chronotopics.temporal.shared_frame import TopicPaths
from chronotopics.threads import all_in_threads

Models = Iterable[tuple[str, TopicPaths | TopicModel]]
QUICK = 15  # iterations on a document; sums over eras need no more
_HELD = {"perplexity_documents": Role.HELD_DOCUMENT, "perplexity_sources": Role.HELD_SOURCE}


def word_frequencies(train: Corpus) -> TopicPaths:
    """The baseline with one topic that never changes."""
    counts = train.sum(word_counts) + 0.1
    return TopicPaths(np.zeros(1, np.int64), (counts / counts.sum())[None, :, None])


def _scores(train: Corpus, held: dict[str, Corpus], model: TopicPaths | TopicModel) -> dict[str, float | str]:
    if isinstance(model, TopicModel):
        words, note, n_topics = model_word_scores(train, model), "", model.n_topics
        table, mixing = model.posterior()
    else:
        words, note, n_topics = (
            word_scores(train, model.knots, model.topics),
            model.note,
            model.topics.shape[2],
        )
        table = TopicTable.of(model.knots, model.topics)
        mixing = common_mixing(model.knots, table.n_topics)._replace(iterations=QUICK)
    return {
        **{column: table_perplexity(part, table) for column, part in held.items()},
        **words,
        "note": note if held else "The corpus is too small to hold documents out.",
        "echo": echo(train, table, mixing, n_topics) if n_topics > 1 else np.nan,
    }


def compare(corpus: Corpus, roles: Ints, *groups: Models) -> pd.DataFrame:
    """Score models that were fitted on the documents whose role is TRAIN.

    Groups are scored side by side, and a group's models are read one at a time.
    """
    train = corpus.subset(roles == Role.TRAIN)
    held = {column: corpus.subset(roles == role) for column, role in _HELD.items() if (roles == role).any()}

    def score(models: Models) -> list[dict[str, float | str]]:
        rows = []
        for name, model in models:
            log.info("Scoring: %s", name)
            rows.append({"model": name, **_scores(train, held, model)})
            del model  # or it would be held while the next is read
        return rows

    rows = [row for group in all_in_threads(score, groups, corpus.backend.n_threads) for row in group]
    return pd.DataFrame(rows).reindex(
        columns=["model", *_HELD, "npmi", "diversity", "smoothness", "note", "echo"]
    )
