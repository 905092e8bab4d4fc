"""`chronotopics track`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from chronotopics.cli.analyze import put_questions
from chronotopics.cli.corpus_options import with_reading_options
from chronotopics.cli.shared_options import Cores, by_column


@with_reading_options
def track(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model folder.")],
    source: Annotated[
        Path, typer.Argument(metavar="INPUT", help="The input or dataset that it was fitted on.")
    ],
    subjects: Annotated[
        Path, typer.Option("--subjects", metavar="FILE", help="YAML, as in `climate: [emissions, warming]`.")
    ],
    by: Annotated[
        list[str] | None,
        typer.Option("--by", metavar="COLUMN", help="Also a curve for each group; may repeat."),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option("--where", metavar="COLUMN=VALUE", help="Only these documents; may repeat."),
    ] = None,
    sheet: Annotated[
        Path | None, typer.Option("--sheet", metavar="FILE", help="Write a new CSV of passages to code.")
    ] = None,
    sheet_size: Annotated[int | None, typer.Option(metavar="N", help="Passages in the sheet; 300.")] = None,
    codes: Annotated[
        Path | None, typer.Option("--codes", metavar="FILE", help="Correct the curves by a filled sheet.")
    ] = None,
    level: Annotated[float, typer.Option(metavar="P", help="How often a band should hold the truth.")] = 0.9,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="DIR", help="Also write the tables and figure to DIR/track."),
    ] = None,
    workers: Cores = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the tables as JSON.")] = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Draw the curves of subjects that you name, with no refit. They are kept with the model for `explore`.

    \b
    Examples:
      chronotopics track model/ articles.csv --subjects subjects.yaml --by party --out answers/
      chronotopics track model/ articles.csv --subjects subjects.yaml --sheet sheet.csv
      chronotopics track model/ articles.csv --subjects subjects.yaml --codes sheet.csv
    """
    from chronotopics.analysis.coding_sheet import write_sheet
    from chronotopics.analysis.settings import AnalysisSettings
    from chronotopics.analysis.study import Study
    from chronotopics.fitting.backends import choose_backend
    from chronotopics.settings import validate

    given = {"subjects": subjects, "coded_sheet": codes, "by": by, "where": by_column("--where", where)}
    settings = validate(AnalysisSettings, given | {"questions": ["track"], "level": level})
    study = Study.of(model, source, backend=choose_backend(workers), **reading)
    write_sheet(study, settings, sheet, sheet_size)
    put_questions(study, settings, model, out, as_json)
