"""Topics' names. The model holds them, and a names.json in its folder is a request to change them."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from chronotopics.errors import ChronotopicsError, ChronotopicsWarning, warn
from chronotopics.model.fitted import Fitted
from chronotopics.model.identity import topics_fingerprint
from chronotopics.model.record import with_edit, with_same_ids
from chronotopics.model.tables import topics

NAMES_FILE, FORMAT_VERSION = "names.json", 1


def check_names(names: Mapping[Any, Any], n_topics: int, where: str = "names") -> dict[int, str]:
    """Names by topic id, each on one line. A blank one takes the topic's name away."""
    ids, checked = {str(topic): topic for topic in range(n_topics)}, {}
    for topic, name in names.items():
        if str(topic) not in ids:
            raise ChronotopicsError(
                f"{where}: there is no topic {topic}. The ids run from 0 to {n_topics - 1}."
            )
        if not isinstance(name, str):
            raise ChronotopicsError(f"{where}: the name of topic {topic} must be text, not {name!r}.")
        checked[ids[str(topic)]] = " ".join(name.split())
    return checked


def renamed(fitted: Fitted, names: Mapping[int, str]) -> Fitted:
    named = {str(topic): name for topic, name in sorted((fitted.names | dict(names)).items()) if name}
    return replace(fitted, details=fitted.details | {"names": named})


def _read(path: Path) -> dict[str, Any]:
    """The exported form; a plain object of ids and names is put into it."""
    try:
        stored = json.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        raise ChronotopicsError(f"There is no file {path}. Export the names from the explorer.") from None
    except ValueError as error:
        raise ChronotopicsError(f"{path} is not JSON ({error}). Export the names again.") from None
    if not isinstance(stored, dict) or not isinstance(stored.get("names", {}), dict):
        raise ChronotopicsError(f'{path} must map topic ids to names, such as {{"0": "Diplomacy"}}.')
    if stored.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise ChronotopicsError(f"{path} has a format that this release cannot read. Upgrade chronotopics.")
    return stored if "names" in stored else {"names": stored}


def _have_other_words(fitted: Fitted, labels: Mapping[int, str]) -> bool:
    own = topics(fitted)["label"]
    return any(set(label.split(", ")).isdisjoint(own[topic].split(", ")) for topic, label in labels.items())


def read_names(path: str | Path, fitted: Fitted) -> dict[int, str]:
    """The names in a file, if it was made for these topics. The first release's files say only their labels."""
    stored, n_topics, known = _read(Path(path)), fitted.model.n_topics, with_same_ids(fitted)
    advice = "Remove it, or name this model's topics in the explorer."
    if stored.get("n_topics", n_topics) not in known.values():
        raise ChronotopicsError(
            f"{path} is for a model of {stored['n_topics']} topics, and this one has {n_topics}. {advice}"
        )
    names = check_names(stored["names"], n_topics, str(path))
    if "model" in stored:
        is_for_others = str(stored["model"]) not in known
    else:
        labels = stored["labels"] if isinstance(stored.get("labels"), dict) else {}
        changed = {t: str(labels[str(t)]) for t in _changes(fitted, names) if str(t) in labels}
        is_for_others = bool(changed) and _have_other_words(fitted, changed)
    if is_for_others:
        raise ChronotopicsError(
            f"{path} was made for other topics, so it would name the wrong ones. {advice}"
        )
    return names


def _changes(fitted: Fitted, names: Mapping[int, str]) -> dict[int, str]:
    return {topic: name for topic, name in names.items() if name != fitted.names.get(topic, "")}


def with_folders_names(fitted: Fitted, folder: Path) -> Fitted:
    """The model with what its folder's names.json asks for, as a round of edits. A bad file stops nothing."""
    if not (folder / NAMES_FILE).is_file():
        return fitted
    try:
        changes = _changes(fitted, read_names(folder / NAMES_FILE, fitted))
    except ChronotopicsError as error:
        warn(f"{error} Its names were not used.")
        return fitted
    edit = {"names": {str(topic): name for topic, name in changes.items()}}
    return renamed(with_edit(fitted, edit), changes) if changes else fitted


def outdated_files(fitted: Fitted, folder: Path) -> list[str]:
    """The folder's names.json, if `fitted` has other topics than the model there, or has been edited since."""
    if not (folder / NAMES_FILE).is_file():
        return []
    try:
        with warnings.catch_warnings(action="ignore", category=ChronotopicsWarning):
            there = Fitted.open(folder)
    except ChronotopicsError:
        return [NAMES_FILE]
    is_edited = any(edit not in there.details.get("edits", []) for edit in fitted.details.get("edits", []))
    return [NAMES_FILE] if is_edited or topics_fingerprint(there.model) not in with_same_ids(fitted) else []
