"""Find a phrase in a text, and quote the passage around it."""

from typing import Any

import regex

from chronotopics.errors import ChronotopicsError

BEFORE, PASSAGE_CHARACTERS = 150, 450
TEXTS_AT_ONCE = 20_000
# A letter of a script that puts spaces between its words.
_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"


def phrase_pattern(phrase: str) -> Any:
    """Whole words in any case, with any spaces or hyphens between them. A closing * stands for any ending."""
    if not (words := regex.findall(r"[^\s*-]+\*?", phrase)):
        raise ChronotopicsError("The phrase to match has no words.")
    parts = [regex.escape(word.rstrip("*")) + r"\w*" * word.endswith("*") for word in words]
    return regex.compile(f"(?<!{_LETTER})" + r"[\s\-]+".join(parts) + f"(?!{_LETTER})", regex.I | regex.V1)


def passage_of(text: str, pattern: Any, characters: int = PASSAGE_CHARACTERS) -> str:
    start = max(pattern.search(text).start() - BEFORE, 0) if pattern else 0
    stop = start + characters
    return "…" * (start > 0) + " ".join(text[start:stop].split()) + "…" * (stop < len(text))
