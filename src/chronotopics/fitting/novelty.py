"""Does new text call for a topic that the model lacks?

One extra topic is fitted to half of the documents, beside the model's own, and judged on the other half. Drift
gives it a little of many documents. A new subject gives it most of some, and predicts those far better.
"""

from typing import NamedTuple

import numpy as np

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.compute import Corpus, Shard
from chronotopics.compute.backends import one_blas_thread
from chronotopics.compute.hashing import uniform
from chronotopics.fitting.update import even_mixing, widened
from chronotopics.inference.completion import log_likelihoods
from chronotopics.inference.em import EM, Pass
from chronotopics.inference.estep import Mixing, TopicTable, shard_gamma
from chronotopics.inference.mstep import Carried, MStep
from chronotopics.knots import place
from chronotopics.model.regrouping import normalised
from chronotopics.model.topics import TopicModel, text_shares
from chronotopics.settings import ModelSettings
from chronotopics.temporal.smoother import NO_VARIANCE, Smoother

MAX_TOKENS = 40_000
N_PASSES = 4
HELD_TOKENS = 1e7
BLUR = 0.05  # the batch's own word frequencies, in every topic: a word is no evidence just for being new
WORST_SHARE = 0.1  # the extra topic starts from the documents that fit worst
LEAST_GAIN = 0.5  # in nats a token
LEAST_DOCUMENTS, LEAST_SHARE = 5, 0.03
N_WORDS = 10


class Novelty(NamedTuple):
    n_documents: int  # held-out documents, in a sample of the batch, that are mostly about the extra topic
    share: float  # theirs, of the text
    words: Ints  # the extra topic's, the most telling first
    wording: Floats  # its probability of every word
    is_spread: bool = False  # most uses of its best word are in documents on other topics

    @property
    def calls_for_topic(self) -> bool:
        return self.n_documents >= LEAST_DOCUMENTS and self.share >= LEAST_SHARE


def _shard_fits(shard: Shard, table: TopicTable, mixing: Mixing) -> Floats:
    """Each document's γ, and in a last column its log likelihood a token."""
    gamma, documents = shard_gamma(shard, table, mixing), shard.documents
    scores = log_likelihoods(shard.counts, documents.periods, table, gamma)
    return np.column_stack([gamma, scores / documents.lengths.clip(1e-9)])


def _with_extra_topic(
    model: TopicModel, batch: Corpus, settings: ModelSettings, known: TopicTable, first: Floats
) -> EM:
    """EM on `batch` from the wording `first`, with so many counts carried over that the `known` topics cannot move."""
    n_topics, periods, mixing = model.n_topics, batch.documents.distinct_periods, even_mixing(model)
    start = TopicTable.of(known.knots, np.insert(known.probabilities(), n_topics, first, axis=2))
    counts = start.rates * np.float32(HELD_TOKENS)
    counts[..., n_topics] = 0
    grown = settings.model_copy(update={"n_topics": n_topics + 1, "seeds": {}})
    carried = Carried(counts, periods, np.zeros((len(periods), n_topics + 1)))
    # One scale, as fine as the knots, gives each its own counts.
    knots = known.knots
    smoother = Smoother.on(knots, knots, np.ones(len(knots)), "brownian", cells=[100 * len(knots)])
    mstep = MStep(grown, known.knots, smoother, first, carried=carried)
    variances = np.where(np.arange(counts.shape[2]) == n_topics, NO_VARIANCE, 1.0)[None]
    mixing = mixing._replace(alpha=np.insert(mixing.alpha, n_topics, mixing.alpha[:, 0], axis=1))
    return EM(start, mixing, variances, model.background_strength).run([Pass(batch, mstep)] * N_PASSES)


@one_blas_thread()
def find_novelty(model: TopicModel, batch: Corpus, settings: ModelSettings) -> Novelty:
    """`batch` has the model's words, then any new ones."""
    batch = batch.sample(MAX_TOKENS)
    documents, n_topics = batch.documents, model.n_topics
    first_half = uniform(documents.keys, salt=8) < 0.5
    if not (documents.lengths[first_half].any() and documents.lengths[~first_half].any()):
        return Novelty(0, 0.0, np.zeros(0, np.int64), np.zeros(batch.n_words))
    counts, at = batch.counts(), place(documents.periods, model.knots)
    knots, frequencies = (
        model.knots[at.left.min() : at.right.max() + 1],
        normalised(documents.weights @ counts),
    )
    wording = (1 - BLUR) * widened(model, knots, batch.n_words) + BLUR * frequencies[:, None]
    known = TopicTable.of(knots, wording)
    usual = batch.gather(_shard_fits, known, even_mixing(model))[:, -1]
    fit = usual - counts @ np.log(frequencies) / documents.lengths.clip(1e-9)

    def extra_topic(training: Bools) -> tuple[Floats, Bools]:
        """The topic, and the other documents that it takes over."""
        training = training & (documents.lengths > 0)
        worst = training & (fit <= np.quantile(fit[training], WORST_SHARE))
        first = (1 - BLUR) * normalised((documents.weights * worst) @ counts) + BLUR * frequencies
        em = _with_extra_topic(
            model, batch.replace(weights=documents.weights * training), settings, known, first
        )
        topic = (1 - BLUR) * normalised(em.sums.counts[..., n_topics].sum(0)) + BLUR * frequencies
        fits = batch.gather(
            _shard_fits, TopicTable.of(knots, np.insert(wording, n_topics, topic, axis=2)), em.mixing
        )
        mostly = fits[:, n_topics] > fits[:, :n_topics].sum(1)
        return topic, ~training & mostly & (fits[:, -1] - usual > LEAST_GAIN)

    (one, first), (other, second) = extra_topic(first_half), extra_topic(~first_half)
    taken, topic = first | second, one if first.sum() >= second.sum() else other
    expected = wording.mean(0) @ text_shares(model.period_tokens)
    words = np.argsort(-topic * np.log(topic / expected), kind="stable")[:N_WORDS]
    share = documents.tokens[taken].sum() / documents.tokens.sum()
    uses = counts[:, words[:1]].toarray()[:, 0]
    is_spread = bool(uses[taken].sum() < uses[~taken].sum())
    return Novelty(round(documents.weights[taken].sum()), float(share), words, topic, is_spread)
