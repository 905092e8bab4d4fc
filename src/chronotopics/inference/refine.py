"""The passes of EM that take the tensor's topics to a finished model."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.compute import SAMPLE_TOKENS, Corpus
from chronotopics.inference.em import EM, MStep, Pass, refinement_mixing
from chronotopics.inference.estep import Mixing, TopicTable, shard_gamma
from chronotopics.inference.expected import period_topic_counts, sum_by_period
from chronotopics.knots import FINAL_KNOTS, MAX_TABLE_ENTRIES, WORKING_KNOTS, choose_knots
from chronotopics.progress import track
from chronotopics.settings import DEFAULT, ModelSettings
from chronotopics.temporal.courses import Courses
from chronotopics.temporal.lifetimes import alive_at, dirichlet_prior, find_lifetimes, revived
from chronotopics.temporal.prevalence import smooth_prevalence
from chronotopics.temporal.smoother import Smoother
from chronotopics.temporal.smoothness import first_variances

TUNING_PASSES: tuple[int, ...] = (1, 3, 6)  # ever further apart, as the topics slow down
QUICK_ITERATIONS = 5  # on each document, while the topics are still rough
START_BLUR = 0.4  # the share of word frequencies mixed into the start, so that EM can undo a clipped zero
CONTRAST = 0.3  # pushes topics apart; it is a bias, so the last passes go without
CANDIDATE_PASSES = 8  # enough to clear a tensor's noise from a topic
N_CLOSING = 4  # the passes that end every fit
STILL_SHARE = 0.6  # of the passes before the closing ones, where topics have lifetimes
PASSES_PER_PRIOR = 3  # smoothing the shares again costs about as much as a pass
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


def _still_pass(corpus: Corpus, settings: ModelSettings, frequencies: Floats) -> Pass:
    """One wording for all time."""
    smoother = Smoother.on(ALWAYS, ALWAYS, np.ones(1), "rbf")
    mixing = refinement_mixing(corpus.documents, settings.n_topics, settings.alpha0)
    mstep = MStep.of(corpus, settings, ALWAYS, smoother, frequencies)
    return Pass(corpus, mixing._replace(iterations=QUICK_ITERATIONS), mstep, None, CONTRAST)


def still_counts(corpus: Corpus, topics: Floats, frequencies: Floats, alpha0: float) -> tuple[Floats, Floats]:
    """After a few still passes from `topics`: positive counts, (n_topics, n_words), and tokens by period and topic."""
    table, n_topics = _blurred(ALWAYS, topics[None], frequencies), topics.shape[1]
    settings = DEFAULT.model_copy(update={"n_topics": n_topics, "alpha0": alpha0})
    passes = [_still_pass(corpus, settings, frequencies)] * CANDIDATE_PASSES
    sums = EM(table, first_variances(table.rates.shape[2])).run(passes).sums
    return sums.counts[0, :, :n_topics].T + np.float32(1e-9), sums.period_counts


def _lifetimes(corpus: Corpus, table: TopicTable, even: Mixing, at: Ints) -> Bools:
    periods, n_documents = np.unique(corpus.documents.periods, return_counts=True)
    tokens, squares = np.zeros((2, len(periods), table.n_topics))
    for part, gamma in zip(corpus.parts, corpus.map(shard_gamma, table, even), strict=True):
        found, documents = np.maximum(gamma - even.alpha, 0), part.documents
        tokens += sum_by_period(documents, found, documents.weights, periods)
        squares += sum_by_period(
            documents, found**2, documents.weights / documents.lengths.clip(1e-9), periods
        )
    return alive_at(find_lifetimes(n_documents, tokens, squares), periods, at)


class _Plan:
    """The passes of a first fit. It reads `em` between them.

    All but the last hold few knots, which is quicker and leaves less room to memorise. All but the last two see
    only a sample of a large corpus.
    """

    def __init__(self, em: Refinement, corpus: Corpus, settings: ModelSettings, frequencies: Floats) -> None:
        self.em, self.corpus, self.settings, self.frequencies = em, corpus, settings, frequencies
        self.sample, self.periods = corpus.sample(SAMPLE_TOKENS), np.unique(corpus.documents.periods)
        self.even = refinement_mixing(corpus.documents, settings.n_topics, settings.alpha0)
        most_knots = MAX_TABLE_ENTRIES // em.table.rates[0].size
        self.working = self._mstep(min(WORKING_KNOTS, most_knots // 2))
        self.final = self._mstep(min(FINAL_KNOTS, most_knots))

    def passes(self, courses: Courses | None) -> Iterator[Pass]:
        """Still passes, then the lifetimes, then passes in which wording moves. Free drift has only those."""
        mixing, tuning = self.even, TUNING_PASSES
        n_open = max(self.settings.max_iter - N_CLOSING, 0)
        if self.settings.drift != "free" and len(self.periods) > 1:
            n_still = int(STILL_SHARE * n_open)
            yield from self._still(n_still, courses)
            self.em.alive = _lifetimes(self.sample, self.em.table, self.even, self.periods)
            flat = np.full(self.em.alive.shape, 1 / self.settings.n_topics)
            shares = self._latest_shares() if n_still else flat
            self._revive(self._gated(mixing, self.periods, shares))
            mixing = self._gated(mixing, self.periods, shares)
            n_open, tuning = n_open - n_still, (0, *TUNING_PASSES)  # the topics have settled already
        yield from self._moving(n_open, mixing, tuning)

    def _still(self, n_passes: int, courses: Courses | None) -> Iterator[Pass]:
        each = _still_pass(self.sample, self.settings, self.frequencies)
        mixing = each.mixing if courses is None else self._gated(each.mixing, courses.periods, courses.shares)
        for step in range(1, n_passes + 1):
            yield each._replace(mixing=mixing)
            if self.em.changes[-1] < self.settings.tol:
                break
            if step % PASSES_PER_PRIOR == 0:
                mixing = self._gated(mixing, self.periods, self._latest_shares())

    def _revive(self, mixing: Mixing) -> None:
        assert self.em.alive is not None
        if not self.em.alive.all():
            tokens, periods = np.zeros(self.em.alive.shape), np.unique(self.sample.documents.periods)
            tokens[np.searchsorted(self.periods, periods)] = period_topic_counts(
                self.sample, self.em.table, mixing
            )
            self.em.alive = revived(self.em.alive, tokens, self.sample.documents.tokens.mean())

    def _moving(self, n_open: int, mixing: Mixing, tuning: tuple[int, ...]) -> Iterator[Pass]:
        working, final = (each.within(self.em.alive, self.periods) for each in (self.working, self.final))
        coarse, quick = working.smoother.scales, mixing._replace(iterations=QUICK_ITERATIONS)
        for step in range(n_open):
            if step and self.em.changes[-1] < self.settings.tol:
                break
            yield Pass(self.sample, quick, working, coarse if step in tuning else None, CONTRAST)
        closing = [
            Pass(self.sample, mixing, working, coarse, CONTRAST),
            Pass(self.sample, mixing, working, None, CONTRAST),
            Pass(self.corpus, mixing, working),
            Pass(self.corpus, mixing, final, np.tile(np.setdiff1d(final.smoother.scales, coarse), 2)),
        ][-self.settings.max_iter :]
        del self.sample  # the last pass needs its memory
        while closing:
            yield closing.pop(0)

    def _mstep(self, n_knots: int) -> MStep:
        periods, tokens = self.corpus.documents.periods, self.corpus.documents.tokens
        knots = choose_knots(periods, tokens, 2 if self.settings.drift == "none" else max(n_knots, 2))
        smoother = smoother_for(self.settings, knots, periods, tokens)
        return MStep.of(self.corpus, self.settings, knots, smoother, self.frequencies)

    def _latest_shares(self) -> Floats:
        return smooth_prevalence(
            self.em.sums.periods, self.em.sums.period_counts, self.periods, self.settings.kernel
        )

    def _gated(self, mixing: Mixing, at: Ints, shares: Floats) -> Mixing:
        alive = True if self.em.alive is None else self.em.alive
        return mixing._replace(periods=at, alpha=dirichlet_prior(shares, self.settings.alpha0, alive))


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
    """
    table = _blurred(start_knots, start_topics, frequencies)
    em = Refinement(table, first_variances(table.rates.shape[2]))
    del table
    plan = _Plan(em, corpus, settings, frequencies)
    em.overall = start_topics[:, plan.working.probe.words].mean(0)
    em.run(track(plan.passes(courses), "Refining", settings.max_iter))
    return em
