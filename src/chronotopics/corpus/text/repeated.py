"""Passages that many sources repeat word for word, such as a licence: they would be in every topic."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from chronotopics.arrays import Ints
from chronotopics.corpus.text.chunks import numbered_chunks
from chronotopics.corpus.text.scripts import WORD_BREAK
from chronotopics.errors import warn

OMITTED = "…"
_LEAST_SOURCES = 10
# The least words, and the least share of the sources: anywhere in a text, and at its very end.
_ANYWHERE, _AT_THE_END = (12, 0.05), (5, 0.1)
_AGREEMENT = 0.8  # a passage goes on while this share of its copies do
_MOST_PASSAGES = 200
_NUMBER = re.compile(r"[\W\d]*\d[\W\d]*")  # a footer's year or page may differ
_NOTHING = -1


def _copies(ids: Ints, owners: Ints, starts: Ints, length: int, least: float) -> Iterator[Ints]:
    """For each run of `length` words that `least` texts have, where it starts in each; the commonest first."""
    hashes = np.zeros(max(0, len(ids) - length), np.int64)
    for step in range(length):
        hashes *= 0x5851F42D4C957F2D
        hashes += ids[step : step + len(hashes)]
    starts = starts[(starts >= 0) & (starts < len(hashes))]
    starts = starts[owners[starts] == owners[starts + length]]
    # Sorting rules out nearly every run more quickly than grouping would.
    ordered, apart = np.sort(hashes[starts]), int(least) - 1
    starts = starts[pd.Series(hashes[starts]).isin(ordered[apart:][ordered[apart:] == ordered[:-apart]])]
    runs = pd.DataFrame({"hash": hashes[starts], "owner": owners[starts], "start": starts})
    runs = runs.drop_duplicates(["hash", "owner"])
    runs = runs[runs.groupby("hash")["owner"].transform("size") >= least]
    places = runs["start"].to_numpy()
    yield from sorted(
        (places[at] for at in runs.groupby("hash").indices.values()), key=lambda at: (-len(at), at[0])
    )


def _grown(ids: Ints, starts: Ints, length: int, least: float) -> tuple[Ints, int]:
    """The passage round a run of words: as far each way as nearly all of its copies agree."""
    least = max(least, _AGREEMENT * len(starts))
    for forwards in (True, False):
        while True:
            beside = ids[starts + length if forwards else starts - 1]
            word, n_copies = Counter(beside.tolist()).most_common(1)[0]
            if word == _NOTHING or n_copies < least:
                break
            starts, length = starts[beside == word] - (not forwards), length + 1
    return starts, length


def find_repeated(sample: Sequence[str]) -> tuple[str, ...]:
    """The passages that a sample of the texts repeat, the longest first. Copies of a whole text count once."""
    spellings, written, owners = numbered_chunks([text.strip() for text in sample if text.strip()])
    by_text = np.split(written, np.flatnonzero(np.diff(owners)) + 1)
    texts = list({words.tobytes(): words for words in by_text}.values())
    if len(texts) < _LEAST_SOURCES:
        return ()
    written = np.concatenate([np.append(words, _NOTHING) for words in texts])
    alike = [len(spellings) if _NUMBER.fullmatch(word) else n for n, word in enumerate(spellings)]
    ids = np.array([*alike, _NOTHING])[written]
    sizes = np.array([len(words) + 1 for words in texts])
    owners, ends = np.repeat(np.arange(len(texts)), sizes), np.cumsum(sizes) - 1
    passages: list[str] = []
    for (length, share), seeds in ((_ANYWHERE, np.arange(len(ids))), (_AT_THE_END, ends - _AT_THE_END[0])):
        least = max(_LEAST_SOURCES, share * len(texts))
        for starts in _copies(ids, owners, seeds, length, least):
            window = ids[starts[:, None] + np.arange(length)]
            free = (window != _NOTHING).all(axis=1)
            # Rows of figures and a word said over and over are alike by chance.
            if (
                free.sum() < least
                or len(set(window[free][0])) < 0.7 * length
                or len(passages) == _MOST_PASSAGES
            ):
                continue
            starts, size = _grown(ids, starts[free], length, least)
            ids[starts[:, None] + np.arange(size)] = _NOTHING
            words = " ".join(spellings[n] for n in written[starts[0] : starts[0] + size])
            passages.append(
                re.sub(
                    r"(?<=[\u0e00-\u0eff\u3000-\u9fff]) | (?=[\u0e00-\u0eff\u3000-\u9fff])", WORD_BREAK, words
                )
            )
    left = np.bincount(owners, ids != _NOTHING)
    if passages and np.mean((left < 3) & (left < sizes - 1)) > 0.5:
        warn(
            "Most texts consist of passages that many others repeat. They were counted, or little would be left."
        )
        return ()
    return tuple(sorted(passages, key=lambda passage: (-len(passage), passage)))


@lru_cache(_MOST_PASSAGES)
def _pattern(passage: str) -> tuple[str, re.Pattern[str]]:
    """A word whose absence rules the passage out quickly, and the passage with any spacing and any numbers."""
    words = passage.split()
    parts = [
        r"[^\w\s]{0,3}\d[^\s\w]{0,3}(?:\d[^\s\w]{0,3}){0,30}" if _NUMBER.fullmatch(w) else re.escape(w)
        for w in words
    ]
    longest = max((word for word in words if not _NUMBER.fullmatch(word)), key=len)
    return longest, re.compile(r"(?<!\w)" + r"\s+".join(parts) + r"(?!\w)")


def without_repeated(text: str, passages: Sequence[str]) -> tuple[str, list[int]]:
    """The text with OMITTED for each line of the passages, which keeps paragraphs' numbers; and which it had."""
    found = []
    for number, passage in enumerate(passages):
        word, pattern = _pattern(passage)
        if word in text:
            text, n_copies = pattern.subn(lambda match: re.sub(r"\S[^\r\n]*", OMITTED, match[0]), text)
            found += [number] * bool(n_copies)
    return text, found
