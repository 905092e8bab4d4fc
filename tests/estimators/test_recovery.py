"""The estimators against planted topics."""

import numpy as np
import pytest

from chronotopics import ChronotopicsWarning, TemporalLDA, TensorLDA
from chronotopics.corpus.planted import plant
from chronotopics.evaluate.recovery import match_topics

DRIFTING, SPAN = plant(3000, 400, 4, 20, seed=3), np.arange(20)


def fit(planted=DRIFTING, **options):
    return TemporalLDA(planted.topics.shape[1], **options).fit(planted.counts, times=planted.times)


def error(model, planted=DRIFTING):
    return match_topics(planted.topics, model.topics_at(np.arange(len(planted.topics))))[1]


def test_each_stage_improves_on_the_one_before():
    static = error(TemporalLDA(4).fit(DRIFTING.counts))
    frozen, moments = (error(fit(refine=False, prior_strength=strength)) for strength in (1e9, "auto"))
    refined = error(fit())
    assert refined < 0.9 * moments
    assert moments < 0.97 * frozen
    assert frozen < 0.7 * static
    assert refined < 0.08


def test_prevalence_and_mixtures_follow_the_truth():
    model = fit()
    order = match_topics(DRIFTING.topics, model.topics_at(SPAN))[0]
    assert np.abs(model.prevalence_at(SPAN)[:, order] - DRIFTING.prevalence).sum(1).mean() / 2 < 0.04
    timed, untimed = (
        np.abs(model.transform(DRIFTING.counts, times=times)[:, order] - DRIFTING.mixtures).sum(1).mean() / 2
        for times in (DRIFTING.times, None)
    )
    assert timed < min(0.07, untimed)


def test_no_drift_is_invented():
    still = plant(3000, 400, 4, 20, drift=0)
    assert error(fit(still), still) < 1.1 * error(TemporalLDA(4).fit(still.counts), still)


def test_short_documents():
    short = plant(12_000, 400, 4, 10, length=10)
    assert error(fit(short), short) < 0.1


def test_error_falls_as_the_corpus_grows():
    corpora = [plant(size, 200, 4) for size in (500, 8000)]
    small, large = (
        match_topics(each.topics[0], TensorLDA(4, refine=False).fit(each.counts).components_)[1]
        for each in corpora
    )
    assert large < small / 2.5


def test_alpha_from_the_moments():
    planted = plant(8000, 200, 4, alpha0=2.0)
    model = TensorLDA(4, alpha0=2.0, refine=False).fit(planted.counts)
    order = match_topics(planted.topics[0], model.components_)[0]
    np.testing.assert_allclose(model.alpha_[order], 2 * planted.prevalence[0], atol=0.04)


def test_algorithm_1_as_printed_runs_borrows_and_does_worse():
    thin = plant(400, 200, 4, 8)
    times = np.where(np.arange(400) < 2, 8, thin.times)
    with pytest.warns(ChronotopicsWarning, match="1 of 9 periods cannot support 4 topics"):
        printed = TemporalLDA(4, frame="per_slice", refine=False).fit(thin.counts, times=times)
    np.testing.assert_allclose(printed.topics_at([0, 8]).sum(2), 1, atol=1e-5)
    assert error(printed, thin) > 2 * error(fit(thin, refine=False), thin)


@pytest.mark.parametrize(
    ("base", "option"),
    [
        ({}, {"kernel": "matern"}),
        ({}, {"kernel": "brownian"}),
        ({}, {"length_scale": 3}),
        ({}, {"refine_from": "algorithm1"}),
        ({}, {"period": 4}),
        ({}, {"alpha0": 0.0}),
        ({"refine": False}, {"kernel": "brownian"}),
        ({"refine": False}, {"length_scale": 1}),
        ({"refine": False}, {"prior_mean": "neighbours"}),
    ],
    ids=str,
)
def test_each_option_has_an_effect_and_still_finds_the_topics(base, option):
    usual, changed = fit(**base), fit(**base, **option)
    # An ignored option gives 0. Two starts of refinement rightly end close together.
    assert match_topics(usual.topics_at(SPAN), changed.topics_at(SPAN))[1] > 1e-4
    assert error(changed) < 0.15
