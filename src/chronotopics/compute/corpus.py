"""A corpus as shards of counts, with a few numbers for each document."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Protocol, Self, TypeVar

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike, NDArray

from chronotopics.arrays import Bools, Floats, Ints, Sparse
from chronotopics.compute.backends import Backend, Start, Threads
from chronotopics.compute.hashing import keys_and_lengths, label_keys, uniform
from chronotopics.knots import Placement, place
from chronotopics.threads import all_in_threads

Result = TypeVar("Result")

N_FOLDS = 5
HELD_FOLD = 0  # the one that a fit scores its own choices on
MIN_GROUPS = 20  # with fewer sources than this, folds of whole sources are too uneven to score
SAMPLE_TOKENS = 8_000_000  # enough to start a fit of any corpus
TOKENS_PER_TOPIC = 50_000  # and this many are enough for its moments
MIN_SAMPLE = 1000  # documents, however long they are
SHARD_ENTRIES = 4_000_000
COMPACT_ENTRIES = 20_000_000  # more than a sample has, so such a corpus is read only a few times
SMALL_SHARD_ENTRIES = 100_000
MIN_SHARDS = 4


@dataclass(frozen=True)
class Documents:
    """Arrays with a row for each document."""

    rows: Ints  # where the caller has each document
    periods: Ints
    lengths: Floats
    keys: Ints  # a hash of the counts
    sources: Ints  # a hash of the group; of the counts where there are no groups
    folds: Ints
    weights: Floats
    nearest: Ints  # the centres that its sentence vector is nearest to; no columns if there are no vectors
    vector_weights: Floats  # how many words that vector counts as

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: slice | Ints | Bools) -> "Documents":
        return Documents(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @cached_property
    def distinct_periods(self) -> Ints:
        return np.unique(self.periods)

    @cached_property
    def period_of(self) -> Ints:
        """Each one's place in `distinct_periods`."""
        return np.searchsorted(self.distinct_periods, self.periods)

    def placed(self, knots: Ints) -> Placement:
        (left, right, fraction), rows = place(self.distinct_periods, knots), self.period_of
        return Placement(left[rows], right[rows], fraction[rows])

    @property
    def tokens(self) -> Floats:
        """Lengths after weighting."""
        return self.lengths * self.weights


@dataclass(frozen=True)
class Shard:
    """What a task sees: CSR counts (float32, with int32 indices) and their documents."""

    counts: Sparse
    documents: Documents


class Block(Protocol):
    """Counts of consecutive documents, wherever they are kept."""

    def load(self) -> Sparse: ...


@dataclass(frozen=True, eq=False)
class _InMemory:
    counts: Sparse

    def load(self) -> Sparse:
        return self.counts


@dataclass(frozen=True, eq=False)
class Part:
    """A shard that has not been loaded."""

    block: Block
    documents: Documents

    def load(self) -> Shard:
        return Shard(kernel_ready(self.block.load()), self.documents)


def kernel_ready(counts: Sparse) -> Sparse:
    """One set of types, so that each kernel compiles once."""
    if counts.dtype == np.float32 and counts.indices.dtype == counts.indptr.dtype == np.int32:
        return counts
    arrays = (counts.data, np.float32), (counts.indices, np.int32), (counts.indptr, np.int32)
    return sp.csr_array(tuple(array.astype(kind, copy=False) for array, kind in arrays), shape=counts.shape)


def _compact(counts: Sparse) -> Sparse:
    """Counts in as few bytes as hold them exactly. They are then widened again at every pass."""
    with np.errstate(invalid="ignore"):
        narrow = (counts.data.astype(kind) for kind in (np.uint8, np.uint16))
        data = next((each for each in narrow if np.array_equal(each, counts.data)), None)
    if data is None:
        return kernel_ready(counts)
    return sp.csr_array(
        (data, counts.indices.astype(np.int32, copy=False), counts.indptr.astype(np.int32)),
        shape=counts.shape,
    )


def _describe(keys: Ints, lengths: Floats, periods: Ints | None, groups: ArrayLike | None) -> Documents:
    sources = keys if groups is None else label_keys(groups)
    by_source = groups is not None and len(np.unique(sources)) >= MIN_GROUPS
    return Documents(
        rows=np.arange(len(keys)),
        periods=np.zeros(len(keys), np.int64) if periods is None else np.asarray(periods, np.int64),
        lengths=lengths,
        keys=keys,
        sources=sources,
        folds=(uniform(sources if by_source else keys, salt=0) * N_FOLDS).astype(np.int8),
        weights=np.ones(len(keys)),
        nearest=np.zeros((len(keys), 0), np.int16),
        vector_weights=np.zeros(len(keys), np.float32),
    )


def _keys_and_lengths(shard: Shard) -> tuple[Ints, Floats]:
    return keys_and_lengths(shard.counts)


def _weighted_rows(shard: Shard) -> Sparse:
    return shard.counts[shard.documents.weights > 0]


def add_results(first: Any, second: Any) -> Any:
    """Add two results of a task, which are arrays or tuples of them; `first` may be overwritten."""
    if isinstance(first, tuple):
        sums = [add_results(*pair) for pair in zip(first, second, strict=True)]
        return type(first)(*sums) if hasattr(first, "_fields") else tuple(sums)
    first += second
    return first


