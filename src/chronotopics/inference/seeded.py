"""What keeps a seeded topic to its subject: it gets its seeds, and of other words no more than stand beside them."""

from collections.abc import Sequence

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.compute import Corpus, Shard
from chronotopics.compute.resident import beside, namespace, to_host

SEED_SHARE = 0.98  # of a seed word's tokens; the rest go where the documents send them


def _company(shard: Shard, members: Floats) -> Floats:
    """The words' counts in the documents that hold each topic's seeds, and last in all the documents."""
    holds = np.column_stack([shard.counts @ members > 0, np.ones(len(shard.documents))])
    return np.asarray(shard.counts.T @ (holds * shard.documents.weights[:, None]))


def seeded_limits(corpus: Corpus, seeds: Sequence[Sequence[int]]) -> Floats:
    """(n_words, len(seeds)): the share of each word's tokens that is in documents with a topic's seeds."""
    members = np.zeros((corpus.n_words, len(seeds)), np.float32)
    for topic, own in enumerate(seeds):
        members[list(own), topic] = 1
    sums = corpus.sum(_company, members)
    return np.where(members.any(0), sums[:, :-1] / sums[:, -1:].clip(1e-9), 1).astype(np.float32)


def hold_to_seeds(counts: Floats, limits: Floats) -> None:
    """In place. What a seeded topic collects beyond its `limits` is a neighbour's, and must not word it."""
    found, n_seeded = to_host(namespace(counts).sum(counts, axis=0)), limits.shape[1]
    shares = found[:, :n_seeded] / found.sum(1, keepdims=True).clip(1e-9)
    kept = np.minimum(limits / shares.clip(1e-9), 1).astype(np.float32)
    counts[:, :, :n_seeded] = counts[:, :, :n_seeded] * beside(counts, kept)


def allot_seeds(counts: Floats, seeds: Sequence[Sequence[int]]) -> None:
    """In place. `seeds` are the words of the first topics, and subjects may share one."""
    words = sorted({word for own in seeds for word in own})
    owners = np.zeros((len(words), counts.shape[2]), np.float32)
    for topic, own in enumerate(seeds):
        owners[np.searchsorted(words, own), topic] = 1
    xp = namespace(counts)
    found = xp.take(counts, beside(counts, np.array(words, np.int64)), axis=1)
    allotted = xp.sum(found, axis=2, keepdims=True) * beside(counts, owners)
    allotted /= beside(counts, owners.sum(1, keepdims=True))
    mixed = (1 - SEED_SHARE) * found + SEED_SHARE * allotted
    for position, word in enumerate(words):  # the standard cannot assign by an array of indices
        counts[:, int(word), :] = mixed[:, position, :]
