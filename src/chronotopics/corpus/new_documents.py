"""New text, counted over a vocabulary that already exists."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from chronotopics.arrays import Sparse
from chronotopics.corpus.options import READING_OPTIONS
from chronotopics.corpus.periods import TimeAxis
from chronotopics.corpus.readers.recognise import read_source
from chronotopics.corpus.readers.source import Input
from chronotopics.corpus.rows import count_reasons, describe_rows
from chronotopics.corpus.selection import (
    chosen_texts,
    list_set_aside,
    projected,
    readable_words,
    ready_made,
    refuse_if_empty,
    usable_or_refuse,
)
from chronotopics.corpus.text.counting import count_texts
from chronotopics.corpus.text.preprocessing import Preprocessing
from chronotopics.corpus.vocabulary import choose_terms, document_frequencies, projection
from chronotopics.errors import ChronotopicsError, warn

_SETTLED_BY_CORPUS = ("paragraphs", "max_length", "transcripts", "min_df")


@dataclass(frozen=True)
class NewDocuments:
    """`documents`, `counts` and `texts` have the same rows. `preprocessing` knows the added words."""

    documents: pd.DataFrame
    counts: Sparse
    vocabulary: list[str]
    texts: list[str] | None
    set_aside: pd.DataFrame
    preprocessing: Preprocessing


def read_new_documents(
    source: Input,
    preprocessing: Preprocessing,
    vocabulary: Sequence[str],
    /,
    *,
    grow: bool = False,
    axis: TimeAxis | None = None,
    workers: int | None = None,
    **reading: Any,
) -> NewDocuments:
    """Treat `source` as a corpus was treated, and count it over that corpus's `vocabulary`.

    A document of unknown words only is an empty row. With `grow`, such a document is set aside, and new
    words in at least `min_df` of the new documents are appended. `axis` fills the `period` column.
    `reading` overrides options that describe the input, such as `text_column` or `paragraphs`.
    """
    if fixed := sorted(set(reading) - set(READING_OPTIONS)):
        raise ChronotopicsError(
            f"{fixed[0]} cannot change for new text. These can: {', '.join(READING_OPTIONS)}."
        )
    usual = preprocessing.settings
    found_afresh = dict.fromkeys(("text_column", "time_column", "id_column", "date_order"), "auto")
    given = {
        name: value for name, value in reading.items() if value != "auto" or name not in _SETTLED_BY_CORPUS
    }
    settings = usual.replace(**found_afresh | {"first_year": None, "last_year": None} | given)
    vocabulary = list(vocabulary)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        read = read_source(source, settings, scratch, usual.text_column)
        rows = describe_rows(read, settings, usual, placeholders=preprocessing.version > 1)
        usable = usable_or_refuse(rows)
        if read.texts:
            tokenized = settings.replace(pretokenized=settings.pretokenized or read.pretokenized)
            plan = replace(preprocessing, settings=tokenized)
            counted = count_texts(read.texts, usable, plan, scratch, find_phrases=False, workers=workers)
            # A stem may be spelt like another stem's word, so go from each known word to its term.
            term_of = {word: term for term, word in preprocessing.readable.items()}
            word_of = {term_of.get(word, word): word for word in vocabulary}
            counted.words = [word_of.get(t, w) for t, w in zip(counted.terms, counted.words, strict=True)]
        else:
            counted = ready_made(read, preprocessing.variants)
        kept = usable[counted.passages["source"]]
        if grow:
            known, barred = set(vocabulary), preprocessing.too_common | preprocessing.stop_words
            new = np.array(
                [
                    w not in known and t not in barred
                    for t, w in zip(counted.terms, counted.words, strict=True)
                ],
                bool,
            )
            added = choose_terms(document_frequencies(counted, kept), new, counted.words, settings)
            vocabulary += sorted({counted.words[n] for n in added})
            preprocessing = replace(
                preprocessing, readable=preprocessing.readable | readable_words(counted, added)
            )
        blocks = list(projected(counted, projection(counted.words, vocabulary)))
        counts = sparse.vstack([block for _, block, _ in blocks], format="csr")
        had_words = np.concatenate([had for _, _, had in blocks])
        kept &= np.diff(counts.indptr) > 0 if grow else had_words
        set_aside = list_set_aside(rows, counted, kept, had_words)
        refuse_if_empty(kept, set_aside)
        texts = (
            [t for some in chosen_texts(counted.texts, kept) for t in some.to_pylist()]
            if counted.texts
            else None
        )
    if len(set_aside):
        warn(f"Set aside {len(set_aside):,} rows or passages ({count_reasons(set_aside)}).")
    counts = counts[kept].sorted_indices()
    return NewDocuments(
        rows.documents(counted.passages[kept], axis), counts, vocabulary, texts, set_aside, preprocessing
    )
