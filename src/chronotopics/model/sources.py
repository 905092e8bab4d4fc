"""The `sources` table: the pieces of each speech or article, put together again."""

from pathlib import Path

import numpy as np
import pandas as pd

from chronotopics.arrays import Floats, Ints
from chronotopics.compute.scratch import scratch_array
from chronotopics.model.documents import BACKGROUND
from chronotopics.storage.tables import ROWS_AT_ONCE

_OF_PIECES = ("doc_id", "first_paragraph", "last_paragraph", "n_tokens", BACKGROUND, "main_topic")


def source_weights(documents: pd.DataFrame) -> tuple[Ints, Floats, Floats]:
    """Each document's row in `sources`, its share of that source's tokens, and its own tokens.

    Where a model kept no lengths, they are missing, and a source's pieces count equally.
    """
    keys = [name for name in ("source_id", "time") if name in documents]
    which = documents.groupby(keys, sort=False, dropna=False).ngroup().to_numpy()
    lengths = np.full(len(documents), np.nan)
    if "n_tokens" in documents:
        lengths = pd.to_numeric(documents["n_tokens"], errors="coerce").to_numpy(float, na_value=np.nan)
    weights = np.where(np.bincount(which, lengths)[which] > 0, lengths, 1.0)
    return which, weights / np.bincount(which, weights)[which], lengths


def sources_table(documents: pd.DataFrame, n_topics: int, scratch: Path | None = None) -> pd.DataFrame:
    """A row for each source of the `documents` table. A column is missing where a source's pieces disagree on it.

    Given a folder, many shares stay on its disk.
    """
    topics = [f"topic_{topic}" for topic in range(n_topics)]
    which, weights, lengths = source_weights(documents)
    first = np.unique(which, return_index=True)[1]
    columns = {}
    for name in documents.columns.difference([*_OF_PIECES, *topics], sort=False):
        if len(first) == len(documents):
            columns[name] = documents[name].reset_index(drop=True)
            continue
        codes = pd.factorize(documents[name])[0]
        agreed = np.bincount(which, codes != codes[first][which]) == 0
        columns[name] = documents[name].iloc[first].reset_index(drop=True).where(agreed)
    columns["n_tokens"] = pd.Series(np.bincount(which, lengths)).round().astype("Int64")
    if BACKGROUND in documents:
        background = documents[BACKGROUND].to_numpy(float)
        columns[BACKGROUND] = pd.Series(np.bincount(which, weights * background))
        weights = weights * (1 - background + 1e-9)
        weights /= np.bincount(which, weights)[which]
    shape = n_topics, len(first)
    held = (
        scratch_array(shape, scratch, np.float64)
        if scratch and len(first) > ROWS_AT_ONCE
        else np.empty(shape)
    )
    for row, name in zip(held, topics, strict=True):
        row[:] = np.bincount(which, weights * documents[name].to_numpy())
    shares = dict(zip(topics, np.asarray(held), strict=True))
    return pd.DataFrame(columns | shares, copy=False)
