"""The second level: each topic's tokens, divided among its subtopics.

A topic's tokens in a document are a small document of their own, which mixes that topic's subtopics alone. So the
topics do not depend on their subtopics, and the E-step visits only the few topics that a document has.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute import Corpus, Documents, Shard
from chronotopics.compute.corpus import kernel_ready
from chronotopics.inference.assignment import Assignment
from chronotopics.inference.estep import Mixing, TopicTable, run_estep
from chronotopics.inference.prior import alpha_of, smooth_rates
from chronotopics.knots import interpolate
from chronotopics.model.regrouping import normalised
from chronotopics.model.topics import TopicModel

ALPHA0 = 0.3  # a document's text on one topic is mostly about one of its subtopics
BASE_TOKENS = 50.0  # of its topic's wording, in each subtopic's
LEAST_COUNT, LEAST_TOKENS = 0.05, 0.3  # less of a count, or of a document, is not followed into the subtopics
STILL = np.zeros(1, np.int64)  # the knots of a subtopic's wording
_BY_COLUMN = ("parents", "alpha", "draws", "tokens", "squares", "division")


def summing(labels: Ints, size: int, weights: Floats | float = 1.0) -> Sparse:
    """The matrix that adds up the rows with each label."""
    return sp.csr_array(
        (np.ones(len(labels)) * weights, (labels, np.arange(len(labels)))), (size, len(labels))
    )


def topic_counts(shard: Shard, table: TopicTable, mixing: Mixing, n_topics: int) -> list[Sparse]:
    """Each topic's part of the shard's counts."""
    assignment, parts = Assignment(shard, table, mixing), []
    for topic in range(n_topics):
        counts = assignment.counts(topic, LEAST_TOKENS)
        counts.data *= counts.data >= LEAST_COUNT
        counts.eliminate_zeros()
        parts.append(counts.copy())  # which frees the entries that were removed
    return parts


def with_text(counts: Sparse, documents: Documents) -> Shard:
    """Without the empty rows."""
    rows = np.flatnonzero(np.diff(counts.indptr))
    entries = counts.data, counts.indices, counts.indptr[np.append(0, rows + 1)]
    return Shard(kernel_ready(sp.csr_array(entries, (len(rows), counts.shape[1]))), documents[rows])


def wording_of(counts: Floats) -> Floats:
    """β_sw ∝ n_sw + μ base_w, for the counts (n_words, n_subtopics) of one topic's subtopics."""
    return normalised(counts + np.float32(BASE_TOKENS) * normalised(counts.sum(1))[:, None], 0)


def prior_of(periods: Ints, draws: Floats, kernel: str) -> Floats:
    """α over time for one topic's subtopics, learned as the topics' is."""
    return alpha_of(smooth_rates(periods, draws + 1e-9, kernel), ALPHA0)


def _entries(counts: Sparse) -> dict[str, Any]:
    return {name: getattr(counts, name) for name in ("data", "indices", "indptr")} | {
        "n_words": counts.shape[1]
    }


