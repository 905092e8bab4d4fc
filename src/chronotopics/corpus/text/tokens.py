"""Text to tokens: the part of a build that runs on every core.

Text is first cut at spaces, which is quick. Each distinct chunk is then folded and tokenised once.
"""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import regex

from chronotopics.arrays import Ints
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.text.chunks import expanded, numbered, numbered_chunks
from chronotopics.corpus.text.notices import without_notices
from chronotopics.corpus.text.passages import Passage, split_passages, without_transcript_marks
from chronotopics.corpus.text.placeholders import without_placeholders
from chronotopics.corpus.text.preprocessing import FORMAT_VERSION
from chronotopics.corpus.text.repeated import with_stored_texts, without_repeated
from chronotopics.corpus.text.scripts import WORD_BREAK, fold, segmented

MOST_THREADS = 2  # half of the work holds the GIL
_TAG = re.compile(
    r"<(script|style)\b[^<>]*>[^<]*</\1>|</?[a-z][a-z0-9]*(?:\s+[\w:-]+=[^<>]{0,1000})?\s*/?>", re.IGNORECASE
)
# JATS and MathML, as Crossref's abstracts have them.
_PREFIXED_TAG = re.compile(
    r"<(?:jats:)?title>\s*(?:abstract|summary)\W*?</(?:jats:)?title>"
    r"|</?[a-z]\w*(?:[:-]\w+)+(?:\s+[\w:-]+=[^<>]{0,1000})?\s*/?>",
    re.IGNORECASE,
)
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ENTITY = re.compile(r"&#?\w+;")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+")
_BROKEN_WORD = re.compile(r"-(?<=[^\W\d_]-)[ \t]*\n[ \t]*(?=[a-zß-ÿа-я])")
# Looking for one character that a pattern needs is many times quicker than running the pattern.
_TIDYING: tuple[tuple[str, re.Pattern[str], str | Callable[[re.Match[str]], str]], ...] = (
    ("\x1b", _TERMINAL_COLOUR, ""),
    ("<", _TAG, " "),
    ("&", _ENTITY, lambda entity: html.unescape(entity[0])),
    ("-", _BROKEN_WORD, ""),
)
# In `regex`, which NLTK's tokeniser also runs, \w takes in combining marks, so Indic words stay whole.
# The dot is Catalan's, in l·l.
_WORD = r"\w[\w·]*(?:'t\b)?"
_PAUSE = r"|[.,;:!?()\[\]\"“”«»—–]|--"  # no phrase runs across one


class Tokenizer:
    def __init__(self, settings: CorpusSettings, variants: dict[str, str], version: int) -> None:
        self.settings, self._version = settings, version
        self._tidies = not settings.pretokenized and settings.preset != "thesis"
        self.by_script = version > 1 and self._tidies
        self._words = r"\S+" if settings.pretokenized else _WORD if self._tidies else r"\w+"
        # Variants of one token are replaced later, once for each distinct token; these span several.
        self._spans = {old: new for old, new in variants.items() if not re.fullmatch(self._words, old)}
        longest_first = sorted(self._spans, key=len, reverse=True)
        choices = "|".join(r"\s+".join(map(re.escape, old.split())) for old in longest_first)
        self._span_pattern = re.compile(rf"(?<!\w)(?:{choices})(?!\w)") if choices else None

    def tidied(self, text: str) -> str:
        if self.settings.transcripts == "yes":
            text = without_transcript_marks(text, all_brackets=self._version < 3)
        if self._tidies and self._version >= 3:
            text = html.unescape(text) if "&" in text and ("&lt;" in text or "&copy;" in text) else text
            text = _TAG.sub(" ", _PREFIXED_TAG.sub(" ", text)) if "<" in text else text
            text = text if self.settings.keep_repeated else without_notices(text)
        if self._tidies:
            for sign, pattern, replacement in _TIDYING:
                if sign in text:
                    text = pattern.sub(replacement, text)
        if self._span_pattern:  # these run across chunks, so folding cannot wait
            text = self._span_pattern.sub(
                lambda found: self._spans[" ".join(found[0].split())], self._folded(text)
            )
        return text.replace("\n\n", " . ")

    def _folded(self, text: str) -> str:
        if self._tidies:
            return fold(text, self.settings.language if self.by_script else None)
        return text if self.settings.pretokenized else text.lower()

    def split(self, chunks: list[str]) -> tuple[list[str], Ints, Ints]:
        """The distinct tokens, the chunks' tokens end to end as positions in those, and how many each chunk has."""
        lines = "\n".join(["", *chunks, ""])
        lines = lines if self._span_pattern else self._folded(lines)
        pauses = "" if self.settings.pretokenized else _PAUSE
        if self._tidies and any(sign in lines for sign in ("@", "://", "www.")):
            lines = _ADDRESS.sub(" . ", lines)
        # To release the GIL at each match would cost more than the match.
        found = regex.findall(rf"{self._words}{pauses}|\n", lines, concurrent=False)
        (_, *spellings), ids = numbered(pa.array(found, pa.large_string()))  # the line break comes first
        return spellings, ids[ids > 0] - 1, np.diff(np.flatnonzero(ids == 0)) - 1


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
    version: int = FORMAT_VERSION,
) -> TokenizedBatch:
    """Split and tokenise numbered texts, under settings with no "auto" left."""
    tokenizer = Tokenizer(settings, variants, version)
    sources, passages, tidied = [], [], []
    repeats: list[tuple[int, int]] = []
    for source, text in texts:
        counted = without_placeholders(text) if tokenizer.by_script else text
        cut = without_repeated(segmented(counted) if tokenizer.by_script else counted, repeated)
        repeats += [(number, source) for number in cut.found]
        pieces = list(split_passages(cut.text, int(settings.paragraphs), int(settings.max_length)))
        for passage, stored in with_stored_texts(pieces, cut):
            tidied.append(tokenizer.tidied(passage.text))
            sources.append(source)
            passages.append(Passage(*passage[:2], stored.replace(WORD_BREAK, "")))
        if placeholder := text[len(counted) :]:
            passages[-1] = passages[-1]._replace(text=passages[-1].text + placeholder.rstrip())
    distinct, ids, of_passage = numbered_chunks(tidied)
    spellings, runs, sizes = tokenizer.split(distinct)
    tokens, owners = expanded(ids, of_passage, runs, sizes)
    return TokenizedBatch(sources, passages, owners, tokens, spellings, repeats)
