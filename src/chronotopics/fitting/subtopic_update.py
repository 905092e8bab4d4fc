"""Add a batch to the subtopics, and give one to each subject that is new in it.

A new subject is announced by a word that several sources use far more than the past would have. Its text lies in many
topics and in the background. So it is a topic of its own while the batch is fitted, and then joins the nearest.
"""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from scipy.stats import poisson

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import SAMPLE_TOKENS, Corpus, Shard
from chronotopics.compute.backends import one_blas_thread
from chronotopics.fitting.subtopic_edits import with_groups
from chronotopics.fitting.subtopic_start import among
from chronotopics.fitting.subtopics import LEAST_GAIN, estimate, period_sums, texts_of, with_text
from chronotopics.fitting.update import by_period
from chronotopics.model.fitted import Fitted
from chronotopics.model.regrouping import normalised
from chronotopics.model.subtopic_tables import top_word_ids
from chronotopics.model.subtopics import Subtopics, summing, wording_of
from chronotopics.model.topics import TopicModel

N_RECENT, UNSEEN = 3, 5  # periods that count as just before; uses of a word that stayed out of the vocabulary
LEAST_RISE, LEAST_SHARE, LEAST_SOURCES = 8.0, 0.001, 4  # of a word: over its past rate, and of the batch's tokens
FALSE_ALARMS = 0.05  # the chance that any word's sources are so many by chance
MOST_NEW, N_OWN_WORDS = 5, 10


def _announcing_words(fitted: Fitted, text: Shard) -> Ints:
    """The commonest first. A word that leads a subtopic already makes that one grow."""
    assert fitted.word_counts is not None
    documents, n_words, past = text.documents, text.counts.shape[1], fitted.word_counts
    uses, sources = documents.weights @ text.counts, np.unique(documents.sources, return_inverse=True)[1]
    n_sources = (summing(sources, sources.max() + 1, documents.weights) @ text.counts.minimum(1)).minimum(1).sum(0)
    earlier = np.unique(past["period"][past["period"] <= documents.periods.max()])
    rates = []
    for rows in past, past[past["period"].isin(earlier[-N_RECENT:])]:
        counts = np.bincount(rows["word_id"], rows["count"], n_words)
        rates.append((counts + UNSEEN * (rows is past)) / max(counts.sum(), 1))
    due = np.maximum(*rates) * uses.sum()
    is_new = (uses >= np.maximum(LEAST_RISE * due, LEAST_SHARE * uses.sum())) & (n_sources >= LEAST_SOURCES)
    is_new &= poisson.sf(n_sources - 1, due) * np.count_nonzero(uses) < FALSE_ALARMS
    is_new[top_word_ids(fitted, N_OWN_WORDS)[0]] = False
    return np.flatnonzero(is_new)[np.argsort(-uses[is_new], kind="stable")]


def new_subjects(fitted: Fitted, batch: Corpus) -> Floats:
    """The wording of each, (n_words, n_subjects). `batch` has the model's words, then any new ones."""
    if fitted.subtopics is None:
        return np.zeros((batch.n_words, 0))
    sample = batch.sample(SAMPLE_TOKENS)
    text = Shard(sample.counts(), sample.documents)
    words, uses, leading = _announcing_words(fitted, text), text.counts.minimum(1), []
    covered = np.zeros(len(text.documents))
    for word in words:  # one that mostly stands beside an earlier one is of the same subject
        found = uses[:, [word]].toarray()[:, 0]
        if covered @ found < found.sum() / 2:
            leading.append(word)
            covered = np.maximum(covered, found)
    proposals = among(text, np.array(leading, np.int64), MOST_NEW, judge_proposers=False)
    print([fitted.words[w] for w in words], [fitted.words[w] for w in leading], proposals.gains.round())
    return np.asarray(proposals.wording.toarray()[:, proposals.gains >= LEAST_GAIN])


@one_blas_thread()
def with_batch(old: Subtopics, model: TopicModel, batch: Corpus, kernel: str) -> Subtopics:
    """EM on the batch, on top of the stored counts. `model` has the batch, and each topic that it gained gets one."""
    parents = np.append(old.parents, np.arange(old.parents.max() + 1, model.n_topics))
    stored = old.counts.copy()
    stored.resize((len(parents), model.n_words))

    def spread(values: Floats) -> Floats:
        return by_period(model.periods, old.periods, np.pad(values, ((0, 0), (0, len(parents) - len(old)))))

    draws, counts = spread(old.draws), []
    for topic, part in enumerate(texts_of(model, batch)):
        carried = stored[parents == topic].toarray().T
        text = with_text(part, batch.documents)
        found, drawn = estimate(text, wording_of(carried), model.periods, kernel, carried)
        counts.append(found)
        draws[:, parents == topic] += drawn
    by_id = np.argsort(np.argsort(parents, kind="stable"))
    new = Subtopics.of(model, parents, sp.vstack(counts, format="csr")[by_id], draws, kernel)
    new = replace(new, phrases=old.phrases + new.phrases[len(old) :], names=old.names + new.names[len(old) :])
    tokens, squares = period_sums(new.document_tokens(model, batch), batch.documents, model.periods)
    return new.with_tokens(model, spread(old.tokens) + tokens, spread(old.squares) + squares, kernel)


def settled(fitted: Fitted, n_topics: int) -> Fitted:
    """Each topic after the first `n_topics` joins that of the subtopic whose words are most like its own."""
    subtopics, groups = fitted.need_subtopics(), [[topic] for topic in range(n_topics)]
    roots = sp.diags_array(1 / np.sqrt(subtopics.counts.sum(1) + 1)) @ subtopics.counts.sqrt()
    known = np.flatnonzero(subtopics.parents < n_topics)
    for topic in range(n_topics, fitted.model.n_topics):
        nearest = known[(roots[known] @ np.sqrt(subtopics.wording(topic)[:, 0])).argmax()]
        groups[subtopics.parents[nearest]].append(topic)
    return with_groups(fitted, groups)
