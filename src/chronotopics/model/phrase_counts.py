"""How often a corpus's commonest phrases stand in its text at each time."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from chronotopics.arrays import Ints
from chronotopics.corpus.readers.records import BATCH_CHARACTERS
from chronotopics.corpus.text.preprocessing import Preprocessing
from chronotopics.corpus.text.tokens import tokenize_batch
from chronotopics.corpus.text.word_runs import WordRuns
from chronotopics.model.word_counts import block_width, pooled


def in_blocks(uses: pd.DataFrame, periods: Ints) -> pd.DataFrame:
    """Rows of `phrase`, `period` and `count`, pooled as `count_words` pools those of a corpus with `periods`."""
    ids, phrases = pd.factorize(uses["phrase"])
    table = pooled([uses.assign(word_id=ids).astype({"count": float})], block_width(periods))
    return table.assign(word_id=phrases[table["word_id"]]).rename(columns={"word_id": "phrase"})


def with_new_uses(
    earlier: pd.DataFrame, texts: Sequence[str], periods: Ints, recipe: Preprocessing
) -> pd.DataFrame:
    """Of the `earlier` phrases alone."""
    whole = recipe.settings.model_copy(update={"paragraphs": 0, "max_length": 0})
    batches = np.cumsum([len(text) for text in texts]) // BATCH_CHARACTERS
    with tempfile.TemporaryDirectory() as scratch:
        runs, sources = (
            WordRuns(recipe.stop_words, Path(scratch), lone_words=bool(recipe.phrases)),
            list[int](),
        )
        for batch in np.unique(batches):
            some = [(row, texts[row]) for row in np.flatnonzero(batches == batch).tolist()]
            tokenized = tokenize_batch(some, whole, recipe.variants, recipe.repeated, recipe.version)
            runs.add(tokenized, len(sources))
            sources += tokenized.sources
        new = runs.uses(earlier["phrase"].unique(), pd.Series(periods[sources]))
    return in_blocks(pd.concat([earlier, new]), np.append(periods, earlier["period"]))
