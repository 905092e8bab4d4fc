"""The table of commands."""

import logging
import os
from typing import Annotated

import typer

from chronotopics import __version__
from chronotopics.cli import TRACEBACK_VARIABLE
from chronotopics.cli.analyze import analyze
from chronotopics.cli.bundle import bundle
from chronotopics.cli.dataset import dataset
from chronotopics.cli.documents import documents
from chronotopics.cli.edit import edit
from chronotopics.cli.explore import explore
from chronotopics.cli.fit import fit
from chronotopics.cli.run import PASS_THROUGH, run
from chronotopics.cli.topics import topics
from chronotopics.cli.track import track
from chronotopics.cli.transform import transform
from chronotopics.cli.update import update

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command(context_settings=PASS_THROUGH)(run)
app.command()(dataset)
app.command()(fit)
app.command()(topics)
app.command()(documents)
app.command()(transform)
app.command()(update)
app.command()(edit)
app.command()(track)
app.command()(analyze)
app.command()(explore)
app.command()(bundle)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"chronotopics {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show warnings and errors only.")] = False,
    traceback: Annotated[bool, typer.Option("--traceback", help="Show where an error arose.")] = False,
) -> None:
    """See how the topics of a dated collection of documents change.

    \b
    Examples:
      chronotopics fit articles.csv --out model/
      chronotopics topics model/
      chronotopics explore model/
      chronotopics run --cores 2
    """
    if quiet:
        logging.getLogger("chronotopics").setLevel(logging.WARNING)
    if traceback:
        os.environ[TRACEBACK_VARIABLE] = "1"
