"""Add a batch to the subtopics, and give one to each subject that is new in it.

A new subject is announced by a word that several sources use far more than the past would have, along
with the words that go with it. Its text lies in many
topics and in the background. So it is a topic of its own while the batch is fitted, and then joins the nearest.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import kl_div
from scipy.stats import poisson

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute import SAMPLE_TOKENS, Corpus
from chronotopics.compute.backends import one_blas_thread
from chronotopics.fitting.subtopic_edits import with_groups
from chronotopics.fitting.subtopics import estimate, period_sums, texts_of
from chronotopics.fitting.update import N_PASSES, by_period
from chronotopics.inference.expected import period_topic_counts
from chronotopics.model.fitted import Fitted
from chronotopics.model.regrouping import normalised
from chronotopics.model.subtopics import Subtopics, summing, wording_of
from chronotopics.model.topics import TopicModel, text_shares
from chronotopics.temporal.prevalence import smooth_prevalence

N_RECENT, UNSEEN = 3, 5  # periods that count as just before; uses of a word that stayed out of the vocabulary
LEAST_RISE, LEAST_SHARE, LEAST_SOURCES = (
    8.0,
    0.001,
    4,
)  # of a word: over its past rate, and of the batch's tokens
FALSE_ALARMS = 0.05  # the chance that any word's sources are so many by chance
N_WORDS, COMPANY_RISE = (
    10,
    2.0,
)  # the words that go with a new subject rise too; those of a new spelling do not
MOST_NEW, SAME_SUBJECT = 5, 0.5  # a cosine


def _past_rates(word_counts: pd.DataFrame, last: int, n_words: int) -> Floats:
    """Of all time, or of the periods up to `last` if that is higher."""
    earlier = np.unique(word_counts["period"][word_counts["period"] <= last])
    recent = word_counts[word_counts["period"].isin(earlier[-N_RECENT:])]
    always, lately = (np.bincount(rows["word_id"], rows["count"], n_words) for rows in (word_counts, recent))
    return np.asarray(np.maximum((always + UNSEEN) / always.sum(), lately / max(lately.sum(), 1)))


def _announcing_words(counts: Sparse, sources: Ints, due: Floats) -> Ints:
    """The most surprising first."""
    uses, sources = counts.sum(0), np.unique(sources, return_inverse=True)[1]
    n_sources = (summing(sources, sources.max() + 1) @ counts).minimum(1).sum(0)
    is_new = (uses >= np.maximum(LEAST_RISE * due, LEAST_SHARE * uses.sum())) & (n_sources >= LEAST_SOURCES)
    words = np.flatnonzero(is_new & (poisson.sf(n_sources - 1, due) * np.count_nonzero(uses) < FALSE_ALARMS))
    return words[np.argsort(-kl_div(uses, due)[words], kind="stable")]


def new_subjects(fitted: Fitted, batch: Corpus, taken: Sequence[int] | Ints) -> list[Floats]:
    """The wording of each, but for that of the words `taken`. `batch` has the model's words, then any new ones."""
    if fitted.subtopics is None or fitted.word_counts is None:
        return []
    sample = batch.sample(SAMPLE_TOKENS)
    documents, counts = sample.documents, sample.counts()
    present = sp.csr_array(counts.minimum(1).multiply(documents.weights[:, None]))
    counts = sp.csr_array(counts.multiply(documents.weights[:, None]))
    due = _past_rates(fitted.word_counts, documents.periods.max(), batch.n_words) * counts.sum()
    words, rises = _announcing_words(counts, documents.sources, due), counts.sum(0) / due
    covered, wordings = present[:, np.intersect1d(words, taken).astype(int)].sum(1) > 0, []
    for word in words:
        own = present[:, [word]].toarray()[:, 0] > 0
        part = documents.tokens[own].sum() / documents.tokens.sum()
        found, usual = own @ present, part * present.sum(0)
        closeness = kl_div(found, usual) * (found > usual) * (np.arange(len(due)) != word)
        company = np.argsort(-closeness, kind="stable")[:N_WORDS]
        if np.median(rises[company]) >= COMPANY_RISE and covered[own].mean() < 0.5:
            covered |= own
            expected = part * np.minimum(counts.sum(0), LEAST_RISE * due)
            wordings.append(normalised(np.maximum(own @ counts - expected - np.sqrt(expected), 0)))
    return wordings[:MOST_NEW]


