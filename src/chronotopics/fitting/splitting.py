"""Divide one topic in two, by fitting two topics to the tokens that it was given."""

import numpy as np
import scipy.sparse as sp

from chronotopics.arrays import Floats, Sparse
from chronotopics.compute import Corpus, Shard
from chronotopics.compute.hashing import uniform
from chronotopics.errors import ChronotopicsError
from chronotopics.fitting.refits import refit
from chronotopics.inference.assignment import Assignment
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.model.regrouping import divided, normalised, regrouped
from chronotopics.model.topics import TopicModel
from chronotopics.moments.whitening import TooManyTopicsError
from chronotopics.settings import ModelSettings


def _tokens_of(shard: Shard, table: TopicTable, mixing: Mixing, topic: int) -> Sparse:
    """The counts that fall to `topic`, rounded up or down by a coin that depends on the content alone."""
    counts = Assignment(shard, table, mixing).counts(topic)
    keys = np.repeat(shard.documents.keys, np.diff(counts.indptr)) + counts.indices.astype(np.uint64)
    counts.data = np.floor(counts.data + uniform(keys, salt=9)).astype(counts.dtype)
    counts.eliminate_zeros()
    return counts


def split(
    model: TopicModel, topic: int, corpus: Corpus, settings: ModelSettings
) -> tuple[TopicModel, Floats]:
    """The model with one topic more, and how each document's share of `topic` divides, in the caller's order."""
    documents = corpus.documents
    counts = sp.vstack(list(corpus.map(_tokens_of, *model.posterior(), topic)), format="csr")
    own = Corpus.from_counts(counts, documents.periods, documents.sources, corpus.backend)
    own = own.with_vectors_of(documents)
    try:
        if not counts.nnz:
            raise TooManyTopicsError(2, 0, "it has no text")
        two = settings.model_copy(update={"n_topics": 2, "seeds": {}, "background": False})
        parts = refit(own.subset(own.documents.lengths > 0), two)
    except TooManyTopicsError:
        raise ChronotopicsError(f"The text of topic {topic} does not divide into two topics.") from None
    if topic < len(settings.seed_columns):  # its name must stay with its seeds
        held = parts.weights * parts.average_topics[:, settings.seed_columns[topic]].sum(1)
        parts = regrouped(parts, [[int(each)] for each in np.argsort(-held)])
    return divided(model, topic, parts), corpus.in_callers_order(normalised(parts.gamma(own)))
