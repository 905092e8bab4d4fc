"""Settling the "auto" text options from the whole corpus, whatever the order of its rows."""

import heapq
from array import array
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from chronotopics.arrays import Bools, Ints
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.spool import TextSpool
from chronotopics.corpus.text.languages import (
    detect_language,
    language_name,
    minority_stop_words,
    other_languages,
    resolve_stop_words,
)
from chronotopics.corpus.text.passages import STAGE_DIRECTION, paragraphs_of
from chronotopics.corpus.text.preprocessing import Preprocessing
from chronotopics.corpus.text.repeated import find_repeated
from chronotopics.corpus.text.scripts import segmented
from chronotopics.corpus.text.variants import read_variants
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.progress import log
from chronotopics.threads import side_by_side

_SAMPLE_TEXTS, _SAMPLE_CHARACTERS = 300, 100_000
_LONG_TEXT_WORDS, _FEW_TEXTS, _PIECE_WORDS = 1000, 500, 300
_PARAGRAPHS = 3


def _ends(text: str, n_characters: int) -> str:
    """Licences stand at the start or the end."""
    half = n_characters // 2
    return text if len(text) <= n_characters else f"{text[:half]} {text[-half:]}"


def sample_texts(texts: TextSpool, usable: Bools, rows: Ints) -> list[str]:
    """The texts with the smallest hashes. The same hashes show the duplicates, which get a warning."""
    sample: list[tuple[int, str]] = []
    hashes = array("Q")
    for start, batch in texts.arrays():
        kept = batch.filter(usable[start : start + len(batch)]).cast(pa.large_binary()).to_pylist()
        unspaced = (text.replace("\xa0".encode(), b"").translate(None, b" \t\r\n\f\v") for text in kept)
        keys = [int.from_bytes(blake2b(text, digest_size=8).digest()) for text in unspaced]
        hashes.extend(keys)
        new = [
            (key, text.decode())
            for key, text in heapq.nsmallest(_SAMPLE_TEXTS, zip(keys, kept, strict=True))
            if len(sample) < _SAMPLE_TEXTS or key <= sample[-1][0]
        ]
        sample = [
            (key, _ends(text, _SAMPLE_CHARACTERS))
            for key, text in heapq.nsmallest(_SAMPLE_TEXTS, [*sample, *new])
        ]
    repeated = pd.Series(np.asarray(hashes)).duplicated().to_numpy()
    if repeated.any():
        row = rows[np.flatnonzero(usable)[repeated.argmax()]]
        warn(f"Duplicates of earlier texts: {repeated.sum():,}, the first in row {row}. They were kept.")
    return [text for _, text in sample]


def _plan_cuts(settings: CorpusSettings, sample: list[str], n_texts: int) -> tuple[int, int]:
    """Paragraphs to a document, and its most words. One rule must suit every text, or time shows in the cuts."""
    paragraphs, max_length = settings.paragraphs, settings.max_length
    if max_length != "auto" and max_length:
        return 0 if paragraphs == "auto" else int(paragraphs), int(max_length)
    lengths = np.array([len(text.split()) for text in sample])
    n_paragraphs = np.array([len(paragraphs_of(text)) for text in sample])
    long = np.median(lengths) > _LONG_TEXT_WORDS
    has_paragraphs = np.median(n_paragraphs) >= 2 * _PARAGRAPHS
    # A text that lacks the others' breaks would stay whole, or nearly so.
    uneven = np.mean(lengths > _LONG_TEXT_WORDS * np.ceil(n_paragraphs / _PARAGRAPHS)) > 0.01
    if paragraphs == "auto":
        suits = long and has_paragraphs and (max_length == 0 or (max_length == "auto" and not uneven))
        paragraphs = _PARAGRAPHS if suits else 0
    if max_length == "auto":
        wanted = long and (has_paragraphs or n_texts < _FEW_TEXTS) and settings.paragraphs == "auto"
        max_length = _PIECE_WORDS if wanted and not paragraphs else 0
    return int(paragraphs), int(max_length)


