from dataclasses import replace

import numpy as np
import pytest

from chronotopics.analysis.eras import era_edges
from chronotopics.report.eras import eras


@pytest.mark.parametrize(
    ("first", "last", "starts"),
    [
        (1790, 2026, [1790, 1830, 1870, 1910, 1950, 1990]),
        (2001, 2003, [2001, 2002, 2003]),
        (1999, 1999, [1999]),
    ],
)
def test_eras_cover_the_span_and_start_on_round_years(fitted, first, last, starts):
    stretched = replace(fitted, model=replace(fitted.model, periods=np.array([first, last])))
    assert (first + era_edges(stretched)).tolist() == [*starts, last + 1]


def test_an_era_knows_its_dormant_topics_and_its_lack_of_documents(fitted, late_topic):
    assert [bool(era.dormant[late_topic]) for era in eras(fitted)][::5] == [True, False]
    assert [era.label for era in eras(fitted, n_eras=30) if not era.has_documents] == ["1913–1914"]
