import numpy as np
import pytest

from chronotopics import ChronotopicsWarning, TemporalLDA, load
from chronotopics.corpus.planted_events import PlantedEvent, plant_events


def test_an_update_adds_the_topic_that_a_batch_calls_for_and_old_ids_stay(tmp_path):
    planted = plant_events([PlantedEvent("birth", 3, 10)], 3000, 300, 4, 12, drift=0.2)
    old = planted.times < 10
    model = TemporalLDA(3, period=1).fit(planted.counts[old], times=planted.times[old])
    before, shares = model.topics_at([4])[0], model.prevalence_at([4])[0]
    with pytest.warns(ChronotopicsWarning, match="added as topic 3"):
        model.update(planted.counts[~old], times=planted.times[~old]).save(tmp_path / "model")
    model = load(tmp_path / "model")
    assert np.abs(model.topics_at([4])[0, :3] - before).sum(1).max() < 0.1
    np.testing.assert_allclose(model.prevalence_at([4])[0], [*shares, 0], atol=0.02)
    assert np.abs(model.topics_at([11])[0, 3] - planted.topics[11, 3]).sum() < 0.4
    assert model.prevalence_at([11])[0, 3] == pytest.approx(planted.prevalence[11, 3], abs=0.06)
    assert model.table("topics")["born"][3] == "10"
