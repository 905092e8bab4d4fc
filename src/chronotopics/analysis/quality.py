"""Each topic's coherence, exclusivity and FREX words, over all time and in each era."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from chronotopics.analysis.eras import era_edges, era_label, era_topics
from chronotopics.analysis.study import Study, Tables
from chronotopics.arrays import Floats, Ints
from chronotopics.compute import Shard
from chronotopics.evaluate.metrics import TOP_WORDS, pair_npmi
from chronotopics.model import lives, tables
from chronotopics.model.fitted import Fitted

FREX_WEIGHT = 0.5  # on exclusivity


def _together(shard: Shard, words: Ints, first: int, last: int) -> Floats:
    """For each topic, in how many documents each pair of its words is."""
    periods = shard.documents.periods
    present = (shard.counts[(periods >= first) & (periods <= last)] > 0).astype(np.float64).tocsc()
    return np.stack([(present[:, ids].T @ present[:, ids]).toarray() for ids in words])


def _scores(study: Study, topics: Floats, first: int, last: int, alive: Ints) -> pd.DataFrame:
    """Of the topics that are `alive`, on the documents from period `first` to `last`."""
    corpus, words, topics = study.need_corpus(), np.array(study.fitted.words, object), topics[alive]
    top = np.argsort(-topics, axis=1, kind="stable")[:, :TOP_WORDS]
    periods = corpus.documents.periods
    joint = corpus.sum(_together, top, first, last) / max(((periods >= first) & (periods <= last)).sum(), 1)
    rows, columns = np.triu_indices(top.shape[1], 1)
    npmi = pair_npmi(joint[:, rows, columns], joint[:, rows, rows] * joint[:, columns, columns])
    exclusive = topics / (topics.sum(0) + 1e-30)
    # Bischof and Airoldi's harmonic mean of two ranks.
    frex = 1 / (FREX_WEIGHT / rankdata(exclusive, axis=1) + (1 - FREX_WEIGHT) / rankdata(topics, axis=1))
    scores = {
        "coherence": npmi.mean(1),
        "exclusivity": np.take_along_axis(exclusive, top, 1).mean(1),
        "words": [" ".join(words[ids]) for ids in top],
        "frex_words": [
            " ".join(words[ids]) for ids in np.argsort(-frex, axis=1, kind="stable")[:, :TOP_WORDS]
        ],
    }
    return pd.DataFrame(scores, index=alive)


def quality(study: Study) -> Tables:
    fitted, model = study.fitted, study.fitted.model
    span, every = model.span, np.arange(model.n_topics)
    overall = tables.topics(fitted)[["topic", "label", "share"]].join(
        _scores(study, model.average_topics, span[0], span[-1], every)
    )
    if "stability" in fitted.tables:
        overall = overall.merge(fitted.tables["stability"][["topic", "stability"]], how="left")
    labels, eras = fitted.describe_periods(span)["period"].tolist(), []
    for start, stop in pairwise(era_edges(fitted).tolist()):
        if np.isin(span[start:stop], model.periods).any():
            share = model.prevalence[start:stop].mean(0)
            dormant = lives.dormant(share) & (len(span) > 1)
            era = {"topic": every, "era": era_label(labels[start], labels[stop - 1]), "share": share}
            scores = _scores(
                study, era_topics(model, start, stop), span[start], span[stop - 1], every[~dormant]
            )
            eras.append(pd.DataFrame(era | {"dormant": dormant}).join(scores))
    by_era = pd.concat(eras).sort_values("topic", kind="stable", ignore_index=True)
    return {"topic_quality": overall, "era_quality": by_era}


def describe(fitted: Fitted, answers: Tables) -> str:
    lines = [
        f"{row['topic']:5}  {row['coherence']:9.2f}  {row['exclusivity']:11.2f}  {row['frex_words']}"
        for row in answers["topic_quality"].to_dict("records")
    ]
    return "\n".join(["topic  coherence  exclusivity  frequent and exclusive words", *lines])
