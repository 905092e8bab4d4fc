"""`chronotopics edit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from chronotopics.cli.corpus_options import with_reading_options
from chronotopics.cli.shared_options import ForceModel


@with_reading_options
def edit(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model folder.")],
    edits: Annotated[
        Path, typer.Argument(metavar="EDITS", help="A YAML file of names, merges, splits and drops.")
    ],
    source: Annotated[
        Path | None,
        typer.Argument(metavar="[INPUT]", help="What it was fitted on; a split or a move needs it."),
    ] = None,
    *,
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The model folder to write.")],
    force: ForceModel = False,
    reading: dict[str, Any],
) -> None:
    """Name, merge, split and drop topics, or move subtopics, with no refit. The explorer exports such a file.

    \b
    Example of a file:
      names: {3: Trade, 4: Climate}
      merge: [[3, 7]]
      split: [4]
      drop: [9]
      move: {41: 3}
      subtopic_names: {41: Tariffs}

    \b
    Examples:
      chronotopics edit model/ edits.yaml articles.csv --out edited/
    """
    from chronotopics.analysis.study import Study
    from chronotopics.cli.topics import print_overview
    from chronotopics.fitting.edits import edited, read_edits
    from chronotopics.model import saving
    from chronotopics.model.fitted import Fitted
    from chronotopics.storage.atomic import check_replaceable

    check_replaceable(out, "model")
    fitted = Fitted.open(model)
    wanted, study = read_edits(edits, fitted), Study.of(fitted, source, **reading)
    result = edited(fitted, wanted, study.corpus, study.texts, study.documents)
    saving.save(result, out, force)
    print_overview(result)
