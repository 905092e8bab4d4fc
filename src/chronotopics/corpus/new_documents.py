"""New text, read as a fit would have read it beside a corpus, and counted over that corpus's vocabulary."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from chronotopics.arrays import Bools, Floats, Ints, Sparse
from chronotopics.corpus.options import READING_OPTIONS
from chronotopics.corpus.periods import TimeAxis
from chronotopics.corpus.readers.recognise import read_source
from chronotopics.corpus.readers.source import Input
from chronotopics.corpus.rows import Earlier, count_reasons, describe_rows
from chronotopics.corpus.selection import (
    chosen_texts,
    list_set_aside,
    projected,
    readable_words,
    ready_made,
    refuse_if_empty,
    usable_or_refuse,
)
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.text.counting import Counted, count_texts
from chronotopics.corpus.text.preprocessing import Preprocessing
from chronotopics.corpus.text.survey import plan_beside, sample_texts
from chronotopics.corpus.times import decimal_years, read_times
from chronotopics.corpus.usual_columns import spelt_as_earlier, with_usual_columns
from chronotopics.corpus.vocabulary import choose_terms, document_frequencies, projection
from chronotopics.errors import ChronotopicsError, warn

_SETTLED_BY_CORPUS = ("paragraphs", "max_length", "transcripts", "min_df")


@dataclass(frozen=True)
class NewDocuments:
    """`documents`, `counts`, `texts` and `rows` have the same rows. `preprocessing` knows the added words."""

    documents: pd.DataFrame
    counts: Sparse
    vocabulary: list[str]
    texts: list[str] | None
    set_aside: pd.DataFrame
    preprocessing: Preprocessing
    rows: Ints  # where each document's source is in the input, from 0
    settings: CorpusSettings  # with the columns that were found

    def only(self, chosen: Bools) -> "NewDocuments":
        return replace(
            self,
            documents=self.documents[chosen].reset_index(drop=True),
            counts=self.counts[chosen],
            texts=None if self.texts is None else list(compress(self.texts, chosen)),
            rows=self.rows[chosen],
        )

    def joined(self, other: "NewDocuments") -> "NewDocuments":
        """With documents from another reading of the same input, in the input's order."""
        rows, texts = np.concatenate([self.rows, other.rows]), (self.texts or []) + (other.texts or [])
        order = np.argsort(rows, kind="stable")
        documents = pd.concat([self.documents, other.documents]).iloc[order].reset_index(drop=True)
        return replace(
            self,
            documents=documents.assign(doc_id=np.arange(len(rows))),
            counts=sparse.vstack([self.counts, other.counts], format="csr")[order],
            texts=None if self.texts is None else [texts[each] for each in order],
            rows=rows[order],
        )


def positions_of(times: "pd.Series[Any]") -> Floats:
    """A `time` column as numbers, with dates as years. Missing times are left out."""
    read = read_times(times.dropna(), time_format="auto" if times.dtype.kind not in "iuf" else "number")
    return np.asarray(decimal_years(read.values) if read.are_dates else read.values, float)


def _new_terms(
    counted: Counted,
    kept: Bools,
    preprocessing: Preprocessing,
    settings: CorpusSettings,
    known: list[str],
    n_earlier: int,
) -> list[int]:
    """Those that the corpus's limits on words admit."""
    words, barred = set(known), preprocessing.too_common | preprocessing.stop_words
    pairs = zip(counted.terms, counted.words, strict=True)
    new = np.array([word not in words and term not in barred for term, word in pairs], bool)
    frequencies = document_frequencies(counted, kept)
    if n_earlier:
        new &= frequencies <= settings.max_df * (n_earlier + kept.sum())
    found = choose_terms(frequencies, new, counted.words, settings.replace(max_words=0))
    room = max(int(settings.max_words) - len(known), 0) if settings.max_words else len(found)
    if room >= len(found):
        return found
    warn(
        f"The vocabulary is limited to {settings.max_words:,} words, so {len(found) - room:,} new ones were left "
        "out. To count them, fit the whole corpus again."
    )
    return choose_terms(frequencies, new, counted.words, settings.replace(max_words=room)) if room else []


def read_new_documents(
    source: Input,
    preprocessing: Preprocessing,
    vocabulary: Sequence[str],
    /,
    *,
    grow: bool = False,
    axis: TimeAxis | None = None,
    workers: int | None = None,
    earlier: pd.DataFrame | None = None,
    again: bool = False,
    **reading: Any,
) -> NewDocuments:
    """Treat `source` as a corpus was treated, and count it over that corpus's `vocabulary`.

    A document of unknown words only is an empty row. With `grow`, such a document is set aside, and new
    words in at least `min_df` of the new documents are appended, up to `max_words` in all. `axis` fills the
    `period` column. `earlier` is the corpus's table of documents, beside which times and columns are judged.
    With it, new headers, footers and languages are looked for, unless `source` is the corpus itself `again`.
    `reading` overrides options that describe the input, such as `text_column` or `paragraphs`.
    """
    if fixed := sorted(set(reading) - set(READING_OPTIONS)):
        raise ChronotopicsError(
            f"{fixed[0]} cannot change for new text. These can: {', '.join(READING_OPTIONS)}."
        )
    usual = preprocessing.settings
    found_afresh = dict.fromkeys(("text_column", "time_column", "date_order"), "auto")
    found_afresh["id_column"] = "none" if usual.id_column == "none" else "auto"
    given = {
        name: value for name, value in reading.items() if value != "auto" or name not in _SETTLED_BY_CORPUS
    }
    settings = usual.replace(**found_afresh | {"first_year": None, "last_year": None} | given)
    vocabulary = list(vocabulary)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        read = read_source(source, settings, scratch, usual.text_column)
        if read.times and settings.time_column == "auto" and usual.time_column in ("file", "folder"):
            settings = settings.replace(time_column=usual.time_column)  # which only now is known to apply
            read = read_source(source, settings, Path(tempfile.mkdtemp(dir=scratch)), usual.text_column)
        if earlier is not None:
            settings = with_usual_columns(read, settings, usual, earlier)
        times = (
            Earlier(np.zeros(0), True)
            if earlier is None
            else Earlier(positions_of(earlier["time"]), grow or again)
        )
        rows = describe_rows(read, settings, usual, placeholders=preprocessing.version > 1, earlier=times)
        usable = usable_or_refuse(rows)
        rows.own = rows.own if earlier is None else spelt_as_earlier(rows.own, earlier)
        if read.texts:
            if earlier is not None and not again:
                preprocessing = plan_beside(preprocessing, sample_texts(read.texts, usable, rows.numbers))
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
            added = _new_terms(
                counted, kept, preprocessing, settings, vocabulary, 0 if earlier is None else len(earlier)
            )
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
    passages = counted.passages[kept]
    return NewDocuments(
        rows.documents(passages, axis),
        counts[kept].sorted_indices(),
        vocabulary,
        texts,
        set_aside,
        preprocessing,
        passages["source"].to_numpy(np.int64),
        rows.settings,
    )
