"""The one page that sets each result beside the paper's claim."""

import os
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from chronotopics import __version__
from chronotopics.papers import corpora, outcome
from chronotopics.papers.catalogue import CATALOGUE, LEFT_OUT
from chronotopics.storage.atomic import atomic_file, read_manifest


def write_page(results: list[Path], corpus_folders: list[Path], path: Path, small: bool) -> None:
    """Each folder is named after its entry in the catalogue, or after its corpus."""
    sources = {
        folder.name: read_manifest(folder, corpora.KIND, corpora.FORMAT_VERSION) for folder in corpus_folders
    }
    missing = {name: source for name, source in sources.items() if source["missing"]}
    entries = [
        CATALOGUE[folder.name]._asdict()
        | read_manifest(folder, outcome.KIND, outcome.FORMAT_VERSION)
        | {"key": folder.name, "folder": Path(os.path.relpath(folder, path.parent)).as_posix()}
        for folder in results
    ]
    templates = Environment(loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined)
    page = templates.get_template("index.html").render(
        entries=entries, left_out=LEFT_OUT, sources=sources, missing=missing, small=small, version=__version__
    )
    with atomic_file(path) as scratch:
        scratch.write_text(page, encoding="utf-8")
