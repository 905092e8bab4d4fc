"""The last stage of a fit: refine the topics, and measure their prevalence."""

from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import SAMPLE_TOKENS, Corpus
from chronotopics.decompose.base import relative_residual, unit_columns
from chronotopics.decompose.stage import Decomposition
from chronotopics.decompose.topics import eigenvalue_weights, mixing_weights
from chronotopics.errors import warn
from chronotopics.fitting.fit import fit_model
from chronotopics.fitting.merging import merged_topics
from chronotopics.fitting.seeded_start import seeded_start
from chronotopics.fitting.start import Start
from chronotopics.inference.estep import Mixing, TopicTable, reordered
from chronotopics.inference.expected import period_topic_counts
from chronotopics.inference.paths import pooled_paths
from chronotopics.inference.refine import refine
from chronotopics.model.topics import Diagnostics, TopicModel, text_shares
from chronotopics.moments.outliers import screening_weights
from chronotopics.moments.pooled import PooledMoments
from chronotopics.moments.whitening import TooManyTopicsError, word_scale
from chronotopics.settings import MAX_TOPICS, ModelSettings
from chronotopics.temporal.lifetimes import alive_at
from chronotopics.temporal.prevalence import smooth_prevalence
from chronotopics.temporal.shared_frame import TopicPaths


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


def _merged_start(corpus: Corpus, start: TopicPaths, settings: ModelSettings) -> TopicPaths:
    """`corpus` has its weights already. The surplus fit takes only settings that the workflow's stage is given."""
    shared = settings.model_dump(include={"alpha0", "kernel", "length_scale"})
    surplus = ModelSettings(
        n_topics=min(2 * settings.n_topics, MAX_TOPICS), robust=False, drift="free", **shared
    )
    try:
        model = fit_model(corpus.sample(SAMPLE_TOKENS), surplus)
    except TooManyTopicsError:
        warn(f"The corpus does not support {surplus.n_topics} topics to merge, so the usual start was taken.")
        return start
    return TopicPaths(start.knots[:1], merged_topics(model, start.topics.mean(0))[None])


def finish(
    corpus: Corpus,
    settings: ModelSettings,
    pooled: PooledMoments,
    decomposition: Decomposition,
    paths: TopicPaths | None = None,
    windows: Start | None = None,
    **traced: Decomposition,
) -> TopicModel:
    """Refine if asked, measure prevalence, and number the topics from the most to the least used.

    The `traced` decompositions only lend their iterations.
    """
    decompositions = list(({decomposition.method: decomposition} | traced).values())
    corpus, n_topics = corpus.replace(weights=pooled.weights), settings.n_topics
    curves = {} if paths is None else {"algorithm1": paths.objective}
    start = paths or pooled_paths(pooled, decomposition)
    periods, period_documents = np.unique(corpus.documents.periods, return_counts=True)
    if start.note:
        warn(start.note)
    expected = variances = alive = courses = None
    if settings.refine:
        if settings.refine_from == "merged":
            # To the leverage cap, a small topic's documents look like freaks, so only the other weights apply.
            corpus = corpus.replace(weights=np.maximum(pooled.weights, screening_weights(corpus)))
            start = _merged_start(corpus, start, settings)
        elif windows is not None and len(periods) > 1:
            corpus, courses = corpus.replace(weights=windows.weights), windows.courses
            start, curves["algorithm1"] = TopicPaths(start.knots, windows.topics[None]), courses.objective
        if settings.seeds:
            topics, places = seeded_start(corpus, start.topics, pooled.mean, settings.seeds)
            start = TopicPaths(start.knots, topics)
            decompositions[0] = replace(decomposition, vectors=decomposition.vectors[:, places])
            courses = courses and courses.reordered(places, n_flat=len(settings.seeds))
        refined = refine(corpus, start.knots, start.topics, pooled.mean, settings, courses)
        counts, curves["refinement"] = refined.sums.period_counts, np.array(refined.changes)
        weights = text_shares(counts)
        seeded = np.arange(n_topics) < len(settings.seed_columns)
        order = np.argsort(np.where(seeded, -np.inf, -weights), kind="stable")
        alive = None if refined.alive is None else refined.alive[:, order]
        n_threads = corpus.backend.n_threads
        knots, topics = refined.table.knots, refined.table.probabilities(order, n_threads, overwrite=True)
        expected, variances = (
            reordered(refined.sums.counts, order, 1.0, n_threads, overwrite=True),
            refined.variances[:, order],
        )
    else:
        if len(periods) == 1:
            if settings.plain:
                weights = eigenvalue_weights(decomposition.vectors)
            else:
                weights = mixing_weights(start.topics[0].T, pooled.mean, word_scale(pooled.mean))
            counts = corpus.documents.tokens.sum() * weights[None]
        else:
            mixing = Mixing(periods[:1], np.full((1, n_topics), settings.alpha0 / n_topics))
            counts = period_topic_counts(corpus, TopicTable.of(start.knots, start.topics), mixing)
            weights = counts.sum(0) / counts.sum()
        order = np.argsort(-weights, kind="stable")
        knots, topics = start.knots, np.take(start.topics, order, axis=2).astype(np.float32)
    counts, span = counts[:, order], np.arange(periods[0], periods[-1] + 1)
    prevalence = smooth_prevalence(periods, counts, span, settings.kernel, alive)
    diagnostics = _diagnostics(pooled, decompositions, order, curves, start.note)
    return TopicModel(
        knots,
        topics,
        settings.alpha0,
        weights[order],
        periods,
        period_documents,
        counts,
        prevalence,
        expected,
        variances,
        diagnostics,
        None if alive is None else alive_at(alive, periods, span),
    )
