"""Text to tokens: the part of a build that runs on every core."""

import html
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.text.languages import fold
from chronotopics.corpus.text.passages import Passage, split_passages, without_transcript_marks

_MARKUP = re.compile(
    r"<(script|style)\b[^<>]*>[^<]*</\1>|</?[a-z][a-z0-9]*(?:\s+[\w:-]+=[^<>]{0,1000})?\s*/?>", re.IGNORECASE
)
_ENTITY = re.compile(r"&#?\w+;")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+")
_BROKEN_WORD = re.compile(r"-(?<=[^\W\d_]-)[ \t]*\n[ \t]*(?=[a-zß-ÿа-я])")
_PAUSE = r"|[.,;:!?()\[\]\"“”«»—–]|--|\n\n"  # no phrase runs across one
# NLTK's \w takes in combining marks, so Indic words stay whole. The dot is Catalan's, in l·l.
_WORD = r"\w[\w·]*(?:'t\b)?"
_STRETCH = re.compile(r".{1,100000}\S*", re.DOTALL)  # NLTK allows each call only a few seconds


class Tokenizer:
    def __init__(self, settings: CorpusSettings, variants: dict[str, str]) -> None:
        from nltk.tokenize import RegexpTokenizer

        self.settings = settings
        words = r"\S+" if settings.pretokenized else r"\w+" if settings.preset == "thesis" else _WORD
        pauses = _PAUSE if settings.phrases and not settings.pretokenized else ""
        self._split = RegexpTokenizer(words + pauses).tokenize
        # Variants of one token are replaced later, once for each distinct token; these span several.
        self._spans = {old: new for old, new in variants.items() if not re.fullmatch(words, old)}
        longest_first = sorted(self._spans, key=len, reverse=True)
        choices = "|".join(r"\s+".join(map(re.escape, old.split())) for old in longest_first)
        self._span_pattern = re.compile(rf"(?<!\w)(?:{choices})(?!\w)") if choices else None

    def __call__(self, text: str) -> list[str]:
        settings = self.settings
        if settings.transcripts == "yes":
            text = without_transcript_marks(text)
        if settings.preset == "thesis":
            text = text.lower()
        elif not settings.pretokenized:
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _MARKUP.sub(" ", text))
            text = fold(_BROKEN_WORD.sub("", text))
            if "@" in text or "://" in text or "www." in text:
                text = _ADDRESS.sub(" ", text)
        if self._span_pattern:
            text = self._span_pattern.sub(lambda found: self._spans[" ".join(found[0].split())], text)
        return list(chain.from_iterable(map(self._split, _STRETCH.findall(text))))


@dataclass
class TokenizedBatch:
    sources: list[int]  # for each passage
    passages: list[Passage]
    lengths: list[int]
    tokens: NDArray[np.int32]  # every passage's, end to end, as positions in `distinct`
    distinct: list[str]


def tokenize_batch(
    texts: list[tuple[int, str]], settings: CorpusSettings, variants: dict[str, str]
) -> TokenizedBatch:
    """Split and tokenise numbered texts, under settings with no "auto" left."""
    tokenize = Tokenizer(settings, variants)
    positions: defaultdict[str, int] = defaultdict(count().__next__)
    sources, passages, lengths = [], [], []
    tokens: list[int] = []
    for source, text in texts:
        for passage in split_passages(text, int(settings.paragraphs), int(settings.max_length)):
            found = tokenize(passage.text)
            tokens.extend(map(positions.__getitem__, found))
            sources.append(source)
            passages.append(passage)
            lengths.append(len(found))
    return TokenizedBatch(sources, passages, lengths, np.array(tokens, np.int32), list(positions))
