"""Headers and footers that many sources repeat word for word, such as a licence: they would be in every topic."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from chronotopics.arrays import Ints
from chronotopics.corpus.text.chunks import numbered_chunks
from chronotopics.corpus.text.passages import Passage
from chronotopics.corpus.text.scripts import WORD_BREAK
from chronotopics.errors import warn

OMITTED = "…"
_LEAST_SOURCES = 10
# The least words, and the least share of the sources: anywhere in a text, and at its very end.
_ANYWHERE, _AT_THE_END = (12, 0.05), (5, 0.1)
_AGREEMENT = 0.8  # a passage goes on while this share of its copies do
# The most words, such as a name, between a text's edge and a passage: within a line, and on lines of its own.
_MARGIN, _MARGIN_OF_LINES = 10, 200
_MOST_PASSAGES, _COPIES_READ = 200, 30
_NUMBER = re.compile(r"[\W\d]*\d[\W\d]*")  # a footer's year or page may differ
_UNSPACED_GAP = re.compile(r"(?<=[\u0e00-\u0eff\u3000-\u9fff]) | (?=[\u0e00-\u0eff\u3000-\u9fff])")
_LINE, _MASK = re.compile(r"\S[^\r\n]*"), re.compile(f"\0+|{OMITTED}")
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


def _is_header_or_footer(passage: str, texts: list[str], before: Ints, after: Ints) -> bool:
    """Whether nearly all copies keep to one edge of their texts, or recur on lines of their own, page by page.

    `before` and `after` count the text's own words round a copy. A quotation wanders through the text.
    """
    pattern, n_alone = _pattern(passage)[1], []
    for text in texts:
        lines = (
            (text[: m.start()].rpartition("\n")[2], text[m.end() :].partition("\n")[0])
            for m in pattern.finditer(text)
        )
        n_alone.append(sum(not (left + right).strip() for left, right in lines))
    alone = np.array(n_alone)
    margin = np.where(alone > 0, _MARGIN_OF_LINES, _MARGIN)
    return any(
        np.mean((alone > 1) | (near <= np.minimum(margin, far / 3))) >= _AGREEMENT
        for near, far in ((before, after), (after, before))
    )


def find_repeated(sample: Sequence[str]) -> tuple[str, ...]:
    """The headers and footers of a sample of texts, the longest first. Copies of a whole text count once."""
    sample = [text.strip() for text in sample if text.strip()]
    spellings, written, owners = numbered_chunks(sample)
    by_text = np.split(written, np.flatnonzero(np.diff(owners)) + 1)
    distinct = list({words.tobytes(): number for number, words in enumerate(by_text)}.values())
    if len(distinct) < _LEAST_SOURCES:
        return ()
    texts = [by_text[number] for number in distinct]
    written = np.concatenate([np.append(words, _NOTHING) for words in texts])
    alike = [len(spellings) if _NUMBER.fullmatch(word) else n for n, word in enumerate(spellings)]
    ids = np.array([*alike, _NOTHING])[written]
    sizes = np.array([len(words) + 1 for words in texts])
    owners, ends = np.repeat(np.arange(len(texts)), sizes), np.cumsum(sizes) - 1
    found: dict[str, tuple[Ints, int]] = {}  # where each passage's copies start, and its length
    for (length, share), seeds in ((_ANYWHERE, np.arange(len(ids))), (_AT_THE_END, ends - _AT_THE_END[0])):
        least = max(_LEAST_SOURCES, share * len(texts))
        for starts in _copies(ids, owners, seeds, length, least):
            window = ids[starts[:, None] + np.arange(length)]
            free = (window != _NOTHING).all(axis=1)
            # Rows of figures and a word said over and over are alike by chance.
            if free.sum() < least or len(set(window[free][0])) < 0.7 * length or len(found) == _MOST_PASSAGES:
                continue
            starts, size = _grown(ids, starts[free], length, least)
            ids[starts[:, None] + np.arange(size)] = _NOTHING
            words = " ".join(spellings[n] for n in written[starts[0] : starts[0] + size])
            found[_UNSPACED_GAP.sub(WORD_BREAK, words)] = starts, size
    own = np.concatenate([[0], np.cumsum(ids != _NOTHING)])  # so that a footer may stand behind another
    passages, left = [], sizes - 1
    for passage, (starts, size) in found.items():
        some = starts[:_COPIES_READ]
        before, after = own[some] - own[(ends - sizes + 1)[owners[some]]], own[ends[owners[some]]] - own[some]
        if _is_header_or_footer(passage, [sample[distinct[n]] for n in owners[some]], before, after):
            passages.append(passage)
            left[owners[starts]] -= size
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


class Cut(NamedTuple):
    text: str  # with OMITTED for each line of the passages, which keeps paragraphs' numbers
    found: list[int]  # the passages that it had
    omitted: list[str]  # what each OMITTED stands for


def without_repeated(text: str, passages: Sequence[str]) -> Cut:
    masked, found = text, []
    for number, passage in enumerate(passages):
        word, pattern = _pattern(passage)
        if word in masked:
            masked, n_copies = pattern.subn(
                lambda copy: _LINE.sub(lambda line: "\0" * len(line[0]), copy[0]), masked
            )
            found += [number] * bool(n_copies)
    if not found:
        return Cut(text, [], [])
    return Cut(_MASK.sub(OMITTED, masked), found, [text[slice(*m.span())] for m in _MASK.finditer(masked)])


def with_stored_texts(pieces: list[Passage], cut: Cut) -> list[tuple[Passage, str]]:
    """The pieces of `cut` to count, each with the user's own text. That of any other piece joins a neighbour's."""
    if not cut.found:
        return [(piece, piece.text) for piece in pieces]
    omitted = iter(cut.omitted)
    counted = [n for n, piece in enumerate(pieces) if piece.text.replace(OMITTED, "").strip()] or [0]
    whole = [
        ("\n\n" if piece.first_paragraph > previous.last_paragraph else " ")
        + re.sub(OMITTED, lambda _: next(omitted), piece.text)
        for previous, piece in pairwise([pieces[0], *pieces])
    ]
    spans = pairwise([0, *counted[1:], len(pieces)])
    return [
        (pieces[n], "".join(whole[start:stop]).strip())
        for n, (start, stop) in zip(counted, spans, strict=True)
    ]
