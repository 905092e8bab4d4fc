"""Names for a subtopic: the phrases of its own documents that are made of its own words."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import regex

LONGEST, N_PHRASES = 4, 8
LEAST_DOCUMENTS = 3  # so that a name quotes nobody
SEVERAL_WORDS = 1.5  # a phrase says more than a word, which is always commoner
_TOKEN = regex.compile(r"(\w+(?:[-'’]\w+)*)|[^\w\s]|\n\n")
_PARTS = regex.compile(r"[^\W\d]\w+")


def _phrases_in(text: str, weights: Mapping[str, float], links: Collection[str]) -> Iterator[str]:
    """Runs of the subtopic's words. One of the `links` may stand inside, and no run crosses punctuation."""
    tokens = _TOKEN.findall(text)
    plain = [token.lower() for token in tokens]
    own = {at for at, word in enumerate(plain) if word in weights or ("-" in word and _weight(word, weights))}
    for start in sorted(own):
        for stop in range(start, min(start + LONGEST, len(tokens))):
            if stop in own:
                yield " ".join(tokens[start : stop + 1])
            elif not (plain[stop] in links and own.issuperset(range(start, stop))):
                break


def _weight(phrase: str, weights: Mapping[str, float]) -> float:
    return sum(weights.get(word, 0) for word in set(_PARTS.findall(phrase)))


def best_phrases(
    texts: Sequence[str], weights: Mapping[str, float], stop_words: Collection[str]
) -> list[str]:
    """The best first, as they are usually written. `weights` say how well each word tells the subtopic apart."""
    documents: Counter[str] = Counter()
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        found = list(_phrases_in(text, weights, stop_words))
        documents.update({phrase.lower() for phrase in found})
        for phrase in found:
            spellings[phrase.lower()][phrase] += 1
    scores = {
        phrase: n_documents**0.5 * _weight(phrase, weights) * (SEVERAL_WORDS if " " in phrase else 1)
        for phrase, n_documents in documents.items()
        if n_documents >= LEAST_DOCUMENTS
    }
    best: list[str] = []
    for phrase in sorted(scores, key=lambda each: (-scores[each], each)):
        if len(best) < N_PHRASES and not any(f" {phrase} " in f" {other} " for other in best):
            best.append(phrase)
    return [spellings[phrase].most_common(1)[0][0] for phrase in best]


def distinct_labels(phrases: Sequence[Sequence[str]]) -> list[str]:
    """Each one's best phrase. A lone word, or another's phrase too, is followed by the next with other words."""
    firsts, labels = Counter(own[0].lower() for own in phrases if own), []
    for own in phrases:
        parts = [set(_PARTS.findall(phrase.lower())) for phrase in own]
        others = [phrase for phrase, words in zip(own, parts, strict=True) if _unlike(words, parts[0])]
        is_enough = not own or (len(parts[0]) > 1 and firsts[own[0].lower()] == 1)
        labels.append(", ".join([*own[:1], *([] if is_enough else others[:1])]))
    return labels


def _unlike(first: set[str], second: set[str]) -> bool:
    """By their beginnings, so that a plural is like its singular."""
    return not any(one[:4] in other or other[:4] in one for one in first for other in second)
