"""What a model holds that no fit would make again: its updates, its edits and the answers to questions."""

import hashlib
import json
from pathlib import Path
from typing import Any

from chronotopics.errors import ChronotopicsError
from chronotopics.model.fitted import KIND, Fitted
from chronotopics.storage.atomic import FORCE, check_replaceable
from chronotopics.storage.ownership import manifest_of

UPDATE, EDIT = "update", "round of edits"
TRACKED = (
    "subjects",
    "subject_groups",
    "subject_words",
    "subject_topics",
    "subject_passages",
    "subject_codes",
)
# Each question's tables, but for those that a fit can write too.
ANSWERS = (
    *("prevalence_bands", "word_bands", "stability", "drift", "events", "event_passages", "groups"),
    *("forecast", "forecast_words", "backtest", "regression", "regression_curves", "wording"),
    *("topic_quality", "era_quality", "agreement", "intrusion", "emerging", "emerging_passages"),
    *("group_curves", "adoption", "leaders", "interruption", "interrupted_series", "robustness", *TRACKED),
)


def work_of(fitted: Fitted) -> dict[str, str]:
    """By a digest of each piece of work, what it is: UPDATE, EDIT, or the name of a table of answers."""
    pieces: list[tuple[str, Any]] = [(EDIT, each) for each in enumerate(fitted.details.get("edits", []))]
    if "updates" in fitted.tables:
        batches = fitted.tables["updates"][["update", "n_docs", "n_tokens", "first_period", "last_period"]]
        pieces += [(UPDATE, row) for row in batches.astype(str).to_numpy().tolist()]
    pieces += [(name, fitted.tables[name].to_csv(index=False)) for name in ANSWERS if name in fitted.tables]
    return {hashlib.sha256(json.dumps(piece).encode()).hexdigest()[:16]: piece[0] for piece in pieces}


def _stored_work(folder: Path) -> dict[str, str]:
    manifest = manifest_of(folder)
    if not manifest or "work" in manifest:
        return dict(manifest.get("work", {}))
    try:
        return work_of(Fitted.open(folder))  # the first release did not list it
    except ChronotopicsError as error:
        raise ChronotopicsError(f"{error} To replace it, whatever it holds, use {FORCE}.") from error


def _in_words(work: list[str]) -> str:
    counts = {(UPDATE, "updates"): work.count(UPDATE), (EDIT, "rounds of edits"): work.count(EDIT)}
    parts = [f"{n} {names[n > 1]}" for names, n in counts.items() if n]
    answers = [name for name in work if name in ANSWERS]
    return " and ".join(parts + [f"answers ({', '.join(answers)})"] * bool(answers))


def check_room(folder: str | Path, fitted: Fitted | None, force: bool) -> None:
    """Refuse to put `fitted`, or else a new fit, in the place of anything but a model whose work it holds too.

    A model that was opened from the folder may have outgrown its answers, which `save` then puts aside.
    """
    check_replaceable(folder, KIND)
    if force:
        return
    place = Path(folder).resolve()
    held, follows = ({}, False) if fitted is None else (work_of(fitted), place in fitted.origin)
    lost = [
        what
        for key, what in _stored_work(place).items()
        if key not in held and not (follows and what in ANSWERS)
    ]
    if lost:
        raise ChronotopicsError(
            f"The model in {folder} holds {_in_words(lost)}, which would be lost, so it was left alone. "
            f"Write to another folder (in the workflow, run=NAME), or replace it with {FORCE}."
        )
