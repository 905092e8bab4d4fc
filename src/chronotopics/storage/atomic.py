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
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from chronotopics import __version__
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.storage.locks import locked
from chronotopics.storage.ownership import MANIFEST as MANIFEST
from chronotopics.storage.ownership import SNAKEMAKE_STAMP, carry_over, digests, manifest_of, written

FORCE = "--force (in Python and the workflow, force=True)"
_UNMARKED_KINDS = ("tables", "answer")  # the workflow's own folders, which the first release gave no manifest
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
    return {entry.name for entry in folder.iterdir()} - {SNAKEMAKE_STAMP}


def check_replaceable(folder: str | Path, kind: str) -> None:
    """Refuse a path that holds anything but an earlier output of this `kind`."""
    folder = Path(folder)
    if not folder.exists() or (folder.is_dir() and not _contents(folder)):
        return
    if manifest_of(folder).get("kind", kind if kind in _UNMARKED_KINDS else None) != kind:
        raise ChronotopicsError(
            f"{folder} exists and is not a chronotopics {kind}, so it was left alone. Choose a new or empty folder."
        )


def check_file_replaceable(path: str | Path, what: str, is_ours: Callable[[Path], bool], force: bool) -> None:
    """Refuse a file that is not an earlier `what`, unless forced. A part of a stored folder is always refused."""
    if not Path(path).exists() or (Path(path).is_file() and not Path(path).stat().st_size):
        return
    place = Path(path).resolve()
    for folder in place.parents:
        if (folder / MANIFEST).is_file() and place.relative_to(folder).as_posix() in written(folder):
            raise ChronotopicsError(
                f"{path} is a part of {folder}, so it was left alone. Choose another name."
            )
    if not force and not is_ours(place):
        raise ChronotopicsError(
            f"{path} exists and is not {what}, so it was left alone. Choose another name, or replace it with {FORCE}."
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


def _put_in_place(scratch: Path, folder: Path) -> None:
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
    folder: str | Path,
    kind: str,
    version: int,
    details: Mapping[str, Any] | None = None,
    *,
    spared: Collection[str] = (),
    adding: bool = False,
) -> Iterator[Path]:
    """Yield a scratch folder, which gets a manifest and takes the place of `folder` if the block succeeds.

    `details` is read after the block, which may therefore still fill it. Only files that we wrote are lost, and not
    the `spared` ones. When `adding`, those are only the ones under the top-level names that the block writes.
    """
    check_replaceable(folder, kind)
    with writing(folder):
        given, folder = Path(folder), Path(folder).resolve()
        scratch = _sibling(folder, "partial")
        scratch.mkdir(parents=True)
        try:
            yield scratch
            check_replaceable(folder, kind)  # again, since the wait and the block may have been long
            names, ours, moved = _contents(scratch), digests(scratch), None
            if folder.exists():
                earlier = written(folder)
                replaced = {n: d for n, d in earlier.items() if not adding or n.partition("/")[0] in names}
                moved = carry_over(folder, scratch, replaced, spared)
                ours = {name: earlier[name] for name in earlier if name not in replaced} | ours
            manifest = {"kind": kind, "format_version": version, "written_by": __version__}
            text = json.dumps(
                manifest | {"files": sorted(names)} | dict(details or {}) | {"written": ours}, indent=1
            )
            (scratch / MANIFEST).write_text(text + "\n", encoding="utf-8")
            _put_in_place(scratch, folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    if moved:
        warn(
            f"Files that you changed or added, or that cannot be made again, were in the way. They are kept in "
            f"{given / moved[0]}: {', '.join(moved[1])}."
        )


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
