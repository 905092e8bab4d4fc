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


def with_own_profiles(arguments: list[str], workflow: Path) -> list[str]:
    """Point a profile such as profiles/slurm at the workflow's own, unless this folder has one of that name."""
    resolved = []
    for previous, word in zip(["", *arguments], arguments, strict=False):
        option, equals, name = word.partition("=") if word.startswith("--") else ("", "", word)
        is_profile = (option or previous) in ("--profile", "--workflow-profile")
        if is_profile and not Path(name).exists() and (workflow / name).exists():
            word = f"{option}{equals}{workflow / name}"
        resolved.append(word)
    return resolved


def run(context: typer.Context) -> None:
    """Run the Snakemake workflow in this folder. Every argument goes to Snakemake.

    \b
    Examples:
      chronotopics run --cores 2
      chronotopics run --cores 4 --config corpus=articles.csv n_topics=30 run=thirty
      chronotopics run --cores 2 thesis
      chronotopics run --profile profiles/slurm
    """
    arguments = ["--snakefile", str(snakefile()), *with_own_profiles(context.args, snakefile().parent)]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *arguments])
