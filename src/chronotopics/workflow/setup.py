"""What the Snakefile does before the first job, and after a failed one."""

import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

from filelock import FileLock, Timeout

from chronotopics.analysis.settings import QUESTION_NAMES
from chronotopics.config import ADDRESS_SOURCES, WorkflowConfig
from chronotopics.errors import ChronotopicsError
from chronotopics.settings import validate
from chronotopics.storage.atomic import MANIFEST, check_replaceable
from chronotopics.storage.small_files import read_mapping

SMALL_BYTES = 50_000_000
_locks: dict[Path, FileLock] = {}


def _stop(message: object) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(1)


def _source_file(options: WorkflowConfig, results: str) -> Path:
    """`results` is "results", unless a workflow that uses this one as a module has moved it."""
    return Path(results, options.corpus_name, "source.txt")


def rebuilt_folders(options: WorkflowConfig, results: str) -> dict[str, Path]:
    """By step, the outputs that stay in place while they are built again."""
    corpus = Path(results, options.corpus_name)
    return {
        "dataset": corpus / "dataset",
        "model": corpus / options.run / "model",
        "publish": corpus / "release",
        "tables": corpus / options.run / "report" / "tables",
    } | {f"question {name}": corpus / options.run / "analysis" / name for name in QUESTION_NAMES}


def _source(options: WorkflowConfig) -> str:
    """Relative to the working folder where it lies inside it, so that the folder can be moved."""
    if options.corpus in ADDRESS_SOURCES:
        return options.corpus
    path = Path(options.corpus).resolve()
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def checked_config(values: Mapping[str, Any], results: str = "results") -> WorkflowConfig:
    """The configuration, or one message and an exit."""
    try:
        options = validate(WorkflowConfig, values)
        inputs = options.files() + ([] if options.corpus in ADDRESS_SOURCES else [Path(options.corpus)])
        if missing := [path for path in inputs if not path.exists()]:
            raise ChronotopicsError(
                f"There is no file or folder {missing[0]}. Paths start from {Path.cwd()}."
            )
        if isinstance(options.seeds, str):
            read_mapping(options.seeds)
        if options.encoder != "none":
            from chronotopics.fitting.meaning import check_settings

            check_settings(options, options.backend)
        if braced := [path for path in inputs if re.search("[{}]", str(path))]:
            raise ChronotopicsError(
                f"Snakemake would read the braces in {braced[0]} as a pattern. Rename it."
            )
        record = _source_file(options, results)
        if record.exists() and (earlier := record.read_text("utf-8").strip()) != _source(options):
            raise ChronotopicsError(
                f"{record.parent} holds the results for {earlier}. "
                "Add name=SOMETHING to --config, or remove that folder."
            )
        for kind in ("dataset", "model"):
            check_replaceable(rebuilt_folders(options, results)[kind], kind)
    except ChronotopicsError as error:
        _stop(error)
    return options


def is_small(corpus: str) -> bool:
    return corpus in ADDRESS_SOURCES or (Path(corpus).is_file() and Path(corpus).stat().st_size < SMALL_BYTES)


def is_dataset(path: str) -> bool:
    return (Path(path) / MANIFEST).is_file()


def settings_json(options: WorkflowConfig, *keys: str, results: str = "results") -> str:
    """Just the settings that a rule uses, so that only they can make it run again."""
    values = options.model_dump(mode="json", include=set(keys))
    if isinstance(values.get("seeds"), str):  # its contents, so that a change to them is noticed
        values["seeds"] = read_mapping(values["seeds"])
    if values.get("n_topics") == "auto":
        values["n_topics_from"] = n_topics_folder(options, results)
    return json.dumps(dict(sorted(values.items())))  # the order of seeds is that of the topics


def n_topics_folder(options: WorkflowConfig, results: str = "results") -> str:
    return f"{results}/{options.corpus_name}/{options.run}/stages/n_topics"


def claim(options: WorkflowConfig, results: str) -> None:
    """Lock the corpus's results, and clear up after a killed run.

    Unlike Snakemake's own lock, the system drops this one when a run is killed.
    """
    corpus = Path(results, options.corpus_name)
    try:
        _locks.setdefault(corpus, FileLock(corpus / ".lock")).acquire(blocking=False)
    except Timeout:
        _stop(f"Another run is working in {corpus}. Wait for it to end.")
    # Files only, and none in a scratch folder: that may be a live `update`'s, and its next writer clears it.
    for leftover in list(corpus.glob("**/.*.partial")):
        if leftover.is_file() and not any(parent.suffix == ".partial" for parent in leftover.parents):
            leftover.unlink(missing_ok=True)


def record_source(options: WorkflowConfig, results: str) -> None:
    _source_file(options, results).write_text(_source(options) + "\n", encoding="utf-8")


def repeat_errors(since: float, results: str) -> None:
    """End a failed run with the causes, which Snakemake's own account would push off the screen."""
    logs = [path for path in Path(results).glob("**/logs/**/*.log") if path.stat().st_mtime >= since]
    lines = [line for path in logs for line in re.findall(r"^error: .*", path.read_text("utf-8"), re.M)]
    if lines:
        print(f"\n{lines[0]}", file=sys.stderr)
