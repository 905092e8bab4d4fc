"""How often each word stands in the text at each time: counted, with no weights and no smoothing."""

import numpy as np
import pandas as pd
from scipy import sparse

from chronotopics.arrays import Ints
from chronotopics.compute import Corpus, Shard

MAX_BLOCKS, FEW_ROWS = 256, 1_000_000
_COLUMNS = "word_id", "period", "count"


def block_width(periods: Ints, max_blocks: int = MAX_BLOCKS) -> int:
    """A power of two, so that the blocks of a corpus nest within those of the same corpus grown longer."""
    return 1 << (int(np.ptp(periods)) // max_blocks).bit_length()


def pooled(parts: list[pd.DataFrame], width: int) -> pd.DataFrame:
    """In order of word and period. It empties `parts`, to make room."""
    words, periods, counts = (np.concatenate([part.pop(name) for part in parts]) for name in _COLUMNS)
    first = int(periods.min()) if len(periods) else 0
    at = words.astype(np.int32), (periods - first).astype(np.int32)
    del words, periods
    sums = sparse.csr_array((counts, at), tuple(each.max(initial=0) + 1 for each in at)).tocoo(copy=False)
    del counts, at
    changes = np.diff(sums.row, prepend=np.int32(-1)) | np.diff(
        (sums.col + first % width) // width, prepend=np.int32(0)
    )
    starts = np.flatnonzero(changes)
    columns = (
        sums.row[starts].astype(np.int64),
        sums.col[starts] + np.int64(first),
        np.add.reduceat(sums.data, starts),
    )
    return pd.DataFrame(dict(zip(_COLUMNS, columns, strict=True)), copy=False)


def _shard_counts(shard: Shard, width: int) -> pd.DataFrame:
    periods, which = np.unique(shard.documents.periods, return_inverse=True)
    # In float64 SciPy would copy the counts, and float32 holds whole numbers exactly up to 2²⁴.
    ones = np.ones(len(which), np.float32 if shard.documents.lengths.sum() < 2**24 else float)
    layout = np.stack([which, np.arange(len(which))]).astype(np.int32)
    members = sparse.csr_array((ones, tuple(layout)), (len(periods), len(which)))
    sums = (members @ shard.counts).tocoo()
    rows = pd.DataFrame({"word_id": sums.col, "period": periods[sums.row], "count": sums.data.astype(float)})
    return rows if width == 1 else pooled([rows], width)


def count_words(corpus: Corpus, earlier: pd.DataFrame | None = None) -> pd.DataFrame:
    """Rows of `word_id`, `period` and `count`, with those of an `earlier` result added.

    A span of over MAX_BLOCKS periods is counted in blocks, so the size does not grow with the corpus. A row's
    `period` is then the first of its block in which the word is used.
    """
    parts = [] if earlier is None else [earlier.copy()]
    width = block_width(np.concatenate([corpus.documents.periods, *(part["period"] for part in parts)]))
    for counted in corpus.map(_shard_counts, width):
        parts.append(counted)
        # So a row is pooled again only a few times.
        if sum(map(len, parts[1:])) > max(len(parts[0]), FEW_ROWS):
            parts = [pooled(parts, width)]
    return pooled(parts, width)
