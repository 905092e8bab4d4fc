"""Numbering the tokens that count, and joining them into phrases."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chronotopics.arrays import Ints
from chronotopics.corpus.text.languages import lemmatizer, stemmer
from chronotopics.corpus.text.preprocessing import Preprocessing

DROPPED, _NEW = -1, -2
_LONGEST_WORD = 60
_PHRASE_LEAST_COUNT, _PHRASE_LEAST_NPMI, _MOST_PHRASES = 10, 0.5, 5000
_MOST_PAIRS_HELD = 10_000_000


def _pair_keys(first: Ints, second: Ints) -> NDArray[np.int64]:
    return np.asarray(first.astype(np.int64) << 32 | second, dtype=np.int64)


class Lexicon:
    """A form is a word as written; its term is what is counted, which with stemming is its stem."""

    def __init__(self, preprocessing: Preprocessing) -> None:
        self._preprocessing = preprocessing
        self._stem = stemmer(preprocessing.settings.language) if preprocessing.settings.stem else str
        self._lemma = lemmatizer(preprocessing.settings.language) if preprocessing.settings.lemmas else str
        self._tokens: dict[str, int] = {}
        self._forms: dict[str, int] = {}
        self.terms: dict[str, int] = {}
        self._term_of_form: list[int] = []
        self._form_counts = np.zeros(0, np.int64)

    def _form_id(self, form: str) -> int:
        if form not in self._forms:
            self._forms[form] = len(self._forms)
            term = form if self._stem is str else "_".join(map(self._stem, form.split("_")))
            self._term_of_form.append(self.terms.setdefault(term, len(self.terms)))
        return self._forms[form]

    def _judge(self, token: str) -> int:
        settings, stop_words = self._preprocessing.settings, self._preprocessing.stop_words
        if not settings.pretokenized and settings.preset != "thesis":
            token = token.strip("_·\u200c\u200d\ufe0f") or "_"
        form = self._preprocessing.variants.get(token, token)
        if settings.pretokenized:
            wanted = any(character.isalnum() for character in form)
        elif settings.preset == "thesis":
            is_year = form.isdecimal() and len(form) < 9 and 1600 <= int(form) < 2050
            wanted = is_year or ((form[0].isalnum() or form[0] == "_") and not form.isdigit())
        else:
            wanted = form[0].isalpha() or (settings.keep_numbers and form[0].isalnum())
        fits = settings.pretokenized or settings.min_word_length <= len(form) <= _LONGEST_WORD
        if not (wanted and fits) or form.lower() in stop_words:
            return DROPPED
        form = self._lemma(form)
        return DROPPED if form.lower() in stop_words else self._form_id(form)

    def number(self, tokens: list[str]) -> NDArray[np.int32]:
        """The form of each token, or DROPPED."""
        known = self._tokens
        forms = np.fromiter(map(known.get, tokens, repeat(_NEW)), np.int32, len(tokens))
        for position in np.flatnonzero(forms == _NEW).tolist():
            forms[position] = known[tokens[position]] = self._judge(tokens[position])
        return forms

    def terms_of(self, forms: Ints) -> NDArray[np.int32]:
        return np.array([*self._term_of_form, DROPPED], np.int32)[forms]

    def _neighbours(self, docs: Ints, forms: Ints) -> tuple[Ints, NDArray[np.int64]]:
        """Where two kept tokens stand side by side, and the key of their terms."""
        terms = self.terms_of(forms)
        at = np.flatnonzero((forms[:-1] >= 0) & (forms[1:] >= 0) & (docs[:-1] == docs[1:]))
        return at, _pair_keys(terms[at], terms[at + 1])

    def find_phrases(self, streams: Iterable[tuple[Ints, Ints]]) -> tuple[tuple[str, str], ...]:
        """The frequent pairs with a high normalised pointwise mutual information."""
        singles, total = np.zeros(len(self.terms)), 0
        keys: NDArray[Any] = np.zeros(0, np.int64)
        counts: NDArray[Any] = np.zeros(0)
        waiting: list[NDArray[np.int64]] = []

        def merge() -> None:
            nonlocal keys, counts
            weights = np.concatenate([counts, np.ones(sum(map(len, waiting)))])
            keys, inverse = np.unique(np.concatenate([keys, *waiting]), return_inverse=True)
            counts = np.bincount(inverse, weights)
            waiting.clear()
            if len(keys) > _MOST_PAIRS_HELD:  # forget the rarer half
                kept = counts > np.median(counts)
                keys, counts = keys[kept], counts[kept]

        for docs, forms in streams:
            singles += np.bincount(self.terms_of(forms[forms >= 0]), minlength=len(singles))
            total += len(forms)
            waiting.append(self._neighbours(docs, forms)[1])
            if sum(map(len, waiting)) > _MOST_PAIRS_HELD // 4:
                merge()
        merge()
        first, second = keys >> 32, keys & 0xFFFFFFFF
        npmi = np.log(counts * total / (singles[first] * singles[second])) / np.log(total / counts)
        good = np.flatnonzero(
            (counts >= _PHRASE_LEAST_COUNT) & (npmi >= _PHRASE_LEAST_NPMI) & (first != second)
        )
        names = list(self.terms)
        ranked = sorted((-counts[n], names[first[n]], names[second[n]]) for n in good)
        return tuple((left, right) for _, left, right in ranked[:_MOST_PHRASES])

    def join_phrases(self, docs: Ints, forms: Ints, phrases: tuple[tuple[str, str], ...]) -> None:
        """Replace, in `forms`, each phrase by one form. Of two that overlap, the first is joined."""
        pairs = [(self.terms[a], self.terms[b]) for a, b in phrases if a in self.terms and b in self.terms]
        at, keys = self._neighbours(docs, forms)
        at = at[np.isin(keys, _pair_keys(*np.array(pairs, np.int64).reshape(-1, 2).T))]
        run_start = np.maximum.accumulate(np.where(np.diff(at, prepend=-2) > 1, at, 0))
        at = at[(at - run_start) % 2 == 0]
        distinct, inverse = np.unique(_pair_keys(forms[at], forms[at + 1]), return_inverse=True)
        names = list(self._forms)
        joined = [self._form_id(f"{names[key >> 32]}_{names[key & 0xFFFFFFFF]}") for key in distinct.tolist()]
        forms[at], forms[at + 1] = np.array(joined, np.int32)[inverse], DROPPED

    def tally(self, forms: Ints) -> None:
        counts = np.bincount(forms, minlength=len(self._forms))
        counts[: len(self._form_counts)] += self._form_counts
        self._form_counts = counts

    def commonest_forms(self) -> list[str]:
        """For each term, the form that was tallied most."""
        words, most = [""] * len(self.terms), [-1] * len(self.terms)
        for form, term, count in zip(
            self._forms, self._term_of_form, self._form_counts.tolist(), strict=True
        ):
            if count > most[term] or (
                count == most[term] and (len(form), form) < (len(words[term]), words[term])
            ):
                words[term], most[term] = form, count
        return words
