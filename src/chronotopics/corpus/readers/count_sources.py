"""Ready-made counts with the files that go with them: vocabulary, slices and metadata."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from chronotopics.corpus.dataset import Dataset
from chronotopics.corpus.readers import counts
from chronotopics.corpus.readers.companions import METADATA, SIZES, SLICES, VOCABULARY
from chronotopics.corpus.readers.files import File, one_file
from chronotopics.corpus.readers.source import Source, read_metadata
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.spool import CountSpool
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.progress import log

_PLAIN_NAME = re.compile(r"[a-z]+(\.(txt|dat|csv|tsv|jsonl?|parquet|xlsx|gz|bz2|xz))*", re.IGNORECASE)


def _companion(
    pattern: re.Pattern[str], main: File, files: list[File], path: Path, scratch: Path
) -> File | None:
    """The file that goes with `main`, in the input or beside it."""
    beside = path.is_file() and len(files) == 1
    found = {p.name: p for p in path.parent.iterdir()} if beside else {str(f.name): f for f in files}
    names = sorted(name for name in found if pattern.search(Path(name).name) and name != str(main.name))
    parts = set(re.findall(r"[^\W_]+", str(main.name))) - {"txt", "dat", "docword", "mult"}
    shared = {name: len(parts.intersection(re.findall(r"[^\W_]+", name))) for name in names}
    best = [name for name in names if shared[name] == max(shared.values())]
    # vocab.nips.txt is not for docword.kos.txt, but plain vocab.txt is for anything.
    if best and not shared[best[0]]:
        best = [name for name in best if _PLAIN_NAME.fullmatch(Path(name).name)] or ([] if beside else best)
    if not best:
        return None
    chosen = found[best[0]]
    return chosen if isinstance(chosen, File) else one_file(chosen, scratch)


def from_counts(
    kind: str, main: list[File], files: list[File], path: Path, settings: CorpusSettings, scratch: Path
) -> Source:
    def companion(pattern: re.Pattern[str], given: Path | None = None) -> File | None:
        return one_file(given, scratch) if given else _companion(pattern, main[0], files, path, scratch)

    if kind != "thesis" and len(main) > 1:
        raise ChronotopicsError(
            f"{path} holds several sets of counts: {main[0].name}, {main[1].name}. Give one."
        )
    word_file = companion(VOCABULARY, settings.vocabulary)
    words = counts.read_words(word_file, settings.encoding) if word_file else []
    log.info(
        "Counts: %s format, with %s", kind, f"the words of {word_file.name}" if word_file else "no vocabulary"
    )
    spool, n_words = CountSpool(scratch), len(words) or None
    if kind == "uci":
        read = counts.read_uci(main[0], spool)
    elif kind == "mtx":
        read = counts.read_matrix_market(main[0], spool, n_words)
    elif kind == "ldac":
        read = counts.read_ldac(main[0], spool, n_words, companion(SLICES))
    else:
        read = counts.read_thesis(main, spool, n_words, companion(SIZES))
    if word_file and len(words) != read.n_words:
        raise ChronotopicsError(
            f"{word_file.name} has {len(words):,} words, but {main[0].name} has {read.n_words:,}. "
            "Give the right list with --vocabulary."
        )
    if not words:
        warn("No vocabulary was found, so words are shown by number. Give one with --vocabulary.")
        words = [f"word_{number}" for number in range(read.n_words)]
    if table_file := companion(METADATA, settings.metadata):
        table = read_metadata(table_file, settings)
        counts.with_metadata(read, table)
    else:
        table = pd.DataFrame(index=range(len(read.source_ids) if read.source_ids else read.n_docs))
    times = None if read.times is None else (read.times, "the order of the slices")
    table.index = pd.RangeIndex(1, len(table) + 1)
    return Source(table, read.source_ids, times, counts=spool, words=words, sources=read.sources)


def from_dataset(folder: Path, scratch: Path) -> Source:
    dataset, spool = Dataset.open(folder), CountSpool(scratch)
    for shard in dataset.count_shards():
        block = shard.load().tocoo()
        spool.add(block.row + shard.start, block.col, block.data)
    table = dataset.documents.drop(columns=["doc_id", "period", "first_paragraph", "last_paragraph"])
    table = table.drop(columns=[] if dataset.axis else ["time"]).set_axis(pd.RangeIndex(1, len(table) + 1))
    return Source(
        table,
        time_column="time" if dataset.axis else "none",
        credit=dataset.credit,
        counts=spool,
        words=dataset.vocabulary,
        sources=np.arange(len(table)),
    )
