"""The passes of EM that take a start to a finished model: still topics until they settle, then moving ones."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import SAMPLE_TOKENS, Corpus
from chronotopics.corpus.meaning.space import MOST_CENTRES
from chronotopics.inference.background import MOST_WEIGHT
from chronotopics.inference.em import EM, Pass
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.inference.meaning import settled
from chronotopics.inference.mstep import MStep
from chronotopics.knots import FINAL_KNOTS, MAX_TABLE_ENTRIES, STILL_KNOTS, WORKING_KNOTS, choose_knots, place
from chronotopics.progress import track
from chronotopics.settings import ModelSettings
from chronotopics.temporal.smoothness import Probe, first_variances

START_BLUR = 0.1  # the share of word frequencies mixed into a start, so that EM can undo a clipped zero
STRAY_SHARE, MOST_STRAYS = 0.004, 1.0  # δ: so much of a mean document, or one token, is no sign of a topic
LEAST_STRAYS = 2  # times an even α, which would otherwise give every topic a part of a short document
ITERATIONS, TOLERANCE = 30, 0.01  # on each document, once the model is fitted
N_MOVING = 4  # likelihood rewards a topic that drifts into another subject, so these passes are counted
LATE_SAMPLE_TOKENS = 3 * SAMPLE_TOKENS  # the last pass but one places the rare words, which takes more text
FREE_TUNING = (1, 3, 6)  # the passes that choose variances, where wording moves from the start


def first_estimate(
    corpus: Corpus,
    knots: Ints,
    wording: Floats,
    frequencies: Floats,
    settings: ModelSettings,
    strength: float,
) -> EM:
    """`wording` is (n_knots, n_words, n_topics), with an even prior. A `strength` of 0 means no background.

    The background starts from the word frequencies, unless `wording` has a column for it.
    """
    length = float(corpus.documents.lengths.mean())
    alpha = [settings.alpha0 / settings.n_topics] * settings.n_topics + (
        [MOST_WEIGHT * strength * length] if strength else []
    )
    blurred = np.repeat(
        np.tile(frequencies.astype(np.float32), (len(knots), 1))[..., None], len(alpha), axis=2
    )
    blurred[..., : wording.shape[2]] = (1 - START_BLUR) * wording + START_BLUR * frequencies[:, None]
    discount = min(max(STRAY_SHARE * length, LEAST_STRAYS * alpha[0]), MOST_STRAYS)
    table, mixing = (
        TopicTable.of(knots, blurred),
        Mixing(knots[:1], np.array([alpha]), ITERATIONS, TOLERANCE, discount),
    )
    return EM(table, mixing, first_variances(table.rates.shape[2]), strength)


def _mstep(corpus: Corpus, settings: ModelSettings, frequencies: Floats, n_knots: int) -> MStep:
    knots = choose_knots(corpus.documents.periods, corpus.documents.tokens, max(n_knots, 2))
    return MStep.of(corpus, settings, knots, frequencies)


def still_mstep(
    corpus: Corpus, settings: ModelSettings, frequencies: Floats, n_knots: int = STILL_KNOTS
) -> MStep:
    return replace(_mstep(corpus, settings, frequencies, n_knots), still=True)


def rough_pass(corpus: Corpus, mstep: MStep) -> Pass:
    """Each document is dated to its nearest knot, so it reads and writes one row of a word in place of two."""
    at = place(corpus.documents.periods, mstep.knots)
    return Pass(corpus.replace(periods=mstep.knots[np.where(at.fraction < 0.5, at.left, at.right)]), mstep)


def _passes(em: EM, corpus: Corpus, settings: ModelSettings, frequencies: Floats) -> Iterator[Pass]:
    """All but the last hold few knots, which is quicker and leaves less room to memorise. They see only a sample of a
    large corpus, and all but the last two are rough.
    """
    sample, room = corpus.sample(SAMPLE_TOKENS), MAX_TABLE_ENTRIES // em.table.rates[0].size
    working = _mstep(corpus, settings, frequencies, min(WORKING_KNOTS, room // 2))
    final = _mstep(corpus, settings, frequencies, min(FINAL_KNOTS, room))
    coarse, fine = working.smoother.scales, np.setdiff1d(final.smoother.scales, working.smoother.scales)
    still = rough_pass(sample, still_mstep(corpus, settings, frequencies, min(STILL_KNOTS, room // 2)))
    free = rough_pass(sample, working)
    for step in range(settings.max_iter - N_MOVING):
        if settings.drift == "free":
            yield free._replace(tune=coarse) if step in FREE_TUNING else free
        else:
            yield still
        if step == 0 and em.mixing.meaning is not None:
            em.mixing = em.mixing._replace(meaning=settled(sample.documents, em.mixing.meaning))
        elif em.changes[-1] < settings.tol:
            break
    moving = [
        free._replace(tune=coarse),
        free,
        Pass(corpus.thinned(LATE_SAMPLE_TOKENS), working, coarse),
        Pass(corpus, final, np.tile(fine, 2)),
    ][-settings.max_iter :]
    del sample, still, free  # the last pass needs their memory
    while moving:
        yield moving.pop(0)


def refine(
    corpus: Corpus,
    knots: Ints,
    wording: Floats,
    frequencies: Floats,
    settings: ModelSettings,
    strength: float,
) -> EM:
    """The arguments are those of `first_estimate`. A corpus with one period gives a static model."""
    em = first_estimate(corpus, knots, wording, frequencies, settings, strength)
    if corpus.documents.nearest.size:  # the first pass reads the words alone
        em.mixing = em.mixing._replace(meaning=np.zeros((MOST_CENTRES, em.table.n_topics)))
        # Their vectors' tokens all go to topics, which would otherwise take the common words too.
        em.mixing.alpha[:, settings.n_topics :] += strength * corpus.documents.vector_weights.mean() / 2
    em.overall = wording[:, Probe.for_frequencies(frequencies).words, : settings.n_topics].mean(0)
    return em.run(track(_passes(em, corpus, settings, frequencies), "Refining", settings.max_iter))
