"""`chronotopics explore`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from chronotopics.cli.shared_options import ForceFile


def explore(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model folder.")],
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", metavar="FILE", help="The page to write; by default MODEL.html, beside the folder."
        ),
    ] = None,
    no_passages: Annotated[
        bool, typer.Option("--no-passages", help="Leave out the documents' text and sources.")
    ] = False,
    names: Annotated[
        Path | None,
        typer.Option(
            "--names", metavar="FILE", help="Topic names that the page exported, for this page alone."
        ),
    ] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--columns", metavar="A,B", help="The input's columns that the page may hold; may repeat."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a summary as JSON.")] = False,
    force: ForceFile = False,
) -> None:
    """Write the report and explorer: one HTML file that needs no network or server.

    \b
    Examples:
      chronotopics explore model/
      chronotopics explore model/ --out site/index.html --names names.json
      chronotopics explore model/ --columns author,newspaper
      chronotopics explore model/ --no-passages
    """
    from chronotopics.analysis.quick import with_quick_answers
    from chronotopics.analysis.study import Study
    from chronotopics.report import write_report
    from chronotopics.report.disclosure import disclosure_of
    from chronotopics.report.opening import open_model

    fitted = open_model(model, names)
    folder = model.resolve() if model.name in ("", "..") else model
    path = out or folder.with_name(f"{folder.name}.html")
    disclosure = disclosure_of(fitted, not no_passages, columns or ())
    fitted = with_quick_answers(Study.of(fitted), disclosure.columns)
    write_report(fitted, path, passages=not no_passages, columns=columns or (), force=force)
    summary = {
        "path": str(path),
        "bytes": path.stat().st_size,
        "n_topics": fitted.model.n_topics,
        "n_passages": 0 if no_passages else len(fitted.tables.get("passages", ())),
        "source_ids": disclosure.ids,
        "columns": disclosure.columns,
    }
    print(json.dumps(summary, indent=1) if as_json else path)
