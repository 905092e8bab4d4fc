"""Names for a subtopic: the phrases of its own documents that are made of its own words."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from math import log

import regex

LONGEST, N_PHRASES = 4, 8
LEAST_DOCUMENTS = 3  # so that a name quotes nobody
FURTHER_WORD = 2.0  # a phrase this many times rarer than its best word is as good a name
_TOKEN = regex.compile(r"(\w+(?:[-'’]\w+)*)|[^\w\s]|\n\n")
_PARTS = regex.compile(r"[^\W\d]\w+")


def _phrases_in(text: str, weights: Mapping[str, float], links: Collection[str]) -> Iterator[str]:
    """Runs of the subtopic's words. One of the `links` may stand inside, and no run crosses punctuation."""
    tokens = _TOKEN.findall(text)
    plain = [token.lower() for token in tokens]
    own = [word in weights or ("-" in word and _weight(word, weights) > 0) for word in plain]
    for start in (place for place, is_own in enumerate(own) if is_own):
        for stop in range(start, min(start + LONGEST, len(tokens))):
            if own[stop]:
                yield " ".join(tokens[start : stop + 1])
            elif not (plain[stop] in links and all(own[start:stop])):
                break


def _weight(phrase: str, weights: Mapping[str, float]) -> float:
    return sum(weights.get(word, 0) for word in set(_PARTS.findall(phrase)))


def best_phrases(texts: Sequence[str], weights: Mapping[str, float], stop_words: Collection[str]) -> list[str]:
    """The best first, as they are usually written. `weights` say how well each word tells the subtopic apart."""
    documents: Counter[str] = Counter()
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        found = list(_phrases_in(text, weights, stop_words))
        documents.update({phrase.lower() for phrase in found})
        for phrase in found:
            spellings[phrase.lower()][phrase] += 1
    scores = {
        phrase: log(n_documents) * _weight(phrase, weights) ** 0.5
        for phrase, n_documents in documents.items()
        if n_documents >= LEAST_DOCUMENTS
    }
    best: list[str] = []
    for phrase in sorted(scores, key=lambda each: (-scores[each], each)):
        if len(best) < N_PHRASES and not any(f" {phrase} " in f" {other} " for other in best):
            best.append(phrase)
    return [spellings[phrase].most_common(1)[0][0] for phrase in best]
