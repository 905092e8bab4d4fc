"""Would other sources have given the same topics? Refit halves of them from scratch, and see what comes back."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from chronotopics.analysis.study import Study, Tables
from chronotopics.analysis.units import UnitFinder, about, coarsest, describe_units, regrouped
from chronotopics.arrays import Ints
from chronotopics.errors import UnanswerableError
from chronotopics.fitting.refits import JUDGED_TOKENS, refit, shared_text, topic_tokens
from chronotopics.fitting.resampling import halves
from chronotopics.model import tables as model_tables
from chronotopics.model.fitted import Fitted
from chronotopics.model.topics import TopicModel
from chronotopics.moments.whitening import TooManyTopicsError
from chronotopics.progress import track

TOP_WORDS = 10
FOUND_AGAIN = 0.5  # most of its text
STABLE, FRAGILE = 0.7, 0.5


def _top_words(model: TopicModel) -> Ints:
    return np.argsort(-model.average_topics, axis=1, kind="stable")[:, :TOP_WORDS]


def stability(study: Study, *, cluster: Sequence[str] = (), refits: int = 20) -> Tables:
    model, settings, corpus = study.fitted.model, study.fitted.settings, study.need_corpus()
    units = coarsest(UnitFinder(study, cluster).of_dates())
    corpus = next(regrouped(corpus, units))
    rng, top, text, words = settings.generator("stability"), _top_words(model), [], []
    for half in track(halves(corpus.documents, refits, rng), "Refitting from scratch", refits):
        try:
            again = refit(
                corpus.subset(half), settings.model_copy(update={"random_state": int(rng.integers(2**31))})
            )
        except TooManyTopicsError:
            raise UnanswerableError(
                f"Half of these sources cannot support {model.n_topics} topics, so the topics are not stable. "
                "Fit fewer, or add documents."
            ) from None
        unseen = corpus.subset(~half).sample(JUDGED_TOKENS)
        matches, overlap = shared_text(topic_tokens(unseen, model), topic_tokens(unseen, again))
        text.append(overlap)
        words.append((top[:, :, None] == _top_words(again)[matches, None]).any(2).mean(1))
    score = np.mean(text, axis=0)
    table = {
        "topic": np.arange(model.n_topics),
        "stability": score,
        "verdict": np.select([score >= STABLE, score >= FRAGILE], ["stable", "loose"], "fragile"),
        "found_again": np.mean(np.array(text) >= FOUND_AGAIN, axis=0),
        "top_words_kept": np.mean(words, axis=0),
        "refits": refits,
        **about(units),
    }
    return {"stability": pd.DataFrame(table)}


def describe(fitted: Fitted, tables: Tables) -> str:
    table, labels = tables["stability"], model_tables.titles(fitted)
    tally = ", ".join(f"{(table['verdict'] == word).sum()} {word}" for word in ("stable", "loose", "fragile"))
    # Rounded down, so that none is shown on the wrong side of the line that judges it.
    table = table.assign(stability=np.floor(100 * table["stability"] + 1e-12) / 100)
    lines = [
        f"After {table['refits'].iloc[0]} refits on half of the sources, {describe_units(table.iloc[0])}, "
        f"the topics are: {tally}.",
        "topic  stability  verdict  found again  top words kept",
    ]
    lines += [
        f"{row['topic']:5}  {row['stability']:9.2f}  {row['verdict']:7}  {row['found_again']:11.0%}  "
        f"{row['top_words_kept']:14.0%}  {labels[row['topic']]}"
        for row in table.to_dict("records")
    ]
    return "\n".join(lines)
