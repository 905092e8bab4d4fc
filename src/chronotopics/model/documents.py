"""Tables about documents: each one's mixture, and those most typical of each topic."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.compute.scratch import scratch_array
from chronotopics.knots import choose_knots
from chronotopics.storage.tables import ROWS_AT_ONCE

TYPICAL_PER_PERIOD = 3
PASSAGE_ERAS, PASSAGES_PER_ERA, MAX_PASSAGES = 40, 2, 3000
PASSAGE_CHARACTERS = 1500
SHORTNESS_PENALTY = 30  # tokens; a share of 100% means little in a sentence
BACKGROUND = "background"  # the share of a document that is in no topic; the topics' shares are of the rest
Texts = Callable[[Iterable[int]], list[str] | None]  # takes row numbers


def topic_columns(n_topics: int) -> list[str]:
    return [f"topic_{topic}" for topic in range(n_topics)]


def model_columns(n_topics: int) -> list[str]:
    """What a model adds to the columns of its documents."""
    return ["n_tokens", BACKGROUND, "main_topic", *topic_columns(n_topics)]


def make_room(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """Rename the user's columns that have one of our `names`."""
    for name in set(names) & set(table.columns):
        free = name
        while free in table.columns:
            free += "_original"
        table = table.rename(columns={name: free})
    return table


def mixture_table(
    documents: pd.DataFrame,
    gamma: Floats,
    scratch: Path | None = None,
    lengths: Floats | None = None,
    background: Floats | None = None,
) -> pd.DataFrame:
    """The documents' own columns and `model_columns`. The shares stay on disk if given a folder."""
    names = [BACKGROUND] * (background is not None) + topic_columns(gamma.shape[1])
    shape = len(names), len(gamma)  # one block, or pandas 2 would join them in memory
    columns = np.empty(shape, np.float32) if scratch is None else scratch_array(shape, scratch)
    if background is not None:
        columns[0] = background
    for start in range(0, len(gamma), ROWS_AT_ONCE):
        some = gamma[start : start + ROWS_AT_ONCE]
        columns[-gamma.shape[1] :, start : start + ROWS_AT_ONCE] = some.T / some.sum(1)
    shares = pd.DataFrame(np.asarray(columns).T, columns=names, copy=False)
    shares.insert(len(names) - gamma.shape[1], "main_topic", gamma.argmax(1))
    if lengths is not None:
        shares.insert(0, "n_tokens", np.rint(lengths).astype(np.int64))
    # pandas 2 would copy shares that are on disk into memory, and pandas 3 has dropped the option.
    sharing: Any = {"copy": False} if pd.__version__.startswith("2.") else {}
    own = make_room(documents, [*shares.columns, BACKGROUND]).reset_index(drop=True)
    table: pd.DataFrame = pd.concat([own, shares], axis=1, **sharing)
    return table


def _most_typical(
    gamma: Floats, background: Floats | None, cells: Ints, n_each: int, among: Bools | None = None
) -> pd.DataFrame:
    """The best rows for each cell and topic, of those whose main topic it is. A `share` is of the whole text."""
    best: list[pd.DataFrame] = []
    for start in range(0, len(gamma), ROWS_AT_ONCE):
        some = gamma[start : start + ROWS_AT_ONCE]
        rows, most, sizes = start + np.arange(len(some)), some.max(1), some.sum(1)
        most = most if background is None else (most * (1 - background[rows])).astype(most.dtype)
        scores = {"typicality": most / (sizes + SHORTNESS_PENALTY), "share": most / sizes}
        table = pd.DataFrame({"topic": some.argmax(1), "cell": cells[rows]} | scores, rows)
        table = pd.concat([*best, table if among is None else table[among[rows]]])
        table = table.sort_values(
            ["topic", "cell", "typicality"], ascending=[True, True, False], kind="stable"
        )
        best = [table.groupby(["topic", "cell"]).head(n_each)]
    return best[0].assign(rank=best[0].groupby(["topic", "cell"]).cumcount() + 1)


def shortened(texts: list[str]) -> list[str]:
    return [
        text if len(text) <= PASSAGE_CHARACTERS else text[:PASSAGE_CHARACTERS].rstrip() + "…"
        for text in texts
    ]


def document_tables(
    documents: pd.DataFrame,
    periods: Ints,
    gamma: Floats,
    texts: Texts,
    scratch: Path | None = None,
    lengths: Floats | None = None,
    background: Floats | None = None,
    quotable: Bools | None = None,
) -> dict[str, pd.DataFrame]:
    """`documents`, `typical_documents` for every period, and a capped number of `passages` with their text.

    `texts` takes the numbers of `quotable` rows. A passage's `doc_id` finds its source and its mixture in `documents`.
    """
    mixtures = mixture_table(documents, gamma, scratch, lengths, background)

    def describe(best: pd.DataFrame) -> pd.DataFrame:
        source = documents.iloc[best.index][["period", "doc_id", "source_id", "time"]].set_axis(best.index)
        return pd.concat([best[["topic", "rank", "share", "typicality"]], source], axis=1).reset_index(
            drop=True
        )

    tables = {
        "documents": mixtures,
        "typical_documents": describe(_most_typical(gamma, background, periods, TYPICAL_PER_PERIOD)),
    }
    n_eras = min(PASSAGE_ERAS, MAX_PASSAGES // (PASSAGES_PER_ERA * gamma.shape[1]))
    eras = np.searchsorted(choose_knots(periods, gamma.sum(1), n_eras), periods)
    best = _most_typical(gamma, background, eras, PASSAGES_PER_ERA * (1 if eras.any() else 3), quotable)
    if (found := texts(best.index)) is not None:
        tables["passages"] = describe(best).assign(text=shortened(found))
    return tables
