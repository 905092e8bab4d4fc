from dataclasses import replace

import numpy as np
import pytest

from chronotopics import TemporalLDA, TensorLDA
from chronotopics.corpus.planted import plant
from chronotopics.evaluate.recovery import match_topics
from chronotopics.model.pace import half_lives


@pytest.fixture(scope="module")
def planted():
    return plant(3000, 400, 4, 20, drift=np.array([0, 1, 0, 0.5]))


def test_a_topic_that_sheds_half_its_wording_every_six_periods(planted):
    model = TemporalLDA(4).fit(planted.counts, times=planted.times)._state.model
    # Each period's new word takes a share, and the older ones shrink in proportion.
    kept, wording = 0.5 ** (1 / 6), [np.eye(400)[0]]
    for period in range(1, 20):
        wording.append(kept * wording[-1] + (1 - kept) * np.eye(400)[period])
    decaying = replace(
        model, knots=np.arange(20), wording=np.repeat(np.array(wording)[:, :, None], 4, axis=2)
    )
    assert half_lives(decaying) == pytest.approx(6)


def test_half_lives_rank_the_topics_by_their_drift(planted):
    model = TemporalLDA(4).fit(planted.counts, times=planted.times)
    order = match_topics(planted.topics, model.topics_at(np.arange(20)))[0]
    still, fast, other_still, slow = model.table("topics")["half_life"][order]
    assert fast < slow < min(still, other_still) / 2


def test_half_lives_are_in_the_units_of_the_corpus(planted):
    def table(times, period):
        return TemporalLDA(4, period=period).fit(planted.counts, times=times).table("topics")

    years = table(1900 + planted.times, "year")
    assert set(years["half_life_unit"]) == {"years"}
    for times, period, size, unit in (
        (1800 + 10 * planted.times, "decade", 10, "years"),
        (planted.times / 2, 0.5, 0.5, "units"),
        (np.datetime64("2020-01") + planted.times, "month", 1, "months"),
    ):
        other = table(times, period)
        assert set(other["half_life_unit"]) == {unit}
        assert other["half_life"].to_numpy() == pytest.approx(size * years["half_life"].to_numpy(), rel=0.01)


def test_a_static_model_has_no_half_life(planted):
    assert TensorLDA(4).fit(planted.counts).table("topics")["half_life"].isna().all()
