"""The page's data on how often each word, and each common phrase, stands in the text."""

from typing import Any

import numpy as np
import pandas as pd

from chronotopics.arrays import Ints
from chronotopics.model.fitted import Fitted
from chronotopics.model.word_counts import MAX_BLOCKS, block_width
from chronotopics.report.packing import pack_floats, pack_json

MAX_COUNTS = 4_000_000  # words × blocks of time


def _phrases(table: pd.DataFrame, origin: int, starts: Ints) -> dict[str, Any]:
    (row, texts), period = pd.factorize(table["phrase"]), table["period"].to_numpy() - origin
    counts = np.zeros((len(texts), len(starts)))
    np.add.at(counts, (row, np.searchsorted(starts, period, "right") - 1), table["count"].to_numpy())
    return {
        "texts": pack_json(texts.tolist()),
        "firstUse": pack_json(pd.Series(period).groupby(row).min().tolist()),
        "counts": pack_floats(counts),
    }


def counts_payload(fitted: Fitted, searchable: Ints) -> dict[str, Any] | None:
    """Every word's total, and the searchable words' counts between `edges`."""
    if (table := fitted.word_counts) is None:
        return None
    model, (word, period, count) = (
        fitted.model,
        (table[name].to_numpy() for name in ("word_id", "period", "count")),
    )
    origin, n_periods = int(model.periods[0]), len(model.span)
    width = block_width(model.periods, min(MAX_BLOCKS, max(MAX_COUNTS // len(searchable), 1)))
    block = period // width - origin // width
    starts = np.flatnonzero(np.diff(model.span // width, prepend=origin // width - 1))
    row = np.full(model.n_words, -1)
    row[searchable] = np.arange(len(searchable))
    kept, counts = row[word] >= 0, np.zeros((len(searchable), len(starts)))
    np.add.at(counts, (row[word[kept]], block[kept]), count[kept])
    recipe = fitted.preprocessing or {"settings": {}}
    return {
        "phrases": None if fitted.phrase_counts is None else _phrases(fitted.phrase_counts, origin, starts),
        "joinsForms": any(recipe["settings"].get(name) for name in ("stem", "lemmas")),
        "joinsPairs": bool(recipe.get("phrases")),
        "totals": pack_json(np.rint(np.bincount(word, count, model.n_words)).astype(int).tolist()),
        "edges": [*starts.tolist(), n_periods],
        "tokens": np.bincount(block, count, len(starts)).tolist(),
        "counts": pack_floats(counts),
    }
