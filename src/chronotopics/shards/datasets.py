"""A dataset folder as a corpus."""

from chronotopics.corpus.dataset import Dataset
from chronotopics.shards.backends import Backend
from chronotopics.shards.corpus import Corpus

MAX_TOKENS_IN_MEMORY = 20_000_000


def dataset_corpus(dataset: Dataset, backend: Backend | None = None) -> Corpus:
    """A small dataset is read once; a large one is streamed from its Parquet shards at every pass."""
    documents = dataset.documents
    periods = dataset.axis.index(documents["time"]) if dataset.axis else None
    groups = documents["source_id"].to_numpy() if documents["source_id"].duplicated().any() else None
    if dataset.n_tokens <= MAX_TOKENS_IN_MEMORY:
        return Corpus.from_counts(dataset.counts(), periods, groups, backend)
    return Corpus.from_blocks(dataset.count_shards(), dataset.n_words, periods, groups, backend)
