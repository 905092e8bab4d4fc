"""Our rebuild of the thesis's dataset against the one that was published, address by address."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from chronotopics.arrays import Floats, Sparse
from chronotopics.corpus.build import build_dataset
from chronotopics.corpus.dataset import Dataset
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.vocabulary import projection

SAME_WORDS = 0.99  # the cosine from which two addresses count as the same text
_REACTIONS = ("applause", "laughter")


def _by_address(dataset: Dataset, words: list[str]) -> tuple[Sparse, list[str], list[int]]:
    """Word counts, name and number of documents, for each address."""
    address, names = pd.factorize(dataset.documents["source_id"])
    gather = sparse.csr_matrix((np.ones(len(address)), (address, np.arange(len(address)))))
    return (
        gather @ dataset.counts() @ projection(dataset.vocabulary, words),
        list(names),
        list(np.bincount(address)),
    )


def _unit_rows(counts: Sparse) -> Sparse:
    return sparse.diags(1 / np.sqrt(np.ravel(counts.multiply(counts).sum(axis=1)))) @ counts


def _cosine(first: Floats, second: Floats) -> float:
    return float(first @ second / np.sqrt((first @ first) * (second @ second)))


def _leading(counts: Floats, words: list[str]) -> str:
    order = np.argsort(-counts, kind="stable")[:3]
    return ", ".join(f"{words[n]} ({counts[n]:.0f})" for n in order if counts[n] > 0) or "nothing"


def _explain(theirs: Floats, ours: Floats, words: list[str], extra_documents: int) -> str:
    notes = []
    if _cosine(theirs, ours) < SAME_WORDS:
        spoken = ~np.isin(words, _REACTIONS)
        reactions, without = (theirs - ours)[~spoken].sum(), _cosine(theirs[spoken], ours[spoken])
        if abs(reactions) >= 10:
            notes.append(
                f"Another transcript: {'the published one' if reactions > 0 else 'ours'} notes applause or "
                f"laughter {abs(reactions):.0f} more times; without those words the cosine is {without:.3f}."
            )
        if abs(reactions) < 10 or without < SAME_WORDS:
            gap = (theirs - ours) * spoken
            notes.append(
                f"The published text has more of {_leading(gap, words)}; ours of {_leading(-gap, words)}."
            )
    if extra_documents:
        more = f"{abs(extra_documents)} {'more' if extra_documents > 0 else 'fewer'}"
        differing = np.abs(theirs - ours).sum()
        notes.append(
            f"Documents: ours has {more}, as its paragraphs differ. Tokens that differ: {differing:.0f}."
        )
    return " ".join(notes)


def compare_with_published(ours: Dataset, published: str | Path) -> pd.DataFrame:
    """A row for each address on either side. `explanation` is empty where words and documents agree.

    The published files have no dates, so two addresses pair up when each is the other's nearest.
    """
    with tempfile.TemporaryDirectory() as scratch:
        theirs = build_dataset(published, Path(scratch) / "published", CorpusSettings(format="thesis"))
        words = sorted({*theirs.vocabulary, *ours.vocabulary})
        their_counts, their_names, their_sizes = _by_address(theirs, words)
    our_counts, our_names, our_sizes = _by_address(ours, words)
    cosines = (_unit_rows(their_counts) @ _unit_rows(our_counts).T).toarray()
    usual = (1 + np.ravel(their_counts.sum(axis=0))) / their_counts.sum()
    rows: list[dict[str, Any]] = []
    for n, nearest in enumerate(cosines.argmax(axis=1)):
        row = {"published": their_names[n], "published_documents": their_sizes[n]}
        their_words = their_counts[n].toarray()[0]
        if cosines[:, nearest].argmax() == n:
            row |= {
                "ours": our_names[nearest],
                "our_documents": our_sizes[nearest],
                "cosine": cosines[n, nearest],
            }
            extra = our_sizes[nearest] - their_sizes[n]
            row["explanation"] = _explain(their_words, our_counts[nearest].toarray()[0], words, extra)
        else:
            marked = their_words * np.log(1e-9 + their_words / their_words.sum() / usual)
            typical = ", ".join(words[word] for word in np.argsort(-marked, kind="stable")[:5])
            before = next((f" It follows {r['ours']}." for r in reversed(rows) if "ours" in r), "")
            row["explanation"] = f"Not in our source.{before} Its most telling words: {typical}."
        rows.append(row)
    paired = {row.get("ours") for row in rows}
    rows += [
        {"ours": name, "our_documents": size, "explanation": "Not in the published dataset."}
        for name, size in zip(our_names, our_sizes, strict=True)
        if name not in paired
    ]
    columns = ["published", "ours", "cosine", "published_documents", "our_documents", "explanation"]
    table = pd.DataFrame(rows, columns=columns).round({"cosine": 6})
    return table.astype({"published_documents": "Int64", "our_documents": "Int64"})


def agreement(comparison: pd.DataFrame) -> dict[str, int]:
    return {
        "published": int(comparison["published"].notna().sum()),
        "same_words": int((comparison["cosine"] >= SAME_WORDS).sum()),
        "same_documents": int((comparison["published_documents"] == comparison["our_documents"]).sum()),
    }
