"""The libraries of the `formats` extra, and what their failures mean to a user."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from chronotopics.corpus.readers.records import PROBLEM
from chronotopics.errors import ChronotopicsError


class DamagedFile(ChronotopicsError):
    """One file's fault, which need not stop the reading of a folder of documents."""


@contextmanager
def reading(name: object, kind: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ChronotopicsError(
            f"{name} is {kind}, which needs {error.name}. Run: pip install 'chronotopics[formats]'"
        ) from None
    except (ChronotopicsError, MemoryError):
        raise
    except Exception as error:  # each library has its own errors, and bad bytes provoke the built-in ones too
        if isinstance(error, OSError) and error.errno:
            raise
        cause = "nested too deeply" if isinstance(error, RecursionError) else str(error).partition("\n")[0]
        raise DamagedFile(
            f"{name} cannot be read as {kind} ({cause[:120] or type(error).__name__}). "
            "Export it again, or name another --format."
        ) from error


def or_set_aside(read: Callable[..., dict[str, Any]], *record: Any) -> dict[str, Any]:
    """`read(*record)`, or the reason why not. One odd record need not stop an export."""
    try:
        return read(*record)
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # as in `reading`
        return {PROBLEM: f"a record that cannot be read ({str(error)[:200] or type(error).__name__})"}
