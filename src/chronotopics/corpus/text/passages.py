"""Cutting a text into documents, and removing what the speaker did not say."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

_BLANK_LINE = re.compile(r"\n\s*\n")
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])  # Unicode has no later space
_LONGEST_WRAPPED_LINE = 120
_REACTION = r"(?i:applause|laughter|laughs|cheers|cheering|boos|booing|inaudible|crosstalk)"
STAGE_DIRECTION = re.compile(rf"[\[(][^\[\]()\n]{{0,30}}\b{_REACTION}\b[^\[\]()\n]{{0,30}}[\])]")
# Longer brackets hold passages of the speech itself.
_BRACKETED = re.compile(r"\[[^\[\]]{0,200}\]")
_NOTE = re.compile(
    rf"(?i:.*\b(?:{_REACTION}|unintelligible|indistinct|interruption|correction)\b|"
    r"\W*(?:see |(?:music|pause|silence|sic)\W*$))"
    r"|\W*[A-Z].* .* .*[.!?]\W*$",
    re.S,
)
_NAME = r"(?:[A-Z][\w'’-]*\.? ){0,3}?[A-Z][\w'’-]+"
_TITLE = r"(?:Representative|Rep\.|Senator|Sen\.|Speaker|Secretary|Governor|President|Mrs?\.|Ms\.|Dr\.)"
_SPEAKER = re.compile(
    r"^[ \t]*(?:"
    r"(?i:audience(?: members?)?)[.:] .*"  # the label, and the heckle with it
    r"|(?:The (?:Vice )?President|The First Lady|The Speaker|Moderator|Q)[.:](?= )"
    rf"|{_TITLE} {_NAME}[.:](?= [A-Z\[—\"“])"
    r"|(?:[A-Z][A-Z.'’-]+ ){0,3}[A-Z][A-Z'’-]+:(?= )"
    r")",
    re.MULTILINE,
)


class Passage(NamedTuple):
    first_paragraph: int  # from 1
    last_paragraph: int  # inclusive
    text: str


def _unless_a_note(found: re.Match[str]) -> str:
    """A note is a sound, a sentence or a line of its own. Other brackets hold words that an editor supplied."""
    around = (
        found.string[max(0, found.start() - 1) : found.start()] + found.string[found.end() : found.end() + 1]
    )
    return " " if _NOTE.match(found[0]) or not around.strip("\n") else found[0]


def without_transcript_marks(text: str, all_brackets: bool) -> str:
    text = _BRACKETED.sub(" " if all_brackets else _unless_a_note, _SPEAKER.sub(" ", text))
    return STAGE_DIRECTION.sub(" ", text) if "(" in text else text


def paragraphs_of(text: str) -> list[str]:
    """Blank lines end paragraphs. With none, so do line breaks, unless the lines are wrapped."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\u2029", "\n\n").strip()
    parts = _BLANK_LINE.split(text)
    if len(parts) == 1 and len(text) > _LONGEST_WRAPPED_LINE * (text.count("\n") + 1):
        parts = text.split("\n")
    return [stripped for part in parts if (stripped := part.strip())]


def _even_pieces(first: int, paragraphs: list[str], max_length: int) -> Iterator[Passage]:
    # The spacing stays: speakers' labels and broken words are known by their line breaks.
    joined, ends = "\n\n".join(paragraphs), list(accumulate(len(each) + 2 for each in paragraphs))
    codes = np.frombuffer(f" {joined}".encode("utf-32-le", "surrogatepass"), np.uint32)
    spaces, unusual = codes == 32, np.flatnonzero((codes < 32) | (codes > 127))
    spaces[unusual] = _IS_SPACE.take(codes[unusual], mode="clip")
    words = np.flatnonzero(spaces[:-1] > spaces[1:])
    n_pieces = -(-len(words) // max_length)
    for start, stop in pairwise([*words[np.arange(n_pieces) * len(words) // n_pieces].tolist(), len(joined)]):
        text = joined[start:stop].rstrip()
        yield Passage(first + bisect(ends, start), first + bisect(ends, start + len(text)), text)


def split_passages(text: str, paragraphs: int, max_length: int) -> Iterator[Passage]:
    """Groups of `paragraphs`, each cut to `max_length` words; 0 turns either off."""
    found = paragraphs_of(text)
    size = paragraphs or len(found) or 1
    for start in range(0, len(found), size):
        group = found[start : start + size]
        if max_length and sum(map(len, group)) + 2 * (len(group) - 1) > 2 * max_length:
            yield from _even_pieces(start + 1, group, max_length)
        else:
            yield Passage(start + 1, start + len(group), "\n\n".join(group))
