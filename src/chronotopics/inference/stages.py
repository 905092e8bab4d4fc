"""The last stage of a fit, and all stages in a row. The estimators, the command and the rules share them."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from chronotopics.arrays import Floats, Ints
from chronotopics.decompose.base import relative_residual, unit_columns
from chronotopics.decompose.stage import Decomposition, decompose
from chronotopics.decompose.topics import mixing_weights
from chronotopics.errors import warn
from chronotopics.inference.estep import Mixing, TopicTable, reordered
from chronotopics.inference.expected import period_topic_counts
from chronotopics.inference.merging import merged_topics
from chronotopics.inference.model import Diagnostics, TopicModel
from chronotopics.inference.paths import pooled_paths, shared_frame_paths
from chronotopics.inference.refine import refine
from chronotopics.moments.outliers import screening_weights
from chronotopics.moments.pooled import PooledMoments
from chronotopics.moments.stages import take_moments, take_slice_moments
from chronotopics.moments.whitening import TooManyTopicsError, word_scale
from chronotopics.settings import MAX_TOPICS, ModelSettings
from chronotopics.shards import SAMPLE_TOKENS, Corpus
from chronotopics.shards.backends import one_blas_thread
from chronotopics.temporal.per_slice import fit_separate_slices, tie_slices
from chronotopics.temporal.prevalence import smooth_prevalence
from chronotopics.temporal.shared_frame import TopicPaths


def runs_algorithm1(settings: ModelSettings) -> bool:
    """Whether the model is built on Algorithm 1's paths, and not on the pooled topics."""
    return not settings.refine or settings.refine_from == "algorithm1" or settings.frame == "per_slice"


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
    columns = pooled.whitening.colouring @ reference
    return Diagnostics(
        pooled.whitening.spectrum,
        relative_residual(pooled.tensor, reference),
        float(np.maximum(-columns, 0).sum() / max(np.maximum(columns, 0).sum(), 1e-300)),
        pooled.whitening.colouring.astype(np.float32),
        iterates,
        traces,
        [note] if note else [],
    )


def _merged_start(corpus: Corpus, start: TopicPaths, settings: ModelSettings) -> TopicPaths:
    """`corpus` has its weights already. The surplus fit takes only settings that the workflow's stage is given."""
    shared = settings.model_dump(include={"alpha0", "kernel", "length_scale"})
    surplus = ModelSettings(n_topics=min(2 * settings.n_topics, MAX_TOPICS), robust=False, **shared)
    try:
        model = fit_model(corpus.sample(SAMPLE_TOKENS), surplus)
    except TooManyTopicsError:
        warn(f"The corpus does not support {surplus.n_topics} topics to merge, so the usual start was taken.")
        return start
    return TopicPaths(start.knots[:1], merged_topics(model, start.topics.mean(0))[None])


def finish(
    corpus: Corpus,
    pooled: PooledMoments,
    decompositions: list[Decomposition],
    paths: TopicPaths | None,
    settings: ModelSettings,
) -> TopicModel:
    """Refine if asked, measure prevalence, and number the topics from the most to the least used.

    The first decomposition is the model's; the others, and unused `paths`, only lend their traces.
    """
    corpus, n_topics = corpus.replace(weights=pooled.weights), settings.n_topics
    curves = {} if paths is None else {"algorithm1": paths.objective}
    start = (
        paths if paths is not None and runs_algorithm1(settings) else pooled_paths(pooled, decompositions[0])
    )
    periods, period_documents = np.unique(corpus.documents.periods, return_counts=True)
    if start.note:
        warn(start.note)
    expected = variances = None
    if settings.refine:
        if settings.refine_from == "merged":
            # To the leverage cap, a small topic's documents look like freaks, so only the other weights apply.
            corpus = corpus.replace(weights=np.maximum(pooled.weights, screening_weights(corpus)))
            start = _merged_start(corpus, start, settings)
        shortest = 0 if settings.length_scale == "auto" else settings.length_scale
        refined = refine(
            corpus,
            start.knots,
            start.topics,
            pooled.mean,
            settings.alpha0,
            kernel=settings.kernel,
            shortest=shortest,
        )
        counts, curves["refinement"] = refined.sums.period_counts, refined.changes
        weights = (counts.sum(0) + 1e-9) / (counts.sum() + n_topics * 1e-9)
        order = np.argsort(-weights, kind="stable")
        n_threads = corpus.backend.n_threads
        knots, topics = refined.table.knots, refined.table.probabilities(order, n_threads)
        expected, variances = (
            reordered(refined.sums.counts, order, 1.0, n_threads),
            refined.variances[:, order],
        )
    else:
        if len(periods) == 1:
            weights = mixing_weights(start.topics[0].T, pooled.mean, word_scale(pooled.mean))
            counts = corpus.documents.tokens.sum() * weights[None]
        else:
            mixing = Mixing(periods[:1], np.full((1, n_topics), settings.alpha0 / n_topics))
            counts = period_topic_counts(corpus, TopicTable.of(start.knots, start.topics), mixing)
            weights = counts.sum(0) / counts.sum()
        order = np.argsort(-weights, kind="stable")
        knots, topics = start.knots, np.take(start.topics, order, axis=2).astype(np.float32)
    counts = counts[:, order]
    prevalence = smooth_prevalence(periods, counts, np.arange(periods[0], periods[-1] + 1), settings.kernel)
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
    )


@one_blas_thread()
def fit_model(corpus: Corpus, settings: ModelSettings, also_trace: tuple[str, ...] = ()) -> TopicModel:
    """Every stage in turn. The methods in `also_trace` run only so that their iterations can be shown."""
    pooled = take_moments(corpus, settings)
    methods = dict.fromkeys([settings.method, *also_trace])
    decompositions = [
        decompose(corpus, pooled, settings.model_copy(update={"method": each})) for each in methods
    ]
    paths = None
    if np.ptp(corpus.documents.periods) and runs_algorithm1(settings):
        if settings.frame == "per_slice":
            weighted = corpus.replace(weights=pooled.weights)
            paths = tie_slices(fit_separate_slices(weighted, settings), settings)
        else:
            paths = shared_frame_paths(
                corpus, pooled, take_slice_moments(corpus, pooled), decompositions[0], settings
            )
    return finish(corpus, pooled, decompositions, paths, settings)