@dataclass(frozen=True)
class Subtopics:
    """Arrays over time have a row for each of the model's `periods`, and a column for each subtopic."""

    parents: Ints  # every topic has at least one subtopic
    entries: dict[str, Any]  # the arrays of `counts`
    periods: Ints
    alpha: Floats
    draws: Floats
    tokens: Floats  # they add up to the topic's
    squares: Floats  # of each source's tokens, summed: it says how many sources stand behind a count
    division: Floats  # the drawn curves, as shares of the topic
    phrases: list[list[str]]  # from the text, the best first
    names: list[str]  # those that edits gave, or blanks

    @classmethod
    def of(cls, model: TopicModel, parents: Ints, counts: Sparse, draws: Floats, kernel: str) -> Self:
        """With the prior that `draws` give. No text is counted yet."""
        nothing, unnamed = np.zeros(draws.shape), [""] * len(parents)
        arrays = nothing, draws, nothing, nothing, nothing
        return cls(
            parents, _entries(counts), model.periods, *arrays, [[] for _ in parents], unnamed
        ).with_prior(kernel)

    def with_prior(self, kernel: str) -> Self:
        alpha = np.ones(self.draws.shape)
        for own in map(self.under, np.unique(self.parents)):
            alpha[:, own] = prior_of(self.periods, self.draws[:, own], kernel)
        return replace(self, alpha=alpha)

    def taken(self, order: Ints) -> Self:
        arrays: Any = {name: getattr(self, name)[..., order] for name in _BY_COLUMN}
        lists = {name: [getattr(self, name)[each] for each in order] for name in ("phrases", "names")}
        return replace(self, entries=_entries(self.counts[order]), **arrays | lists)

    def pooled(self, labels: Ints) -> Self:
        """A topic's subtopics with the same label become one, in the first's place. Count their tokens afterwards."""
        _, firsts, which = np.unique(labels, return_index=True, return_inverse=True)
        member = summing(which, len(firsts))
        alpha, draws = self.alpha @ member.T, self.draws @ member.T
        return replace(
            self.taken(firsts),
            entries=_entries(member.astype(np.float32) @ self.counts),
            alpha=alpha,
            draws=draws,
        )

    def joined(self, other: Self) -> Self:
        arrays: Any = {name: np.hstack([getattr(self, name), getattr(other, name)]) for name in _BY_COLUMN}
        entries = _entries(sp.vstack([self.counts, other.counts], format="csr"))
        return replace(
            self,
            entries=entries,
            phrases=self.phrases + other.phrases,
            names=self.names + other.names,
            **arrays,
        )

    def with_tokens(self, model: TopicModel, tokens: Floats, squares: Floats, kernel: str) -> Self:
        """A curve is smoothed as a share of its topic, so that of a thin subtopic keeps close to the topic's.

        It is not drawn before the subtopic's first text.
        """
        whole, division = np.ones((2, *tokens.shape))
        for topic, own in enumerate(map(self.under, range(model.n_topics))):
            # The prior stands in where no tokens were followed.
            shares = normalised(
                np.where(tokens[:, own].sum(1, keepdims=True) > 0, tokens[:, own], self.alpha[:, own])
            )
            whole[:, own] = shares * model.period_counts[:, [topic]]
            # Tokens come in documents, and are as much evidence as those are.
            evidence = whole[:, own] * self.draws[:, own].sum() / max(whole[:, own].sum(), 1e-9)
            begun = tokens[:, own].cumsum(0) > 1e-6
            division[:, own] = normalised(
                smooth_rates(self.periods, evidence + 1e-9, kernel) * (begun + 1e-6)
            )
        return replace(self, tokens=whole, squares=squares, division=division)

    def __len__(self) -> int:
        return len(self.parents)

    @cached_property
    def counts(self) -> Sparse:
        """(n_subtopics, n_words): expected counts over all time. A topic's base wording is their sum."""
        *arrays, n_words = (self.entries[name] for name in ("data", "indices", "indptr", "n_words"))
        return sp.csr_array(tuple(arrays), (len(self), n_words))

    @property
    def weights(self) -> Floats:
        """Shares of all the text that is in a topic."""
        return normalised(self.tokens.sum(0))

    def under(self, topic: int) -> Ints:
        return np.flatnonzero(self.parents == topic)

    def of_topic(self, values: Floats) -> Floats:
        """Each column as a share of its topic's columns. It overwrites `values`."""
        for own in map(self.under, np.unique(self.parents)):
            values[:, own] = normalised(values[:, own])
        return values

    def wording(self, topic: int) -> Floats:
        """(n_words, the topic's subtopics)."""
        return wording_of(self.counts[self.under(topic)].toarray().T)

    def prevalence_at(self, model: TopicModel, periods: Ints) -> Floats:
        division = interpolate(self.division, self.periods, periods)
        return np.asarray(model.prevalence_at(periods)[:, self.parents] * division)

    def mixing(self, timed: bool = True) -> Mixing:
        """Without times, α is averaged over the topic's text."""
        if timed:
            return Mixing(self.periods, self.alpha, 30, 0.01)
        text = (self.tokens @ (self.parents[:, None] == np.unique(self.parents)))[:, self.parents]
        return self.mixing()._replace(periods=STILL, alpha=(normalised(text, 0) * self.alpha).sum(0)[None])

    def divide(self, topic: int, text: Shard, mixing: Mixing) -> Floats:
        """The tokens of the topic's subtopics in each document of its `text`."""
        own = self.under(topic)
        if not len(text.documents):
            return np.zeros((0, len(own)), np.float32)
        table = TopicTable.of(STILL, self.wording(topic)[None])
        tokens = run_estep(text, table, mixing._replace(alpha=mixing.alpha[:, own]))
        return np.asarray(tokens * (tokens > 1e-3))

    def document_tokens(self, model: TopicModel, corpus: Corpus, timed: bool = True) -> Sparse:
        """(n_docs, n_subtopics), in shard order."""
        return sp.vstack(list(corpus.map(shard_tokens, *model.posterior(timed), self, timed)), format="csr")

    def of_documents(self, model: TopicModel, corpus: Corpus, timed: bool = True) -> Floats:
        """Each subtopic's share of its topic in each document, (n_docs, n_subtopics), in the caller's order."""
        order, mixing = np.argsort(corpus.documents.rows), self.mixing(timed)
        gamma = interpolate(mixing.alpha, mixing.periods, corpus.documents.periods[order])
        tokens = self.document_tokens(model, corpus, timed)[order].tocoo()
        gamma[tokens.row, tokens.col] += tokens.data
        return self.of_topic(gamma)


def shard_tokens(
    shard: Shard, table: TopicTable, mixing: Mixing, subtopics: Subtopics, timed: bool
) -> Sparse:
    within, found = subtopics.mixing(timed)._replace(discount=mixing.discount), []
    for topic, counts in enumerate(topic_counts(shard, table, mixing, subtopics.parents.max() + 1)):
        tokens = np.zeros((counts.shape[0], len(subtopics.under(topic))), np.float32)
        tokens[np.diff(counts.indptr) > 0] = subtopics.divide(
            topic, with_text(counts, shard.documents), within
        )
        found.append(sp.csc_array(tokens))
    by_topic = np.argsort(subtopics.parents, kind="stable")
    return sp.csr_array(sp.hstack(found, format="csc")[:, np.argsort(by_topic)])
