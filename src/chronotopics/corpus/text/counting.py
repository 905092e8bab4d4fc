"""Spooled texts to spooled counts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from chronotopics.arrays import Bools, Ints
from chronotopics.corpus.spool import CountSpool, TextSpool
from chronotopics.corpus.text.lexicon import Lexicon
from chronotopics.corpus.text.preprocessing import Preprocessing
from chronotopics.corpus.text.tokens import MOST_THREADS, TokenizedBatch, tokenize_batch
from chronotopics.corpus.text.word_runs import MAX_CHARACTERS, WordRuns
from chronotopics.progress import track
from chronotopics.threads import in_threads, usable_cores
from chronotopics.workers import Job, Workers

# A process takes about as long to start as this much text takes to tokenise. Less is left to threads.
CHARACTERS_A_WORKER = 25_000_000


@dataclass
class Counted:
    """Documents counted over every term, before any frequency limit."""

    passages: pd.DataFrame  # for each document: source, first_paragraph, last_paragraph
    counts: CountSpool
    terms: list[str]
    words: list[str]  # a readable word for each term
    texts: TextSpool | None = None
    phrases: tuple[tuple[str, str], ...] = ()
    repeats: dict[str, list[int]] = field(default_factory=dict)  # the sources of each passage left out
    runs: WordRuns | None = None


def _tokenized(
    texts: TextSpool, usable: Bools, preprocessing: Preprocessing, workers: Workers
) -> Iterator[TokenizedBatch]:
    arguments = (
        preprocessing.settings,
        preprocessing.variants,
        preprocessing.repeated,
        preprocessing.version,
    )
    jobs: Iterator[Job] = (
        (tokenize_batch, ([(n, text) for n, text in enumerate(batch, start) if usable[n]], *arguments), {})
        for start, batch in texts
    )
    if callable(workers):
        yield from workers(jobs)
        return
    n_cores = workers or usable_cores()
    n_processes = min(n_cores, texts.n_characters // CHARACTERS_A_WORKER)
    if n_processes < 2:
        yield from in_threads(lambda job: job[0](*job[1]), jobs, min(n_cores, MOST_THREADS))
        return
    from joblib import Parallel

    # Taking a few batches at a time stops finished ones from piling up in memory.
    with Parallel(n_processes, return_as="generator", batch_size=1) as parallel:
        while some := list(islice(jobs, 8 * n_processes)):
            yield from parallel(some)


def count_texts(
    texts: TextSpool,
    usable: Bools,
    preprocessing: Preprocessing,
    scratch: Path,
    *,
    find_phrases: bool,
    workers: Workers,
    keep_runs: bool = False,
) -> Counted:
    runs = None
    if keep_runs and texts.n_characters <= MAX_CHARACTERS:
        runs = WordRuns(preprocessing.stop_words, scratch, lone_words=find_phrases)
    lexicon, kept_texts = Lexicon(preprocessing), TextSpool(scratch, "passages")
    counts, ranges, phrases = CountSpool(scratch), [], preprocessing.phrases
    repeats: dict[str, list[int]] = {}

    def read() -> Iterator[tuple[Ints, Ints]]:
        """Each token's document and form, a batch at a time."""
        for batch in track(_tokenized(texts, usable, preprocessing, workers), "Tokenising", texts.n_batches):
            for number, source in batch.repeats:
                repeats.setdefault(preprocessing.repeated[number], []).append(source)
            if runs:
                runs.add(batch, kept_texts.n_texts)
            yield batch.owners + kept_texts.n_texts, lexicon.number(batch.spellings)[batch.tokens]
            kept_texts.add([passage.text for passage in batch.passages])
            rows = [
                (source, *passage[:2]) for source, passage in zip(batch.sources, batch.passages, strict=True)
            ]
            ranges.append(np.array(rows, np.int64).reshape(-1, 3))

    streams = read()
    if find_phrases:  # which takes a pass of its own
        paths = [scratch / f"tokens-{number}.npy" for number in range(texts.n_batches)]
        for path, stream in zip(paths, streams, strict=True):
            np.save(path, np.stack(stream))
        phrases, streams = lexicon.find_phrases(map(np.load, paths)), map(np.load, paths)
    for docs, forms in streams:
        if phrases:
            lexicon.join_phrases(docs, forms, phrases)
        kept = np.flatnonzero(forms >= 0)
        lexicon.tally(forms[kept])
        keys, times = np.unique(
            docs[kept].astype(np.int64) << 32 | lexicon.terms_of(forms[kept]), return_counts=True
        )
        counts.add(keys >> 32, keys & 0xFFFFFFFF, times)
    passages = pd.DataFrame(np.vstack(ranges), columns=["source", "first_paragraph", "last_paragraph"])
    return Counted(
        passages, counts, list(lexicon.terms), lexicon.commonest_forms(), kept_texts, phrases, repeats, runs
    )
