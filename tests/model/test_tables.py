import numpy as np
import pytest
import scipy.sparse as sp

from chronotopics import TemporalLDA, load
from chronotopics.corpus.planted import plant
from chronotopics.corpus.planted_events import PlantedEvent, plant_events


@pytest.mark.parametrize("relevance", [1.0, 0.3])
def test_no_word_is_listed_before_its_first_use(relevance, tmp_path):
    planted = plant(3000, 80, 3, 120, length=30)
    new_word = (
        6 * (planted.times >= 61) * (planted.counts[:, [planted.topics[0, 0].argmax()]].toarray().T > 0)
    )
    counts = sp.hstack([planted.counts, sp.csr_array(new_word.T)], format="csr")
    TemporalLDA(3, period=1).fit(counts, times=planted.times).save(tmp_path / "model")
    model = load(tmp_path / "model")
    listed = model.top_words(10, times=np.arange(120), relevance=relevance)
    assert len(listed) > 0.99 * 120 * 3 * 10
    assert listed.query("word == 'word_80'")["period"].astype(int).min() == 61


def test_a_lifetime_is_where_the_topic_is_not_dormant():
    planted = plant_events([PlantedEvent("birth", 0, 8), PlantedEvent("death", 1, 14)], 3000, 200, 4, 20)
    model = TemporalLDA(4, period=1).fit(planted.counts, times=planted.times)
    topics, awake = (
        model.table("topics"),
        model.table("prevalence").query("~dormant").groupby("topic")["period"],
    )
    assert topics["born"].fillna("0").tolist() == awake.first().tolist()
    assert topics["died"].fillna("19").tolist() == awake.last().tolist()
    assert topics["born"].dropna().astype(int).tolist() == [pytest.approx(8, abs=1)]
    assert topics["died"].dropna().astype(int).tolist() == [pytest.approx(13, abs=1)]
