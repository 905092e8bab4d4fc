"""Spooled texts to spooled counts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed

from chronotopics.arrays import Bools, Ints
from chronotopics.corpus.spool import CountSpool, TextSpool
from chronotopics.corpus.text.lexicon import Lexicon
from chronotopics.corpus.text.preprocessing import Preprocessing
from chronotopics.corpus.text.tokens import TokenizedBatch, tokenize_batch
from chronotopics.progress import track
from chronotopics.workers import Workers

# A process takes about as long to start as this much text takes to tokenise.
CHARACTERS_A_WORKER = 10_000_000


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


def _tokenized(
    texts: TextSpool, usable: Bools, preprocessing: Preprocessing, workers: Workers
) -> Iterator[TokenizedBatch]:
    jobs = (
        delayed(tokenize_batch)(
            [(position, text) for position, text in enumerate(batch, start) if usable[position]],
            preprocessing.settings,
            preprocessing.variants,
            preprocessing.repeated,
            by_script=preprocessing.version > 1,
        )
        for start, batch in texts
    )
    if callable(workers):
        yield from workers(jobs)
        return
    workers = max(1, min(workers or cpu_count(), texts.n_characters // CHARACTERS_A_WORKER))
    # Taking a few batches at a time stops finished ones from piling up in memory.
    with Parallel(workers, return_as="generator", batch_size=1) as parallel:
        while some := [job for _, job in zip(range(8 * workers), jobs, strict=False)]:
            yield from parallel(some)


def count_texts(
    texts: TextSpool,
    usable: Bools,
    preprocessing: Preprocessing,
    scratch: Path,
    *,
    find_phrases: bool,
    workers: Workers,
) -> Counted:
    lexicon, kept_texts = Lexicon(preprocessing), TextSpool(scratch, "passages")
    ranges, paths = [], list[Path]()
    repeats: dict[str, list[int]] = {}
    for batch in track(_tokenized(texts, usable, preprocessing, workers), "Tokenising", texts.n_batches):
        for number, source in batch.repeats:
            repeats.setdefault(preprocessing.repeated[number], []).append(source)
        docs: Ints = batch.owners + kept_texts.n_texts
        paths.append(scratch / f"tokens-{len(paths)}.npy")
        np.save(paths[-1], np.stack([docs, lexicon.number(batch.spellings)[batch.tokens]]))
        kept_texts.add([passage.text for passage in batch.passages])
        rows = [(source, *passage[:2]) for source, passage in zip(batch.sources, batch.passages, strict=True)]
        ranges.append(np.array(rows, np.int64).reshape(-1, 3))

    def streams() -> Iterator[tuple[Ints, Ints]]:
        return (tuple(np.load(path)) for path in paths)

    phrases = lexicon.find_phrases(streams()) if find_phrases else preprocessing.phrases
    counts = CountSpool(scratch)
    for docs, forms in streams():
        if phrases:
            lexicon.join_phrases(docs, forms, phrases)
        docs, forms = docs[forms >= 0], forms[forms >= 0]
        lexicon.tally(forms)
        keys, times = np.unique(docs.astype(np.int64) << 32 | lexicon.terms_of(forms), return_counts=True)
        counts.add(keys >> 32, keys & 0xFFFFFFFF, times)
    passages = pd.DataFrame(np.vstack(ranges), columns=["source", "first_paragraph", "last_paragraph"])
    return Counted(
        passages, counts, list(lexicon.terms), lexicon.commonest_forms(), kept_texts, phrases, repeats
    )