def _grown(old: Subtopics, values: Floats, periods: Ints, size: int) -> Floats:
    """With zeros for the new periods and subtopics."""
    return by_period(periods, old.periods, np.pad(values, ((0, 0), (0, size - len(old)))))


def _estimated(old: Subtopics, model: TopicModel, batch: Corpus, kernel: str) -> Subtopics:
    """EM on the batch, on top of the stored counts. `model` has the batch, and each topic that it gained gets one."""
    parents = np.append(old.parents, np.arange(old.parents.max() + 1, model.n_topics))
    stored, draws, counts = old.counts.copy(), _grown(old, old.draws, model.periods, len(parents)), []
    stored.resize((len(parents), model.n_words))
    for topic, text in enumerate(texts_of(model, batch)):
        carried = stored[parents == topic].toarray().T
        found, drawn = estimate(text, wording_of(carried), model, kernel, carried, N_PASSES)
        counts.append(found)
        draws[:, parents == topic] += drawn
    by_id = np.argsort(np.argsort(parents, kind="stable"))
    new = Subtopics.of(model, parents, sp.vstack(counts, format="csr")[by_id], draws, kernel)
    return replace(
        new, phrases=old.phrases + new.phrases[len(old) :], names=old.names + new.names[len(old) :]
    )


def _likeness(subtopics: Subtopics, frequencies: Floats, new: Ints) -> Floats:
    """(len(new), n_subtopics): cosines of the words that set subtopics apart from the whole text."""
    rates = sp.csr_array(subtopics.counts.multiply(1 / (subtopics.counts.sum(1)[:, None] + 1e-9)))
    rates.data *= np.log(rates.data / (frequencies[rates.indices] + 1e-12)).clip(0)
    lengths = np.sqrt((rates * rates).sum(1)) + 1e-12
    return np.asarray((rates[new] @ rates.T).toarray() / np.outer(lengths[new], lengths))


def _placed(fitted: Fitted, n_topics: int) -> Fitted:
    """A new subject joins the topic of the subtopic that is most like it, and that subtopic too if it is the same."""
    subtopics = fitted.need_subtopics()
    new, ids = np.flatnonzero(subtopics.parents >= n_topics), np.arange(len(subtopics))
    topics = np.arange(fitted.model.n_topics)
    for each, likeness in zip(new, _likeness(subtopics, fitted.model.frequencies, new), strict=True):
        nearest = likeness[:each].argmax()
        topics[subtopics.parents[each]] = topics[subtopics.parents[nearest]]
        if likeness[nearest] > SAME_SUBJECT:
            ids[each] = ids[nearest]
    fitted = with_groups(fitted, [np.flatnonzero(topics == topic).tolist() for topic in range(n_topics)])
    return replace(fitted, subtopics=fitted.need_subtopics().pooled(ids))


def _recounted(old: TopicModel, model: TopicModel, batch: Corpus, kernel: str) -> TopicModel:
    """With the tokens that the batch's documents have now that the topics are joined."""
    before = np.insert(old.period_tokens, [old.n_topics] * (model.n_topics - old.n_topics), 0, axis=1)
    added = period_topic_counts(batch, *model.posterior())
    tokens = by_period(model.periods, old.periods, before) + by_period(
        model.periods, batch.documents.distinct_periods, added
    )
    counts = tokens[:, : model.n_topics]
    curves = smooth_prevalence(model.periods, counts, model.period_documents, model.span, kernel)
    return replace(model, period_tokens=tokens, weights=text_shares(counts), prevalence=curves)


@one_blas_thread()
def with_batch(fitted: Fitted, model: TopicModel, batch: Corpus, n_topics: int) -> Fitted:
    """`model` has the batch. Its topics after the first `n_topics` are new subjects."""
    if (old := fitted.subtopics) is None:
        return replace(fitted, model=model)
    kernel = fitted.settings.kernel
    new = replace(fitted, model=model, subtopics=_estimated(old, model, batch, kernel))
    if model.n_topics > n_topics:
        new = _placed(new, n_topics)
        model = _recounted(fitted.model, new.model, batch, kernel)
    subtopics = new.need_subtopics()
    added = period_sums(subtopics.document_tokens(model, batch), batch.documents, model.periods)
    tokens, squares = (_grown(old, each, model.periods, len(subtopics)) for each in (old.tokens, old.squares))
    subtopics = subtopics.with_tokens(model, tokens + added[0], squares + added[1], kernel)
    return replace(new, model=model, subtopics=subtopics)
