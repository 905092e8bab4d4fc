"""What Snakemake's `update` flag leaves undone, for the folders that stay in place while they are built again.

Snakemake copies such a folder aside before its job, and copies it back if the job fails. A killed run leaves
the copy, on which every later run would stumble. A failed run records the new settings against the old
folder, which would then pass for up to date.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chronotopics.storage.atomic import MANIFEST, writing

STEPS = ("dataset", "model", "publish")


def backup_of(folder: Path) -> Path:
    return Path(".snakemake", "backups", *folder.parts[folder.is_absolute() :])


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def _manifest(folder: Path) -> bytes:
    return (folder / MANIFEST).read_bytes() if (folder / MANIFEST).exists() else b""


def recover(folder: Path) -> None:
    """Drop a killed run's backup. The folder is whole, unless the run died while copying the backup back."""
    backup = backup_of(folder)
    if not backup.exists():
        return
    with writing(folder):
        if _manifest(backup).startswith(_manifest(folder)) and _size(folder) < _size(backup):
            shutil.copytree(backup, folder, dirs_exist_ok=True)
        shutil.rmtree(backup)


def _mark(folder: Path) -> Path:
    return folder.parent / "logs" / f"{folder.name}.failed"


def last_failure(folder: Path) -> str:
    """For the rule's params: a value that changes with each attempt that does not succeed."""
    return str(_mark(folder).stat().st_mtime_ns) if _mark(folder).exists() else ""


@contextmanager
def attempt(folder: Path) -> Iterator[None]:
    """Count as failed until the block ends, since a job that is killed can write nothing afterwards."""
    mark, earlier = _mark(folder), last_failure(folder)
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.touch()  # empty, so that a full disk takes it too
    yield
    if earlier:
        os.utime(mark, ns=(int(earlier), int(earlier)))
    else:
        mark.unlink()
