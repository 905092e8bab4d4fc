"""Find a model's sudden changes, and refine it again so that it steps at them."""

from dataclasses import replace

import numpy as np

from chronotopics import simd
from chronotopics.errors import ChronotopicsError
from chronotopics.inference.changes import prevalence_changes, wording_changes
from chronotopics.inference.estep import TopicTable
from chronotopics.inference.expected import expected_counts
from chronotopics.inference.history import take_history
from chronotopics.inference.model import TopicModel
from chronotopics.inference.refine import MStep, refinement_mixing
from chronotopics.inference.update import shortest_scale, weighted
from chronotopics.moments.pooled import word_counts
from chronotopics.settings import ModelSettings
from chronotopics.shards import Corpus
from chronotopics.shards.backends import one_blas_thread
from chronotopics.temporal.smoother import Smoother, WordPrior
from chronotopics.temporal.smoothness import Probe
from chronotopics.temporal.steps import Break, step_knots, stepped_prevalence, with_steps

N_PASSES = 4
TUNING_PASSES = (1, 2)  # the first fit chose its smoothness to chase the jumps


def _refined(corpus: Corpus, model: TopicModel, settings: ModelSettings, breaks: list[Break]) -> TopicModel:
    assert model.variances is not None
    documents, n_topics = corpus.documents, model.n_topics
    knots = np.union1d(model.knots, step_knots(breaks, model.periods))
    frequencies = corpus.sum(word_counts) / documents.tokens.sum()
    smoother = Smoother.on(
        knots, documents.periods, documents.tokens, settings.kernel, shortest_scale(settings)
    )
    prior, probe = WordPrior.for_frequencies(frequencies), Probe.for_frequencies(frequencies)
    mstep = MStep(knots, with_steps(smoother, knots, breaks), prior, n_topics, corpus.backend.n_threads)
    table, variances = TopicTable.of(model.knots, model.topics), simd.padded(model.variances, fill=1)
    mixing = refinement_mixing(documents, n_topics, model.alpha0)
    for step in range(N_PASSES):
        sums = expected_counts(corpus, table, mixing, knots, probe.words if step in TUNING_PASSES else None)
        if step in TUNING_PASSES:
            variances = mstep.tune(sums, variances, probe, smoother.scales)
        table = mstep(sums.counts, variances)
    return replace(
        model,
        knots=knots,
        topics=table.probabilities(),
        weights=(sums.period_counts.sum(0) + 1e-9) / (sums.period_counts.sum() + n_topics * 1e-9),
        period_counts=sums.period_counts,
        expected_counts=np.ascontiguousarray(sums.counts[..., :n_topics]),
        variances=variances[:, :n_topics],
    )


@one_blas_thread()
def with_breaks(corpus: Corpus, model: TopicModel, settings: ModelSettings) -> tuple[TopicModel, list[Break]]:
    """Topic ids stay. A model in which nothing sudden is found is returned as it is."""
    if model.variances is None:
        raise ChronotopicsError("`breaks` is part of the refinement. Turn `refine` on, or `breaks` off.")
    corpus = weighted(corpus, settings)
    history = take_history(corpus, model)
    changes = prevalence_changes(history) + wording_changes(history, model)
    breaks = sorted(Break(each.topic, int(history.starts[each.at]), each.in_wording) for each in changes)
    if any(each.in_wording for each in breaks):
        model = _refined(corpus, model, settings, breaks)
    if breaks:
        model = replace(
            model, prevalence=stepped_prevalence(model.periods, model.period_counts, settings.kernel, breaks)
        )
    return model, breaks
