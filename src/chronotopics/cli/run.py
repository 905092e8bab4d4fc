"""`chronotopics run`."""

import os
import sys
from pathlib import Path

import typer

from chronotopics.errors import ChronotopicsError

PASS_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True}


def snakefile() -> Path:
    """A wheel carries the workflow inside the package; a checkout has it at its root."""
    package = Path(__file__).parent.parent
    for folder in (package / "_workflow", package.parent.parent):
        if (folder / "Snakefile").is_file():
            return folder / "Snakefile"
    raise ChronotopicsError("This installation has no workflow. Install chronotopics again.")


def run(context: typer.Context) -> None:
    """Run the Snakemake workflow in this folder. Every argument goes to Snakemake.

    \b
    Examples:
      chronotopics run --cores 2
      chronotopics run --cores 4 --config corpus=articles.csv n_topics=30 run=thirty
      chronotopics run --cores 2 thesis
    """
    os.execv(
        sys.executable, [sys.executable, "-m", "snakemake", "--snakefile", str(snakefile()), *context.args]
    )
