"""Which files of a folder are ours to replace: those that its manifest lists, and that nobody has changed since."""

import hashlib
import itertools
import json
import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

MANIFEST = "chronotopics.json"
KEPT = "kept"  # within a folder, what a write would otherwise have destroyed
SNAKEMAKE_STAMP = ".snakemake_timestamp"


def manifest_of(folder: Path) -> dict[str, Any]:
    """Empty if there is none that can be read."""
    try:
        return dict(json.loads((folder / MANIFEST).read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError):
        return {}


def _leaves(folder: Path, prefix: str = "") -> Iterator[str]:
    """The files, links and empty folders, at any depth."""
    for entry in sorted(folder.iterdir()):
        if entry.is_dir() and not entry.is_symlink() and any(entry.iterdir()):
            yield from _leaves(entry, f"{prefix}{entry.name}/")
        elif prefix or entry.name not in (MANIFEST, SNAKEMAKE_STAMP):
            yield prefix + entry.name


def _digest(path: Path) -> str | None:
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digests(folder: Path) -> dict[str, str | None]:
    return {name: _digest(folder / name) for name in _leaves(folder)}


def _of_first_release(folder: Path, manifest: dict[str, Any]) -> set[str]:
    """It listed a folder's top level alone, and wrote no manifest beside the workflow's tables."""
    present = set(_leaves(folder))
    names = {
        *manifest.get("files", ["answer.txt"]),
        *(f"counts.parquet/{s['file']}" for s in manifest.get("shards", [])),
    }
    tables = [
        f"tables/{name}"
        for name in (*manifest.get("tables", []), "topics", "top_words", "prevalence", "sources")
    ]
    if not manifest:
        tables = [
            name.removesuffix(".csv") for name in present if f"{name.removesuffix('.csv')}.parquet" in present
        ]
    names |= {f"{table}.{suffix}" for table in tables for suffix in ("csv", "parquet")}
    for sums in folder.glob("*/SHA256SUMS") if manifest.get("kind") == "release" else ():
        listed = [line.partition("  ")[2] for line in sums.read_text("utf-8").splitlines()]
        names |= {f"{sums.parent.name}/{name}" for name in (*listed, sums.name)}
    return names & present


def written(folder: Path) -> dict[str, str | None]:
    """The files that we wrote there, with the digests that they had."""
    manifest = manifest_of(folder)
    if "written" in manifest:
        return dict(manifest["written"])
    return {name: _digest(folder / name) for name in sorted(_of_first_release(folder, manifest))}


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir() and not source.is_symlink():
        target.mkdir(exist_ok=True)
    else:
        shutil.copy2(source, target, follow_symlinks=False)


def carry_over(
    old: Path, new: Path, replaced: dict[str, str | None], spared: Collection[str]
) -> tuple[str, list[str]] | None:
    """Copy into `new` all but the `replaced` files that are as we wrote them.

    What was ours, or has lost its name to a new file, goes to a new folder under KEPT. So do the `spared` files.
    Returns that folder and their names, if there are any.
    """
    aside = next(f"{KEPT}/{n}" for n in itertools.count(1) if not os.path.lexists(old / KEPT / str(n)))
    moved = []
    for name in _leaves(old):
        if name in replaced and name not in spared and _digest(old / name) == replaced[name]:
            continue
        taken = os.path.lexists(new / name) or any((new / above).is_file() for above in Path(name).parents)
        if name in replaced or name in spared or taken:
            moved.append(name)
        _copy(old / name, new / aside / name if name in moved[-1:] else new / name)
    return (aside, moved) if moved else None
