"""A topic keeps its subject, is born and dies."""

import copy
from functools import cache

import numpy as np
import pytest

import chronotopics
from chronotopics import TemporalLDA, analysis
from chronotopics.compute import Corpus
from chronotopics.corpus.planted import draw_documents, plant
from chronotopics.corpus.planted_events import PlantedEvent, plant_events
from chronotopics.decompose.windows import merge_closest
from chronotopics.errors import ChronotopicsWarning
from chronotopics.evaluate.echo import echo
from chronotopics.evaluate.recovery import match_topics
from chronotopics.fitting import start
from chronotopics.fitting.idle import idle_settings
from chronotopics.inference.estep import Mixing, TopicTable, infer_gamma
from chronotopics.model.lives import DORMANT_SHARE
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


def outside_life(uses):
    return np.mean([use @ ABSENT[TRUTH.times, subject] / use.sum() for subject, use in enumerate(uses)])


def phantom(model):
    """The part of the mortal subjects' topics that lies outside their lives."""
    return outside_life([topic_of(model, subject)[1] for subject in (0, 1)])


@cache
def phantom_of_the_truth():
    """Subjects share words, so even the planted topics get some text outside their lives."""
    corpus, table = (
        Corpus.from_counts(TRUTH.counts, TRUTH.times),
        TopicTable.of(PERIODS, TRUTH.topics.swapaxes(1, 2)),
    )
    gamma = infer_gamma(corpus, table, Mixing(PERIODS[:1], np.full((1, 8), 1 / 8), discount=0.3))
    return outside_life((gamma / gamma.sum(1, keepdims=True)).T[:2])


@pytest.mark.parametrize("drift", ["auto", "none"])
def test_a_topic_has_little_more_text_outside_its_subjects_life_than_the_true_one(drift):
    assert phantom(fitted(drift)) < 1.5 * phantom_of_the_truth() < 0.08


@pytest.mark.parametrize("settings", [{}, {"drift": "none"}, {"breaks": True}])
def test_the_curve_and_the_dormant_column_follow_the_life(settings):
    model = fitted(**settings)
    dormant = model.table("prevalence").pivot(index="start", columns="topic", values="dormant")
    for subject in (0, 1):
        topic = topic_of(model, subject)[0]
        np.testing.assert_array_equal(dormant[topic], ABSENT[:, subject])
        assert np.abs(model.prevalence_at(PERIODS)[:, topic] - TRUTH.prevalence[:, subject]).mean() < 0.015


def test_no_death_alters_a_share_and_alpha_is_the_prior_of_transform():
    model, topic = fitted(), topic_of(fitted(), 1)[0]
    table = model.table("prevalence").pivot(index="start", columns="topic")
    with pytest.warns(ChronotopicsWarning, match="no known words"):
        prior = model.transform(np.zeros((24, 500), int), times=PERIODS, normalize=False)
    np.testing.assert_allclose(table["alpha"], prior, atol=1e-5)
    tokens = model.transform(TRUTH.counts, times=TRUTH.times, normalize=False) - prior[TRUTH.times]
    counted = np.eye(24)[TRUTH.times].T @ tokens
    np.testing.assert_allclose(table["raw"], counted / counted.sum(1, keepdims=True), atol=1e-4)
    late = model.transform(TRUTH.counts[[TRUTH.mixtures[:, 1].argmax()]], times=[23])
    assert late[0, topic] > 0.8 * TRUTH.mixtures[:, 1].max()  # long after the topic's death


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
    assert absent < DORMANT_SHARE / 8
    assert returned > TRUTH.prevalence[8, 1] / 2


def test_births_and_deaths_are_the_same_in_the_topics_and_the_events():
    topics = fitted().table("topics")
    events = analysis.find_events(fitted(), TRUTH.counts, times=TRUTH.times)
    listed = {(row.kind, row.topic, int(row.period)) for row in events.itertuples()}
    ends = {("birth", topic, int(born)) for topic, born in topics["born"].dropna().items()}
    ends |= {("death", topic, int(last) + 1) for topic, last in topics["died"].dropna().items()}
    assert (
        {("birth", topic_of(fitted(), 0)[0], 14), ("death", topic_of(fitted(), 1)[0], 10)} <= ends <= listed
    )


def test_a_dead_topic_is_forecast_to_stay_dead_and_has_no_coming_words():
    dead, born = (topic_of(fitted(), subject)[0] for subject in (1, 0))
    tables = analysis.ask(fitted(), "forecast")
    assert dead not in set(tables["forecast_words"]["topic"])
    assert born in set(tables["forecast_words"]["topic"])
    coming = tables["forecast"].query("topic == @dead")
    assert coming["share"].max() < DORMANT_SHARE / 8
    assert coming["high"].max() < TRUTH.prevalence[:10, 1].mean() / 3


def test_a_birth_or_a_death_is_not_taken_for_drift():
    still = plant_events(EVENTS, 3000, 500, 6, 24, drift=0, seed=1)
    model = TemporalLDA(6, n_jobs=1).fit(still.counts, times=still.times)
    assert not analysis.drift_test(model, still.counts, times=still.times)["drifts"].any()
    assert analysis.drift_test(fitted(), TRUTH.counts, times=TRUTH.times)["drifts"].all()


