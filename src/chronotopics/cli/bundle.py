"""`chronotopics bundle`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from chronotopics.cli.corpus_options import with_reading_options
from chronotopics.errors import ChronotopicsError


@with_reading_options
def bundle(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model folder.")],
    source: Annotated[
        Path | None,
        typer.Argument(metavar="[INPUT]", help="What it was fitted on, for the files' checksums."),
    ] = None,
    *,
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write.")],
    with_text: Annotated[bool, typer.Option("--with-text", help="Copy INPUT into it.")] = False,
    configfile: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A workflow's configuration, whose `analysis` questions to add."),
    ] = None,
    reading: dict[str, Any],
) -> None:
    """Write a folder whose workflow rebuilds the model, and every answer that `analyze` and `track` gave.

    \b
    Examples:
      chronotopics bundle model/ articles.csv --out study/
      chronotopics bundle model/ articles.csv --out study/ --with-text
    """
    import yaml

    from chronotopics.analysis.settings import AnalysisSettings
    from chronotopics.model.fitted import Fitted
    from chronotopics.progress import log
    from chronotopics.publish.bundle import write_bundle
    from chronotopics.settings import validate
    from chronotopics.storage.small_files import read_mapping

    more = []
    if configfile is not None:
        if not isinstance(read_mapping(configfile).get("analysis"), dict):
            raise ChronotopicsError(f"{configfile} has no section `analysis`.")
        settings = validate(AnalysisSettings, yaml.safe_load(configfile.read_bytes())["analysis"])
        more = [settings.for_question(name) for name in settings.questions]
    write_bundle(Fitted.open(model), out, source, reading, more, with_text)
    log.info(
        "Wrote %s, %s the text. Run `snakemake --cores 2` there.", out, "with" if with_text else "without"
    )
