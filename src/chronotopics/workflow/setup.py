"""What the Snakefile does before the first job, and after a failed one."""

import fcntl
import json
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any, NoReturn

from chronotopics.config import ADDRESS_SOURCES, WorkflowConfig
from chronotopics.errors import ChronotopicsError
from chronotopics.settings import validate
from chronotopics.storage.atomic import MANIFEST, check_replaceable

_locks: list[IO[str]] = []


def _stop(message: object) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(1)


def _source_file(options: WorkflowConfig) -> Path:
    return Path("results", options.corpus_name, "source.txt")


def _source(options: WorkflowConfig) -> str:
    """Relative to the working folder where it lies inside it, so that the folder can be moved."""
    if options.corpus in ADDRESS_SOURCES:
        return options.corpus
    path = Path(options.corpus).resolve()
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def checked_config(values: Mapping[str, Any]) -> WorkflowConfig:
    """The configuration, or one message and an exit."""
    try:
        options = validate(WorkflowConfig, values)
        inputs = options.files() + ([] if options.corpus in ADDRESS_SOURCES else [Path(options.corpus)])
        if missing := [path for path in inputs if not path.exists()]:
            raise ChronotopicsError(
                f"There is no file or folder {missing[0]}. Paths start from {Path.cwd()}."
            )
        if braced := [path for path in inputs if re.search("[{}]", str(path))]:
            raise ChronotopicsError(
                f"Snakemake would read the braces in {braced[0]} as a pattern. Rename it."
            )
        record = _source_file(options)
        if record.exists() and (earlier := record.read_text("utf-8").strip()) != _source(options):
            raise ChronotopicsError(
                f"{record.parent} holds the results for {earlier}. "
                "Add name=SOMETHING to --config, or remove that folder."
            )
        check_replaceable(record.parent / "dataset", "dataset")
        check_replaceable(record.parent / options.run / "model", "model")
    except ChronotopicsError as error:
        _stop(error)
    return options


def is_dataset(path: str) -> bool:
    return (Path(path) / MANIFEST).is_file()


def settings_json(options: WorkflowConfig, *keys: str) -> str:
    """Just the settings that a rule uses, so that only they can make it run again."""
    values = options.model_dump(mode="json", include=set(keys))
    if values.get("n_topics") == "auto":
        values["n_topics_from"] = n_topics_folder(options)
    return json.dumps(values, sort_keys=True)


def n_topics_folder(options: WorkflowConfig) -> str:
    return f"results/{options.corpus_name}/{options.run}/stages/n_topics"


def claim(options: WorkflowConfig) -> None:
    """Lock the corpus's results. Unlike Snakemake's own lock, the system drops this one when a run is killed."""
    record = _source_file(options)
    record.parent.mkdir(parents=True, exist_ok=True)
    _locks.append((record.parent / ".lock").open("w"))
    try:
        fcntl.flock(_locks[-1], fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        _stop(f"Another run is working in {record.parent}. Wait for it to end.")
    except OSError:
        print(
            f"warning: {record.parent} cannot be locked, so run one workflow there at a time.",
            file=sys.stderr,
        )
    for leftover in record.parent.glob("**/.*.partial"):
        _remove(leftover)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def record_source(options: WorkflowConfig) -> None:
    _source_file(options).write_text(_source(options) + "\n", encoding="utf-8")


def repeat_errors(since: float) -> None:
    """End a failed run with the causes, which Snakemake's own account would push off the screen."""
    logs = [path for path in Path("results").glob("**/logs/**/*.log") if path.stat().st_mtime >= since]
    lines = [line for path in logs for line in re.findall(r"^error: .*", path.read_text("utf-8"), re.M)]
    if lines:
        print(f"\n{lines[0]}", file=sys.stderr)
