"""A dataset folder as a corpus."""

from collections.abc import Sequence
from pathlib import Path

from numpy.typing import ArrayLike

from chronotopics.arrays import Ints
from chronotopics.compute.backends import Backend, Threads
from chronotopics.compute.corpus import Corpus
from chronotopics.compute.scratch import in_time_order
from chronotopics.corpus.dataset import CountShard, Dataset

MAX_TOKENS_IN_MEMORY = 20_000_000


def is_streamed(dataset: Dataset, backend: Backend) -> bool:
    return backend.streams or dataset.n_tokens > MAX_TOKENS_IN_MEMORY


def streamed_corpus(
    shards: Sequence[CountShard],
    periods: Ints | None,
    groups: ArrayLike | None,
    backend: Backend,
    scratch: Path,
) -> Corpus:
    """This process never holds more than a few of the Parquet shards."""
    corpus = Corpus.from_blocks(shards, shards[0].n_words, periods, groups, backend)
    return corpus if backend.reads_files else in_time_order(corpus, scratch)


def dataset_corpus(dataset: Dataset, backend: Backend | None = None) -> Corpus:
    """A small dataset is read once; a large one is streamed at every pass."""
    documents, backend = dataset.document_columns("time", "source_id"), backend or Threads()
    periods = dataset.axis.index(documents["time"]) if dataset.axis else None
    groups = None if documents["source_id"].is_unique else documents["source_id"]
    del documents
    if is_streamed(dataset, backend):
        return streamed_corpus(dataset.count_shards(), periods, groups, backend, dataset.folder.parent)
    return Corpus.from_counts(dataset.counts(backend.n_threads), periods, groups, backend)
