import numpy as np
import pytest
import scipy.sparse as sp

import chronotopics
from chronotopics import ChronotopicsError, ChronotopicsWarning, TemporalLDA, TensorLDA, analysis
from chronotopics.compute import Corpus
from chronotopics.corpus.planted import plant
from chronotopics.corpus.planted_events import PlantedEvent, plant_events
from chronotopics.fitting import n_topics
from chronotopics.fitting.spectrum import Spectrum, window_sums
from chronotopics.moments.second import EmpiricalSecondMoment
from chronotopics.settings import ModelSettings


@pytest.mark.parametrize("true", [2, 5, 12, 20])
def test_the_gap_survives_drift(true):
    planted = plant(4000, 800, true, 30, seed=true)
    tables = n_topics.choose(Corpus.from_counts(planted.counts, planted.times), ModelSettings())
    assert tables["n_topics"].iloc[0][["n_topics", "basis", "stands_out"]].tolist() == [
        true,
        "spectrum",
        True,
    ]
    assert tables["n_topics_sweep"].empty


@pytest.mark.parametrize("changes", [[("birth", 20)], [("birth", 20), ("death", 15), ("birth", 30)]])
def test_topics_that_are_born_or_die_are_counted(changes):
    events = [PlantedEvent(kind, topic, period) for topic, (kind, period) in enumerate(changes)]
    planted = plant_events(events, 4000, 800, 6, 40, drift=1.0)
    choice = n_topics.choose(Corpus.from_counts(planted.counts, planted.times), ModelSettings())["n_topics"]
    assert choice["n_topics"][0] == 6
    assert "born or die there are 6" in choice["verdict"][0]


def test_a_window_has_the_second_moment_of_its_own_documents():
    planted = plant(400, 60, 3, 4)
    corpus, basis = Corpus.from_counts(planted.counts, planted.times), np.eye(60)[:, :8]
    mass, mean, pair = (sums[1] for sums in corpus.sum(window_sums, basis, np.array([2])))
    late = EmpiricalSecondMoment.of(corpus.subset(corpus.documents.periods >= 2), 1.0)
    assert 2 * pair / mass - np.outer(mean, mean) / mass**2 == pytest.approx(basis.T @ (late @ basis))


def test_a_gap_with_a_distant_rival_is_not_clear():
    assert Spectrum(np.array([99, 9, 8, 7, 2, 1.9, 1.8, 1.7])).is_clear
    assert not Spectrum(np.array([99, 9, 8, 4, 3.9, 3.8, 3.7, 1.8])).is_clear
    assert not Spectrum(1 / np.arange(2.0, 30)).is_clear


def test_auto_fits_as_the_number_would_and_keeps_its_reasons(tmp_path):
    planted = plant(1500, 300, 4, 10)
    model = TemporalLDA("auto").fit(planted.counts, times=planted.times)
    assert (model.n_topics, model.n_topics_) == ("auto", 4)
    assert np.array_equal(
        model.components_, TemporalLDA(4).fit(planted.counts, times=planted.times).components_
    )
    model.save(tmp_path)
    assert (
        "clear gap after 4"
        in analysis.number_of_topics(chronotopics.load(tmp_path))["n_topics"]["verdict"][0]
    )
    (axes,) = analysis.plot_number_of_topics(tmp_path).axes
    assert axes.lines[1].get_xdata()[0] == 4


def test_without_a_gap_the_sweep_finds_the_number(monkeypatch):
    monkeypatch.setattr(Spectrum, "is_clear", False)
    monkeypatch.setattr(n_topics, "HINT", np.inf)
    monkeypatch.setattr(n_topics, "CANDIDATES", (2, 6, 16))
    model = TensorLDA("auto").fit(plant(600, 600, 4, length=50, seed=1).counts)
    assert model.table("n_topics").iloc[0][["n_topics", "basis"]].tolist() == [4, "held-out fit"]
    assert len(analysis.plot_number_of_topics(model).axes) == 4


def test_noise_is_one_topic():
    assert (
        TensorLDA("auto").fit(sp.csr_array(np.random.default_rng(0).poisson(0.2, (150, 200)))).n_topics_ == 1
    )


def test_it_says_when_no_number_stands_out():
    """Far more topics than so few documents can show."""
    with pytest.warns(ChronotopicsWarning, match="No number of topics stands out"):
        model = TensorLDA("auto").fit(plant(150, 400, 60).counts)
    assert not model.table("n_topics")["stands_out"][0]


def test_a_handful_of_documents_is_refused():
    with pytest.raises(ChronotopicsError, match="Give the number yourself"):
        TensorLDA("auto").fit(plant(8, 50, 2).counts)
