import re
import warnings

import numpy as np
import pandas as pd
import pytest

from chronotopics import ChronotopicsWarning
from chronotopics.corpus import CorpusSettings, build_dataset
from chronotopics.corpus.readers.recognise import read_source
from chronotopics.corpus.rows import describe_rows
from chronotopics.corpus.times import decimal_years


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


@pytest.fixture
def read(tmp_path):
    """Save files, and give each usable row's year and words, and the rows themselves."""

    def run(contents, **options):
        for name, content in contents.items():
            path = tmp_path / "in" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if callable(content):
                content(path)
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        chosen = CorpusSettings.checked(**options)
        source = read_source(path if len(contents) == 1 else tmp_path / "in", chosen, tmp_path)
        rows = describe_rows(source, chosen)
        years = decimal_years(rows.times.values) if rows.times.are_dates else rows.times.values
        texts = [" ".join(re.findall(r"\w+", text)) for _, batch in source.texts for text in batch]
        return [(int(years[n]), texts[n]) for n in np.flatnonzero(rows.usable)], rows

    return run
