"""A start that does not miss small topics: fit twice as many as are wanted, and merge the closest pairs."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from chronotopics.arrays import Floats
from chronotopics.model.topics import TopicModel


def merged_topics(model: TopicModel, like: Floats) -> Floats:
    """As many topics as `like` (n_words, n_topics) has, in the order that matches it best.

    Closeness is the Bhattacharyya coefficient, whatever a topic's size: by loss of likelihood, the smallest would
    always go first.
    """
    counts = model.average_topics * model.weights[:, None]
    while len(counts) > like.shape[1]:
        roots = np.sqrt(counts / counts.sum(1, keepdims=True))
        kept, absorbed = np.unravel_index(np.triu(roots @ roots.T, 1).argmax(), (len(counts),) * 2)
        counts[kept] += counts[absorbed]
        counts = np.delete(counts, absorbed, axis=0)
    topics = counts / counts.sum(1, keepdims=True)
    return np.asarray(topics[linear_sum_assignment(np.sqrt(like.T) @ np.sqrt(topics.T), maximize=True)[1]].T)
