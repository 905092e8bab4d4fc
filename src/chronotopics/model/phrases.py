"""Names for a subtopic: the phrases of its own documents that are made of its own words."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, compress, pairwise
from typing import NamedTuple

import numpy as np
import regex

from chronotopics.corpus.text.chunks import expanded, numbered_chunks

LONGEST, N_PHRASES = 4, 8
LEAST_DOCUMENTS = 3  # so that a name quotes nobody
RARE = 0.2  # a phrase in less than this share of the documents names only a corner of the subtopic
SEVERAL_WORDS = 1.5  # a phrase says more than a word, which is always commoner
USUALLY = 0.6  # a word that stands beside so many uses of a phrase belongs to it
_TOKEN = regex.compile(r"(\w+(?:[-'’]\w+)*)|[^\w\s]")
_PARTS = regex.compile(r"[^\W\d]\w+")


class Words(NamedTuple):
    """Some texts end to end, with a blank for each mark of punctuation, and one at each end of a text."""

    written: list[str]
    plain: list[str]  # in lower case
    owners: list[int]


def words_of(groups: Sequence[Sequence[str]]) -> Iterator[Words]:
    """For each group of texts. A distinct chunk of them all is cut into words once."""
    chunks, ids, owners = numbered_chunks([f". {text} .".replace("\n\n", " . ") for text in chain(*groups)])
    cut = [[chunk] if chunk.isalpha() else _TOKEN.findall(chunk, concurrent=False) for chunk in chunks]
    written = np.array(list(chain.from_iterable(cut)), object)
    plain, sizes = np.array(list(map(str.lower, written)), object), np.array(list(map(len, cut)), int)
    tokens, owners = expanded(ids, owners, np.arange(len(written)), sizes)
    for start, stop in pairwise(np.searchsorted(owners, np.cumsum([0, *map(len, groups)]))):
        own = tokens[start:stop]
        yield Words(written[own].tolist(), plain[own].tolist(), (owners[start:stop] - owners[start]).tolist())


def _runs(plain: list[str], own: set[str], links: Collection[str]) -> Iterator[tuple[int, int]]:
    """Of the subtopic's `own` words. One of the `links` may stand inside, and no run crosses punctuation."""
    for start in compress(range(len(plain)), map(own.__contains__, plain)):
        is_linked = False
        for last in range(start, start + LONGEST):
            if plain[last] in own:
                yield start, last + 1
            elif is_linked or plain[last] not in links:
                break
            else:
                is_linked = True


def _weight(phrase: str, weights: Mapping[str, float]) -> float:
    return sum(weights.get(word, 0) for word in set(_PARTS.findall(phrase, concurrent=False)))


def _whole(
    runs: list[tuple[int, int]], plain: list[str], owners: list[int], stop_words: Collection[str]
) -> list[tuple[int, int]]:
    """With the word that usually follows or precedes, as "Goals" follows "Millennium Development"."""
    for before, after in ((0, 1), (1, 0)):
        beside = [plain[stop] if after else plain[start - 1] for start, stop in runs]
        word = Counter(beside).most_common(1)[0][0]
        longer = [
            (start - before, stop + after)
            for (start, stop), each in zip(runs, beside, strict=True)
            if each == word
        ]
        is_usual = (
            len(longer) >= USUALLY * len(runs)
            and len({owners[start] for start, _ in longer}) >= LEAST_DOCUMENTS
        )
        if is_usual and _PARTS.match(word) and word not in stop_words:
            runs = longer
    return runs


def best_phrases(words: Words, weights: Mapping[str, float], stop_words: Collection[str]) -> list[str]:
    """The best first, as they are usually written. `weights` say how well each word tells the subtopic apart."""
    (tokens, plain, owners), uses = words, defaultdict(list)
    own = {word for word in set(plain) if word in weights or ("-" in word and _weight(word, weights))}
    for start, stop in _runs(plain, own, stop_words):
        uses[" ".join(plain[start:stop])].append((start, stop))
    scores = {
        phrase: n_documents**0.5
        * min(n_documents / (RARE * (owners[-1] + 1)), 1)
        * _weight(phrase, weights)
        * (SEVERAL_WORDS if " " in phrase else 1)
        for phrase, runs in uses.items()
        if (n_documents := len({owners[start] for start, _ in runs})) >= LEAST_DOCUMENTS
    }
    best: list[str] = []
    for phrase in sorted(scores, key=lambda each: (-scores[each], each)):
        if len(best) < N_PHRASES and not any(f" {phrase} " in f" {other.lower()} " for other in best):
            runs = _whole(uses[phrase], plain, owners, stop_words)
            best.append(Counter(" ".join(tokens[start:stop]) for start, stop in runs).most_common(1)[0][0])
    return list(dict.fromkeys(best))


def distinct_labels(phrases: Sequence[Sequence[str]]) -> list[str]:
    """Each one's best phrase. A lone word, or another's phrase too, is followed by the next with other words."""
    firsts, labels = Counter(own[0].lower() for own in phrases if own), []
    for own in phrases:
        parts = [set(_PARTS.findall(phrase.lower())) for phrase in own]
        others = [phrase for phrase, words in zip(own, parts, strict=True) if _unlike(words, parts[0])]
        others += [
            phrase
            for phrase, words in zip(own, parts, strict=True)
            if _adds(words, parts[0]) and firsts[own[0].lower()] > 1
        ]
        is_enough = not own or (len(parts[0]) > 1 and firsts[own[0].lower()] == 1)
        labels.append(", ".join([*own[:1], *([] if is_enough else others[:1])]))
    return labels


def _adds(words: set[str], first: set[str]) -> bool:
    return any(_unlike({word}, first) for word in words)


def _unlike(first: set[str], second: set[str]) -> bool:
    """By their beginnings, so that a plural is like its singular."""
    return not any(one[:4] in other or other[:4] in one for one in first for other in second)
