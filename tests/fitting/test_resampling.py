import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from chronotopics import ChronotopicsError
from chronotopics.compute import Corpus
from chronotopics.fitting.refits import shared_text
from chronotopics.fitting.resampling import halves


def documents_of(n_sources, pieces):
    sources = np.repeat(np.arange(n_sources), pieces)
    counts = sp.csr_array(np.random.default_rng(0).poisson(2, (len(sources), 20)))
    return Corpus.from_counts(counts, sources, sources).documents


@given(st.integers(10, 60), st.integers(1, 4), st.integers(1, 7))
def test_halves_keep_sources_whole_and_cover_time_evenly(n_sources, pieces, n_halves):
    documents = documents_of(n_sources, pieces)
    drawn = list(halves(documents, n_halves, np.random.default_rng(1)))
    assert len(drawn) == n_halves
    assert all((first != second).all() for first, second in zip(drawn[::2], drawn[1::2], strict=False))
    for half in drawn:
        taken = np.bincount(documents.periods, half)
        assert set(taken) == {0, pieces}
        assert np.abs(np.cumsum(2 * taken / pieces - 1)).max() <= 2


def test_a_half_strays_from_the_whole_as_the_whole_does_from_the_truth():
    documents, rng = documents_of(2000, 3), np.random.default_rng(2)
    values = rng.standard_normal(2000)[documents.periods]  # the pieces of a source add nothing
    means = [values[half].mean() for half in halves(documents, 600, rng)]
    assert np.std(means) == pytest.approx(2000**-0.5, rel=0.12)


def test_too_few_sources_are_refused():
    with pytest.raises(ChronotopicsError, match="9 source"):
        next(halves(documents_of(9, 5), 2, np.random.default_rng(0)))


def test_topics_are_matched_by_the_text_that_they_share():
    first = np.array([[10.0, 0], [10, 0], [0, 10], [0, 10]])
    second = np.array([[0, 10.0], [10, 0], [10, 0], [10, 0]])
    matches, overlap = shared_text(first, second)
    assert matches.tolist() == [1, 0]
    assert overlap == pytest.approx([2 * 10 / 30, 2 * 20 / 50])
