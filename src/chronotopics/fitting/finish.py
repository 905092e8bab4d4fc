"""The last stage of a fit: refine the topics, and measure their prevalence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Corpus
from chronotopics.decompose.base import relative_residual, unit_columns
from chronotopics.decompose.stage import Decomposition
from chronotopics.decompose.topics import eigenvalue_weights, mixing_weights
from chronotopics.errors import warn
from chronotopics.fitting.seeded_start import seeded_start
from chronotopics.fitting.start import Start
from chronotopics.inference.background import background_strength
from chronotopics.inference.em import EM
from chronotopics.inference.estep import Mixing, TopicTable, reordered
from chronotopics.inference.expected import period_topic_counts
from chronotopics.inference.paths import pooled_paths
from chronotopics.inference.prior import alpha_of
from chronotopics.inference.refine import refine
from chronotopics.model.topics import Diagnostics, TopicModel, text_shares
from chronotopics.moments.pooled import PooledMoments
from chronotopics.moments.whitening import word_scale
from chronotopics.settings import ModelSettings
from chronotopics.temporal.prevalence import find_steps, smooth_prevalence
from chronotopics.temporal.shared_frame import TopicPaths
from chronotopics.threads import release_freed_memory


def _diagnostics(
    pooled: PooledMoments,
    decompositions: list[Decomposition],
    order: Ints,
    curves: dict[str, Floats],
    note: str,
) -> Diagnostics:
    reference = decompositions[0].vectors[:, order]
    iterates, traces = {}, {}
    for each in decompositions:
        matched = linear_sum_assignment(
            unit_columns(reference).T @ unit_columns(each.vectors), maximize=True
        )[1]
        iterates[each.method] = each.iterates[..., matched].astype(np.float32)
        residuals = [relative_residual(pooled.tensor, vectors) for vectors in each.iterates]
        traces[each.method] = np.column_stack([each.iterations, residuals])
    traces |= {
        name: np.column_stack([np.arange(len(curve)), curve]) for name, curve in curves.items() if len(curve)
    }
    colouring = pooled.whitening.colouring.astype(np.float32)
    columns = colouring @ reference.astype(np.float32)
    positive = columns.sum(where=columns > 0, dtype=float)
    return Diagnostics(
        pooled.whitening.spectrum,
        relative_residual(pooled.tensor, reference),
        float(abs(columns.sum(where=columns < 0, dtype=float)) / max(positive, 1e-300)),
        colouring,
        iterates,
        traces,
        [note] if note else [],
    )


def _refined(
    corpus: Corpus, settings: ModelSettings, pooled: PooledMoments, paths: TopicPaths, start: Start | None
) -> tuple[EM, Ints]:
    """From the `start`, or else from `paths`. Also gives the place in those that each topic began from."""
    if start is None:
        strength = background_strength(paths.topics.mean(0)) if settings.has_background else 0.0
        weights, knots, topics = pooled.weights, paths.knots, paths.topics
    else:
        weights, knots, topics, strength = (
            start.weights,
            paths.knots[:1],
            start.topics[None],
            start.strength,
        )
    corpus = corpus.replace(weights=weights)
    places: Ints = np.arange(settings.n_topics)
    if settings.seeds:
        topics, places = seeded_start(corpus, topics, pooled.mean, settings.seeds)
    return refine(corpus, knots, topics, pooled.mean, settings, strength), places


def _moment_tokens(
    corpus: Corpus,
    settings: ModelSettings,
    pooled: PooledMoments,
    decomposition: Decomposition,
    paths: TopicPaths,
) -> Floats:
    """Each period's tokens by topic, without refinement. A static model takes its shares from the moments too."""
    if np.ptp(corpus.documents.periods):
        even = Mixing(paths.knots[:1], np.full((1, settings.n_topics), settings.alpha0 / settings.n_topics))
        return period_topic_counts(corpus, TopicTable.of(paths.knots, paths.topics), even)
    if settings.plain:
        weights = eigenvalue_weights(decomposition.vectors)
    else:
        weights = mixing_weights(paths.topics[0].T, pooled.mean, word_scale(pooled.mean))
    return np.asarray(corpus.documents.lengths.sum() * weights[None])


def finish(
    corpus: Corpus,
    settings: ModelSettings,
    pooled: PooledMoments,
    decomposition: Decomposition,
    paths: TopicPaths | None = None,
    start: Start | None = None,
    traces: Sequence[Decomposition] = (),
) -> TopicModel:
    """Refine if asked, count and draw each topic's share, and number the topics from the most to the least used.

    The `traces` only lend their iterations.
    """
    n_topics, n_threads = settings.n_topics, corpus.backend.n_threads
    curves = {} if paths is None else {"algorithm1": paths.objective}
    paths = paths or pooled_paths(pooled, decomposition)
    if paths.note:
        warn(paths.note)
    if settings.refine:
        em, places = _refined(corpus, settings, pooled, paths, start)
        release_freed_memory()
        decomposition = replace(decomposition, vectors=decomposition.vectors[:, places])
        tokens, curves["refinement"] = period_topic_counts(corpus, em.table, em.mixing), np.array(em.changes)
    else:
        tokens = _moment_tokens(corpus, settings, pooled, decomposition, paths)
    seeded = np.arange(n_topics) < len(settings.seed_columns)
    order = np.argsort(np.where(seeded, -np.inf, -tokens.sum(0)[:n_topics]), kind="stable")
    every = np.r_[order, n_topics : tokens.shape[1]]
    periods, n_documents = np.unique(corpus.documents.periods, return_counts=True)
    span = np.arange(periods[0], periods[-1] + 1)
    steps = find_steps(periods, tokens[:, order], n_documents, n_threads=n_threads)
    prevalence = smooth_prevalence(periods, tokens[:, order], n_documents, span, settings.kernel, steps)
    if settings.refine:
        knots, wording = em.table.knots, em.table.probabilities(every, n_threads, overwrite=True)
        mixing = em.mixing.regrouped(np.eye(len(every))[:, every])
        expected = reordered(em.sums.counts, every, 1.0, n_threads, overwrite=True)
        carried: tuple[Floats | None, ...] = expected, em.sums.period_draws[:, order], em.variances[:, every]
    else:
        knots, wording = paths.knots, np.take(paths.topics, order, axis=2).astype(np.float32)
        mixing, carried = Mixing(span, alpha_of(prevalence, settings.alpha0)), (None, None, None)
    others = [each for each in traces if each.method != decomposition.method]
    return TopicModel(
        knots=knots,
        wording=wording,
        mixing=mixing,
        alpha0=settings.alpha0,
        weights=text_shares(tokens[:, order]),
        periods=periods,
        period_documents=n_documents,
        period_tokens=tokens[:, every],
        prevalence=prevalence,
        expected_counts=carried[0],
        draws=carried[1],
        variances=carried[2],
        background_strength=em.background_strength if settings.refine else 0.0,
        diagnostics=_diagnostics(pooled, [decomposition, *others], order, curves, paths.note),
    )
