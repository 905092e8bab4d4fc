"""Everything that touches documents is a sum over shards; this package is the one interface to that."""

from chronotopics.compute.corpus import (
    HELD_FOLD,
    N_FOLDS,
    SAMPLE_TOKENS,
    TOKENS_PER_TOPIC,
    Corpus,
    Documents,
    Shard,
)

__all__ = ["HELD_FOLD", "N_FOLDS", "SAMPLE_TOKENS", "TOKENS_PER_TOPIC", "Corpus", "Documents", "Shard"]
