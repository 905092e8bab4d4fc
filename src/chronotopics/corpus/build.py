"""From an input to a dataset folder, or to counts over a vocabulary that already exists."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from chronotopics.arrays import Bools, Sparse
from chronotopics.corpus.dataset import FORMAT_VERSION, KIND, Dataset, write_counts
from chronotopics.corpus.options import READING_OPTIONS
from chronotopics.corpus.periods import TimeAxis
from chronotopics.corpus.readers.source import Input, Source, read_source
from chronotopics.corpus.rows import Rows, count_reasons, describe_rows
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.spool import TextSpool
from chronotopics.corpus.text.counting import Counted, count_texts
from chronotopics.corpus.text.preprocessing import Preprocessing
from chronotopics.corpus.text.survey import plan_for_counts, plan_preprocessing, sample_texts
from chronotopics.corpus.vocabulary import choose_terms, document_frequencies, projection, settle_limits
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.progress import log
from chronotopics.storage.atomic import atomic_folder
from chronotopics.storage.tables import write_parquet, write_table

_TEXTS_A_ROW_GROUP = 256
_OF_ONE_INPUT = {"format": "auto", "encoding": "auto", "metadata": None, "vocabulary": None}


@dataclass(frozen=True)
class NewDocuments:
    """`documents`, `counts` and `texts` have the same rows. `preprocessing` knows the added words."""

    documents: pd.DataFrame
    counts: Sparse
    vocabulary: list[str]
    texts: list[str] | None
    set_aside: pd.DataFrame
    preprocessing: Preprocessing


def _ready_made(source: Source) -> Counted:
    assert source.counts is not None
    passages = pd.DataFrame({"source": source.sources, "first_paragraph": None, "last_paragraph": None})
    return Counted(passages, source.counts, source.words, source.words)


def _refuse_if_empty(kept: Bools, set_aside: pd.DataFrame) -> None:
    if not kept.any():
        reasons = count_reasons(set_aside) or "the input has none"
        advice = (
            "Lower --min-df." if "rare" in reasons else "Check the input, --text-column and --time-column."
        )
        raise ChronotopicsError(f"No documents are left ({reasons}). {advice}")


def _usable_or_refuse(rows: Rows) -> Bools:
    _refuse_if_empty(rows.usable, pd.DataFrame({"reason": rows.reasons}))
    return rows.usable


def _chosen_texts(texts: TextSpool, chosen: Bools) -> Iterator[list[str]]:
    for start, batch in texts:
        yield [text for position, text in enumerate(batch, start) if chosen[position]]


def _set_aside(rows: Rows, counted: Counted, kept: Bools, had_words: Bools) -> pd.DataFrame:
    lost = ~kept & rows.usable[counted.passages["source"]]
    passages = counted.passages[lost].copy()
    no_words = "only stop words, numbers or punctuation" if counted.texts else "no counts"
    passages["reason"] = np.where(had_words[lost], "only rare or very common words", no_words)
    passages["value"] = (
        [t for some in _chosen_texts(counted.texts, lost) for t in some] if counted.texts else ""
    )
    return rows.set_aside(passages)


def _projected(counted: Counted, onto: Sparse) -> Iterator[tuple[slice, Sparse, Bools]]:
    """Blocks of counts over the vocabulary, and which of their documents had any word before."""
    for start, block in counted.counts.blocks(len(counted.passages), len(counted.terms)):
        yield slice(start, start + block.shape[0]), block @ onto, np.diff(block.indptr) > 0


def _write_counts(
    counted: Counted, onto: Sparse, wanted: Bools, folder: Path
) -> tuple[Bools, Bools, dict[str, Any]]:
    kept, had_words = wanted.copy(), np.zeros_like(wanted)
    shards, n_docs, n_tokens = list[dict[str, Any]](), 0, 0
    folder.mkdir()
    for span, block, had in _projected(counted, onto):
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
        for batch in filter(None, _chosen_texts(texts, kept)):
            ids = np.arange(first, first := first + len(batch))
            writer.write_table(pa.table([ids, batch], schema=schema), _TEXTS_A_ROW_GROUP)


def _period_table(axis: TimeAxis, times: Any) -> pd.DataFrame:
    index = axis.index(times)
    return axis.table(np.arange(index.min(), index.max() + 1)).assign(n_docs=np.bincount(index - index.min()))


def _infer_axis(rows: Rows, sources: Any) -> TimeAxis | None:
    if not rows.times:
        return None
    return TimeAxis.infer(
        rows.times.values[sources], rows.settings.period, rows.settings.time_format == "number"
    )


def _readable(counted: Counted, chosen: Sequence[int]) -> dict[str, str]:
    return dict(
        sorted((counted.terms[n], counted.words[n]) for n in chosen if counted.terms[n] != counted.words[n])
    )


def _build(
    source: Source, settings: CorpusSettings, out: Path, scratch: Path, workers: int | None
) -> dict[str, Any]:
    rows = describe_rows(source, settings)
    usable = _usable_or_refuse(rows)
    _infer_axis(rows, usable)  # an impossible period is refused before the long work
    if source.texts:
        settings = rows.settings.replace(pretokenized=settings.pretokenized or source.pretokenized)
        sample = sample_texts(source.texts, usable, rows.numbers.tolist())
        preprocessing = plan_preprocessing(settings, sample, int(usable.sum()), scratch)
        counted = count_texts(
            source.texts, usable, preprocessing, scratch, find_phrases=settings.phrases, workers=workers
        )
    else:
        preprocessing, counted = plan_for_counts(rows.settings, scratch), _ready_made(source)
        counted.words = [preprocessing.variants.get(word, word) for word in counted.words]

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
    set_aside = _set_aside(rows, counted, kept, had_words)
    _refuse_if_empty(kept, set_aside)

    axis = _infer_axis(rows, counted.passages["source"][kept])
    documents = rows.documents(counted.passages[kept], axis)
    write_parquet(documents, out / "documents.parquet")
    write_parquet(
        pd.DataFrame({"word_id": range(len(vocabulary)), "word": vocabulary}), out / "vocabulary.parquet"
    )
    write_table(set_aside, out, "set_aside")
    if axis:
        write_parquet(_period_table(axis, documents["time"]), out / "periods.parquet")
    if counted.texts:
        _write_texts(counted.texts, kept, out / "texts.parquet")
    stop_list = Path(settings.stop_words).name  # a record of the choice, without the user's folders
    preprocessing = replace(
        preprocessing,
        settings=settings.replace(**_OF_ONE_INPUT, variants=None, stop_words=stop_list),
        phrases=counted.phrases,
        readable=_readable(counted, chosen) if source.texts else {},
        too_common=frozenset(counted.terms[n] for n in np.flatnonzero(too_common)),
    )
    stored = json.dumps(preprocessing.to_dict(), ensure_ascii=False, indent=1)
    (out / "preprocessing.json").write_text(stored + "\n", encoding="utf-8")
    return details | {"axis": axis and axis.to_dict(), "credit": source.credit}


def build_dataset(
    source: Input, folder: str | Path, settings: CorpusSettings | None = None, *, workers: int | None = None
) -> Dataset:
    """Read `source` and write a dataset folder, whole or not at all.

    `source` is a file, folder or archive, a DataFrame, or a list of texts. `workers` is the most processes
    to tokenise with; None means every core.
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
    return dataset


