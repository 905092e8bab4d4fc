"""Files and folders that appear whole or not at all."""

import ctypes
import errno
import glob
import hashlib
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
from chronotopics.storage.locks import locked

MANIFEST = "chronotopics.json"
_SNAKEMAKE_STAMP = ".snakemake_timestamp"
_NO_ROOM = "Make room, or choose another place."
_ADVICE = {
    errno.ENOSPC: _NO_ROOM,
    errno.EDQUOT: _NO_ROOM,
    errno.EFBIG: _NO_ROOM,
    errno.EROFS: "Choose another place.",
}


class WriteError(OSError, ChronotopicsError):
    """A write that the disk refused. It keeps the system's `errno`."""

    def __str__(self) -> str:
        return str(self.strerror)


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    """Name what the user asked for, and not the scratch file that happened to fill the disk."""
    try:
        yield
    except OSError as error:
        if error.errno is None or error.errno not in _ADVICE:
            raise
        cause = f"Cannot write {path}: {os.strerror(error.errno)}."
        raise WriteError(
            error.errno, f"{cause} What was there is unchanged. {_ADVICE[error.errno]}"
        ) from error


def _sibling(path: Path, role: str) -> Path:
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.{role}")


@contextmanager
def atomic_file(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` if the block succeeds."""
    path = Path(path)
    scratch = _sibling(path, "partial")
    with _explaining(path):
        path.parent.mkdir(parents=True, exist_ok=True)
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


def _put_in_place(scratch: Path, folder: Path) -> None:
    if (folder / MANIFEST).exists():
        _keep_users_files(folder, scratch)
    if not folder.exists():
        scratch.rename(folder)
    elif not _exchange(scratch, folder):
        previous = folder.rename(_sibling(folder, "previous"))
        scratch.rename(folder)
        shutil.rmtree(previous)


def _clear_up_after_kill(folder: Path) -> None:
    """Under the lock, whatever scratch lies beside the folder belongs to a writer that died."""
    for leftover in folder.parent.glob(f".{glob.escape(folder.name)}.{'[0-9a-f]' * 8}.*"):
        if leftover.suffix == ".previous" and not folder.exists():
            leftover.rename(folder)
        elif leftover.suffix in (".partial", ".previous"):
            shutil.rmtree(leftover, ignore_errors=True)


@contextmanager
def writing(folder: str | Path) -> Iterator[None]:
    """Keep every other writer out of `folder`, as from reading it to replacing it."""
    with _explaining(Path(folder)), locked(folder):
        _clear_up_after_kill(Path(folder).resolve())
        yield


def revision(folder: str | Path) -> str | None:
    """A value that changes whenever the folder is replaced; None if there is no such folder of ours."""
    try:
        with (Path(folder) / MANIFEST).open("rb") as file:
            return f"{os.fstat(file.fileno()).st_mtime_ns}-{hashlib.sha256(file.read()).hexdigest()}"
    except OSError:
        return None


@contextmanager
def atomic_folder(
    folder: str | Path, kind: str, version: int, details: Mapping[str, Any] | None = None
) -> Iterator[Path]:
    """Yield a scratch folder, which gets a manifest and takes the place of `folder` if the block succeeds.

    `details` is read after the block, which may therefore still fill it.
    """
    check_replaceable(folder, kind)
    with writing(folder):
        folder = Path(folder).resolve()
        scratch = _sibling(folder, "partial")
        scratch.mkdir(parents=True)
        try:
            yield scratch
            manifest = {"kind": kind, "format_version": version, "written_by": __version__}
            text = json.dumps(
                manifest | {"files": sorted(_contents(scratch))} | dict(details or {}), indent=1
            )
            (scratch / MANIFEST).write_text(text + "\n", encoding="utf-8")
            check_replaceable(folder, kind)  # again, since the wait and the block may have been long
            _put_in_place(scratch, folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def reading(path: str | Path) -> Iterator[None]:
    """Whatever a parser raises over a stored file becomes one message that names the file."""
    try:
        yield
    except (ChronotopicsError, MemoryError, PermissionError):
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError, NotImplementedError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).strip().partition("\n")[0]
        raise ChronotopicsError(f"{path} is damaged or missing ({cause}). Copy or build it again.") from error


def read_manifest(folder: str | Path, kind: str, newest_version: int) -> dict[str, Any]:
    """The manifest of a stored `kind`, if this release can read it."""
    try:
        manifest: dict[str, Any] = json.loads((Path(folder) / MANIFEST).read_text(encoding="utf-8"))
        found, version = manifest["kind"], int(manifest["format_version"])
        missing = [name for name in manifest.get("files", []) if not (Path(folder) / name).exists()]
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
    if missing:
        raise ChronotopicsError(f"{folder} is incomplete: {missing[0]} is missing. Copy or build it again.")
    return manifest
