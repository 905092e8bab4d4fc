"""Hold out single documents, and whole sources, by their content and names and never by position."""

from enum import IntEnum

import numpy as np

from chronotopics.arrays import Ints
from chronotopics.compute import Documents
from chronotopics.compute.hashing import uniform

MIN_DOCUMENTS = 200  # a smaller corpus needs all its documents to support its topics
MIN_SOURCES = 20
MAX_TOKENS = 10_000_000


class Role(IntEnum):
    TRAIN = 0
    HELD_DOCUMENT = 1  # other pieces of its source may be trained on
    HELD_SOURCE = 2
    UNUSED = 3  # the evaluation samples a large corpus


def assign_roles(documents: Documents, share: float) -> Ints:
    """About `share` of the sources are held out whole, and that share of the other documents singly."""
    roles = np.full(len(documents), Role.TRAIN, np.int8)
    if len(documents) < MIN_DOCUMENTS:
        return roles
    roles[uniform(documents.keys, salt=3) < share] = Role.HELD_DOCUMENT
    grouped = (documents.sources != documents.keys).any()
    if grouped and len(np.unique(documents.sources)) >= MIN_SOURCES:
        roles[uniform(documents.sources, salt=4) < share] = Role.HELD_SOURCE
    roles[uniform(documents.keys, salt=5) > MAX_TOKENS / documents.lengths.sum()] = Role.UNUSED
    return roles
