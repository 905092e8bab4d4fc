"""A topic keeps its subject, is born and dies."""

import copy
from functools import cache

import numpy as np
import pytest

import chronotopics
from chronotopics import TemporalLDA
from chronotopics.corpus.planted import draw_documents
from chronotopics.corpus.planted_events import PlantedEvent, plant_events
from chronotopics.errors import ChronotopicsWarning
from chronotopics.fitting.idle import idle_settings
from chronotopics.settings import ModelSettings

EVENTS = [PlantedEvent("birth", 0, 14), PlantedEvent("death", 1, 10)]
TRUTH, PERIODS = plant_events(EVENTS, 3000, 500, 8, 24, drift=1, seed=0), np.arange(24)
ABSENT = TRUTH.prevalence < 1e-6


@cache
def fitted(drift="auto", **settings):
    return TemporalLDA(8, drift=drift, period=1, n_jobs=1, **settings).fit(TRUTH.counts, times=TRUTH.times)


def topic_of(model, subject):
    mixtures = model.transform(TRUTH.counts, times=TRUTH.times)
    topic = (TRUTH.mixtures[:, subject] @ mixtures).argmax()
    return topic, mixtures[:, topic]


def phantom(model):
    """The part of the mortal subjects' topics that lies outside their lives."""
    uses = [topic_of(model, subject)[1] for subject in (0, 1)]
    return np.mean([use @ ABSENT[TRUTH.times, subject] / use.sum() for subject, use in enumerate(uses)])


def test_a_topic_has_no_text_outside_its_subjects_life_unless_drift_is_free():
    assert phantom(fitted()) < 0.03
    assert phantom(fitted("none")) < 0.03
    assert phantom(fitted("free")) > 0.2


@pytest.mark.parametrize("settings", [{}, {"drift": "none"}, {"breaks": True}])
def test_the_curve_and_the_dormant_column_follow_the_life(settings):
    model = fitted(**settings)
    dormant = model.table("prevalence").pivot(index="start", columns="topic", values="dormant")
    for subject in (0, 1):
        topic = topic_of(model, subject)[0]
        np.testing.assert_array_equal(dormant[topic], ABSENT[:, subject])
        assert model.prevalence_at(PERIODS)[ABSENT[:, subject], topic].max() < 1e-4


def test_wording_moves_unless_drift_is_none_even_after_an_update():
    assert np.ptp(fitted().topics_at(PERIODS), axis=0).sum(1).mean() > 0.05
    still = copy.deepcopy(fitted("none"))
    batch = plant_events(EVENTS, 200, 500, 8, 24, drift=1, seed=0)
    still.update(batch.counts[batch.times > 14], times=batch.times[batch.times > 14] + 9)
    assert np.ptp(still.topics_at(np.arange(30)), axis=0).max() < 1e-7


def test_an_update_revives_a_topic_only_if_its_subject_returns():
    model, topic = copy.deepcopy(fitted()), topic_of(fitted(), 1)[0]
    wording, rng = TRUTH.topics[-1:].copy(), np.random.default_rng(0)
    wording[0, 1] = TRUTH.topics[9, 1]
    for like, period in ((23, 24), (8, 25)):
        batch = draw_documents(
            wording, TRUTH.prevalence[[like]], np.zeros(150, int), np.full(150, 80), 1, rng
        )
        model.update(batch.counts, times=batch.times + period)
    absent, returned = model.prevalence_at([24, 25])[:, topic]
    assert model.n_topics_ == 8
    assert absent < 1e-4
    assert returned > TRUTH.prevalence[8, 1] / 2


def test_lifetimes_are_saved(tmp_path):
    fitted().save(tmp_path / "model")
    counts, times = TRUTH.counts[:200], TRUTH.times[:200]
    again = chronotopics.load(tmp_path / "model")
    np.testing.assert_array_equal(
        again.transform(counts, times=times), fitted().transform(counts, times=times)
    )


@pytest.mark.parametrize("setting", [{"prior_strength": 100.0}, {"prior_mean": "neighbours"}])
def test_algorithm1s_settings_change_the_default_model_and_warn_where_they_cannot(setting):
    assert np.abs(fitted(**setting).components_ - fitted().components_).max() > 1e-6
    with pytest.warns(ChronotopicsWarning, match=f"{next(iter(setting))}=.* has no effect"):
        fitted("free", **setting)


@pytest.mark.parametrize(
    ("settings", "n_periods", "idle"),
    [
        ({}, 1, set()),
        ({"drift": "none", "kernel": "matern"}, 1, {"drift", "kernel"}),
        ({"refine": False, "max_iter": 3, "prior_strength": 1}, 9, {"max_iter"}),
        ({"refine_from": "merged", "prior_strength": 1}, 9, {"prior_strength"}),
        ({"frame": "per_slice", "prior_mean": "neighbours"}, 9, {"prior_mean"}),
        ({"theta": 1, "method": "stgd"}, 1, set()),
    ],
)
def test_idle_settings_are_named(settings, n_periods, idle):
    assert set(idle_settings(ModelSettings(**settings), n_periods)) == idle
