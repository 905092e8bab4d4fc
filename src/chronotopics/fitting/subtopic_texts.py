"""What subtopics take from the text: their names, and passages from all of their life."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from chronotopics.arrays import Bools, Ints
from chronotopics.compute import SAMPLE_TOKENS, Corpus
from chronotopics.fitting.subtopics import Division, divisions_of, texts_of
from chronotopics.model.documents import SHORTNESS_PENALTY, Texts, shortened
from chronotopics.model.fitted import Fitted
from chronotopics.model.phrases import best_phrases, words_of
from chronotopics.model.regrouping import normalised
from chronotopics.model.stacking import stacked
from chronotopics.model.subtopic_tables import top_word_ids
from chronotopics.model.subtopics import Subtopics
from chronotopics.model.tables import LABEL_RELEVANCE

PASSAGES = "subtopic_passages"
# For a name: a subtopic's most typical documents, and its best words.
N_READ, READ_OF_A_SOURCE, N_WORDS = 30, 5, 40
N_FOR_NAMES = 2000  # documents to choose those from
MOST_ERAS, MOST_PASSAGES, N_LATEST = 6, 1200, 2
LEAST_TYPICAL = 0.3  # of the subtopic's most typical document


def _uses(subtopics: Subtopics, divisions: list[Division]) -> pd.DataFrame:
    """The documents that could give a subtopic a passage, or are `named` to give it a name."""
    found = []
    for topic, (documents, tokens) in enumerate(divisions):
        for subtopic, own in zip(subtopics.under(topic), np.ascontiguousarray(tokens.T), strict=True):
            rows = np.flatnonzero(own)
            typicality = own[rows] / (documents.lengths[rows] + SHORTNESS_PENALTY)
            least = LEAST_TYPICAL * typicality.max(initial=0)
            bar = min(least, np.sort(typicality)[-N_FOR_NAMES:].min(initial=least))
            order = np.flatnonzero(typicality >= bar)
            order = order[np.argsort(-typicality[order], kind="stable")]
            rows, typicality = rows[order], typicality[order]
            named = _first_of_each(documents.sources[rows])
            kept = named | (typicality >= least)
            rows = rows[kept]
            shares = own[rows] / documents.lengths[rows]
            found.append(
                (np.full(len(rows), subtopic), shares, typicality[kept], documents.rows[rows], named[kept])
            )
    columns = map(np.concatenate, zip(*found, strict=True))
    return pd.DataFrame(dict(zip(("subtopic", "share", "typicality", "row", "named"), columns, strict=True)))


def _first_of_each(sources: Ints) -> Bools:
    """The first N_READ, with only a few of one source."""
    chosen, seen, n_chosen = np.zeros(len(sources), bool), Counter[int](), 0
    for place, source in enumerate(sources[:N_FOR_NAMES].tolist()):
        seen[source] += 1
        chosen[place] = seen[source] <= READ_OF_A_SOURCE
        if (n_chosen := n_chosen + chosen[place]) == N_READ:
            break
    return chosen


def _names(fitted: Fitted, uses: pd.DataFrame, texts: Texts) -> list[list[str]]:
    """Those that subtopics have already stay."""
    subtopics, words = fitted.need_subtopics(), fitted.words
    phrases = list(subtopics.phrases)
    read = uses[uses["named"] & uses["subtopic"].isin([each for each, own in enumerate(phrases) if not own])]
    read = read.assign(text=texts(read["row"]))
    ids, probabilities = top_word_ids(fitted, N_WORDS, LABEL_RELEVANCE)
    # A name must tell the subtopic from the whole text. Its commonest word is often too broad for that.
    weights = (
        probabilities**0.5 * np.log(probabilities / (fitted.model.frequencies[ids] + 1e-12)).clip(0.1) ** 3
    )
    stop_words = frozenset((fitted.preprocessing or {}).get("stop_words", ()))
    grouped = read["text"].groupby(read["subtopic"].to_numpy()).agg(list)
    for subtopic, chosen in zip(grouped.index, words_of(grouped.tolist()), strict=True):
        own = zip(ids[subtopic][::-1], weights[subtopic][::-1], strict=True)
        weight_of = {part: weight for word, weight in own for part in words[word].split("_")}
        phrases[subtopic] = best_phrases(chosen, weight_of, stop_words)
    return phrases


def _spread(fitted: Fitted, passages: pd.DataFrame) -> pd.DataFrame:
    """The best of each era of a subtopic's text, and of the last period, which says what is emerging."""
    subtopics = fitted.need_subtopics()
    passages = passages.sort_values("typicality", ascending=False, kind="stable")
    rows = pd.Index(fitted.describe_periods(subtopics.periods)["period"]).get_indexer(passages["period"])
    latest = rows == len(subtopics.periods) - 1
    best = passages.groupby("subtopic")["typicality"].transform("max")
    n_eras, shares = np.clip(MOST_PASSAGES // len(subtopics), 1, MOST_ERAS), normalised(subtopics.tokens, 0)
    eras = (n_eras * (shares.cumsum(0) - shares / 2)).astype(int)[rows, passages["subtopic"]]
    places = passages.groupby(["subtopic", np.where(latest, -1, eras)]).cumcount()
    each = np.where(latest, N_LATEST if len(subtopics.periods) > 1 else n_eras, 1)
    kept = passages[(places < each) & (passages["typicality"] >= LEAST_TYPICAL * best)]
    kept = kept.sort_values("subtopic", kind="stable", ignore_index=True)
    return kept.assign(
        topic=subtopics.parents[kept["subtopic"]], rank=kept.groupby("subtopic").cumcount() + 1
    )


def with_texts(
    fitted: Fitted,
    corpus: Corpus,
    documents: pd.DataFrame,
    texts: Texts | None,
    divisions: list[Division] | None = None,
) -> Fitted:
    """`documents` and `texts` follow the caller's rows of `corpus`, which may be some of the model's documents.

    A fit has the `divisions` of its corpus already.
    """
    if fitted.subtopics is None or texts is None or texts([0]) is None:
        return fitted
    if divisions is None:
        parts = texts_of(fitted.model, corpus.sample(SAMPLE_TOKENS))
        divisions = divisions_of(fitted.model, fitted.subtopics, parts, corpus.backend.n_threads)
    uses = _uses(fitted.subtopics, divisions)
    subtopics = replace(fitted.subtopics, phrases=_names(fitted, uses, texts))
    sources = documents[["period", "doc_id", "source_id", "time"]].iloc[uses["row"]].set_axis(uses.index)
    new = _spread(fitted, uses.join(sources))
    new["text"] = shortened(texts(new["row"]) or [])
    new = new[["subtopic", "topic", "rank", "share", "typicality", *sources.columns, "text"]]
    both = stacked(fitted.tables.get(PASSAGES), new).drop_duplicates(["subtopic", "doc_id"])
    return replace(fitted, subtopics=subtopics, tables=fitted.tables | {PASSAGES: _spread(fitted, both)})
