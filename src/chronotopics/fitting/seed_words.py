"""From the seed words that a user gives, and a model keeps, to the columns that a fit takes."""

import difflib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.arrays import Ints
from chronotopics.corpus.text.preprocessing import Preprocessing
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.fitting.refits import quietly
from chronotopics.model.fitted import Fitted, Subjects
from chronotopics.model.topics import TopicModel
from chronotopics.settings import ModelSettings, RequestedSettings, validate
from chronotopics.storage.small_files import read_mapping

# The corpus's own input may have had another form.
AS_PLAIN_TEXT: dict[str, Any] = {
    "format": "auto",
    "time_column": "none",
    "metadata": None,
    "vocabulary": None,
    "workers": 1,
}
LEADING_WORDS = 30  # a subject's seeds together should be as likely as one of these in its topic


@quietly()
def _as_counted(seed: str, vocabulary: Sequence[str], preprocessing: Preprocessing) -> list[int]:
    from chronotopics.corpus import read_new_documents

    try:
        new = read_new_documents(pd.DataFrame({"text": [seed]}), preprocessing, vocabulary, **AS_PLAIN_TEXT)
    except ChronotopicsError:
        return []  # nothing is left of it, as of a stop word
    # The words of a phrase, each by itself, would seed something else.
    return [int(new.counts.indices[0])] if new.counts.nnz == 1 else []


def columns_of(seed: str, vocabulary: Sequence[str], preprocessing: Preprocessing | None) -> list[int]:
    text = seed.strip().casefold()
    if text.endswith("*") and len(text) > 1:
        return [column for column, word in enumerate(vocabulary) if word.casefold().startswith(text[:-1])]
    same = [column for column, word in enumerate(vocabulary) if word.casefold() == text]
    return same if same or preprocessing is None else _as_counted(seed, vocabulary, preprocessing)


def describe_missing(seed: str, vocabulary: Sequence[str]) -> str:
    if len(seed.split()) > 1:
        return f"{seed!r} (a pair of words is counted only with `phrases`)"
    near = difflib.get_close_matches(seed.casefold().rstrip("*"), vocabulary)
    return repr(seed) + (f" (near: {', '.join(near)})" if near else "")


def given_seeds(settings: ModelSettings) -> dict[str, list[str]]:
    """By subject, whether they were given in a file or not."""
    seeds: Any = settings.model_dump(include={"seeds"})["seeds"] or {}
    if isinstance(seeds, str):
        seeds = validate(RequestedSettings, {"seeds": read_mapping(seeds)}).seeds
    return dict(seeds)


def with_seed_columns(
    settings: ModelSettings, vocabulary: Sequence[str] | None, preprocessing: Preprocessing | None = None
) -> ModelSettings:
    found: dict[str, list[int]] = {}
    for name, seeds in given_seeds(settings).items():
        if vocabulary is None:
            raise ChronotopicsError(
                "Seeds are words, so they need the columns' words. Give fit a `vocabulary`."
            )
        columns = {seed: columns_of(seed, vocabulary, preprocessing) for seed in seeds}
        missing = ", ".join(describe_missing(seed, vocabulary) for seed, own in columns.items() if not own)
        found[name] = sorted({column for own in columns.values() for column in own})
        if not found[name]:
            raise ChronotopicsError(
                f"The vocabulary has none of the seeds of {name!r}: {missing or 'it has no seeds'}. "
                "Change them, or leave the subject out."
            )
        if missing:
            warn(f"These seeds of {name!r} are not in the vocabulary, and were left out: {missing}.")
    if found and not settings.refine:
        raise ChronotopicsError("Seeds act in the refinement. Turn `refine` on, or give no seeds.")
    if isinstance(settings.n_topics, int) and len(found) >= max(settings.n_topics, 1):
        raise ChronotopicsError(
            f"{len(found)} seeded subjects need more than {settings.n_topics} topics, "
            "so that the rest of the text has somewhere to go."
        )
    return settings.model_copy(update={"seeds": found})


def seeded_names(model: TopicModel, seeds: dict[str, list[int]], word_counts: pd.DataFrame) -> dict[str, str]:
    """By topic id. A subject with too little text leaves its topic to another, and the name must not hide that."""
    names = {}
    for topic, (name, columns) in enumerate(seeds.items()):
        rates = model.average_topics[topic]
        names[str(topic)] = name
        # Its wording overstates rare seeds, since it learns only from their company. So their uses are counted.
        uses = word_counts["count"][word_counts["word_id"].isin(columns)].sum() / word_counts["count"].sum()
        counted = uses / max(model.weights[topic] * (1 - model.background_share), 1e-9)
        if (ahead := int((rates > min(rates[columns].sum(), counted)).sum())) >= LEADING_WORDS:
            names[str(topic)] = f"{name} (unsupported)"
            warn(
                f"The corpus does not support {name!r} as a topic: {ahead:,} words of topic {topic} are each likelier "
                "than all its seeds together. Give commoner seeds, fit more topics, or leave the subject out."
            )
    return names


def subject_columns(fitted: Fitted) -> dict[str, list[int]]:
    """In the model's present vocabulary, which an update may have given more of a subject's words."""
    preprocessing = Preprocessing.from_dict(fitted.preprocessing) if fitted.preprocessing else None
    return {
        name: sorted(
            {each for seed in subject["words"] for each in columns_of(seed, fitted.words, preprocessing)}
        )
        for name, subject in fitted.subjects.items()
    }


def with_subjects(fitted: Fitted, subjects: Subjects) -> Fitted:
    """With these subjects, and settings that have a list of columns for each topic up to the last seeded one."""
    if not subjects and not fitted.subjects:
        return fitted
    fitted = replace(fitted, details=fitted.details | {"seeds": subjects})
    columns, seeds = subject_columns(fitted), dict[str, list[int]]()
    topics = [subject["topic"] for subject in subjects.values() if subject["topic"] is not None]
    for topic in range(max(topics, default=-1) + 1):
        own = [name for name, subject in subjects.items() if subject["topic"] == topic]
        seeds[" + ".join(own) or f"(topic {topic})"] = sorted(
            {each for name in own for each in columns[name]}
        )
    return replace(fitted, settings=fitted.settings.model_copy(update={"seeds": seeds}))


def with_seed_words(fitted: Fitted, asked: ModelSettings) -> Fitted:
    """A new fit, with the seeds as they were `asked` for."""
    given = enumerate(given_seeds(asked).items())
    subjects = {name: {"words": words, "topic": topic} for topic, (name, words) in given}
    return replace(fitted, details=fitted.details | {"seeds": subjects}) if subjects else fitted


def seeds_to_refit(fitted: Fitted) -> dict[str, list[str]] | None:
    """As an estimator takes them: without the subjects that were dropped, and those that were merged as one."""
    topics = {subject["topic"] for subject in fitted.subjects.values()} - {None}
    by_topic = [
        {n: s["words"] for n, s in fitted.subjects.items() if s["topic"] == t} for t in sorted(topics)
    ]
    return {" + ".join(own): [word for words in own.values() for word in words] for own in by_topic} or None


def within_columns(settings: ModelSettings, columns: Ints) -> ModelSettings:
    """For a fit on some of the corpus's `columns`, which are in order."""
    seeds = {name: np.flatnonzero(np.isin(columns, own)).tolist() for name, own in settings.seeds.items()}
    return settings.model_copy(update={"seeds": {name: own for name, own in seeds.items() if own}})
