"""Digests for rules' `params`: Snakemake cannot see imported code, into a folder or beside a file by itself."""

import hashlib
import re
from functools import cache
from pathlib import Path

from chronotopics.corpus.readers.companions import possible_companions

PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(
    r"^\s*from chronotopics\.([\w.]+) import (\([^)]*\)|.*)|^\s*from chronotopics import (.*)", re.M
)


def _file_of(module: str) -> Path | None:
    stem = PACKAGE.joinpath(*module.split("."))
    return next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()), None)


@cache
def _imports(path: Path) -> frozenset[Path]:
    modules = set()
    for parent, names, top_names in _IMPORT.findall(path.read_text(encoding="utf-8")):
        modules |= {f"{parent}.{name}".strip(".") for name in re.findall(r"\w+", names or top_names)} | {
            parent
        }
    return frozenset(file for module in modules if module and (file := _file_of(module)))


def _data_beside(folder: Path) -> set[Path]:
    """Stop lists, templates and scripts: what a package holds outside its modules and sub-packages."""
    found = set()
    for entry in folder.iterdir():
        if entry.is_file() and entry.suffix != ".py" and not entry.name.startswith("."):
            found.add(entry)
        elif entry.is_dir() and entry.name != "__pycache__" and not (entry / "__init__.py").exists():
            found |= _data_beside(entry)
    return found


def files_behind(module: str) -> set[Path]:
    """The module, all that it imports from this package, and their data."""
    start = _file_of(module)
    if start is None:
        raise ValueError(f"chronotopics has no module {module}")
    files, waiting = set(), {start}
    while waiting:
        files |= waiting
        waiting = {file for path in waiting for file in _imports(path)} - files
    return files.union(*map(_data_beside, {path.parent for path in files} - {PACKAGE}))


@cache
def code_fingerprint(step: str, function: str = "") -> str:
    """`function` is a stage's. The code that runs any stage leads to all of them, so only its own files count."""
    files = files_behind(function.partition(":")[0] if function else f"workflow.steps.{step}")
    if function:
        files |= {
            PACKAGE / "workflow/steps/stage.py",
            PACKAGE / "workflow/inputs.py",
            PACKAGE / "fitting/fit.py",
        }
        files |= files_behind("fitting.datasets")
    digest = hashlib.sha256()
    for path in sorted(files):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def source_fingerprint(source: str | Path) -> str:
    """Of the names, sizes and times of the files in a folder, or of those that go with a file."""
    path = Path(source)
    folder, found = (path.parent, possible_companions(path)) if path.is_file() else (path, path.rglob("*"))
    files = sorted(file for file in found if file.is_file())
    listing = [
        (str(file.relative_to(folder)), file.stat().st_size, file.stat().st_mtime_ns) for file in files
    ]
    return hashlib.sha256(repr(listing).encode()).hexdigest()[:16] if files else ""
