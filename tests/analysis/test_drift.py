import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chronotopics import ChronotopicsError, TemporalLDA, TensorLDA, analysis
from chronotopics.analysis.multiple import holm
from chronotopics.analysis.planted_sources import plant_sources
from chronotopics.corpus.planted import plant
from chronotopics.evaluate.recovery import match_topics


def verdicts(planted, groups=None, cluster=None):
    """The table, in the planted topics' order."""
    n_periods, n_topics, _ = planted.topics.shape
    model = TemporalLDA(n_topics).fit(planted.counts, times=planted.times, groups=groups)
    table = analysis.drift_test(model, planted.counts, times=planted.times, groups=groups, cluster=cluster)
    return table.iloc[match_topics(planted.topics, model.topics_at(np.arange(n_periods)))[0]]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_rejects_what_the_stepwise_rule_does(p_values):
    rejected = 0
    for rank, p_value in enumerate(sorted(p_values)):
        if p_value * (len(p_values) - rank) > 0.3:
            break
        rejected += 1
    adjusted = holm(np.array(p_values))
    assert sorted(np.array(p_values)[adjusted <= 0.3]) == sorted(p_values)[:rejected]


def test_moving_prevalence_and_the_habits_of_sources_are_not_drift():
    tables = [verdicts(*plant_sources(40, 1500, 300, 4, 20, drift=0, sway=1, seed=seed)) for seed in range(8)]
    assert sum(table["drifts"].any() for table in tables) <= 1
    assert abs(np.mean([table["z"] for table in tables])) < 0.6


def test_pieces_taken_for_independent_documents_do_raise_false_alarms():
    planted, _ = plant_sources(40, 1500, 300, 4, 20, drift=0, sway=1, seed=0)
    assert verdicts(planted, cluster="source_id")["drifts"].any()


def test_slight_drift_is_found():
    assert verdicts(*plant_sources(40, 2000, 300, 4, 20, drift=0.3, seed=1))["drifts"].all()


def test_a_still_topic_is_not_blamed_for_its_neighbours():
    planted = plant(3000, 400, 4, 20, drift=np.array([0, 1, 0, 1]), seed=2)
    table = verdicts(planted)
    assert table["drifts"].tolist() == [False, True, False, True]
    row = table.iloc[1]
    early, late = planted.topics[[int(row["early"]), int(row["late"])], 1]
    assert row["change"] == pytest.approx(np.abs(late - early).sum() / 2, abs=0.08)
    for words, sign in ((row["rising"], 1), (row["falling"], -1)):
        assert (np.sign(late - early)[[int(word[5:]) for word in words.split()]] == sign).all()


def test_two_periods_are_enough():
    planted = plant(1500, 300, 3, 2, drift=0.5, seed=3)
    assert verdicts(planted)["drifts"].all()


def test_a_static_model_has_no_drift_to_test():
    counts = plant(300, 100, 3).counts
    with pytest.raises(ChronotopicsError, match="single period"):
        analysis.drift_test(TensorLDA(3).fit(counts), counts)
