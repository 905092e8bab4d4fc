import re
import warnings
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp

from chronotopics import ChronotopicsWarning, TemporalLDA
from chronotopics.compute import Corpus
from chronotopics.corpus.planted import plant
from chronotopics.fitting import cautions
from chronotopics.fitting.estimate import announce
from chronotopics.model import tables

PLANTED = plant(900, 120, 3, 6, length=40)


@pytest.fixture(scope="module")
def fitted():
    with warnings.catch_warnings(action="error", category=ChronotopicsWarning):
        return TemporalLDA(3).fit(PLANTED.counts, times=PLANTED.times)._state


@pytest.mark.parametrize(
    ("times", "message"), [(np.arange(120) % 2, "only two periods"), (np.arange(120) // 3, "too thin")]
)
def test_data_too_thin_to_show_change_is_warned_of(times, message):
    with pytest.warns(ChronotopicsWarning, match=message):
        TemporalLDA(3, period=1).fit(PLANTED.counts[:120], times=times)


def test_a_footer_in_every_document_goes_to_the_background_or_makes_topics_alike():
    counts = sp.hstack([PLANTED.counts, np.full((900, 10), 12)], format="csr")
    with pytest.warns(ChronotopicsWarning, match="topics are alike"):
        TemporalLDA(3, background=False).fit(counts, times=PLANTED.times)
    with warnings.catch_warnings(action="error", category=ChronotopicsWarning):
        model = TemporalLDA(3).fit(counts, times=PLANTED.times)
    assert model.components_[:, 120:].sum(1).max() < 0.1


def test_a_lack_of_room_for_knots_is_warned_of(fitted, monkeypatch):
    monkeypatch.setattr(cautions, "MAX_TABLE_ENTRIES", 4 * 120 * 3)
    with pytest.warns(ChronotopicsWarning, match="room to hold wording"):
        cautions.caution(fitted.model, fitted.settings)


def test_a_peak_is_not_put_on_a_period_of_one_document(fitted):
    highest = fitted.model.prevalence[:, 0].argmax()
    thinned = replace(fitted.model, period_documents=np.where(np.arange(6) == highest, 1, 150))
    peaks = [tables.topics(each)["peak"][0] for each in (fitted, replace(fitted, model=thinned))]
    assert peaks[0] == str(highest) != peaks[1]


def test_only_a_long_fit_is_announced_with_its_time_and_memory(caplog):
    planted = plant(200, 100, 3, 4)
    small = Corpus.from_counts(planted.counts, planted.times)
    with caplog.at_level("INFO", "chronotopics"):
        announce(small, 3)
        assert not caplog.text
        announce(small.replace(lengths=np.full(200, 1e8)), 100)
    assert re.search(r"about \d+ minutes, and 0.4 GB", caplog.text)
