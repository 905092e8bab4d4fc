"""The names that readers give to topics, in the file that the explorer exports."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from chronotopics.errors import ChronotopicsError, warn

NAMES_FILE, FORMAT_VERSION = "names.json", 1


def check_names(names: Mapping[Any, Any], n_topics: int, where: str = "names") -> dict[int, str]:
    """Names by topic id, each on one line; blank ones are dropped."""
    ids, checked = {str(topic): topic for topic in range(n_topics)}, {}
    for topic, name in names.items():
        if str(topic) not in ids:
            raise ChronotopicsError(
                f"{where}: there is no topic {topic}. The ids run from 0 to {n_topics - 1}."
            )
        if not isinstance(name, str):
            raise ChronotopicsError(f"{where}: the name of topic {topic} must be text, not {name!r}.")
        if name.strip():
            checked[ids[str(topic)]] = " ".join(name.split())
    return checked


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


def read_names(path: str | Path, n_topics: int) -> dict[int, str]:
    stored = _read(Path(path))
    if stored.get("n_topics", n_topics) != n_topics:
        raise ChronotopicsError(
            f"{path} is for a model of {stored['n_topics']} topics, and this one has {n_topics}. "
            "Remove it, or name this model's topics in the explorer."
        )
    return check_names(stored["names"], n_topics, str(path))


def model_names(folder: str | Path, n_topics: int) -> dict[int, str]:
    """The names in a model folder's names.json, if any. The file outlives a refit, which may renumber topics."""
    path, topics = Path(folder) / NAMES_FILE, Path(folder) / "tables" / "topics.parquet"
    if not path.is_file():
        return {}
    stored = _read(path)
    if stored.get("n_topics", n_topics) != n_topics:
        warn(
            f"{path} is for a model of {stored['n_topics']} topics, and was not used. Name the topics again."
        )
        return {}
    names, named_as = read_names(path, n_topics), stored.get("labels")
    if isinstance(named_as, dict) and topics.is_file():
        labels = pd.read_parquet(topics)["label"]
        changed = [
            str(topic)
            for topic in names
            if str(topic) in named_as
            and not set(str(named_as[str(topic)]).split(", ")) & set(labels[topic].split(", "))
        ]
        if changed:
            warn(f"{path} named other words as topic {', '.join(changed)}. Check the names after a refit.")
    return names