def _language(settings: CorpusSettings, sample: list[str]) -> str:
    if settings.language == "auto":
        return detect_language(text[:600] for text in sample)
    return language_name(settings.language, settings.stop_words == "auto")


def _spaced(settings: CorpusSettings, sample: list[str]) -> list[str]:
    return sample if settings.pretokenized or settings.preset == "thesis" else list(map(segmented, sample))


def _repeated(settings: CorpusSettings, spaced: list[str]) -> tuple[str, ...]:
    return () if settings.keep_repeated else find_repeated([_ends(text, 50_000) for text in spaced])


def plan_beside(preprocessing: Preprocessing, sample: list[str]) -> Preprocessing:
    """A corpus's plan, with the headers and footers of some new texts too. Other languages get a warning."""
    settings = preprocessing.settings
    if others := other_languages(
        (text[:600] for text in sample), settings.language, preprocessing.stop_words
    ):
        shares = ", ".join(f"{name} {share:.0%}" for name, share in others.items())
        warn(
            f"The corpus is in {settings.language}, and some of the new texts are in another language ({shares}). "
            "Their stop lists do not apply. Fit again with these texts, and a multilingual --encoder."
        )
    new = [
        each for each in _repeated(settings, _spaced(settings, sample)) if each not in preprocessing.repeated
    ]
    repeated = sorted([*preprocessing.repeated, *new], key=lambda passage: (-len(passage), passage))
    return replace(preprocessing, repeated=tuple(repeated)) if new else preprocessing


def plan_preprocessing(
    settings: CorpusSettings, sample: list[str], n_texts: int, scratch: Path, n_threads: int = 1
) -> Preprocessing:
    """The stop words, variants and splitting. Phrases and readable words come later, from the counts."""
    spaced = _spaced(settings, sample)
    paragraphs, max_length = _plan_cuts(settings, spaced, n_texts)
    transcripts = settings.transcripts
    if transcripts == "auto":
        marked = sum(bool(STAGE_DIRECTION.search(text)) for text in sample)
        transcripts = "yes" if marked > 0.01 * len(sample) and not settings.pretokenized else "no"
    is_mixable = settings.language == settings.stop_words == "auto" and settings.preset != "thesis"
    language, repeated = side_by_side(
        lambda: _language(settings, sample),
        lambda: _repeated(settings, spaced),
        n_threads,
    )
    minorities = minority_stop_words([text[:600] for text in sample]) if is_mixable else frozenset()
    settings = settings.replace(
        paragraphs=paragraphs, max_length=max_length, transcripts=transcripts, language=language
    )
    cuts = [f"{paragraphs} paragraphs"] * bool(paragraphs) + [f"at most {max_length} words"] * bool(
        max_length
    )
    dropped = ", without stage directions and speaker labels" * (transcripts == "yes")
    log.info("Documents: %s%s. Language: %s", " and ".join(cuts) or "whole texts", dropped, language)
    variants = (
        read_variants(settings.variants, scratch, language, settings.encoding) if settings.variants else {}
    )
    return Preprocessing(settings, resolve_stop_words(settings) | minorities, variants, repeated=repeated)


def plan_for_counts(settings: CorpusSettings, scratch: Path) -> Preprocessing:
    """Ready-made counts lose only the stop words that were asked for."""
    for name in ("stem", "lemmas", "phrases", "paragraphs", "max_length"):
        if getattr(settings, name) not in ("auto", 0) and settings.preset == "default":
            raise ChronotopicsError(
                f"--{name.replace('_', '-')} needs text, but the input is ready-made counts."
            )
    unasked = settings.stop_words == settings.language == "auto"
    settings = settings.replace(
        paragraphs=0,
        max_length=0,
        transcripts="no",
        language=language_name("english" if settings.language == "auto" else settings.language),
        stop_words="none" if unasked else settings.stop_words,
    )
    variants = (
        read_variants(settings.variants, scratch, settings.language, settings.encoding)
        if settings.variants
        else {}
    )
    return Preprocessing(settings, resolve_stop_words(settings), variants)