class Corpus:
    """Runs tasks on shards. A task is a pure, module-level function of a `Shard` and shared arguments.

    `documents` is in shard order, as is every per-document array that goes in or comes out;
    `in_callers_order` undoes that.
    """

    def __init__(
        self,
        blocks: Sequence[Block],
        bounds: Ints,
        documents: Documents,
        n_words: int,
        backend: Backend | None,
    ) -> None:
        self.blocks, self.bounds, self.documents, self.n_words = blocks, bounds, documents, n_words
        self.backend = backend or Threads()
        spans = zip(blocks, bounds[:-1], bounds[1:], strict=True)
        self.parts = [Part(block, documents[start:stop]) for block, start, stop in spans]

    @classmethod
    def from_counts(
        cls,
        counts: Sparse,
        periods: Ints | None = None,
        groups: ArrayLike | None = None,
        backend: Backend | None = None,
        n_shards: int | None = None,
    ) -> Self:
        """Shard a CSR matrix that is in memory."""
        documents = _describe(*keys_and_lengths(counts), periods, groups)
        return cls._sorted(counts, documents, backend, n_shards)

    @classmethod
    def _sorted(
        cls, counts: Sparse, documents: Documents, backend: Backend | None, n_shards: int | None
    ) -> Self:
        # In time order a shard touches few knots. Neither the order nor the cuts depend on the caller's order
        # or on the number of cores, so sums are taken in the same order every time.
        order = np.lexsort((documents.sources, documents.keys, documents.periods))
        entries = np.cumsum(np.diff(counts.indptr)[order])
        if n_shards is None:
            n_shards = max(
                counts.nnz // SHARD_ENTRIES + 1, min(MIN_SHARDS, counts.nnz // SMALL_SHARD_ENTRIES)
            )
        cuts = np.searchsorted(entries, np.arange(1, n_shards) * counts.nnz / n_shards)
        bounds = np.unique([0, *cuts, len(order)])
        pieces, n_threads = np.split(order, bounds[1:-1]), (backend or Threads()).n_threads
        held = _compact if counts.nnz > COMPACT_ENTRIES else kernel_ready
        blocks = all_in_threads(lambda rows: _InMemory(held(counts[rows])), pieces, n_threads)
        return cls(blocks, bounds, documents[order], counts.shape[1], backend)

    @classmethod
    def from_blocks(
        cls,
        blocks: Sequence[Block],
        n_words: int,
        periods: Ints | None = None,
        groups: ArrayLike | None = None,
        backend: Backend | None = None,
    ) -> Self:
        """Stream counts that stay where they are, such as Parquet shards."""
        nobody = _describe(np.zeros(0, np.uint64), np.zeros(0), None, None)
        parts = [Part(block, nobody) for block in blocks]
        keys, lengths = zip(*(backend or Threads()).map(_keys_and_lengths, parts, ()), strict=True)
        documents = _describe(np.concatenate(keys), np.concatenate(lengths), periods, groups)
        return cls(blocks, np.cumsum([0, *map(len, keys)]), documents, n_words, backend)

    def map(self, task: Callable[..., Result], *arguments: Any) -> Iterator[Result]:
        return self.backend.map(task, self.parts, arguments)

    def partial_sums(
        self, task: Callable[..., Result], *arguments: Any, start: Start = None
    ) -> Iterator[Result]:
        """Like `map`, but the backend may add results up where they are, onto `start()` if they differ in shape."""
        return self.backend.partial_sums(task, self.parts, arguments, start)

    def sum(self, task: Callable[..., Result], *arguments: Any) -> Result:
        results = self.partial_sums(task, *arguments)
        result = next(results)
        for other in results:
            result = add_results(result, other)
        return result

    def gather(self, task: Callable[..., NDArray[Any]], *arguments: Any) -> NDArray[Any]:
        """Join a task's rows, one for each document."""
        return np.concatenate(list(self.map(task, *arguments)))

    def counts(self) -> Sparse:
        """All the counts in this process's memory, in shard order."""
        return sp.vstack([part.load().counts for part in self.parts], format="csr")

    def in_callers_order(self, values: NDArray[Any]) -> NDArray[Any]:
        return values[np.argsort(self.documents.rows)]

    def replace(self, **columns: NDArray[Any]) -> "Corpus":
        """The same counts with other `weights`, `periods` or `folds`."""
        documents = replace(self.documents, **columns)
        return Corpus(self.blocks, self.bounds, documents, self.n_words, self.backend)

    def with_vectors_of(self, documents: Documents) -> "Corpus":
        """For a corpus that was made from other counts of those `documents`."""
        rows = self.documents.rows
        return self.replace(nearest=documents.nearest[rows], vector_weights=documents.vector_weights[rows])

    def on_words(self, words: Ints) -> "Corpus":
        """Some columns, copied into memory. The documents keep their full lengths."""
        blocks = [_InMemory(part.load().counts[:, words]) for part in self.parts]
        return Corpus(blocks, self.bounds, self.documents, len(words), self.backend)

    def subset(self, chosen: Bools) -> "Corpus":
        """The chosen documents, copied into memory."""
        counts = sp.vstack(list(self.replace(weights=chosen).map(_weighted_rows)), format="csr")
        return Corpus._sorted(counts, self.documents[chosen], self.backend, None)

    def _sampled(self, max_tokens: float) -> Bools:
        share = max(max_tokens / max(self.documents.lengths.sum(), 1), MIN_SAMPLE / len(self.documents))
        return (
            uniform(self.documents.keys, salt=1) < share if share < 1 else np.ones(len(self.documents), bool)
        )

    def sample(self, max_tokens: float) -> "Corpus":
        """About `max_tokens` tokens in whole documents, chosen by content; the corpus itself if it is no larger."""
        return self if (chosen := self._sampled(max_tokens)).all() else self.subset(chosen)

    def thinned(self, max_tokens: float) -> "Corpus":
        """The same for one pass of EM, with nothing copied: the other documents lose their weight."""
        chosen = self._sampled(max_tokens)
        return self if chosen.all() else self.replace(weights=self.documents.weights * chosen)
