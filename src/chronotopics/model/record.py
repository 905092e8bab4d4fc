"""What was done to a model after its fit: its edits and updates, in their order."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from chronotopics.model.identity import topics_fingerprint

if TYPE_CHECKING:
    from chronotopics.model.fitted import Fitted

Step = dict[str, Any]


def steps(fitted: "Fitted") -> list[Step]:
    """Rows of the `updates` table, which have an `update`, and rounds of edits. `model` is the one before each."""
    table = fitted.tables.get("updates")
    updates: list[Any] = [] if table is None else table.to_dict("records")
    placed = [(number, 1, update) for number, update in enumerate(updates)]
    placed += [(edit["n_updates"], 0, edit) for edit in fitted.details.get("edits", [])]
    return [step for *_, step in sorted(placed, key=lambda each: each[:2])]


def regroups(step: Step) -> bool:
    return any(step.get(kind) for kind in ("merge", "split", "drop"))


def topics_gained(step: Step) -> int:
    if "update" in step:
        return int(step["added_topic"])
    return len(step["split"]) - len(step["drop"]) - sum(len(group) - 1 for group in step["merge"])


def with_same_ids(fitted: "Fitted") -> dict[str, int]:
    """The fingerprints, with their numbers of topics, that the model has had since its ids last changed."""
    n_topics = fitted.model.n_topics
    found = {topics_fingerprint(fitted.model): n_topics}
    for step in reversed(steps(fitted)):
        if regroups(step):
            break
        n_topics -= topics_gained(step)
        found.setdefault(step["model"], n_topics)
    return found


def with_edit(fitted: "Fitted", edit: Mapping[str, Any]) -> "Fitted":
    """With `edit` in the record, before it is made."""
    step = {"names": {}, "merge": [], "split": [], "drop": [], **edit} | {
        "model": topics_fingerprint(fitted.model),
        "n_updates": len(fitted.tables.get("updates", ())),
    }
    return replace(fitted, details=fitted.details | {"edits": [*fitted.details.get("edits", []), step]})
