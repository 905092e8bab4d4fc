import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from chronotopics.compute import Corpus
from chronotopics.model.word_counts import MAX_BLOCKS, block_width, count_words


@pytest.mark.parametrize("n_periods", [1, 30, 700])
def test_counts_and_first_uses_are_exact_and_an_update_adds_to_them(n_periods):
    rng = np.random.default_rng(n_periods)
    counts, periods = rng.poisson(0.3, (900, 20)), np.sort(rng.integers(-5, n_periods - 5, 900))
    whole, old, new = (
        Corpus.from_counts(sparse.csr_array(counts[rows]), periods[rows])
        for rows in (slice(None), slice(200), slice(200, None))
    )
    table, width = count_words(whole), block_width(periods)
    assert table.groupby("word_id").size().max() <= MAX_BLOCKS + 1
    for word, rows in table.groupby("word_id"):
        assert rows["period"].min() == periods[counts[:, word] > 0].min()
        truth = pd.Series(counts[:, word]).groupby(periods // width).sum()
        assert dict(zip(rows["period"] // width, rows["count"], strict=True)) == truth[truth > 0].to_dict()
    pd.testing.assert_frame_equal(count_words(new, count_words(old)), table)
