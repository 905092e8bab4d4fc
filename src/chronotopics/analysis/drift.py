"""Has a topic's wording changed? A permutation test that flips the signs of whole clusters.

Word counts are regressed on each document's topic shares, and on those times a few slow waves. A topic's own waves
then hold its change in wording, net of any change in prevalence and of its neighbours' drift. Two halves of the
sources are regressed apart, and the test asks whether they agree about that change more than they do with random
signs on the sources. Shuffling dates instead would also destroy the change in prevalence, and so detect that.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from chronotopics.analysis.multiple import holm
from chronotopics.analysis.study import Study, Tables
from chronotopics.analysis.units import UnitFinder, Units, about, describe_units, regrouped
from chronotopics.arrays import Bools, Floats, Ints, Sparse
from chronotopics.compute import SAMPLE_TOKENS, Corpus, Documents
from chronotopics.errors import UnanswerableError
from chronotopics.fitting.resampling import halves, source_numbers
from chronotopics.inference.estep import shard_gamma
from chronotopics.inference.mstep import FULL_EVIDENCE
from chronotopics.knots import stretch
from chronotopics.model.fitted import Fitted
from chronotopics.model.pace import topic_at, usage_quantiles
from chronotopics.moments.outliers import screening_weights
from chronotopics.progress import track

N_WAVES, SOURCES_PER_WAVE = 4, 8
MIN_STRETCHES = 20  # with fewer periods or speakers, what sets one apart cannot be told from slow change
MAX_WORDS = 2000
MAX_BLOCKS = 120  # more sources than this are dealt into blocks, which are as independent as the sources are
MAX_DESIGN_ENTRIES = 50_000_000
MIN_FLIPS, MAX_FLIPS = 9999, 199_999
RIDGE = 1e-8
MAX_LEVERAGE = 0.9
RARE_WORD_DAMPING = 0.3
WORDS_PER_LEAK = 4  # so that most directions in the space of words stay in the test
LISTED_WORDS = 6


def _design(shares: Floats, documents: Documents, n_waves: int) -> Floats:
    """Each topic's share times each wave, topic by topic; then the shares themselves."""
    distinct, clock = stretch(documents.periods, documents.lengths)
    waves = np.cos(np.pi * np.outer(clock, np.arange(1, n_waves + 1)))
    moving = shares[:, :, None] * waves[np.searchsorted(distinct, documents.periods)][:, None, :]
    return np.column_stack([moving.reshape(len(shares), -1), shares])


class _Evidence(NamedTuple):
    change: Floats  # (n_waves, n_words)
    by_block: Floats  # each block's part in it, as large as if the block had not been fitted


class _Regression:
    """Weighted least squares of one half's counts on its design, for every word at once."""

    def __init__(self, counts: Sparse, design: Floats, documents: Documents, blocks: Ints) -> None:
        self.counts, self.documents = counts, documents
        self.blocks = np.unique(blocks, return_inverse=True)[1]
        self.exposure = design * documents.lengths[:, None]
        self.weighted = design * documents.weights[:, None]
        gram = self.weighted.T @ self.exposure
        self.inverse = np.linalg.inv(gram + RIDGE * np.trace(gram) / len(gram) * np.eye(len(gram)))
        self.moments = (counts.T @ self.weighted).T

    def evidence(self, own: slice) -> _Evidence:
        """About the coefficients `own`, made orthonormal, from the residuals of a fit without them."""
        towards = self.inverse[:, own] @ np.linalg.cholesky(np.linalg.inv(self.inverse[own, own]))
        if_still, contrasts = self.inverse - towards @ towards.T, self.weighted @ towards
        n_docs, n_waves = contrasts.shape
        rows = (self.blocks[:, None] * n_waves + np.arange(n_waves)).ravel()
        gather = sp.csr_array((contrasts.ravel(), (rows, np.repeat(np.arange(n_docs), n_waves))))
        exposure = gather @ self.exposure
        pull = exposure @ if_still
        residuals = (gather @ self.counts).toarray() - pull @ self.moments
        sizes = gather.power(2) @ (self.documents.lengths / self.documents.weights)
        leverage = np.clip((pull * exposure).sum(1) / (sizes + 1e-300), 0, MAX_LEVERAGE)
        shape = (-1, n_waves, residuals.shape[1])
        return _Evidence(
            residuals.reshape(shape).sum(0), (residuals / (1 - leverage[:, None])).reshape(shape)
        )


