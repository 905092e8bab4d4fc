"""How often each document uses the words of a subject."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import regex
import scipy.sparse as sp

from chronotopics.analysis.phrases import TEXTS_AT_ONCE, phrase_pattern
from chronotopics.analysis.settings import Subject
from chronotopics.analysis.study import Study
from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Shard
from chronotopics.corpus import Preprocessing, read_new_documents
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.fitting.refits import quietly
from chronotopics.fitting.seed_words import AS_PLAIN_TEXT, columns_of, describe_missing
from chronotopics.model.regrouping import membership

WORDS_OF_EXAMPLES = 8


class Uses(NamedTuple):
    """A row for each document, and a column for each word or phrase."""

    words: pd.DataFrame
    excluded: pd.DataFrame
    columns: list[int]  # of the vocabulary, for the subject's own words


def texts_of(study: Study, rows: Ints) -> Iterator[str]:
    assert study.texts is not None
    for start in range(0, len(rows), TEXTS_AT_ONCE):
        yield from study.texts(rows[start : start + TEXTS_AT_ONCE]) or []


def _sums(shard: Shard, members: Floats) -> Floats:
    return np.asarray(shard.counts @ members)


def counted(study: Study, columns: Sequence[Sequence[int]]) -> Floats:
    corpus = study.need_corpus()
    members = membership(columns, corpus.n_words) if columns else np.zeros((corpus.n_words, 0), np.float32)
    return corpus.in_callers_order(corpus.gather(_sums, members))


def _parts(phrase: str, vocabulary: Sequence[str]) -> list[list[int]]:
    """The columns of those of its words that the model counts."""
    words = [word for word in regex.split(r"[\s-]+", phrase) if not word.endswith("*")]
    return [own for word in words if (own := columns_of(word, vocabulary, None))]


def _matched(study: Study, phrase: str, preprocessing: Preprocessing | None) -> Floats:
    """In the text, of those documents whose counts allow it."""
    found, parts = np.zeros(len(study.periods)), _parts(phrase, study.fitted.words)
    rows, pattern = np.arange(len(found)), phrase_pattern(phrase)
    if parts and preprocessing and not (preprocessing.settings.phrases or preprocessing.settings.lemmas):
        rows = np.flatnonzero(counted(study, parts).all(1))
    found[rows] = [len(pattern.findall(text)) for text in texts_of(study, rows)]
    return found


def _uses(study: Study, name: str, words: Sequence[str]) -> tuple[pd.DataFrame, list[int]]:
    """A word that the model knows is read from the counts. Phrases and other words are looked for in the text."""
    fitted, in_text = study.fitted, study.has_text
    preprocessing = Preprocessing.from_dict(fitted.preprocessing) if fitted.preprocessing else None
    columns = {
        word: [] if in_text and len(word.split()) > 1 else columns_of(word, fitted.words, preprocessing)
        for word in sorted(set(words))
    }
    table = pd.DataFrame(counted(study, list(columns.values())), columns=list(columns), dtype=float)
    for word in table:
        if in_text and not columns[str(word)]:
            table[word] = _matched(study, str(word), preprocessing)
    if unused := [word for word in columns if not table[word].any()]:
        listed = ", ".join(
            repr(word) if in_text and " " in word else describe_missing(word, fitted.words) for word in unused
        )
        warn(f"No document uses these words of {name!r}: {listed}.")
    parts = [own for word in columns for own in _parts(word, fitted.words)]
    return table, sorted({column for own in (*columns.values(), *parts) for column in own})


def _telling_words(study: Study, name: str, examples: Sequence[str]) -> list[str]:
    """Those that the examples have most in excess of the corpus, by their part in the likelihood ratio."""
    fitted = study.fitted
    if fitted.preprocessing is None:
        raise ChronotopicsError(
            f"This model was fitted on a matrix, so it cannot read the examples of {name!r}. Give words."
        )
    with quietly():
        preprocessing, texts = Preprocessing.from_dict(fitted.preprocessing), pd.DataFrame({"text": examples})
        counts = sp.csr_array(read_new_documents(texts, preprocessing, fitted.words, **AS_PLAIN_TEXT).counts)
    rates = counts.sum(0) / max(counts.sum(), 1)
    # One passage's names and quirks say less than what several share.
    excess = (counts > 0).sum(0) * rates * np.log((rates + 1e-12) / (fitted.model.frequencies + 1e-12))
    return [fitted.words[word] for word in np.argsort(-excess)[:WORDS_OF_EXAMPLES] if excess[word] > 0]


def uses_of(study: Study, name: str, subject: Subject) -> Uses:
    if study.fitted.vocabulary is None:
        raise ChronotopicsError(
            "A subject is named by words, and this model has none. Give fit a `vocabulary`."
        )
    drawn = _telling_words(study, name, subject.examples) if subject.examples else []
    words, columns = _uses(study, name, [*subject.words, *set(drawn) - set(subject.exclude)])
    return Uses(words, _uses(study, name, subject.exclude)[0], columns)
