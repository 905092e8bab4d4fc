"""The libraries of the `formats` extra, and what their failures mean to a user."""

from collections.abc import Iterator
from contextlib import contextmanager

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
