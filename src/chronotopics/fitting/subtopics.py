"""Fit the subtopics, after the topics: choose how many each topic has, and run EM on its tokens."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute import SAMPLE_TOKENS, Corpus, Documents, Shard
from chronotopics.compute.backends import one_blas_thread
from chronotopics.compute.corpus import kernel_ready
from chronotopics.errors import warn
from chronotopics.fitting.subtopic_start import N_BURSTS, N_PROPOSALS, Proposals, propose
from chronotopics.fitting.update import weighted
from chronotopics.inference.em import QUICK_ITERATIONS
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.inference.expected import shard_expected_counts
from chronotopics.inference.refine import START_BLUR
from chronotopics.model.regrouping import normalised
from chronotopics.model.subtopics import (
    ALPHA0,
    LEAST_COUNT,
    STILL,
    Subtopics,
    prior_of,
    shard_tokens,
    summing,
    topic_counts,
    with_text,
    wording_of,
)
from chronotopics.model.topics import TopicModel
from chronotopics.progress import log
from chronotopics.settings import ModelSettings
from chronotopics.threads import all_in_threads

N_PASSES, PRIOR_EVERY = 12, 3
LEAST_GAIN = 50.0  # in nats on held-out documents, for a corpus to support a subtopic
MOST_PER_TOPIC = 10  # on average, unless more are asked for: a longer list is not read
MOST_UNEVEN = 4  # a topic has up to this many times the average number


def texts_of(model: TopicModel, corpus: Corpus) -> list[Shard]:
    """Each topic's part of the counts, in this process's memory."""
    shards = list(corpus.map(topic_counts, *model.posterior(), model.n_topics))
    return [
        with_text(sp.vstack(parts, format="csr"), corpus.documents) for parts in zip(*shards, strict=True)
    ]


def estimate(
    text: Shard,
    start: Floats,
    model: TopicModel,
    kernel: str,
    carried: Floats | float = 0.0,
    n_passes: int = N_PASSES,
) -> tuple[Sparse, Floats]:
    """EM on one topic's tokens, from the wording `start` and on top of `carried` counts, (n_words, n_subtopics).

    Gives the counts (n_subtopics, n_words), and the draws in the model's periods.
    """
    n_subtopics, own, periods = start.shape[1], text.documents.distinct_periods, model.periods
    counts, draws = np.zeros(start.shape, np.float32) + carried, np.zeros((len(periods), n_subtopics))
    # A topic has few of the words, and the others stay at 0.
    words = np.flatnonzero((totals := text.counts.sum(0)) + counts.sum(1))
    text, before = Shard(kernel_ready(text.counts[:, words]), text.documents), counts[words]
    mixing = Mixing(
        STILL, np.full((1, n_subtopics), ALPHA0 / n_subtopics), QUICK_ITERATIONS, 0, model.mixing.discount
    )
    wording = (1 - START_BLUR) * start[words] + START_BLUR * normalised(totals[words])[:, None]
    for step in range(0 if not len(own) else 1 if n_subtopics == 1 else n_passes):
        if step and step % PRIOR_EVERY == 0:
            mixing = mixing._replace(periods=periods, alpha=prior_of(periods, draws, kernel))
        sums = shard_expected_counts(text, TopicTable.of(STILL, wording[None]), mixing, STILL, STILL[:0])
        counts[words] = found = sums.counts[0, :, :n_subtopics] + before
        draws[np.searchsorted(periods, own)], wording = sums.period_draws, wording_of(found)
    return sp.csr_array((counts * (counts >= LEAST_COUNT)).T.astype(np.float32)), draws


def period_sums(tokens: Sparse, documents: Documents, periods: Ints) -> tuple[Floats, Floats]:
    """From each document's tokens by subtopic: each period's, and the sum of the squares of its sources'."""
    places = pd.factorize(documents.sources)[0] * len(periods) + np.searchsorted(periods, documents.periods)
    which, cells = pd.factorize(places)
    by_source, by_period = summing(which, len(cells)) @ tokens, summing(cells % len(periods), len(periods))
    return (by_period @ by_source).toarray(), (by_period @ (by_source * by_source)).toarray()


def _allotted(proposals: Sequence[Proposals], tokens: Sequence[float], wanted: int | str) -> Ints:
    """Each topic has one subtopic. The others go where they gain most, and where a topic's would be largest."""
    gains = np.concatenate([each.gains[1:] for each in proposals])
    topics = np.repeat(np.arange(len(proposals)), [len(each.gains[1:]) for each in proposals])
    if isinstance(wanted, str):
        wanted = len(proposals) + min(int(np.sum(gains >= LEAST_GAIN)), (MOST_PER_TOPIC - 1) * len(proposals))
    sizes = np.concatenate(
        [size / np.arange(2, len(each.gains) + 1) for each, size in zip(proposals, tokens, strict=True)]
    )
    best = np.argsort(-(gains + 1) * sizes, kind="stable")[: max(wanted - len(proposals), 0)]
    if len(proposals) + len(best) != wanted:
        warn(
            f"The model has {len(proposals) + len(best):,} subtopics, not {wanted:,}. A topic has at least one, "
            f"and no more than {N_PROPOSALS + N_BURSTS} or than it has words."
        )
    return np.asarray(1 + np.bincount(topics[best], minlength=len(proposals)))


