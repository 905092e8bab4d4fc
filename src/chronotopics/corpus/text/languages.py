"""Stop lists, stemmers, and telling which language a corpus is in."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import stop_words

from chronotopics.corpus.readers.decoding import read_text
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.errors import ChronotopicsError, warn

_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]")


def fold(text: str) -> str:
    """One form for each letter, in lower case."""
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKC", text).replace("İ", "i").lower().replace("’", "'")
    return re.sub("[\u00ad\u200b\u2060\ufeff]", "", text)


def _words_in(text: str) -> frozenset[str]:
    lines = (line for line in fold(text).splitlines() if not line.lstrip().startswith("#"))
    return frozenset(word.strip('"') for line in lines for word in re.split(r"[\s,;]+", line)) - {""}


@cache
def _stop_list(name: str) -> frozenset[str]:
    ours = Path(__file__).with_name(f"{name}.txt")
    lines = [ours.read_text(encoding="utf-8")] if ours.exists() else []
    if name not in ("english", "thesis"):  # the package's English list drops "state" and "work"
        lines += stop_words.get_stop_words(name)
    return _words_in("\n".join(lines))


def language_name(language: str, needs_stop_list: bool = True) -> str:
    """The English name for a name or a two-letter code."""
    names: dict[str, str] = stop_words.LANGUAGE_MAPPING | {"no": "norwegian"}
    name = names.get(language.lower(), language.lower())
    if needs_stop_list and name not in names.values():
        raise ChronotopicsError(
            f"There is no stop list for {language!r}. Give a file with --stop-words, or one of: "
            f"{', '.join(sorted(set(names.values())))}."
        )
    return name


def language_code(name: str) -> str:
    return str(next((code for code, other in stop_words.LANGUAGE_MAPPING.items() if other == name), name))


def detect_language(texts: Iterable[str]) -> str:
    """The language whose stop words are commonest; English where there is little to go on."""
    sample = fold(" ".join(texts))
    if len(_UNSPACED.findall(sample)) > 0.3 * len(sample) > 3 * sample.count(" "):
        warn("The text has no spaces between words. Segment it first, and pass --pretokenized.")
    words = Counter(re.findall(r"[^\s\d.,;:!?\"'()]+", sample))
    lists = {name: _stop_list(name) & words.keys() for name in stop_words.LANGUAGE_MAPPING.values()}
    # A word on many lists, such as "de", says little.
    listed = Counter(word for found in lists.values() for word in found)
    scores = {name: sum(words[word] / listed[word] for word in found) for name, found in lists.items()}
    best = max(sorted(scores), key=lambda name: round(scores[name], 6))
    convincing = len(lists[best]) >= 4 and sum(words[word] for word in lists[best]) > 0.12 * words.total()
    return str(best) if convincing else "english"


def resolve_stop_words(settings: CorpusSettings) -> frozenset[str]:
    """The words to drop, under settings whose language is settled."""
    if settings.stop_words == "auto":
        words = _stop_list("thesis" if settings.preset == "thesis" else settings.language)
    elif settings.stop_words == "none":
        words = frozenset()
    elif settings.stop_words == "nltk":
        from nltk.corpus import stopwords

        try:
            words = _words_in("\n".join(stopwords.words(settings.language)))
        except (LookupError, OSError):
            raise ChronotopicsError(
                f"NLTK's {settings.language} stop list is not installed. Run `python -m nltk.downloader "
                "stopwords`, or use --stop-words auto."
            ) from None
    elif Path(settings.stop_words).is_file():
        words = _words_in(read_text(Path(settings.stop_words)))
    else:
        raise ChronotopicsError(
            f"There is no file {settings.stop_words}. --stop-words takes auto, nltk, none or a file; "
            "--language chooses a language's list."
        )
    return words | {fold(word) for word in settings.extra_stop_words}


def stemmer(language: str) -> Callable[[str], str]:
    from nltk.stem.snowball import SnowballStemmer

    if language not in SnowballStemmer.languages:
        offered = ", ".join(name for name in SnowballStemmer.languages if name != "porter")
        raise ChronotopicsError(
            f"There is no stemmer for {language}. Leave out --stem, or use one of: {offered}."
        )
    return SnowballStemmer(language).stem  # type: ignore[no-any-return]
