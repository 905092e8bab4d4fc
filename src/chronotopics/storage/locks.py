"""One writer of a folder at a time, among threads and processes. The system frees a killed holder's lock."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from chronotopics.progress import log


@contextmanager
def locked(folder: str | Path) -> Iterator[None]:
    """Wait for the folder's other writers. A thread that holds the lock may take it again."""
    folder = Path(folder).resolve()
    path = folder.with_name(f".{folder.name}.lock")  # beside the folder, which is itself replaced
    lock = FileLock(path, is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info("Waiting for another program to finish writing %s", folder)
        lock.acquire()
    try:
        yield
    finally:
        try:
            # Safe while it is held: filelock starts again if the file that it locked has been removed.
            if lock.lock_counter == 1 and sys.platform != "win32":
                path.unlink(missing_ok=True)
        finally:
            lock.release()
