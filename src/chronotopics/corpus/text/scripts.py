"""What a writing system needs before its words can be counted: one form for each letter, and word breaks."""

import re
import unicodedata
from importlib import import_module
from typing import Any

from chronotopics.errors import ChronotopicsError

WORD_BREAK = "\x1f"  # Python takes it for a space, and it can be taken out again
# Thai and Lao, Burmese, Khmer, kana, and Chinese characters.
_UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
    "\u3005\u3040-\u30ff\uff66-\uff9f\u3400-\u9fff\U00020000-\U0003134f]"
)
_RUN, _SPACE_BETWEEN = re.compile(f"{_UNSPACED}+"), re.compile(f"{_UNSPACED} (?={_UNSPACED})")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
# Arabic's vowel marks and stretching stroke, and Hebrew's points: the same word is written with or without.
_OPTIONAL_MARKS = re.compile(
    "[\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]"
)
_ASCII = bytes(range(128))
_SUFFIX = re.compile(r"(?<=\w)'\w+")  # Turkish sets a name's endings off, as in Ankara'nın


def from_extra(module: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise ChronotopicsError(
            f"{purpose} needs {module.partition('.')[0]}. Run: pip install 'chronotopics[formats]'"
        ) from None


def _beyond_ascii(text: str) -> str:
    """Most of a Latin text can be passed over far more quickly than a pattern would search it."""
    return text.encode("utf-8", "ignore").translate(None, _ASCII).decode()


def fold(text: str, language: str | None = "") -> str:
    """One form for each letter, in lower case. None is for vocabularies that were made with no regard to script."""
    dotless = language in ("turkish", "azerbaijani")
    if text.isascii() and not dotless:
        return text.lower()
    text = unicodedata.normalize("NFKC", text)
    text = (text.replace("I", "ı") if dotless else text).replace("İ", "i").lower().replace("’", "'")
    others = _beyond_ascii(text)
    text = _INVISIBLE.sub("", text) if _INVISIBLE.search(others) else text
    if language is None:
        return text
    # NFKC takes the Thai and Lao vowel "am" apart, which no reader would type.
    text = text.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")
    text = _OPTIONAL_MARKS.sub("", text) if _OPTIONAL_MARKS.search(others) else text
    text = text.replace("\u0671", "\u0627")
    return _SUFFIX.sub("", text) if dotless else text


def segmented(text: str) -> str:
    """The text with WORD_BREAK round each word of a script that has no spaces, unless spaces were put in."""
    if text.isascii() or not _RUN.search(_beyond_ascii(text)):
        return text
    runs = _RUN.findall(text)
    # Thai has a space after each clause, and its words are longer.
    letters_a_word = 10 if runs[0] < "\u3000" else 4
    if letters_a_word * (len(_SPACE_BETWEEN.findall(text)) + 1) > sum(map(len, runs)) + letters_a_word // 2:
        return text
    breaker = from_extra("icu4py.breakers", "Text with no spaces between words").WordBreaker
    return _RUN.sub(lambda run: WORD_BREAK.join(["", *breaker(run[0], ""), ""]), text)
