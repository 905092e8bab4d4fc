import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chronotopics import ChronotopicsError, TemporalLDA
from chronotopics.analysis import group_differences
from chronotopics.analysis.contrasts import Sources, net_differences
from chronotopics.corpus.planted_events import plant_groups
from chronotopics.evaluate.recovery import match_topics


def asker(effect, in_turns, seed=1):
    corpus, sources, groups = plant_groups(effect, in_turns, seed=seed)
    about = {"times": corpus.times, "groups": sources}
    model = TemporalLDA(5, n_jobs=1).fit(corpus.counts, **about)
    topic = match_topics(corpus.topics.mean(0), model.components_)[0][0]
    return lambda by: group_differences(model, corpus.counts, by=by, **about), corpus, groups, topic


@pytest.mark.parametrize(("in_turns", "basis"), [(False, "within periods"), (True, "across time")])
def test_a_planted_effect_is_found(in_turns, basis):
    ask, _, groups, topic = asker(2.5, in_turns)
    row = ask({"party": groups}).query("group == '1'").iloc[topic]
    assert (row["differs"], row["basis"]) == (True, basis)
    assert 0 < row["low"] < row["difference"] < row["high"]


@pytest.fixture(scope="module")
def confounded():
    return asker(1.0, False)


def test_none_is_found_where_group_and_time_are_merely_confounded(confounded):
    ask, _, groups, _ = confounded
    table = ask(pd.Series(groups, name="party"))
    assert not table["differs"].any()
    assert table["raw_difference"].abs().max() > 2 * table["difference"].abs().max()


def test_groups_that_are_eras_or_tiny_are_not_tested(confounded):
    ask, corpus, _, _ = confounded
    eras = np.where(corpus.times < 10, "early", "late").astype(object)
    eras[0] = None
    table = ask({"era": eras})
    assert table.groupby("group")["basis"].first().to_dict() == {
        "(missing)": "too few sources",
        "early": "confounded with time",
        "late": "confounded with time",
    }
    assert table["difference"].isna().all()
    assert not table["differs"].any()


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("party", "no column 'party'"),
        ((), "No column has"),
        ({"a": [1]}, "one value"),
        ({"a": [1] * 3000}, "the same"),
    ],
)
def test_unusable_columns_are_explained(confounded, by, message):
    with pytest.raises(ChronotopicsError, match=message):
        confounded[0](by)


@settings(max_examples=8)
@given(st.integers(0, 999))
def test_under_a_wild_trend_the_estimate_is_that_of_fixed_period_effects(seed):
    rng, bins = np.random.default_rng(seed), np.repeat(np.arange(12), 20)
    groups = (rng.random(240) < 0.2 + bins / 20).astype(int)
    shares = 10 * rng.standard_normal(12)[bins] + 0.7 * groups + rng.standard_normal(240)
    design = np.column_stack([groups, np.eye(12)[bins]])
    fit, residual, *_ = np.linalg.lstsq(design, shares)
    exact = np.sqrt(residual[0] / 227 * np.linalg.inv(design.T @ design)[0, 0])
    sources = Sources(bins, groups, np.ones(240), shares[:, None], np.arange(12.0))
    estimate, error, _ = net_differences(sources, np.array([[-1.0, 1.0]]), {})
    assert estimate.item() == pytest.approx(fit[0], abs=0.02)
    assert 0.95 * exact < error.item() < 1.3 * exact


@pytest.mark.filterwarnings("error::chronotopics.ChronotopicsWarning")
def test_without_times_the_difference_is_the_raw_one():
    corpus, sources, groups = plant_groups(2.5, False)
    model = TemporalLDA(5, n_jobs=1).fit(corpus.counts)
    table = group_differences(model, corpus.counts, groups=sources, by={"party": groups})
    np.testing.assert_allclose(table["difference"], table["raw_difference"], atol=1e-6)
    assert table["differs"].any()
