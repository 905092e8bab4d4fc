"""What subtopics take from the text: their names, and passages from all of their life."""

from dataclasses import replace

import numpy as np
import pandas as pd

from chronotopics.compute import SAMPLE_TOKENS, Corpus, Shard
from chronotopics.inference.estep import Mixing, TopicTable
from chronotopics.model.documents import SHORTNESS_PENALTY, Texts, shortened
from chronotopics.model.fitted import Fitted
from chronotopics.model.phrases import best_phrases
from chronotopics.model.regrouping import normalised
from chronotopics.model.stacking import stacked
from chronotopics.model.subtopic_tables import top_word_ids
from chronotopics.model.subtopics import Subtopics, shard_tokens
from chronotopics.model.tables import LABEL_RELEVANCE

PASSAGES = "subtopic_passages"
# For a name: a subtopic's most typical documents, and its best words.
N_READ, READ_OF_A_SOURCE, N_WORDS = 30, 5, 40
N_FOR_NAMES = 500  # of a shard's documents, to choose those from
MOST_ERAS, MOST_PASSAGES, N_LATEST = 6, 1200, 2
LEAST_TYPICAL = 0.3  # of the subtopic's most typical document


def _typical_uses(shard: Shard, table: TopicTable, mixing: Mixing, subtopics: Subtopics) -> pd.DataFrame:
    """Those that could give a passage or a name. Short documents have a little of very many subtopics."""
    tokens, documents, found = (
        shard_tokens(shard, table, mixing, subtopics, True).tocsc(),
        shard.documents,
        [],
    )
    for subtopic, span in enumerate(map(slice, tokens.indptr, tokens.indptr[1:])):
        rows, own = tokens.indices[span], tokens.data[span]
        typicality = own / (documents.lengths[rows] + SHORTNESS_PENALTY)
        kept = typicality >= LEAST_TYPICAL * typicality.max(initial=0)
        kept[np.argsort(-typicality, kind="stable")[:N_FOR_NAMES]] = True
        some = documents[rows[kept]]
        shares = {"share": own[kept] / some.lengths, "typicality": typicality[kept]}
        found.append(pd.DataFrame({"subtopic": subtopic, **shares, "row": some.rows, "source": some.sources}))
    return pd.concat(found)


def _uses(fitted: Fitted, corpus: Corpus) -> pd.DataFrame:
    """A row for each document and subtopic that it is typical of, the most typical first."""
    found = corpus.sample(SAMPLE_TOKENS).map(
        _typical_uses, *fitted.model.posterior(), fitted.need_subtopics()
    )
    return pd.concat(found, ignore_index=True).sort_values("typicality", ascending=False, kind="stable")


def _names(fitted: Fitted, uses: pd.DataFrame, texts: Texts) -> list[list[str]]:
    """Those that subtopics have already stay."""
    subtopics, words = fitted.need_subtopics(), fitted.words
    phrases = list(subtopics.phrases)
    uses = uses[uses["subtopic"].isin([each for each, own in enumerate(phrases) if not own])]
    read = uses.groupby(["subtopic", "source"]).head(READ_OF_A_SOURCE).groupby("subtopic").head(N_READ)
    read = read.assign(text=texts(read["row"]))
    ids, probabilities = top_word_ids(fitted, N_WORDS, LABEL_RELEVANCE)
    # A name must tell the subtopic from the whole text. Its commonest word is often too broad for that.
    weights = (
        probabilities**0.5 * np.log(probabilities / (fitted.model.frequencies[ids] + 1e-12)).clip(0.1) ** 3
    )
    stop_words = frozenset((fitted.preprocessing or {}).get("stop_words", ()))
    grouped = read["text"].groupby(read["subtopic"].to_numpy()).agg(list)
    for subtopic, chosen in zip(grouped.index, grouped, strict=True):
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


def with_texts(fitted: Fitted, corpus: Corpus, documents: pd.DataFrame, texts: Texts | None) -> Fitted:
    """`documents` and `texts` follow the caller's rows of `corpus`, which may be some of the model's documents."""
    if fitted.subtopics is None or texts is None or texts([0]) is None:
        return fitted
    uses = _uses(fitted, corpus)
    subtopics = replace(fitted.subtopics, phrases=_names(fitted, uses, texts))
    sources = documents[["period", "doc_id", "source_id", "time"]].iloc[uses["row"]].set_axis(uses.index)
    new = _spread(fitted, uses.join(sources))
    new["text"] = shortened(texts(new["row"]) or [])
    new = new[["subtopic", "topic", "rank", "share", "typicality", *sources.columns, "text"]]
    both = stacked(fitted.tables.get(PASSAGES), new).drop_duplicates(["subtopic", "doc_id"])
    return replace(fitted, subtopics=subtopics, tables=fitted.tables | {PASSAGES: _spread(fitted, both)})
