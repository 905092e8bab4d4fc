"""Each document's share of a named subject: its words are weak codes, which the rest of the document corrects.

The regression does not see the subject's own words, so it learns their company. Nothing here reads another subject.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator, lsqr

from chronotopics.analysis.measure import Measure
from chronotopics.analysis.settings import Subject
from chronotopics.analysis.study import Study
from chronotopics.analysis.subject_words import Uses, uses_of
from chronotopics.arrays import Floats, Sparse
from chronotopics.compute import SAMPLE_TOKENS, Shard
from chronotopics.corpus.meaning.space import unit
from chronotopics.errors import ChronotopicsError
from chronotopics.temporal.support import support

PENALTY = 0.003  # for each document
MIXTURE_WEIGHT = 0.3  # the length of a document's row of topics, where that of its words is 1
VECTOR_WEIGHT = 0.5  # the same for its sentence vector
BY_MEANING, N_TOPIC_WORDS = 0.7, 5  # with an encoder, so much of the weak code is nearness to the words
POWER, PREDICTED = 1.5, 0.7
WHOLLY = 0.1  # of the subject's text lies in the documents that are taken to be wholly about it
PRIOR_TOKENS = 5  # a document's share leans towards the corpus's, as if it had this much more text


class Measured(NamedTuple):
    shares: Floats  # of each document's whole text
    uses: Uses
    word_weights: Floats  # (n_words,): the regression's


def _weighted(counts: Sparse, rarity: Floats) -> Sparse:
    """Sublinear tf-idf, in rows of length 1."""
    rows = sp.csr_array(
        (np.log1p(counts.data) * rarity[counts.indices], counts.indices, counts.indptr), counts.shape
    )
    lengths = np.sqrt(rows.power(2).sum(1)).clip(1e-9)
    rows.data /= np.repeat(lengths, np.diff(rows.indptr))
    return rows


def _word_scores(shard: Shard, rarity: Floats, weights: Floats) -> Floats:
    return np.asarray(_weighted(shard.counts, rarity) @ weights)


def _unit_rows(block: Floats) -> Floats:
    centred = (block - block.mean(0)).astype(np.float32)
    return np.asarray(centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-6))


def _mean_one(values: Floats) -> Floats:
    return np.asarray(values / max(values.mean(), 1e-12))


def _listed(words: Iterable[str]) -> str:
    return ", ".join(word.rstrip("*").replace("_", " ") for word in words)


def ridge(words: Sparse, hidden: list[int], dense: Floats, target: Floats) -> tuple[Floats, Floats]:
    """The weights of the words, but for the `hidden` ones, and of the dense columns. There is a free intercept."""
    n_docs, n_words = words.shape
    shown = np.ones(n_words, np.float32)
    shown[hidden] = 0

    def forward(weights: Floats) -> Floats:
        weights = weights.astype(np.float32)
        scores = words @ (weights[:n_words] * shown) + dense @ weights[n_words:]
        return np.asarray(scores - scores.mean(), float)

    def backward(residuals: Floats) -> Floats:
        residuals = (residuals - residuals.mean()).astype(np.float32)
        return np.concatenate([residuals @ words * shown, residuals @ dense], dtype=float)

    design = LinearOperator((n_docs, n_words + dense.shape[1]), forward, backward, dtype=float)
    found = lsqr(design, target - target.mean(), np.sqrt(PENALTY * n_docs), atol=1e-4, btol=1e-4)[0]
    return found[:n_words], found[n_words:]


def _as_shares(scores: Floats, lengths: Floats) -> Floats:
    order = np.argsort(-scores)
    text = np.cumsum((scores * lengths)[order])
    shares = np.minimum(scores / scores[order[np.searchsorted(text, WHOLLY * text[-1])]], 1)
    return np.asarray(
        (lengths * shares + PRIOR_TOKENS * np.average(shares, weights=lengths)) / (lengths + PRIOR_TOKENS)
    )


class _Measurer:
    """Holds what every subject of a study reads. The regression is fitted on a sample of a large corpus."""

    def __init__(self, study: Study) -> None:
        self.study, self._corpus = study, study.need_corpus()
        sample = self._corpus.sample(SAMPLE_TOKENS)
        counts, self._rows = sample.counts(), sample.documents.rows
        having = np.bincount(counts.indices, minlength=counts.shape[1])
        self._rarity = np.log((len(self._rows) + 1) / (having + 1), dtype=np.float32)
        self._words = _weighted(counts, self._rarity)
        mixtures = [each for each in (study.shares, study.subtopic_shares) if each is not None]
        blocks = [MIXTURE_WEIGHT * _unit_rows(np.sqrt(each)) for each in mixtures]
        if study.vectors is not None:
            blocks.append(VECTOR_WEIGHT * _unit_rows(unit(study.vectors)))
        self._dense = np.hstack(blocks)

    @cached_property
    def _any_subject(self) -> Floats:
        """The mean vector of the topics' words. Some documents are near to every list of words."""
        fitted = self.study.fitted
        assert fitted.encoder is not None
        best = np.argsort(-fitted.model.average_topics, axis=1, kind="stable")[:, :N_TOPIC_WORDS]
        return np.asarray(
            fitted.encoder.encode([_listed(fitted.words[each] for each in own) for own in best]).mean(0)
        )

    def _with_meaning(self, weak: Floats, subject: Subject) -> Floats:
        if (encoder := self.study.fitted.encoder) is None or self.study.vectors is None:
            return weak
        texts = [*[_listed(sorted(subject.words))] * bool(subject.words), *subject.examples]
        nearness = unit(self.study.vectors) @ (
            unit(encoder.encode(texts).mean(0)[None])[0] - self._any_subject
        )
        # At equal spread, or a rare word's few documents would drown the rest.
        near, weak = (
            each / max(each.std(), 1e-12) for each in ((nearness - nearness.mean()).clip(0) ** 2, weak)
        )
        return np.asarray(BY_MEANING * near + (1 - BY_MEANING) * weak)

    def _predict(self, weak: Floats, hidden: list[int]) -> tuple[Floats, Floats]:
        word_weights, others = ridge(self._words, hidden, self._dense[self._rows], weak[self._rows])
        by_words = self._corpus.gather(_word_scores, self._rarity, word_weights.astype(np.float32))
        scores = self._corpus.in_callers_order(by_words) + self._dense @ others.astype(np.float32)
        return (scores - scores.mean()).astype(float), word_weights

    def measure(self, name: str, subject: Subject) -> Measured:
        uses, lengths = uses_of(self.study, name, subject), self.study.lengths
        used, excluded = (each.to_numpy().sum(1) for each in (uses.words, uses.excluded))
        # Each use of an excluded word cancels one of the subject's.
        kept = np.where(excluded > 0, 1 - excluded / np.maximum(used, excluded).clip(1e-9), 1)
        if not (used * kept).any():
            raise ChronotopicsError(
                f"No document uses the words of {name!r}{' more than those it excludes' * bool(used.any())}. "
                "Change them, or leave the subject out."
            )
        # Two different words say more than one word twice.
        weak = _mean_one(np.sqrt(uses.words.to_numpy()).sum(1) / np.sqrt(lengths.clip(1)))
        weak = _mean_one(self._with_meaning(weak, subject) * kept)
        predicted, word_weights = self._predict(weak, uses.columns)
        scores = PREDICTED * _mean_one(predicted.clip(0) ** POWER * kept) + (1 - PREDICTED) * weak
        shares = _as_shares(scores, lengths) * (kept > 0)
        periods = np.unique(self.study.periods, return_inverse=True)[1]
        held = support(
            *(np.bincount(periods, each).astype(float) for each in (used * kept, shares * lengths))
        )
        return Measured(shares * held[periods], uses, word_weights)


def measure_subjects(study: Study, subjects: Mapping[str, Subject]) -> dict[str, Measured]:
    measurer = _Measurer(study)
    return {name: measurer.measure(name, subject) for name, subject in subjects.items()}


def as_measure(study: Study, found: Mapping[str, Measured]) -> Measure:
    return Measure(np.column_stack([each.shares for each in found.values()]), study.lengths, tuple(found))


def subject_measure(study: Study, subjects: Mapping[str, Subject]) -> Measure:
    return as_measure(study, measure_subjects(study, subjects))
