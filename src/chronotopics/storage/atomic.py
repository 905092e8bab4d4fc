"""Files and folders that appear whole or not at all."""

import ctypes
import json
import os
import shutil
import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from chronotopics import __version__
from chronotopics.errors import ChronotopicsError

MANIFEST = "chronotopics.json"
_SNAKEMAKE_STAMP = ".snakemake_timestamp"


def _sibling(path: Path, role: str) -> Path:
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.{role}")


@contextmanager
def atomic_file(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = _sibling(path, "partial")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def _contents(folder: Path) -> set[str]:
    return {entry.name for entry in folder.iterdir()} - {_SNAKEMAKE_STAMP}


def check_replaceable(folder: str | Path, kind: str) -> None:
    """Refuse a path that holds anything but an earlier output of this `kind`."""
    folder = Path(folder)
    if not folder.exists() or (folder.is_dir() and not _contents(folder)):
        return
    try:
        ours = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))["kind"] == kind
    except (OSError, ValueError, KeyError, TypeError):
        ours = False
    if not ours:
        raise ChronotopicsError(
            f"{folder} exists and is not a chronotopics {kind}, so it was left alone. Choose a new or empty folder."
        )


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, where the system can."""
    if sys.platform == "win32":
        return False
    libc, names = ctypes.CDLL(None), (os.fsencode(first), os.fsencode(second))
    swap, current_folder = 2, -100  # RENAME_EXCHANGE or RENAME_SWAP, and AT_FDCWD
    if hasattr(libc, "renameat2"):
        return bool(libc.renameat2(current_folder, names[0], current_folder, names[1], swap) == 0)
    return hasattr(libc, "renamex_np") and libc.renamex_np(*names, swap) == 0


def _keep_users_files(old: Path, new: Path) -> None:
    """Carry over what someone else put in our folder, such as notes or topic names."""
    written = json.loads((old / MANIFEST).read_text(encoding="utf-8")).get("files", [])
    for name in _contents(old) - _contents(new) - set(written):
        if (old / name).is_dir() and not (old / name).is_symlink():
            shutil.copytree(old / name, new / name, symlinks=True)
        else:
            shutil.copy2(old / name, new / name, follow_symlinks=False)


@contextmanager
def atomic_folder(
    folder: str | Path, kind: str, version: int, details: Mapping[str, Any] | None = None
) -> Iterator[Path]:
    """Yield a scratch folder, which gets a manifest and takes the place of `folder` if the block succeeds.

    `details` is read after the block, which may therefore still fill it.
    """
    check_replaceable(folder, kind)
    folder = Path(folder).resolve()
    scratch = _sibling(folder, "partial")
    scratch.mkdir(parents=True)
    try:
        yield scratch
        manifest = {"kind": kind, "format_version": version, "written_by": __version__}
        text = json.dumps(manifest | {"files": sorted(_contents(scratch))} | dict(details or {}), indent=1)
        (scratch / MANIFEST).write_text(text + "\n", encoding="utf-8")
        if (folder / MANIFEST).exists():
            _keep_users_files(folder, scratch)
        if not folder.exists():
            scratch.rename(folder)
        elif not _exchange(scratch, folder):
            previous = folder.rename(_sibling(folder, "previous"))
            scratch.rename(folder)
            shutil.rmtree(previous)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def read_manifest(folder: str | Path, kind: str, newest_version: int) -> dict[str, Any]:
    """The manifest of a stored `kind`, if this release can read it."""
    try:
        manifest: dict[str, Any] = json.loads((Path(folder) / MANIFEST).read_text(encoding="utf-8"))
        found, version = manifest["kind"], int(manifest["format_version"])
    except (OSError, ValueError, KeyError, TypeError):
        cause = f"it has no readable {MANIFEST}" if Path(folder).exists() else "there is no such folder"
        raise ChronotopicsError(f"{folder} is not a chronotopics {kind}: {cause}.") from None
    if found != kind:
        raise ChronotopicsError(f"{folder} holds a chronotopics {found}, not a {kind}.")
    if version > newest_version:
        raise ChronotopicsError(
            f"{folder} has format version {version}, and this release reads up to {newest_version}. "
            "Upgrade chronotopics."
        )
    if missing := [name for name in manifest.get("files", []) if not (Path(folder) / name).exists()]:
        raise ChronotopicsError(f"{folder} is incomplete: {missing[0]} is missing. Copy or build it again.")
    return manifest
