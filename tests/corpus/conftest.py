import warnings

import pandas as pd
import pytest

from chronotopics import ChronotopicsWarning
from chronotopics.corpus import CorpusSettings, build_dataset


@pytest.fixture
def articles():
    """Three documents in 2019 and three in 2020."""
    return pd.DataFrame(
        {
            "id": list("abcdef"),
            "date": ["2019-01-15", "2019-06-20", "2019-12-31", "2020-01-01", "2020-07-25", "2020-11-30"],
            "author": ["Ann", "Bo", "Cy"] * 2,
            "text": [
                "The farmers brought wheat, wheat and corn to the café.",
                "Congress debated the tariff; merchants opposed duties.",
                'She wrote "railways carry freight"\nacross the plains.',
                "Naval officers inspected harbours and naïve forts.",
                "Banks issued paper currency backed by silver.",
                "Teachers opened schools in rural Zürich.",
            ],
        }
    )


@pytest.fixture
def build(tmp_path):
    """Build a dataset; with `warns`, a matching warning is required, and otherwise any is allowed."""

    def run(source, warns=None, **options):
        with pytest.warns(ChronotopicsWarning, match=warns) if warns else warnings.catch_warnings():
            if not warns:
                warnings.simplefilter("ignore", ChronotopicsWarning)
            return build_dataset(source, tmp_path / "dataset", CorpusSettings.checked(**options))

    return run


@pytest.fixture
def bags():
    """Each document of a dataset, or of new documents, as {word: count}."""

    def run(read):
        counts = read.counts() if callable(read.counts) else read.counts
        return [{read.vocabulary[w]: n for w, n in zip(row.indices, row.data, strict=True)} for row in counts]

    return run