def test_the_evaluations_echo_needs_no_labels_to_see_a_topic_that_changes_its_subject():
    truth = plant_events(
        [PlantedEvent("birth", 0, 12), PlantedEvent("death", 1, 12)], 3000, 500, 4, 24, drift=0
    )
    corpus, joined = Corpus.from_counts(truth.counts, truth.times), truth.topics[:, 1:].copy()
    joined[12:, 0] = truth.topics[12:, 0]

    def score(topics):
        mixing = Mixing(PERIODS[:1], np.full((1, topics.shape[1]), 0.1))
        return echo(corpus, TopicTable.of(PERIODS, topics.swapaxes(1, 2)), mixing, topics.shape[1])

    assert score(truth.topics) < 0.02
    lesser = min(truth.prevalence[:, :2].sum(0)) / truth.prevalence[:, :2].sum()
    assert score(joined) > 0.5 * lesser / 3  # one topic in three has its other subject's text


def test_of_two_equally_close_pairs_the_one_that_shares_its_time_is_merged():
    counts = np.array([[9.0, 5, 1, 1, 1, 1], [9, 1, 5, 1, 1, 1], [1, 1, 1, 9, 5, 1], [1, 1, 1, 9, 1, 5]])
    for eras, merged in (([0, 1, 0, 0], [2, 3]), ([0, 0, 0, 1], [0, 1])):
        left = merge_closest(counts, 3, np.ones_like(counts), np.eye(2)[eras])
        assert counts[merged].sum(0).tolist() in left.tolist()


def test_a_start_from_the_commonest_words_finds_the_same_lives(monkeypatch):
    usual = fitted()
    monkeypatch.setattr(start, "SAMPLE_WORDS", 250)
    model = TemporalLDA(8, period=1, n_jobs=1).fit(TRUTH.counts, times=TRUTH.times)
    assert phantom(model) < 1.5 * phantom_of_the_truth()
    assert 0 < np.abs(model.components_ - usual.components_).sum(1).mean() < 0.1


def test_the_prior_is_saved(tmp_path):
    fitted().save(tmp_path / "model")
    counts, times = TRUTH.counts[:200], TRUTH.times[:200]
    again = chronotopics.load(tmp_path / "model")
    np.testing.assert_array_equal(
        again.transform(counts, times=times), fitted().transform(counts, times=times)
    )


@pytest.mark.parametrize("setting", [{"prior_strength": 100.0}, {"prior_mean": "neighbours"}])
def test_algorithm1s_settings_change_its_model_and_warn_in_the_default_one(setting):
    usual, changed = (fitted(refine=False, **each).topics_at(PERIODS) for each in ({}, setting))
    assert match_topics(usual, changed)[1] > 0.01
    with pytest.warns(ChronotopicsWarning, match=f"{next(iter(setting))}=.* has no effect"):
        fitted(**setting)


@pytest.mark.parametrize(
    ("settings", "n_periods", "idle"),
    [
        ({}, 1, set()),
        ({"drift": "none", "kernel": "matern"}, 1, {"drift", "kernel"}),
        ({"refine": False, "max_iter": 3, "prior_strength": 1}, 9, {"max_iter"}),
        ({"prior_strength": 1}, 9, {"prior_strength"}),
        ({"refine_from": "algorithm1", "prior_strength": 1}, 9, set()),
        ({"frame": "per_slice", "prior_mean": "neighbours"}, 9, {"prior_mean"}),
        ({"theta": 1, "method": "stgd"}, 1, set()),
    ],
)
def test_idle_settings_are_named(settings, n_periods, idle):
    assert set(idle_settings(ModelSettings(**settings), n_periods)) == idle


def test_a_word_leads_no_topic_before_its_first_use():
    word = TRUTH.topics[-1, 2].argmax()
    counts = TRUTH.counts.toarray()
    counts[TRUTH.times < 20, word] = 0
    topics = TemporalLDA(8, n_jobs=1).fit(counts, times=TRUTH.times).topics_at([19, 20])
    assert topics[0, :, word].max() < 1.2 / 500 < 10 / 500 < topics[1, :, word].max()
    np.testing.assert_allclose(topics.sum(2), 1, atol=1e-5)


def test_small_corpora_of_a_few_living_topics_seldom_lose_one():
    corpora = [plant(600, 120, 3 + seed % 3, 6, length=40, seed=seed) for seed in range(12)]
    n_lost = 0
    for truth in corpora:
        model = TemporalLDA(truth.topics.shape[1], n_jobs=1).fit(truth.counts, times=truth.times)
        shares = model.prevalence_at(range(6))[:, match_topics(truth.topics, model.topics_at(range(6)))[0]]
        n_lost += ((shares < DORMANT_SHARE / shares.shape[1]) & (truth.prevalence > 0.15)).any()
    assert n_lost <= 1
