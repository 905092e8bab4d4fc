"""How often each word stands in the text at each time: counted, with no weights and no smoothing."""

import numpy as np
import pandas as pd
from scipy import sparse

from chronotopics.arrays import Ints
from chronotopics.compute import Corpus, Shard

MAX_BLOCKS = 256


def block_width(periods: Ints, max_blocks: int = MAX_BLOCKS) -> int:
    """A power of two, so that the blocks of a corpus nest within those of the same corpus grown longer."""
    return 1 << (int(np.ptp(periods)) // max_blocks).bit_length()


def _pooled(rows: pd.DataFrame, width: int) -> pd.DataFrame:
    """In order of word and period."""
    first = int(rows["period"].min()) if len(rows) else 0
    words, periods = rows["word_id"].to_numpy(), rows["period"].to_numpy() - first
    shape = words.max(initial=0) + 1, periods.max(initial=0) + 1
    sums = sparse.csr_array((rows["count"].to_numpy(), (words, periods)), shape).tocoo()
    words, periods = sums.row.astype(words.dtype), sums.col.astype(np.int64) + first
    starts = np.flatnonzero(np.diff(words, prepend=-1) | np.diff(periods // width, prepend=0))
    return pd.DataFrame(
        {"word_id": words[starts], "period": periods[starts], "count": np.add.reduceat(sums.data, starts)}
    )


def _shard_counts(shard: Shard, width: int) -> pd.DataFrame:
    periods, which = np.unique(shard.documents.periods, return_inverse=True)
    members = sparse.csr_array(
        (np.ones(len(which)), (which, np.arange(len(which)))), (len(periods), len(which))
    )
    sums = (members @ shard.counts).tocoo()
    rows = pd.DataFrame({"word_id": sums.col, "period": periods[sums.row], "count": sums.data})
    return rows if width == 1 else _pooled(rows, width)


def count_words(corpus: Corpus, earlier: pd.DataFrame | None = None) -> pd.DataFrame:
    """Rows of `word_id`, `period` and `count`, with those of an `earlier` result added.

    A span of over MAX_BLOCKS periods is counted in blocks, so the size does not grow with the corpus. A row's
    `period` is then the first of its block in which the word is used.
    """
    parts = [] if earlier is None else [earlier]
    width = block_width(np.concatenate([corpus.documents.periods, *(part["period"] for part in parts)]))
    for counted in corpus.map(_shard_counts, width):
        parts.append(counted)
        if sum(map(len, parts[1:])) > len(parts[0]):  # so a row is pooled again only a few times
            parts = [_pooled(pd.concat(parts, ignore_index=True), width)]
    return _pooled(pd.concat(parts, ignore_index=True), width)