def _without(evidence: _Evidence, others: Floats, precisions: Floats) -> _Evidence:
    """Weigh the words, and remove whatever is a blend of the rows of `others`.

    Shares are estimates, so a little of each neighbour's wording and change leaks into a topic's coefficients.
    """
    gram = (others * precisions) @ others.T
    blend = np.linalg.solve(gram + (RIDGE * np.diag(gram) + 1e-300) * np.eye(len(gram)), others)
    weighted = (part.reshape(-1, len(precisions)) * precisions for part in evidence)
    cleaned = (rows - (rows @ others.T) @ blend * precisions for rows in weighted)
    return _Evidence(*(rows.reshape(part.shape) for rows, part in zip(cleaned, evidence, strict=True)))


def _flip_test(first: _Evidence, second: _Evidence, signs: list[Floats]) -> tuple[float, float]:
    """The p-value of two halves' agreement, and its distance above chance in standard deviations."""
    observed = float((first.change * second.change).sum())
    agreement = np.tensordot(first.by_block, second.by_block, ([1, 2], [1, 2]))
    flipped = ((signs[0] @ agreement.astype(np.float32)) * signs[1]).sum(1)
    spread = float(np.linalg.norm(agreement))
    if spread < 1e-12:  # a topic with no text in one of the halves
        return 1.0, 0.0
    return float(1 + np.sum(flipped >= observed)) / (1 + len(flipped)), observed / spread


def _movement(fitted: Fitted, periods: Ints) -> pd.DataFrame:
    """What the model says moved, between the dates by which a tenth and nine tenths of a topic's text had come.

    Those are kept within the `periods` that were tested.
    """
    model, words, rows = fitted.model, np.array(fitted.words, object), []
    for topic, ends in enumerate(
        usage_quantiles(model, np.array([0.1, 0.9])).clip(periods.min(), periods.max())
    ):
        early, late = topic_at(model, topic, ends)
        order = np.argsort(np.sqrt(late) - np.sqrt(early), kind="stable")
        rising, falling = " ".join(words[order[::-1][:LISTED_WORDS]]), " ".join(words[order[:LISTED_WORDS]])
        change = float(np.abs(late - early).sum() / 2)
        rows.append((change, *fitted.describe_periods(ends)["period"], rising, falling))
    return pd.DataFrame(rows, columns=["change", "early", "late", "rising", "falling"])


