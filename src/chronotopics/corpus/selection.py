"""Which counted documents stay, and the account of those that do not."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from chronotopics.arrays import Bools, Sparse
from chronotopics.corpus.readers.source import Source
from chronotopics.corpus.rows import Rows, count_reasons
from chronotopics.corpus.spool import TextSpool
from chronotopics.corpus.text.counting import Counted
from chronotopics.corpus.text.scripts import WORD_BREAK
from chronotopics.errors import ChronotopicsError

REPEATED = "repeated passage"


def ready_made(source: Source, variants: dict[str, str]) -> Counted:
    assert source.counts is not None
    passages = pd.DataFrame({"source": source.sources, "first_paragraph": None, "last_paragraph": None})
    return Counted(passages, source.counts, source.words, [variants.get(word, word) for word in source.words])


def refuse_if_empty(kept: Bools, set_aside: pd.DataFrame) -> None:
    if not kept.any():
        reasons = count_reasons(set_aside) or "the input has none"
        advice = (
            "Lower --min-df." if "rare" in reasons else "Check the input, --text-column and --time-column."
        )
        raise ChronotopicsError(f"No documents are left ({reasons}). {advice}")


def usable_or_refuse(rows: Rows) -> Bools:
    refuse_if_empty(rows.usable, pd.DataFrame({"reason": rows.reasons}))
    return rows.usable


def chosen_texts(texts: TextSpool, chosen: Bools) -> Iterator[pa.ChunkedArray]:
    for start, batch in texts.arrays():
        if (here := chosen[start : start + len(batch)]).any():
            yield batch.filter(here)


def list_set_aside(rows: Rows, counted: Counted, kept: Bools, had_words: Bools) -> pd.DataFrame:
    lost = ~kept & rows.usable[counted.passages["source"]]
    passages = counted.passages[lost].copy()
    no_words = "only stop words, numbers or punctuation" if counted.texts else "no counts"
    passages["reason"] = np.where(had_words[lost], "only rare or very common words", no_words)
    passages["value"] = (
        [t for some in chosen_texts(counted.texts, lost) for t in some.to_pylist()] if counted.texts else ""
    )
    passages["value"] = [value[:80] for value in passages["value"]]
    # A repeated passage is listed once and in full, at the first source that has it.
    repeats = [
        (sources[0], None, None, REPEATED, f"In {len(sources):,} sources: {passage.replace(WORD_BREAK, '')}")
        for passage, sources in counted.repeats.items()
    ]
    listed = pd.DataFrame(
        [*passages.astype(object).to_numpy().tolist(), *repeats], columns=passages.columns, dtype=object
    )
    return rows.set_aside(listed)


def projected(counted: Counted, onto: Sparse) -> Iterator[tuple[slice, Sparse, Bools]]:
    """Blocks of counts over the vocabulary, and which of their documents had any word before."""
    for start, block in counted.counts.blocks(len(counted.passages), len(counted.terms)):
        yield slice(start, start + block.shape[0]), block @ onto, np.diff(block.indptr) > 0


def readable_words(counted: Counted, chosen: Sequence[int]) -> dict[str, str]:
    return dict(
        sorted((counted.terms[n], counted.words[n]) for n in chosen if counted.terms[n] != counted.words[n])
    )