def _sample(corpus: Corpus, settings: ModelSettings) -> Corpus:
    return weighted(corpus.sample(SAMPLE_TOKENS), settings)


@one_blas_thread()
def _fitted(
    corpus: Corpus, sample: Corpus, texts: dict[int, Shard], model: TopicModel, settings: ModelSettings
) -> Subtopics:
    """From some topics' `texts` in a `sample`. They are not yet `counted`."""
    (chosen, own), n_threads = zip(*texts.items(), strict=True), corpus.backend.n_threads
    usual = MOST_PER_TOPIC if isinstance(settings.subtopics, str) else -(-settings.subtopics // len(chosen))
    most = usual * min(MOST_UNEVEN, len(chosen))
    proposals = all_in_threads(lambda text: propose(text, most), own, n_threads)
    sizes = _allotted(proposals, [text.counts.sum() for text in own], settings.subtopics)
    scale = len(corpus.documents) / len(sample.documents)

    def fit(place: int) -> tuple[Sparse, Floats]:
        start = proposals[place].wording[:, : sizes[place]].toarray()
        start = start if start.size else np.zeros((model.n_words, 1))  # a topic with no text
        counts, draws = estimate(own[place], start, model, settings.kernel)
        order = np.argsort(-counts.sum(1), kind="stable")
        return counts[order] * scale, draws[:, order] * scale

    counts, draws = zip(*all_in_threads(fit, range(len(chosen)), n_threads), strict=True)
    return Subtopics.of(
        model, np.repeat(chosen, sizes), sp.vstack(counts, format="csr"), np.hstack(draws), settings.kernel
    )


def fit_subtopics(
    corpus: Corpus, model: TopicModel, settings: ModelSettings, topics: Sequence[int]
) -> Subtopics:
    """Those of some `topics`, not yet `counted`."""
    texts = texts_of(model, sample := _sample(corpus, settings))
    return _fitted(corpus, sample, {topic: texts[topic] for topic in topics}, model, settings)


class Division(NamedTuple):
    """The documents that have a topic, and their tokens in each of its subtopics."""

    documents: Documents
    tokens: Floats


def divisions_of(
    model: TopicModel, subtopics: Subtopics, texts: list[Shard], n_threads: int
) -> list[Division]:
    mixing = subtopics.mixing()._replace(discount=model.mixing.discount)

    def divide(topic: int) -> Division:
        return Division(texts[topic].documents, subtopics.divide(topic, texts[topic], mixing))

    return all_in_threads(divide, range(len(texts)), n_threads)


def _shard_sums(
    shard: Shard, table: TopicTable, mixing: Mixing, subtopics: Subtopics, periods: Ints, divided: Ints
) -> tuple[tuple[Floats, Floats], Sparse]:
    """`period_sums` of the sources that lie wholly here, and the tokens of those that are `divided`."""
    tokens = shard_tokens(shard, table, mixing, subtopics, True)
    documents, apart = shard.documents, np.isin(shard.documents.sources, divided)
    return period_sums(tokens[~apart], documents[~apart], periods), tokens[apart]


def counted(corpus: Corpus, model: TopicModel, subtopics: Subtopics, kernel: str) -> Subtopics:
    """With their tokens in all of `corpus`, which has the model's documents."""
    sources = np.sort(np.concatenate([np.unique(part.documents.sources) for part in corpus.parts]))
    divided = sources[1:][sources[1:] == sources[:-1]]
    sums, tokens = zip(
        *corpus.map(_shard_sums, *model.posterior(), subtopics, model.periods, divided), strict=True
    )
    others = corpus.documents[np.isin(corpus.documents.sources, divided)]
    total, squares = np.sum([*sums, period_sums(sp.vstack(tokens, format="csr"), others, model.periods)], 0)
    return subtopics.with_tokens(model, total, squares, kernel)


def learn_subtopics(
    corpus: Corpus, model: TopicModel, settings: ModelSettings
) -> tuple[Subtopics, list[Division]]:
    """Also gives each topic's division in the text that they were fitted to: a sample, if the corpus is large."""
    log.info("Dividing the topics into subtopics")
    texts = texts_of(model, sample := _sample(corpus, settings))
    subtopics = _fitted(corpus, sample, dict(enumerate(texts)), model, settings)
    divisions = divisions_of(model, subtopics, texts, corpus.backend.n_threads)
    del texts
    if len(sample.documents) < len(corpus.documents):
        return counted(corpus, model, subtopics, settings.kernel), divisions
    sums = [period_sums(sp.csr_array(tokens), documents, model.periods) for documents, tokens in divisions]
    total, squares = np.concatenate(sums, axis=2)
    return subtopics.with_tokens(model, total, squares, settings.kernel), divisions
