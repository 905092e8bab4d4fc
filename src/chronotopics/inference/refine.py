"""The passes of EM that take the tensor's topics to a finished model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.compute import SAMPLE_TOKENS, Corpus
from chronotopics.inference.em import EM, MStep, Pass, refinement_mixing
from chronotopics.inference.estep import Mixing, TopicTable, shard_gamma
from chronotopics.knots import choose_knots
from chronotopics.progress import track
from chronotopics.settings import ModelSettings
from chronotopics.temporal.courses import Courses
from chronotopics.temporal.lifetimes import alive_at, dirichlet_prior, find_lifetimes
from chronotopics.temporal.prevalence import smooth_prevalence
from chronotopics.temporal.smoother import Smoother
from chronotopics.temporal.smoothness import first_variances

TUNING_PASSES: tuple[int, ...] = (1, 3, 6)  # ever further apart, as the topics slow down
QUICK_ITERATIONS = 5  # on each document, while the topics are still rough
START_BLUR = 0.4  # the share of word frequencies mixed into the start, so that EM can undo a clipped zero
CONTRAST = 0.3  # pushes topics apart; it is a bias, so the last passes go without
WORKING_KNOTS, FINAL_KNOTS = 17, 49  # the edges of the smoother's two finest scales
MAX_TABLE_ENTRIES = 100_000_000  # 400 MB, and a fit holds two or three such arrays
CANDIDATE_PASSES = 8
STILL_SHARE = 0.6  # of the passes before the closing ones, where topics have lifetimes
PASSES_PER_PRIOR = 3
ALWAYS = np.zeros(1, np.int64)


@dataclass
class Refinement(EM):
    alive: Bools | None = None  # for each period with documents; None where topics have no lifetimes


def smoother_for(settings: ModelSettings, knots: Ints, periods: Ints, tokens: Floats) -> Smoother:
    """With no drift it has no scales, and gives every knot the same wording."""
    knots = knots[:1] if settings.drift == "none" else knots
    return Smoother.on(knots, periods, tokens, settings.kernel, settings.shortest_scale)


def _blurred(knots: Ints, topics: Floats, frequencies: Floats) -> TopicTable:
    return TopicTable.of(knots, (1 - START_BLUR) * topics + START_BLUR * frequencies[:, None])


def _still_pass(corpus: Corpus, frequencies: Floats, n_topics: int, alpha0: float) -> Pass:
    """One wording for all time."""
    smoother = Smoother.on(ALWAYS, ALWAYS, np.ones(1), "rbf")
    mixing = refinement_mixing(corpus.documents, n_topics, alpha0)._replace(iterations=QUICK_ITERATIONS)
    mstep = MStep(ALWAYS, smoother, frequencies, n_topics, corpus.backend.n_threads)
    return Pass(corpus, mixing, mstep, None, CONTRAST)


def still_counts(corpus: Corpus, topics: Floats, frequencies: Floats, alpha0: float) -> Floats:
    """Positive expected counts, (n_topics, n_words), after a few still passes from `topics` (n_words, n_topics)."""
    table, n_topics = _blurred(ALWAYS, topics[None], frequencies), topics.shape[1]
    passes = [_still_pass(corpus, frequencies, n_topics, alpha0)] * CANDIDATE_PASSES
    em = EM(table, first_variances(table.rates.shape[2])).run(passes)
    return np.asarray(em.sums.counts[0, :, :n_topics].T + np.float32(1e-9))


def _lifetimes(corpus: Corpus, table: TopicTable, even: Mixing, at: Ints) -> Bools:
    periods, n_documents = np.unique(corpus.documents.periods, return_counts=True)
    tokens, squares = np.zeros((2, len(periods), table.n_topics))
    for part, gamma in zip(corpus.parts, corpus.map(shard_gamma, table, even), strict=True):
        found, documents = np.maximum(gamma - even.alpha, 0), part.documents
        rows, weighted = np.searchsorted(periods, documents.periods), found * documents.weights[:, None]
        np.add.at(tokens, rows, weighted)
        np.add.at(squares, rows, weighted * found / np.maximum(documents.lengths, 1e-9)[:, None])
    return alive_at(find_lifetimes(n_documents, tokens, squares), periods, at)


def refine(
    corpus: Corpus,
    start_knots: Ints,
    start_topics: Floats,
    frequencies: Floats,
    settings: ModelSettings,
    courses: Courses | None = None,
) -> Refinement:
    """Refine topics of shape (n_knots, n_words, n_topics). A corpus with one period gives a static model.

    Unless drift is free, still passes first settle what each topic is and when it lives, starting from its
    `courses`. Wording may then move only within a life, so an idle topic cannot take up another subject.

    All passes but the last hold few knots, which is quicker and leaves less room to memorise. All but the last
    two see only a sample of a large corpus.
    """
    periods, tokens = corpus.documents.periods, corpus.documents.tokens
    n_topics, distinct = start_topics.shape[2], np.unique(periods)
    table = _blurred(start_knots, start_topics, frequencies)

    seeds = settings.seed_columns

    def mstep_with(n_knots: int) -> MStep:
        knots = choose_knots(periods, tokens, 2 if settings.drift == "none" else max(n_knots, 2))
        smoother = smoother_for(settings, knots, periods, tokens)
        return MStep(knots, smoother, frequencies, n_topics, corpus.backend.n_threads, seeds)

    most_knots = MAX_TABLE_ENTRIES // table.rates[0].size
    working, final = mstep_with(min(WORKING_KNOTS, most_knots // 2)), mstep_with(min(FINAL_KNOTS, most_knots))
    even, sample = (
        refinement_mixing(corpus.documents, n_topics, settings.alpha0),
        corpus.sample(SAMPLE_TOKENS),
    )
    coarse = working.smoother.scales
    closing = [
        Pass(sample, even, working, coarse, CONTRAST),
        Pass(sample, even, working, None, CONTRAST),
        Pass(corpus, even, working),
        Pass(corpus, even, final, np.tile(np.setdiff1d(final.smoother.scales, coarse), 2)),
    ][-settings.max_iter :]
    mortal = settings.drift != "free" and len(distinct) > 1
    n_still = int(STILL_SHARE * (settings.max_iter - len(closing))) if mortal else 0
    overall = start_topics[:, working.probe.words].mean(0)
    em = Refinement(table, first_variances(table.rates.shape[2]), overall=overall)
    del table

    def gated(mixing: Mixing, at: Ints, shares: Floats) -> Mixing:
        alive = True if em.alive is None else em.alive
        return mixing._replace(periods=at, alpha=dirichlet_prior(shares, settings.alpha0, alive))

    def latest(mixing: Mixing) -> Mixing:
        shares = smooth_prevalence(em.sums.periods, em.sums.period_counts, distinct, settings.kernel)
        return gated(mixing, distinct, shares)

    def still_passes() -> Iterator[Pass]:
        each = _still_pass(sample, frequencies, n_topics, settings.alpha0)
        each = each._replace(mstep=replace(each.mstep, seeds=seeds))
        mixing = each.mixing if courses is None else gated(each.mixing, courses.periods, courses.shares)
        for step in range(1, n_still + 1):
            yield each._replace(mixing=mixing)
            if em.changes[-1] < settings.tol:
                break
            if step % PASSES_PER_PRIOR == 0:
                mixing = latest(mixing)

    def passes() -> Iterator[Pass]:
        careful, tuning = even, TUNING_PASSES
        if mortal:
            yield from still_passes()
            em.alive = _lifetimes(sample, em.table, even, distinct)
            flat = np.full(em.alive.shape, 1 / n_topics)
            careful = latest(even) if n_still else gated(even, distinct, flat)
            tuning = (0, *TUNING_PASSES)  # the topics have settled already
        quick = careful._replace(iterations=QUICK_ITERATIONS)
        for step in range(settings.max_iter - len(closing) - n_still):
            if step and em.changes[-1] < settings.tol:
                break
            yield Pass(
                sample,
                quick,
                working.within(em.alive, distinct),
                coarse if step in tuning else None,
                CONTRAST,
            )
        yield from (
            each._replace(mixing=careful, mstep=each.mstep.within(em.alive, distinct)) for each in closing
        )

    em.run(track(passes(), "Refining", settings.max_iter))
    return em
