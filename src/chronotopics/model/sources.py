"""The `sources` table: the pieces of each speech or article, put together again."""

import numpy as np
import pandas as pd

from chronotopics.arrays import Floats, Ints

_OF_PIECES = ("doc_id", "first_paragraph", "last_paragraph", "n_tokens", "main_topic")


def source_weights(documents: pd.DataFrame) -> tuple[Ints, Floats, Floats]:
    """Each document's row in `sources`, its share of that source's tokens, and its own tokens.

    Where a model kept no lengths, they are missing, and a source's pieces count equally.
    """
    # Ids that were made from row numbers start again in each update.
    keys = [name for name in ("source_id", "time", "update") if name in documents]
    which = documents.groupby(keys, sort=False, dropna=False).ngroup().to_numpy()
    lengths = np.full(len(documents), np.nan)
    if "n_tokens" in documents:
        lengths = pd.to_numeric(documents["n_tokens"], errors="coerce").to_numpy(float, na_value=np.nan)
    weights = np.where(np.bincount(which, lengths)[which] > 0, lengths, 1.0)
    return which, weights / np.bincount(which, weights)[which], lengths


def sources_table(documents: pd.DataFrame, n_topics: int) -> pd.DataFrame:
    """A row for each source of the `documents` table. A column is missing where a source's pieces disagree on it."""
    topics = [f"topic_{topic}" for topic in range(n_topics)]
    which, weights, lengths = source_weights(documents)
    first = np.unique(which, return_index=True)[1]
    columns = {}
    for name in documents.columns.difference([*_OF_PIECES, *topics], sort=False):
        codes = pd.factorize(documents[name])[0]
        agreed = np.bincount(which, codes != codes[first][which]) == 0
        columns[name] = documents[name].iloc[first].reset_index(drop=True).where(agreed)
    tokens = pd.Series(np.bincount(which, lengths)).round().astype("Int64")
    shares = {name: np.bincount(which, weights * documents[name].to_numpy()) for name in topics}
    return pd.DataFrame(columns | {"n_tokens": tokens} | shares, copy=False)
