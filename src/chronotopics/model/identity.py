"""Tell one model's topics from another's, so that edits made for one are not applied to the other."""

import hashlib

from chronotopics.model.topics import TopicModel

N_WORDS = 3  # few, so that the rounding of another machine is unlikely to change them


def topics_fingerprint(model: TopicModel) -> str:
    """Of each topic's likeliest words, as a set."""
    best = (-model.average_topics).argsort(axis=1, kind="stable")[:, :N_WORDS]
    return "topics-" + hashlib.sha256(repr([sorted(row) for row in best.tolist()]).encode()).hexdigest()[:16]
