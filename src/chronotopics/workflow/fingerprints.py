"""Digests for rules' `params`: Snakemake cannot see imported code, into a folder or beside a file by itself."""

import hashlib
from functools import cache
from pathlib import Path

import grimp

from chronotopics.corpus.readers.companions import files_under, possible_companions

PACKAGE = Path(__file__).parent.parent
_READERS = "chronotopics.corpus.readers"


@cache
def _import_graph() -> grimp.ImportGraph:
    graph = grimp.build_graph("chronotopics", cache_dir=None)
    for public in graph.find_modules_directly_imported_by("chronotopics"):  # modules want only its version
        graph.remove_import(importer="chronotopics", imported=public)
    for adapter in graph.find_children(f"{_READERS}.adapters"):  # which are imported by name
        graph.add_import(importer=f"{_READERS}.formats", imported=adapter)
    return graph


def _file_of(module: str) -> Path:
    stem = PACKAGE.parent.joinpath(*module.split("."))
    return stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")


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
    start = f"chronotopics.{module}"
    files = set(map(_file_of, {start, *_import_graph().find_upstream_modules(start)} - {"chronotopics"}))
    return files.union(*map(_data_beside, {path.parent for path in files} - {PACKAGE}))


@cache
def code_fingerprint(step: str) -> str:
    files = files_behind(f"workflow.steps.{step}")
    digest = hashlib.sha256()
    for path in sorted(files):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def source_fingerprint(source: str | Path) -> str:
    """Of the names, sizes and times of the files in a folder, or of those that go with a file."""
    path = Path(source)
    folder, found = (path.parent, possible_companions(path)) if path.is_file() else (path, files_under(path))
    files = sorted(file for file in found if file.is_file())
    listing = [
        (str(file.relative_to(folder)), file.stat().st_size, file.stat().st_mtime_ns) for file in files
    ]
    return hashlib.sha256(repr(listing).encode()).hexdigest()[:16] if files else ""
