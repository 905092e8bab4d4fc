"""Runs of a few words, as they stand in the text. The counts of single words cannot tell how common a phrase is."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

from chronotopics.arrays import Ints
from chronotopics.corpus.text.tokens import TokenizedBatch

MAX_PHRASES, LEAST_USES, LONGEST = 6000, 5, 3
MAX_CHARACTERS = 250_000_000  # of a corpus whose phrases are counted
RUNS_AT_ONCE = 4_000_000
_BITS = 63 // LONGEST  # of a run's code, for each of its words


class WordRuns:
    """They wait on disk. None starts or ends with a stop word, or crosses punctuation.

    With `lone_words`, every word is a run too.
    """

    def __init__(self, stop_words: Collection[str], scratch: Path, lone_words: bool = False) -> None:
        self._stop_words, self._scratch, self._lone_words = stop_words, scratch, lone_words
        self._numbers: dict[str, int] = {}  # positive for a word that may end a run, and 0 for no word
        self._words = [""]
        self._paths: list[Path] = []
        self._n_runs = 0

    def _number(self, spelling: str) -> int:
        if not (spelling[0].isalnum() or spelling[0] == "_") or len(self._words) >> _BITS:
            return 0
        self._words.append(spelling)
        return (len(self._words) - 1) * (-1 if len(spelling) < 2 or spelling in self._stop_words else 1)

    def _numbered(self, spellings: Sequence[str]) -> Ints:
        known = self._numbers
        known |= {spelling: self._number(spelling) for spelling in spellings if spelling not in known}
        return np.fromiter(map(known.__getitem__, spellings), np.int32, len(spellings))

    def add(self, batch: TokenizedBatch, first_document: int) -> None:
        words = np.append(self._numbered(batch.spellings)[batch.tokens], np.int32(0))
        documents, starts = batch.owners + np.int64(first_document), np.flatnonzero(words > 0)
        lone = np.flatnonzero(words) if self._lone_words else starts[:0]
        codes, found = words[starts].astype(np.int64), [[np.abs(words[lone]), documents[lone]]]
        continued = np.append(batch.owners[1:] == batch.owners[:-1], False) & (words[1:] != 0)
        for place in range(1, LONGEST):
            longer = np.flatnonzero(continued[starts + (place - 1)])
            starts = starts[longer]
            last = words[starts + place]
            codes, whole = codes[longer] << _BITS | np.abs(last), np.flatnonzero(last > 0)
            found.append([codes[whole], documents[starts[whole]]])
        self._paths.append(self._scratch / f"runs-{len(self._paths)}.npy")
        np.save(self._paths[-1], runs := np.hstack(found))
        self._n_runs += runs.shape[1]

    def _read(self) -> Iterator[Ints]:
        """The codes, and their documents."""
        return (np.load(path, mmap_mode="r") for path in self._paths)

    def _phrase(self, code: int) -> str:
        numbers = (code >> _BITS * place & (1 << _BITS) - 1 for place in reversed(range(LONGEST)))
        return " ".join(self._words[number] for number in numbers if number)

    def _code(self, phrase: str) -> int:
        """Negative if one of its words is not in the text."""
        numbers = [abs(self._numbers.get(word, 0)) for word in reversed(phrase.split())]
        return sum(number << _BITS * place for place, number in enumerate(numbers)) if all(numbers) else -1

    def commonest(self) -> list[str]:
        """Of two words or more."""
        n_parts, found = self._n_runs // RUNS_AT_ONCE + 1, list[tuple[int, str]]()
        for part in range(n_parts):
            some = (codes if n_parts == 1 else codes[codes % n_parts == part] for codes, _ in self._read())
            codes, uses = np.unique(np.concatenate(list(some)), return_counts=True)
            uses[codes >> _BITS == 0] = 0
            kept = uses >= np.sort(uses[uses >= LEAST_USES])[-MAX_PHRASES:].min(initial=np.iinfo(int).max)
            found += zip((-uses[kept]).tolist(), map(self._phrase, codes[kept].tolist()), strict=True)
        return [phrase for _, phrase in sorted(found)[:MAX_PHRASES]]

    def uses(self, phrases: Iterable[str], periods: "pd.Series[int]") -> pd.DataFrame:
        """Rows of `phrase`, `period` and `count`, in the documents that are the index of `periods`."""
        codes = {code: phrase for phrase in phrases if (code := self._code(phrase)) > 0}
        known, (columns, distinct) = pd.Index(list(codes), dtype="int64"), pd.factorize(periods, sort=True)
        counts = sp.csr_array((len(codes), len(distinct)), dtype=np.int64)
        for runs, documents in self._read():
            at = np.flatnonzero((which := known.get_indexer(pd.Index(runs, copy=False))) >= 0)
            places = periods.index.get_indexer(pd.Index(documents[at]))
            cells = which[at[places >= 0]], columns[places[places >= 0]]
            counts += sp.csr_array((np.ones(len(cells[0]), np.int64), cells), counts.shape)
        found, names = counts.tocoo(), pd.array(list(codes.values()), "str")
        return pd.DataFrame({"phrase": names[found.row], "period": distinct[found.col], "count": found.data})
