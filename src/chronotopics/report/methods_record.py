"""The sentences of the methods paragraph that let a reader repeat a run: its seeds, edits, updates and options."""

import json
from collections.abc import Mapping
from typing import Any

from chronotopics.corpus.settings import CorpusSettings
from chronotopics.model.fitted import Fitted
from chronotopics.model.record import Step, regroups, steps, topics_gained
from chronotopics.settings import DEFAULT

_SAID_ELSEWHERE = {"n_topics", "seeds", "random_state"}
_FILES = {"metadata", "vocabulary"}  # their names are the user's own affair


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def series(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def topics_fitted(fitted: Fitted) -> int:
    return fitted.model.n_topics - sum(map(topics_gained, steps(fitted)))


def seeds(fitted: Fitted) -> str:
    if not (subjects := fitted.subjects):
        return ""
    listed = [f"“{name}” ({', '.join(subject['words'])})" for name, subject in subjects.items()]
    return f"We seeded {counted(len(subjects), 'topic')} with chosen words, in this order: {series(listed)}."


def _as_options(values: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name}={json.dumps(value, ensure_ascii=False)}"
        for name, value in values.items()
        if name not in _FILES
    )


def _update(step: Step, n_topics: int) -> str:
    span = " to ".join(dict.fromkeys([step["first_period"], step["last_period"]]))
    text = f"added {counted(step['n_docs'], 'document')}" + f" ({span})" * (span != "all")
    text += f" and {counted(step['n_new_words'], 'word')}" * bool(step["n_new_words"])
    text += " by an incremental update of the expected counts"
    if options := _as_options(json.loads(step["options"])):
        text += f" ({options})"
    return text + f", which added topic {n_topics - 1}" * bool(step["added_topic"])


def _edit(step: Step) -> str:
    def topics(ids: list[int]) -> str:
        labels = step.get("labels", {})
        listed = [f"{each} ({labels[str(each)]})" if str(each) in labels else str(each) for each in ids]
        return f"topic{'s' * (len(ids) > 1)} {series(listed)}"

    names = [f"topic {topic} “{name}”" for topic, name in step["names"].items() if name]
    done = [f"named {series(names)}"] if names else []
    if unnamed := [int(topic) for topic, name in step["names"].items() if not name]:
        done.append(f"removed the name of {topics(unnamed)}")
    done += [
        f"named subtopic {each} “{name}”" for each, name in step.get("subtopic_names", {}).items() if name
    ]
    done += [f"moved subtopic {each} to topic {topic}" for each, topic in step.get("move", {}).items()]
    done += [f"merged {topics(group)}" for group in step["merge"]]
    done += [
        f"{verb} {topics(step[key])}" for key, verb in (("split", "split"), ("drop", "dropped")) if step[key]
    ]
    return ", and ".join(done)


def changes(fitted: Fitted) -> str:
    n_topics, done, made = topics_fitted(fitted), [], steps(fitted)
    for step in made:
        n_topics += topics_gained(step)
        done.append(_update(step, n_topics) if "update" in step else _edit(step))
    if not (done := list(filter(None, done))):
        return ""
    listed = done[0] if len(done) == 1 else "; ".join(f"({n}) {each}" for n, each in enumerate(done, 1))
    text = f"After the fit we {listed}."
    if any(map(regroups, made)):
        text += f" Each id is that before its step, and {counted(n_topics, 'topic')} remained."
        ends = [
            f"“{name}” " + ("was dropped" if subject["topic"] is None else f"is in topic {subject['topic']}")
            for name, subject in fitted.subjects.items()
        ]
        text += f" Of the seeded subjects, {series(ends)}." if ends else ""
    return text


def options(fitted: Fitted) -> str:
    """Whatever "auto" settled is among them."""
    chosen = [
        (fitted.settings.model_dump(mode="json", exclude=_SAID_ELSEWHERE), DEFAULT.model_dump(mode="json"))
    ]
    if fitted.preprocessing is not None:
        chosen.append((fitted.preprocessing["settings"], CorpusSettings().model_dump(mode="json")))
    values = {name: value for own, usual in chosen for name, value in own.items() if value != usual.get(name)}
    if fitted.axis is not None:
        values["period"] = fitted.axis.unit if fitted.axis.is_calendar else fitted.axis.width
    return f"Options had their defaults, but for {_as_options(values)}." if values else ""
