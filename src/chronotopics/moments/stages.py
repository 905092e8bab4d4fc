"""The moments of a corpus, as the settings ask for them."""

import numpy as np

from chronotopics.compute import SAMPLE_TOKENS, TOKENS_PER_TOPIC, Corpus
from chronotopics.moments.pooled import PooledMoments, plain_moments, pooled_moments, single_topic_moments
from chronotopics.moments.slices import SliceMoments, slice_moments
from chronotopics.progress import log
from chronotopics.settings import ModelSettings

LEAST_SAMPLE_TOKENS = 1_000_000
SAMPLE_WORDS = 20_000  # a sample has too few tokens of the others to place them


def take_moments(corpus: Corpus, settings: ModelSettings) -> PooledMoments:
    """When EM follows, the moments only have to start it well, and a sample of a large corpus does that."""
    if settings.n_topics == 1:
        return single_topic_moments(corpus)
    log.info("Whitening %d documents", len(corpus.documents))
    if settings.plain:
        rng = settings.generator("moments")
        return plain_moments(corpus, settings.n_topics, settings.alpha0, rng, solver=settings.whitening)
    enough = np.clip(TOKENS_PER_TOPIC * settings.n_topics, LEAST_SAMPLE_TOKENS, SAMPLE_TOKENS)
    return pooled_moments(
        corpus,
        settings.n_topics,
        settings.alpha0,
        settings.generator("moments"),
        robust=settings.robust,
        solver=settings.whitening,
        max_tokens=enough if settings.refine else np.inf,
        max_words=SAMPLE_WORDS if settings.refine else None,
    )


def take_slice_moments(corpus: Corpus, pooled: PooledMoments) -> SliceMoments:
    return slice_moments(corpus.replace(weights=pooled.weights), pooled.whitening.matrix)
