"""Tidy tables that follow from a model's parameters."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.knots import place
from chronotopics.model.fitted import Fitted
from chronotopics.model.lives import births, deaths, dormant
from chronotopics.model.pace import half_lives
from chronotopics.model.sources import sources_table
from chronotopics.model.topics import TopicModel

LABEL_WORDS, LABEL_RELEVANCE = 3, 0.7
BACKGROUND_WORDS = 10
THIN_PERIOD = 0.05  # of the usual number of documents
MAX_LISTED_PERIODS = 1000


def relevance_factors(model: TopicModel, relevance: float) -> Floats:
    """Ranking by probability times these is ranking by λ log p + (1 - λ) log lift (Sievert and Shirley's LDAvis)."""
    if not 0 <= relevance <= 1:
        raise ChronotopicsError(f"The relevance must be between 0 and 1, not {relevance}.")
    return np.asarray((model.frequencies + 1e-12) ** (relevance - 1))


def top_word_ids(
    model: TopicModel, periods: Ints, n_words: int, relevance: float = 1.0, first_use: Ints | None = None
) -> tuple[Ints, Floats]:
    """The best words and their probabilities, each of shape (n_periods, n_topics, n_words).

    Smoothing spreads a word to before its `first_use`. There it ranks last, with a probability of 0.
    """
    n_words = min(n_words, model.n_words)
    factors = relevance_factors(model, relevance).astype(np.float32)
    ids = np.empty((len(periods), model.n_topics, n_words), np.int64)
    probabilities = np.empty(ids.shape)
    left, _, fraction = place(periods, model.knots)
    since = np.full(model.n_words, model.periods[0]) if first_use is None else first_use
    dates = np.maximum(periods, model.periods[0])
    by_topic = lru_cache(2)(lambda knot: np.ascontiguousarray(model.rates(knots=int(knot)).T))
    for knot in np.unique(left):
        rows = np.flatnonzero(left == knot)
        ends = by_topic(knot), by_topic(min(knot + 1, len(model.knots) - 1))
        always = factors * (since <= dates[rows].min())
        for topic, (earlier, later) in enumerate(zip(*ends, strict=True)):
            # Between two knots, only a word that beats the n-th best minimum somewhere can be among the best.
            bar = np.partition(np.minimum(earlier, later) * always, -n_words)[-n_words]
            words = np.flatnonzero(np.maximum(earlier, later) * factors >= bar)
            values = earlier[words] + fraction[rows, None] * (later[words] - earlier[words])
            values *= since[words] <= dates[rows, None]
            best = np.argsort(-values * factors[words], axis=1, kind="stable")[:, :n_words]
            ids[rows, topic], probabilities[rows, topic] = words[best], np.take_along_axis(values, best, 1)
    return ids, probabilities


def _capped_mass(fitted: Fitted, periods: Ints) -> Floats:
    """What `Fitted.topics_at` takes from words that are not yet in use, (n_periods, n_topics)."""
    model, cap, first_use = fitted.model, 1 / fitted.model.n_words, fitted.first_use
    assert first_use is not None
    late = np.flatnonzero(first_use > model.periods[0])
    mass, at = np.zeros((len(periods), model.n_topics)), place(periods, model.knots)
    for knots in sorted(set(zip(at.left.tolist(), at.right.tolist(), strict=True))):
        rows = np.flatnonzero((at.left == knots[0]) & (at.right == knots[1]))
        words = late[first_use[late] > periods[rows].min()]
        earlier, later = (model.rates(words, knots=knot) for knot in knots)
        # Few rates are over the cap at either knot.
        word, topic = np.nonzero(np.maximum(earlier, later) > cap)
        rates = earlier[word, topic] + at.fraction[rows, None] * (later - earlier)[word, topic]
        excess = np.maximum(rates - cap, 0) * (first_use[words[word]] > periods[rows, None])
        mass[rows] = excess @ (topic[:, None] == np.arange(model.n_topics)).astype(float)
    return mass


def _overall_ids(model: TopicModel, n_words: int, relevance: float) -> Ints:
    scores = model.average_topics * relevance_factors(model, relevance)
    n_words = min(n_words, model.n_words)
    best = (np.flatnonzero(row >= np.partition(row, -n_words)[-n_words]) for row in scores)
    return np.array(
        [ids[np.argsort(-row[ids], kind="stable")[:n_words]] for row, ids in zip(scores, best, strict=True)]
    )


def top_words(
    fitted: Fitted, periods: Ints | None, n_words: int = 10, relevance: float = 1.0
) -> pd.DataFrame:
    """A row for each period, topic and rank. With no `periods`, the topics over all time."""
    if n_words < 1:
        raise ChronotopicsError(f"The number of words must be at least 1, not {n_words}.")
    model = fitted.model
    if periods is None:
        ids = _overall_ids(model, n_words, relevance)[None]
        probabilities = np.take_along_axis(model.average_topics[None], ids, 2)
        labels, asleep = np.array(["all"]), np.zeros(ids.shape[:2], bool)
    else:
        ids, probabilities = top_word_ids(model, periods, n_words, relevance, fitted.first_use)
        if fitted.caps_unused_words:
            probabilities /= 1 - _capped_mass(fitted, periods)[..., None]
        labels = fitted.describe_periods(periods)["period"].to_numpy()
        if outside := labels[(periods < model.periods[0]) | (periods > model.periods[-1])].tolist():
            warn(f"{outside[0]} is outside the corpus's span, so it shows the words of the nearer end.")
        asleep = dormant(model.prevalence_at(periods)) & (len(model.periods) > 1)
    period, topic, rank = np.indices(ids.shape).reshape(3, -1)
    table = pd.DataFrame(
        {
            "topic": topic,
            "period": labels[period],
            "rank": rank + 1,
            "word": np.array(fitted.words, object)[ids.ravel()],
            "probability": probabilities.ravel(),
            "dormant": asleep[period, topic],
        }
    )
    if fitted.first_use is None or periods is None:
        return table
    # An early period may have fewer words than were asked for.
    used: Bools = fitted.first_use[ids.ravel()] <= np.maximum(periods, model.periods[0])[period]
    return pd.DataFrame(table[used]).reset_index(drop=True)


def _half_lives(fitted: Fitted) -> dict[str, Floats | str | None]:
    """In the corpus's own units: those of the calendar, or of its plain numbers."""
    if fitted.axis is None:
        return {"half_life": half_lives(fitted.model), "half_life_unit": None}
    others = {"decade": (10, "years"), "unit": (fitted.axis.width, "units")}
    size, unit = others.get(fitted.axis.unit, (1, f"{fitted.axis.unit}s"))
    return {"half_life": size * half_lives(fitted.model), "half_life_unit": unit}


def peak_periods(model: TopicModel, curves: Floats) -> Ints:
    """Of `curves` over the model's span. A period with next to no documents is no evidence of a peak."""
    usual = np.median(model.period_documents)
    periods = model.periods[model.period_documents >= max(THIN_PERIOD * usual, min(usual, 2))]
    return np.asarray(periods[curves[periods - model.periods[0]].argmax(0)])


def peaks(fitted: Fitted) -> "pd.Series[str]":
    return fitted.describe_periods(peak_periods(fitted.model, fitted.model.prevalence))["period"]


def _lives(fitted: Fitted) -> dict[str, "pd.Series[Any]"]:
    """`born` and `died`, each with its interval; missing where that is the corpus's own first or last period."""
    curves, labels = fitted.model.prevalence, fitted.describe_periods(fitted.model.span)["period"]
    return {
        name + suffix: labels.iloc[rows].reset_index(drop=True).where(dates.at != end)
        for name, dates, end in (("born", births(curves), 0), ("died", deaths(curves), len(curves) - 1))
        for suffix, rows in zip(("", "_earliest", "_latest"), dates, strict=True)
    }


def _labels(fitted: Fitted) -> list[str]:
    words = np.array(fitted.words, object)
    return [", ".join(words[ids]) for ids in _overall_ids(fitted.model, LABEL_WORDS, LABEL_RELEVANCE)]


def topics(fitted: Fitted) -> pd.DataFrame:
    """A row for each topic: a label made of its most relevant words, its share, its peak, its pace and its life."""
    model, words, lives = fitted.model, np.array(fitted.words, object), _lives(fitted)
    return pd.DataFrame(
        {
            "topic": np.arange(model.n_topics),
            "label": _labels(fitted),
            "share": model.weights,
            "peak": peaks(fitted),
            "words": [" ".join(words[ids]) for ids in _overall_ids(model, 10, 1.0)],
            **_half_lives(fitted),
            **{name: lives.pop(name) for name in ("born", "died")},
            "name": pd.Series(fitted.names, dtype="str").reindex(range(model.n_topics)),
            **lives,
        }
    )


def titles(fitted: Fitted) -> list[str]:
    """What to call each topic: its name if it has one, or else its label."""
    return [fitted.names.get(topic, label) for topic, label in enumerate(_labels(fitted))]


def prevalence(fitted: Fitted) -> pd.DataFrame:
    """A row for each period and topic. Shares leave out the background; `raw` is missing without documents."""
    model = fitted.model
    observed = model.periods - model.periods[0]
    n_docs, raw = np.zeros(len(model.span), np.int64), np.full(model.prevalence.shape, np.nan)
    n_docs[observed] = model.period_documents
    tokens = model.period_counts.sum(1, keepdims=True)
    raw[observed] = model.period_counts / np.where(tokens > 0, tokens, np.nan)
    period, topic = np.indices(raw.shape).reshape(2, -1)
    table = fitted.describe_periods(model.span).assign(n_docs=n_docs, has_documents=n_docs > 0).iloc[period]
    table.insert(0, "topic", topic)
    smooth = model.prevalence
    return table.assign(
        raw=raw.ravel(),
        smooth=smooth.ravel(),
        alpha=model.alpha_at(model.span)[:, : model.n_topics].ravel(),
        dormant=dormant(smooth).ravel(),
    ).reset_index(drop=True)


def background(fitted: Fitted) -> pd.DataFrame:
    """A row for each period with documents: the background's share of its tokens, and its words then.

    `words` are its likeliest, and `typical` those that most set the period's language apart from that of all time.
    """
    model, words = fitted.model, np.array(fitted.words, object)
    usual, n_words, rows = model.average_wording[-1] + 1e-12, min(BACKGROUND_WORDS, model.n_words), []
    listed = slice(None, None, -(-len(model.periods) // MAX_LISTED_PERIODS))
    for period in model.periods[listed]:
        now = model.background_at(period[None])[0] + 1e-12
        if fitted.first_use is not None:
            now[fitted.first_use > period] = 1e-12
        scores = now, now * np.log(now / usual)
        best = (np.argpartition(-each, n_words - 1)[:n_words] for each in scores)
        rows.append(
            [" ".join(words[ids[np.argsort(-each[ids])]]) for ids, each in zip(best, scores, strict=True)]
        )
    shares = model.period_tokens[:, -1] / np.maximum(model.period_tokens.sum(1), 1e-9)
    table = fitted.describe_periods(model.periods[listed]).assign(share=shares[listed])
    return table.join(pd.DataFrame(rows, columns=["words", "typical"]))


def words_by_language(fitted: Fitted, n_words: int = 10) -> pd.DataFrame:
    """Each topic's likeliest words in each language of a mixture, of those that the fit knew."""
    assert fitted.space is not None
    rows = [
        (topic, language, rank, fitted.words[word])
        for topic, wording in enumerate(fitted.model.average_topics)
        for language, shares in fitted.space.languages.items()
        for rank, word in enumerate(np.argsort(-wording[: len(shares)] * shares)[:n_words], 1)
        if shares[word]
    ]
    return pd.DataFrame(rows, columns=["topic", "language", "rank", "word"])


def summary_tables(fitted: Fitted, scratch: Path | None = None) -> dict[str, pd.DataFrame]:
    span, documents = fitted.model.span, fitted.tables.get("documents")
    listed = span[:: -(-len(span) // MAX_LISTED_PERIODS)]
    return {
        "topics": topics(fitted),
        "top_words": top_words(fitted, listed),
        "prevalence": prevalence(fitted),
        **(
            {"words_by_language": words_by_language(fitted)}
            if fitted.space and fitted.space.languages
            else {}
        ),
        **({"background": background(fitted)} if fitted.model.has_background else {}),
        **(
            {} if documents is None else {"sources": sources_table(documents, fitted.model.n_topics, scratch)}
        ),
    }
