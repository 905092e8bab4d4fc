"""From an input to a dataset folder."""

import json
import tempfile
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from chronotopics.arrays import Bools, Sparse
from chronotopics.corpus.dataset import FORMAT_VERSION, KIND, PHRASES, Dataset, write_counts
from chronotopics.corpus.periods import TimeAxis
from chronotopics.corpus.readers.recognise import read_source
from chronotopics.corpus.readers.source import Input, Source
from chronotopics.corpus.rows import Rows, count_reasons, describe_rows
from chronotopics.corpus.selection import (
    REPEATED,
    chosen_texts,
    list_set_aside,
    projected,
    readable_words,
    ready_made,
    refuse_if_empty,
    usable_or_refuse,
)
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.spool import TextSpool
from chronotopics.corpus.text.counting import Counted, count_texts
from chronotopics.corpus.text.survey import plan_for_counts, plan_preprocessing, sample_texts
from chronotopics.corpus.vocabulary import choose_terms, document_frequencies, projection, settle_limits
from chronotopics.errors import warn
from chronotopics.progress import log
from chronotopics.storage.atomic import atomic_folder
from chronotopics.storage.tables import write_parquet, write_table
from chronotopics.threads import side_by_side, usable_cores
from chronotopics.workers import Workers

UNDATED = (
    "THE CORPUS IS UNDATED. No times were found, so there will be no trends and topics cannot change. "
    "Give the times with --time-column or --metadata, or pass --time-column none for a static model."
)
_TEXTS_A_ROW_GROUP = 256
_OF_ONE_INPUT = {"format": "auto", "encoding": "auto", "metadata": None, "vocabulary": None}


def _write_counts(
    counted: Counted, onto: Sparse, wanted: Bools, folder: Path
) -> tuple[Bools, Bools, dict[str, Any]]:
    kept, had_words = wanted.copy(), np.zeros_like(wanted)
    shards, n_docs, n_tokens = list[dict[str, Any]](), 0, 0
    folder.mkdir()
    for span, block, had in projected(counted, onto):
        had_words[span] = had
        kept[span] &= np.diff(block.indptr) > 0
        block = block[kept[span]]
        if block.shape[0]:
            name = f"part-{len(shards):05d}.parquet"
            write_counts(block, n_docs, folder / name)
            shards.append(
                {"file": name, "start": n_docs, "stop": n_docs + block.shape[0], "nonzeros": block.nnz}
            )
            n_docs, n_tokens = n_docs + block.shape[0], n_tokens + int(block.data.sum(dtype=np.int64))
    return (
        kept,
        had_words,
        {"n_docs": n_docs, "n_words": onto.shape[1], "n_tokens": n_tokens, "shards": shards},
    )


def _write_texts(texts: TextSpool, kept: Bools, path: Path) -> None:
    schema = pa.schema([("doc_id", pa.int64()), ("text", pa.large_string())])
    first = 0
    with pq.ParquetWriter(path, schema, compression="zstd", use_dictionary=False) as writer:
        for batch in chosen_texts(texts, kept):
            ids = np.arange(first, first := first + len(batch))
            writer.write_table(pa.table([ids, batch], schema=schema), _TEXTS_A_ROW_GROUP)


def _write_phrases(counted: Counted, vocabulary: list[str], periods: "pd.Series[int]", path: Path) -> None:
    """The commonest, and each word that was joined to another, since its own count leaves those uses out."""
    if counted.runs:
        joined = {part for word in vocabulary if "_" in word and counted.phrases for part in word.split("_")}
        write_parquet(counted.runs.uses([*counted.runs.commonest(), *sorted(joined)], periods), path)


def _period_table(axis: TimeAxis, times: Any) -> pd.DataFrame:
    index = axis.index(times)
    return axis.table(np.arange(index.min(), index.max() + 1)).assign(n_docs=np.bincount(index - index.min()))


def _infer_axis(rows: Rows, sources: Any) -> TimeAxis | None:
    if not rows.times:
        return None
    return TimeAxis.infer(
        rows.times.values[sources], rows.settings.period, rows.settings.time_format == "number"
    )


