"""The `chronotopics` command. Modules here import the science only inside a command, to start quickly."""

import atexit
import gc
import logging
import os
import sys
import warnings
from typing import Any

from chronotopics.errors import ChronotopicsError, ChronotopicsWarning

TRACEBACK_VARIABLE = "CHRONOTOPICS_TRACEBACK"


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"warning: {message}", file=sys.stderr)


def speak_on_stderr() -> None:
    """Show progress and warnings as plain lines."""
    logger = logging.getLogger("chronotopics")
    logger.handlers = [logging.StreamHandler(sys.stderr)]
    logger.setLevel(logging.INFO)
    warnings.showwarning = _show_warning
    warnings.simplefilter("default", ChronotopicsWarning)


def describe(error: Exception) -> str:
    if isinstance(error, ChronotopicsError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "Out of memory. Use fewer topics, a higher --min-df or a longer --period."
    return f"{type(error).__name__}: {error} (set {TRACEBACK_VARIABLE}=1 to see where)"


def run_reporting_errors(app: Any) -> None:
    """Run a Typer app; a failure becomes one message and exit status 1."""
    speak_on_stderr()
    try:
        app()
    except Exception as error:
        if os.environ.get(TRACEBACK_VARIABLE):
            raise
        print(f"error: {describe(error)}", file=sys.stderr)
        sys.exit(1)


def collect_seldom() -> None:
    """Imports make many objects and few cycles, and searching them for cycles is a tenth of a start-up."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def main() -> None:
    collect_seldom()
    from chronotopics.cli.app import app

    run_reporting_errors(app)
