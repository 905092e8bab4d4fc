"""How often a corpus's commonest phrases stand in its text at each time. The counts of words cannot tell."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from chronotopics.arrays import Bools, Ints
from chronotopics.compute.corpus import Documents
from chronotopics.corpus.text.preprocessing import Preprocessing
from chronotopics.corpus.text.tokens import MOST_THREADS, TokenizedBatch, tokenize_batch
from chronotopics.model.documents import Texts
from chronotopics.model.word_counts import block_width, pooled
from chronotopics.threads import in_threads

MAX_PHRASES, LEAST_USES, LONGEST = 6000, 5, 3
BATCH_TOKENS = 1_000_000  # the phrases are chosen on one batch, and then counted in all


def _tokens(texts: Texts, rows: Ints, recipe: Preprocessing) -> TokenizedBatch:
    """Punctuation stays in, so that no phrase runs across it."""
    whole = recipe.settings.model_copy(update={"phrases": True, "paragraphs": 0, "max_length": 0})
    return tokenize_batch(list(enumerate(texts(rows) or [])), whole, {}, recipe.repeated, recipe.version)


def _runs(batch: TokenizedBatch, ids: Ints, length: int, first: Bools, last: Bools) -> tuple[Ints, Ints]:
    """Each run of `length` spellings with `ids` over 0, from a `first` to a `last`: its start, and its code."""
    starts = np.flatnonzero(first[batch.tokens[: max(len(batch.tokens) - length + 1, 0)]])
    ends = starts + (length - 1)
    starts = starts[last[batch.tokens[ends]] & (batch.owners[starts] == batch.owners[ends])]
    words = np.stack([ids[batch.tokens[starts + place]] for place in range(length)])
    whole = words.all(0)
    return starts[whole], _codes(words)[whole]


def _codes(words: Ints) -> Ints:
    return np.asarray(sum(each << 21 * place for place, each in enumerate(words)))


def _commonest(batch: TokenizedBatch, recipe: Preprocessing) -> list[str]:
    """None starts or ends with a stop word."""
    spellings = pd.Series(batch.spellings, dtype=object)
    is_word = spellings.str.match(r"\w").to_numpy(bool)
    ends = is_word & ~spellings.isin(recipe.stop_words) & (spellings.str.len() > 1)
    found, ids, may_end = [], is_word * np.arange(1, len(is_word) + 1), np.asarray(ends, bool)
    for length in range(2, LONGEST + 1):
        starts, codes = _runs(batch, ids, length, may_end, may_end)
        _, first, uses = np.unique(codes, return_index=True, return_counts=True)
        for start, n_uses in zip(starts[first[uses >= LEAST_USES]], uses[uses >= LEAST_USES], strict=True):
            words = (batch.spellings[each] for each in batch.tokens[start : start + length])
            found.append((-n_uses, " ".join(words)))
    return [phrase for _, phrase in sorted(found)[:MAX_PHRASES]]


def _uses(batch: TokenizedBatch, phrases: Sequence[str], periods: Ints) -> pd.DataFrame:
    split = [phrase.split() for phrase in phrases]
    number = {word: place for place, word in enumerate({word for words in split for word in words}, 1)}
    known = pd.Index([_codes(np.array([number[word] for word in words])) for words in split], dtype="int64")
    ids = np.array([number.get(spelling, 0) for spelling in batch.spellings], np.int64)

    def at(place: int, length: int) -> Bools:
        return np.isin(ids, [number[words[place]] for words in split if len(words) == length])

    runs = [_runs(batch, ids, length, at(0, length), at(-1, length)) for length in range(1, LONGEST + 1)]
    starts, codes = (np.concatenate(each) for each in zip(*runs, strict=True))
    which = known.get_indexer(pd.Index(codes))
    owners = np.array(batch.sources, np.int64)[batch.owners[starts[which >= 0]]]
    return pd.DataFrame({"word_id": which[which >= 0], "period": periods[owners], "count": 1.0})


def count_phrases(
    documents: Documents,
    texts: Texts,
    recipe: Preprocessing,
    vocabulary: Sequence[str],
    earlier: pd.DataFrame | None = None,
    n_threads: int = 1,
) -> pd.DataFrame:
    """Rows of `phrase`, `period` and `count`, as in `count_words`; with an `earlier` result, of its phrases.

    A word that the vocabulary has joined to another is among them, since its own count leaves those uses out.
    """
    order = np.argsort(documents.keys, kind="stable")
    batches = np.split(order, np.flatnonzero(np.diff(documents.lengths[order].cumsum() // BATCH_TOKENS)) + 1)
    phrases, parts, periods = None, [], documents.periods
    if earlier is not None:
        ids, phrases = pd.factorize(earlier["phrase"])
        parts, periods = [earlier.assign(word_id=ids)], np.append(periods, earlier["period"])
    tokenized = in_threads(
        lambda chosen: _tokens(texts, documents.rows[chosen], recipe), batches, min(n_threads, MOST_THREADS)
    )
    for chosen, batch in zip(batches, tokenized, strict=True):
        if phrases is None:
            joined = {part for word in vocabulary if "_" in word for part in word.split("_") if part}
            phrases = pd.Index(
                [*_commonest(batch, recipe), *sorted(joined if recipe.phrases else ())], dtype="str"
            )
        parts.append(pooled([_uses(batch, list(phrases), documents.periods[chosen])], 1))
    table = pooled(parts, block_width(periods))
    assert phrases is not None
    return table.assign(word_id=phrases[table["word_id"]]).rename(columns={"word_id": "phrase"})
