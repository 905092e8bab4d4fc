"""Text to tokens: the part of a build that runs on every core.

Text is first cut at spaces, which is quick. NLTK then tokenises each distinct chunk once.
"""

import html
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import regex

from chronotopics.arrays import Ints
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.text.passages import Passage, split_passages, without_transcript_marks
from chronotopics.corpus.text.placeholders import without_placeholders
from chronotopics.corpus.text.repeated import OMITTED, without_repeated
from chronotopics.corpus.text.scripts import WORD_BREAK, fold, segmented

_TAG = re.compile(
    r"<(script|style)\b[^<>]*>[^<]*</\1>|</?[a-z][a-z0-9]*(?:\s+[\w:-]+=[^<>]{0,1000})?\s*/?>", re.IGNORECASE
)
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ENTITY = re.compile(r"&#?\w+;")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+")
_BROKEN_WORD = re.compile(r"-(?<=[^\W\d_]-)[ \t]*\n[ \t]*(?=[a-zß-ÿа-я])")
_WORD = r"[\w][\w·]*(?:'t\b)?"  # the dot is Catalan's, in l·l
# These keep Indic words whole, and only newer versions of NLTK count them in \w.
_JOINING = regex.compile(r"[\p{M}\p{Pc}\p{Join_Control}]")
_PAUSE = r"|[.,;:!?()\[\]\"“”«»—–]|--"  # no phrase runs across one
_STRETCH = re.compile(r".{1,100000}[^\n]{0,1000}", re.DOTALL)  # NLTK allows each call only a few seconds


class Tokenizer:
    def __init__(self, settings: CorpusSettings, variants: dict[str, str], by_script: bool) -> None:
        self.settings = settings
        self._tidies = not settings.pretokenized and settings.preset != "thesis"
        self.by_script = by_script and self._tidies
        self._words = r"\S+" if settings.pretokenized else _WORD if self._tidies else r"[\w]+"
        # Variants of one token are replaced later, once for each distinct token; these span several.
        self._spans = {old: new for old, new in variants.items() if not re.fullmatch(self._words, old)}
        longest_first = sorted(self._spans, key=len, reverse=True)
        choices = "|".join(r"\s+".join(map(re.escape, old.split())) for old in longest_first)
        self._span_pattern = re.compile(rf"(?<!\w)(?:{choices})(?!\w)") if choices else None

    def chunks(self, text: str) -> list[str]:
        if self.settings.transcripts == "yes":
            text = without_transcript_marks(text)
        if self._tidies:
            text = _TAG.sub(" ", _TERMINAL_COLOUR.sub("", text))
            text = _BROKEN_WORD.sub("", _ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
            text = fold(text, self.settings.language if self.by_script else None)
        elif not self.settings.pretokenized:
            text = text.lower()
        if self._span_pattern:
            text = self._span_pattern.sub(lambda found: self._spans[" ".join(found[0].split())], text)
        return text.replace("\n\n", " . ").split()

    def split(self, chunks: list[str]) -> tuple[list[str], Ints]:
        """The chunks' tokens end to end, and how many each chunk has."""
        if self.settings.pretokenized:
            return chunks, np.ones(len(chunks), np.int64)
        from nltk.tokenize import RegexpTokenizer

        lines = "".join(f"{chunk}\n" for chunk in chunks)
        joining = "" if lines.isascii() else "".join(sorted(set(_JOINING.findall(lines))))
        words = self._words.replace(r"\w", rf"\w{joining}")
        tokenizer = RegexpTokenizer(words + _PAUSE * self.settings.phrases + r"|\n")
        stretches = _STRETCH.findall(_ADDRESS.sub(" . ", lines) if self._tidies else lines)
        found = [token for stretch in stretches for token in tokenizer.tokenize(stretch)]
        ends = np.flatnonzero([token == "\n" for token in found])
        return [token for token in found if token != "\n"], np.diff(ends, prepend=-1) - 1


@dataclass
class TokenizedBatch:
    sources: list[int]  # for each passage
    passages: list[Passage]
    owners: Ints  # for each token, its passage
    tokens: Ints  # in the order of the text, as positions in `spellings`
    spellings: list[str]
    repeats: list[tuple[int, int]]  # each repeated passage that was left out, and its source


def tokenize_batch(
    texts: list[tuple[int, str]],
    settings: CorpusSettings,
    variants: dict[str, str],
    repeated: Sequence[str] = (),
    by_script: bool = True,
) -> TokenizedBatch:
    """Split and tokenise numbered texts, under settings with no "auto" left."""
    tokenizer = Tokenizer(settings, variants, by_script)
    distinct: defaultdict[str, int] = defaultdict(count().__next__)
    sources, passages, lengths = [], [], []
    chunk_ids: list[int] = []
    repeats: list[tuple[int, int]] = []
    for source, text in texts:
        if tokenizer.by_script:
            text = segmented(without_placeholders(text))
        text, found = without_repeated(text, repeated)
        repeats += [(number, source) for number in found]
        pieces = list(split_passages(text, int(settings.paragraphs), int(settings.max_length)))
        if found:
            pieces = [piece for piece in pieces if piece.text.replace(OMITTED, "").strip()] or pieces[:1]
        for passage in pieces:
            chunks = tokenizer.chunks(passage.text)
            chunk_ids.extend(map(distinct.__getitem__, chunks))
            sources.append(source)
            passages.append(passage._replace(text=passage.text.replace(WORD_BREAK, "")))
            lengths.append(len(chunks))
    spellings, sizes = tokenizer.split(list(distinct))
    ids = np.array(chunk_ids, np.int64)
    size = sizes[ids]
    # Each chunk in the text stands for a run of consecutive spellings.
    tokens = np.arange(size.sum()) + np.repeat(np.cumsum(sizes)[ids] - np.cumsum(size), size)
    owners = np.repeat(np.repeat(np.arange(len(lengths), dtype=np.int32), lengths), size)
    return TokenizedBatch(sources, passages, owners, tokens.astype(np.int32), spellings, repeats)
