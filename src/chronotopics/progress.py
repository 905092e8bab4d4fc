"""Progress of long work: silent in a library, bars on a terminal, plain lines in a log."""

import logging
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

Item = TypeVar("Item")

log = logging.getLogger("chronotopics")
SECONDS_BETWEEN_LINES = 5.0


def track(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items`, and say how far the work has come if the `chronotopics` logger is at INFO."""
    if not log.isEnabledFor(logging.INFO):
        yield from items
        return
    from rich.console import Console
    from rich.progress import track as bar

    if total is None and isinstance(items, Sized):
        total = len(items)
    console = Console(stderr=True)
    if console.is_terminal:
        yield from bar(items, label, total=total, console=console, transient=True)
        return
    last_line = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last_line > SECONDS_BETWEEN_LINES:
            log.info("%s: %d%s", label, done, f" of {total}" if total else "")
            last_line = time.monotonic()