def _build(
    source: Source, settings: CorpusSettings, out: Path, scratch: Path, workers: Workers
) -> dict[str, Any]:
    rows = describe_rows(source, settings)
    usable = usable_or_refuse(rows)
    _infer_axis(rows, usable)  # an impossible period is refused before the long work
    n_threads = workers if isinstance(workers, int) and workers else usable_cores()
    if source.texts:
        settings = rows.settings.replace(pretokenized=settings.pretokenized or source.pretokenized)
        sample = sample_texts(source.texts, usable, rows.numbers)
        preprocessing = plan_preprocessing(settings, sample, int(usable.sum()), scratch, n_threads)
        counted = count_texts(
            source.texts,
            usable,
            preprocessing,
            scratch,
            find_phrases=settings.phrases,
            workers=workers,
            keep_runs=True,
        )
    else:
        preprocessing = plan_for_counts(rows.settings, scratch)
        counted = ready_made(source, preprocessing.variants)

    wanted = usable[counted.passages["source"]]
    settings = settle_limits(preprocessing.settings, int(wanted.sum()), bool(source.texts))
    frequencies = document_frequencies(counted, wanted)
    too_common = frequencies > settings.max_df * wanted.sum()
    stopped = np.array(
        [not source.texts and word in preprocessing.stop_words for word in counted.words], bool
    )
    chosen = choose_terms(frequencies, ~too_common & ~stopped, counted.words, settings)
    vocabulary = list(dict.fromkeys(counted.words[n] for n in chosen))
    vocabulary = sorted(vocabulary) if source.texts else vocabulary
    onto = projection(counted.words, vocabulary)
    kept, had_words, details = _write_counts(counted, onto, wanted, out / "counts.parquet")
    set_aside = list_set_aside(rows, counted, kept, had_words)
    refuse_if_empty(kept, set_aside)

    axis = _infer_axis(rows, counted.passages["source"][kept])
    documents = rows.documents(counted.passages[kept], axis)
    write_parquet(documents, out / "documents.parquet")
    write_parquet(
        pd.DataFrame({"word_id": range(len(vocabulary)), "word": vocabulary}), out / "vocabulary.parquet"
    )
    write_table(set_aside, out, "set_aside")
    if axis:
        write_parquet(_period_table(axis, documents["time"]), out / "periods.parquet")
    if texts := counted.texts:
        periods = pd.Series(axis.index(documents["time"]) if axis else 0, np.flatnonzero(kept))
        side_by_side(
            lambda: _write_texts(texts, kept, out / "texts.parquet"),
            lambda: _write_phrases(counted, vocabulary, periods, out / PHRASES),
            n_threads,
        )
    stop_list = Path(settings.stop_words).name  # a record of the choice, without the user's folders
    preprocessing = replace(
        preprocessing,
        settings=settings.replace(**_OF_ONE_INPUT, variants=None, stop_words=stop_list),
        phrases=counted.phrases,
        readable=readable_words(counted, chosen) if source.texts else {},
        too_common=frozenset(counted.terms[n] for n in np.flatnonzero(too_common)),
    )
    stored = json.dumps(preprocessing.to_dict(), ensure_ascii=False, indent=1)
    (out / "preprocessing.json").write_text(stored + "\n", encoding="utf-8")
    return details | {"axis": axis and axis.to_dict(), "credit": source.credit}


def build_dataset(
    source: Input, folder: str | Path, settings: CorpusSettings | None = None, *, workers: Workers = None
) -> Dataset:
    """Read `source` and write a dataset folder, whole or not at all.

    `source` is a file, folder or archive, a DataFrame, or a list of texts. `workers` is the most processes
    to tokenise with; None means every core. A backend's `workers` will do too.
    """
    settings = (settings or CorpusSettings()).with_preset()
    details: dict[str, Any] = {}
    # The scratch files stay on the output's disk: the system's temporary folder is often held in memory.
    with (
        atomic_folder(folder, KIND, FORMAT_VERSION, details) as out,
        tempfile.TemporaryDirectory(dir=out) as name,
    ):
        details |= _build(read_source(source, settings, Path(name)), settings, out, Path(name), workers)
    dataset = Dataset.open(folder)
    found = dataset.summary()
    span = f"{found['n_periods']:,} periods, {found['first_period']} to {found['last_period']}"
    log.info(
        "Dataset: %s documents, %s words, %s tokens; %s",
        *(f"{found[name]:,}" for name in ("n_docs", "n_words", "n_tokens")),
        span if dataset.axis else "no time",
    )
    if len(dataset.set_aside):
        warn(
            f"Set aside {len(dataset.set_aside):,} rows or passages ({count_reasons(dataset.set_aside)}). "
            "They are listed in set_aside.csv."
        )
    repeated = dataset.set_aside["value"][dataset.set_aside["reason"] == REPEATED]
    if len(repeated):
        warn(
            f"Passages that many sources repeat were not counted; --keep-repeated counts them. "
            f"{textwrap.shorten(repeated.iloc[0], 120, placeholder=' ...')}"
        )
    if not dataset.axis and settings.time_column != "none":  # last, where it is seen
        warn(UNDATED)
    return dataset