def read_new_documents(
    source: Input,
    preprocessing: Preprocessing,
    vocabulary: Sequence[str],
    /,
    *,
    grow: bool = False,
    axis: TimeAxis | None = None,
    workers: int | None = None,
    **reading: Any,
) -> NewDocuments:
    """Treat `source` as a corpus was treated, and count it over that corpus's `vocabulary`.

    A document of unknown words only is an empty row. With `grow`, such a document is set aside, and new
    words in at least `min_df` of the new documents are appended. `axis` fills the `period` column.
    `reading` overrides options that describe the input, such as `text_column` or `paragraphs`.
    """
    if fixed := sorted(set(reading) - set(READING_OPTIONS)):
        raise ChronotopicsError(
            f"{fixed[0]} cannot change for new text. These can: {', '.join(READING_OPTIONS)}."
        )
    usual = preprocessing.settings
    found_afresh = dict.fromkeys(("text_column", "time_column", "id_column", "date_order"), "auto")
    given = {name: value for name, value in reading.items() if value != "auto" and value is not None}
    settings = usual.replace(**found_afresh | {"first_year": None, "last_year": None} | given)
    vocabulary = list(vocabulary)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        read = read_source(source, settings, scratch, usual.text_column)
        rows = describe_rows(read, settings, usual)
        usable = _usable_or_refuse(rows)
        if read.texts:
            tokenized = settings.replace(pretokenized=settings.pretokenized or read.pretokenized)
            plan = replace(preprocessing, settings=tokenized)
            counted = count_texts(read.texts, usable, plan, scratch, find_phrases=False, workers=workers)
        else:
            counted = _ready_made(read)
            counted.words = [preprocessing.variants.get(word, word) for word in counted.words]
        known = set(vocabulary)
        if read.texts:
            # A stem may be spelt like another stem's word, so go from each known word to its term.
            term_of = {word: term for term, word in preprocessing.readable.items()}
            word_of = {term_of.get(word, word): word for word in vocabulary}
            counted.words = [word_of.get(t, w) for t, w in zip(counted.terms, counted.words, strict=True)]
        kept = usable[counted.passages["source"]]
        if grow:
            barred = preprocessing.too_common | preprocessing.stop_words
            new = np.array(
                [
                    w not in known and t not in barred
                    for t, w in zip(counted.terms, counted.words, strict=True)
                ],
                bool,
            )
            added = choose_terms(document_frequencies(counted, kept), new, counted.words, settings)
            vocabulary += sorted({counted.words[n] for n in added})
            preprocessing = replace(
                preprocessing, readable=preprocessing.readable | _readable(counted, added)
            )
        blocks = list(_projected(counted, projection(counted.words, vocabulary)))
        counts = sparse.vstack([block for _, block, _ in blocks], format="csr")
        had_words = np.concatenate([had for _, _, had in blocks])
        kept &= np.diff(counts.indptr) > 0 if grow else had_words
        set_aside = _set_aside(rows, counted, kept, had_words)
        _refuse_if_empty(kept, set_aside)
        texts = [t for some in _chosen_texts(counted.texts, kept) for t in some] if counted.texts else None
    if len(set_aside):
        warn(f"Set aside {len(set_aside):,} rows or passages ({count_reasons(set_aside)}).")
    counts = counts[kept].sorted_indices()
    return NewDocuments(
        rows.documents(counted.passages[kept], axis), counts, vocabulary, texts, set_aside, preprocessing
    )
