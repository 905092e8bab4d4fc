"""What Snakemake's `update` flag gets wrong, for the folders that stay in place while they are built again.

Snakemake copies such a folder aside before its job, and copies it back if the job fails, with no lock. That undoes
whatever another program wrote meanwhile, and a killed run leaves a copy on which every later run stumbles. A failed
run also records the new settings against the old folder, which would then pass for up to date.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

STEPS = ("dataset", "model", "publish", "question")


def _skip_backups(keeper: Any, folders: set[Path]) -> None:
    back_up, restore = keeper.backup_output, keeper.restore_output
    keeper.backup_output = lambda self, path: None if path in folders else back_up(self, path)
    # True tells Snakemake not to delete the folder.
    keeper.restore_output = lambda self, path: path in folders or restore(self, path)


def leave_in_place(folders: Iterable[Path]) -> None:
    """These folders are replaced in one step, so they need no backup. Snakemake has no setting to say so."""
    from snakemake import persistence

    for keeper in vars(persistence).values():  # the class differs between versions
        if isinstance(keeper, type) and "backup_output" in vars(keeper):
            _skip_backups(keeper, set(folders))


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