def _test(fitted: Fitted, corpus: Corpus, topics: Ints, false_alarms: float) -> Floats:
    """The p-value and z of each of `topics`, with the corpus's sources as the clusters."""
    model, rng, n_topics = fitted.model, fitted.settings.generator("drift"), fitted.model.n_topics
    most_docs = MAX_DESIGN_ENTRIES / (n_topics * (N_WAVES + 1))
    corpus = corpus.sample(min(SAMPLE_TOKENS, most_docs * corpus.documents.lengths.mean()))
    corpus = corpus.subset(corpus.documents.lengths > 0)
    documents = corpus.replace(weights=screening_weights(corpus)).documents
    sources = source_numbers(documents)
    n_waves = min(N_WAVES, len(np.unique(documents.periods)) - 1, int(sources.max()) // SOURCES_PER_WAVE)
    n_waves = min(n_waves, len(documents) // (4 * n_topics) - 1)
    if n_waves < 1:
        raise UnanswerableError(
            f"A test of {n_topics} topics needs at least {8 * n_topics} documents, from two periods or more. "
            "Add documents, or fit fewer topics."
        )
    counts = corpus.counts()
    words = np.sort(np.argsort(-counts.sum(0), kind="stable")[:MAX_WORDS])
    # The background gets waves of its own, so that a change in the language is not laid to a topic.
    table, mixing = model.posterior()
    gamma = corpus.gather(shard_gamma, table, mixing._replace(meaning=None)).astype(float)
    gamma[:, n_topics:] = (gamma[:, n_topics:] - model.alpha_at(documents.periods)[:, n_topics:]).clip(0)
    shares = gamma / gamma.sum(1, keepdims=True)
    design = _design(shares, documents, n_waves)
    regressions = [
        _Regression(counts[half][:, words], design[half], documents[half], sources[half] // 2 % MAX_BLOCKS)
        for half in halves(documents, 2, rng)
    ]
    # A word's noise goes with its rate in the documents that have the topic.
    rates = (shares**2).T @ shares @ model.average_wording[:, words]
    precisions = 1 / (rates / rates.mean(1, keepdims=True) + RARE_WORD_DAMPING)

    n_flips = int(np.clip(10 * n_topics / false_alarms, MIN_FLIPS, MAX_FLIPS))
    signs = [
        rng.choice(np.array([-1, 1], np.float32), (n_flips, each.blocks.max() + 1)) for each in regressions
    ]
    results, coefficients = [], regressions[0].inverse @ regressions[0].moments
    for topic in track(topics.tolist(), "Testing for drift"):
        own = slice(topic * n_waves, (topic + 1) * n_waves)
        first, second = (each.evidence(own) for each in regressions)
        # From the first half alone, so that the second stays independent of it; the largest topics come first.
        others = np.delete(coefficients, own, axis=0)[: len(words) // WORDS_PER_LEAK]
        results.append(_flip_test(_without(first, others, precisions[topic]), second, signs))
    return np.array(results)


def _units(study: Study, finder: UnitFinder) -> list[Units]:
    """For each topic, the coarsest of which its life has enough. Signs on a few stretches can show no drift."""
    ladder = [finder.of_trends(MIN_STRETCHES), finder.of_periods(), dated := finder.of_dates()]

    def are_enough(units: Units, rows: Bools) -> bool:
        return all(len(np.unique(clusters[rows])) >= MIN_STRETCHES for clusters in units.values())

    model = study.fitted.model
    usual = np.average(model.prevalence_at(model.periods), axis=0, weights=model.period_counts + 1e-9)
    lives = (model.prevalence_at(study.periods) >= FULL_EVIDENCE * usual).T
    return [next((units for units in ladder if are_enough(units, life)), dated) for life in lives]


def drift(study: Study, *, cluster: Sequence[str] = (), false_alarms: float = 0.05) -> Tables:
    study.need_time()
    corpus, units = study.need_corpus(), _units(study, UnitFinder(study, cluster))
    p_values, z = np.empty((2, len(units)))
    for names, own in {tuple(each): each for each in units}.items():
        topics = np.flatnonzero([tuple(each) == names for each in units])
        ways = np.array([_test(study.fitted, each, topics, false_alarms) for each in regrouped(corpus, own)])
        p_values[topics], z[topics] = ways[:, :, 0].max(0), ways[:, :, 1].min(0)
    adjusted = holm(p_values)
    table = pd.DataFrame(
        {"drifts": adjusted <= false_alarms, "p_adjusted": adjusted, "p_value": p_values, "z": z}
    )
    table = pd.concat([table, _movement(study.fitted, study.periods)], axis=1).assign(
        false_alarms=false_alarms
    )
    return {"drift": table.join(pd.DataFrame(map(about, units))).reset_index(names="topic")}


def describe(fitted: Fitted, tables: Tables) -> str:
    table = tables["drift"]
    units = table.apply(describe_units, axis=1)
    usual = units.mode()[0]
    lines = [
        f"The wording of {table['drifts'].sum()} of {len(table)} topics has changed by more than chance, with a "
        f"{table['false_alarms'].iloc[0] * 100:g}% risk of any false alarm, {usual}.",
        "topic  drifts  p (Holm)      z  change",
    ]
    for row in table.to_dict("records"):
        moved = f"{row['early']}: {row['falling']} → {row['late']}: {row['rising']}" if row["drifts"] else ""
        lines.append(
            f"{row['topic']:5}  {'yes' if row['drifts'] else 'no':6}  {row['p_adjusted']:8.3f}  {row['z']:5.1f}  "
            f"{row['change']:6.0%}  {moved}".rstrip()
        )
    for unit, rows in table[units != usual].groupby(units):
        lines.append(f"With another length of life, and {unit}: {', '.join(map(str, rows['topic']))}.")
    return "\n".join(lines)
