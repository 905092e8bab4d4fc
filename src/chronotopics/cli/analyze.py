"""`chronotopics analyze`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from chronotopics.cli.corpus_options import with_reading_options
from chronotopics.cli.shared_options import Cores, by_column
from chronotopics.errors import ChronotopicsError, warn

if TYPE_CHECKING:
    from chronotopics.analysis.settings import AnalysisSettings
    from chronotopics.analysis.study import Study


@with_reading_options
def analyze(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model folder.")],
    source: Annotated[
        Path | None, typer.Argument(metavar="[INPUT]", help="The input or dataset that it was fitted on.")
    ] = None,
    ask: Annotated[
        list[str] | None,
        typer.Option(
            "--ask", metavar="QUESTION", help="May repeat, or have commas; by default the first eight."
        ),
    ] = None,
    measure: Annotated[
        list[str] | None,
        typer.Option(
            "--measure",
            metavar="NAME",
            help="A column of shares, topic_3 or subtopic_12, in the topics' place; may repeat.",
        ),
    ] = None,
    subjects: Annotated[
        Path | None,
        typer.Option("--subjects", metavar="FILE", help="Ask about these subjects, as `track` reads them."),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(
            "--where",
            metavar="COLUMN=VALUE",
            help="Only these documents, as in period=1990..2020; may repeat.",
        ),
    ] = None,
    level: Annotated[
        float | None, typer.Option(metavar="P", help="How often a band should hold the truth; 0.9.")
    ] = None,
    refits: Annotated[int | None, typer.Option(metavar="N", help="Fits on resampled sources; 20.")] = None,
    false_alarms: Annotated[
        float | None, typer.Option(metavar="P", help="The accepted chance of any false finding; 0.05.")
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option("--by", metavar="COLUMN", help="For `groups`, `leaders` and `wording`; may repeat."),
    ] = None,
    horizon: Annotated[int | None, typer.Option(metavar="N", help="Periods to forecast; 5.")] = None,
    origins: Annotated[int | None, typer.Option(metavar="N", help="Periods for `backtest`; 5.")] = None,
    formula: Annotated[
        str | None, typer.Option(metavar="F", help="For `regression`, as in 'kind + bs(time, df=4)'.")
    ] = None,
    cluster: Annotated[
        list[str] | None,
        typer.Option(
            "--cluster",
            metavar="COLUMN",
            help="The unit that tests count; may be given twice. By default, found from the data.",
        ),
    ] = None,
    topic: Annotated[int | None, typer.Option(metavar="ID", help="For `wording`; by default each.")] = None,
    n_words: Annotated[int | None, typer.Option("--words", metavar="N", help="For `wording`; 20.")] = None,
    codes: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN|FILE", help="Your codes, for `agreement`; with --subjects, a filled sheet."
        ),
    ] = None,
    sheets: Annotated[Path | None, typer.Option(metavar="DIR", help="The folder for `intrusion`.")] = None,
    eras: Annotated[
        list[str] | None, typer.Option("--era", metavar="FIRST..LAST", help="For `leaders`; may repeat.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="P", help="The share that `leaders` counts as adoption.")
    ] = None,
    date: Annotated[
        str | None, typer.Option(metavar="TIME", help="The first period that an `interruption` could affect.")
    ] = None,
    treated: Annotated[
        list[str] | None,
        typer.Option("--treated", metavar="COLUMN=VALUE", help="Whom it could affect; may repeat."),
    ] = None,
    window: Annotated[
        int | None, typer.Option(metavar="N", help="Periods on each side of it; up to 10.")
    ] = None,
    topic_counts: Annotated[
        list[int] | None, typer.Option("--topics", metavar="K", help="For `robustness` to try; may repeat.")
    ] = None,
    random_seeds: Annotated[
        int | None, typer.Option(metavar="N", help="Other seeds for it to try; 2.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="DIR", help="Also write each answer's tables and figure there."),
    ] = None,
    workers: Cores = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the tables as JSON.")] = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Ask questions of a model. The answers are printed, and kept in its folder for `explore`.

    \b
    Questions:
      bands      How sure is each topic's share of the text?
      stability  Would other sources give the same topics?
      drift      Has each topic's wording really changed?
      n_topics   How many topics does the corpus support?
      events     When were topics born, when did they die, and when did they change suddenly?
      groups     Who talks about each topic, net of the time trend?
      forecast   What comes next?
      backtest   How well would the last periods have been forecast?
      regression How does each topic's share depend on the sources' columns? Needs --formula.
      wording    Which words set each group apart within a topic?
      quality    How coherent and exclusive is each topic, in each era?
      agreement  How well do the topics match your own codes? Needs --codes.
      intrusion  Can readers spot a word or topic that does not belong? Needs --sheets.
      leaders    Which group took a topic up first, and which had most of it in each era?
      interruption  Did this date change anything? Needs --date.
      track      How much is said of subjects that you name? Needs --subjects.
      robustness  Do the curves, dates and coefficients survive other models, and the loss of a word?
      emerging   Which subtopics are new or growing, in the latest periods or since --date?

    \b
    Examples:
      chronotopics analyze model/ articles.csv
      chronotopics analyze model/ articles.csv --ask drift --ask bands --json
      chronotopics analyze model/ --ask regression --formula "kind + bs(time, df=4)"
      chronotopics analyze model/ --ask interruption --date 1941 --measure topic_3 --out answers/
    """
    from chronotopics.analysis.settings import AnalysisSettings, about_subjects
    from chronotopics.analysis.study import Study
    from chronotopics.fitting.backends import choose_backend
    from chronotopics.settings import validate

    given = {
        "questions": " ".join(ask) if ask else None,
        "level": level,
        "refits": refits,
        "false_alarms": false_alarms,
        "by": by or None,
        "horizon": horizon,
        "origins": origins,
        "formula": formula,
        "cluster": cluster or None,
        "topic": topic,
        "n_words": n_words,
        "codes": codes,
        "sheets": sheets,
        "subjects": subjects,
        "measure": measure or None,
        "where": by_column("--where", where),
        "eras": eras or None,
        "threshold": threshold,
        "date": date,
        "treated": by_column("--treated", treated),
        "window": window,
        "topic_counts": topic_counts or None,
        "random_seeds": random_seeds,
    }
    settings = validate(
        AnalysisSettings, about_subjects({name: value for name, value in given.items() if value is not None})
    )
    study = Study.of(model, source, backend=choose_backend(workers), **reading)
    put_questions(study, settings, model, out, as_json, strictly=bool(ask or subjects))


def put_questions(
    study: "Study",
    settings: "AnalysisSettings",
    model: Path,
    out: Path | None,
    as_json: bool,
    strictly: bool = True,
) -> None:
    """Print the answers, and keep them. Unless `strictly`, a question that does not apply is skipped."""
    from dataclasses import replace

    from chronotopics.analysis.questions import (
        QUESTIONS,
        answer,
        answer_if_possible,
        is_kept,
        with_answers,
        with_asked,
        write_answer,
    )
    from chronotopics.cli.topics import _printable
    from chronotopics.model import saving
    from chronotopics.progress import log

    fitted = study.fitted
    answers: dict[str, Any] = {}
    kept: list[str] = []
    for name in dict.fromkeys(settings.questions):
        if not (tables := (answer if strictly else answer_if_possible)(study, name, settings)):
            continue
        text = QUESTIONS[name].describe(fitted, tables)
        # Written after each question, so that a later failure loses nothing.
        if out is not None:
            write_answer(out / name, fitted, tables, text)
        if study.has_fitted_documents:
            keep = {key: table for key, table in tables.items() if is_kept(key, table)}
            fitted = replace(
                with_asked(fitted, settings.for_question(name)), tables=with_answers(fitted.tables, keep)
            )
            saving.save(fitted, model)
            kept += keep
        answers |= tables
        if not as_json:
            print(*map(_printable, text.split("\n")), "", sep="\n")
    if not answers:
        raise ChronotopicsError("No question could be answered; the warnings above say why.")
    if kept:
        log.info("Wrote %s to %s", ", ".join(kept), model / "tables")
    if not study.has_fitted_documents:
        warn(
            f"These answers are about other documents, so {model} was left as it was. Use --out to keep them."
        )
    elif len(kept) < len(answers) and out is None and not as_json:
        log.info("A model keeps only the answers that its page can show. Use --out to keep the others.")
    if as_json:
        rows = {name: table.to_json(orient="records", date_format="iso") for name, table in answers.items()}
        print(json.dumps({name: json.loads(text) for name, text in rows.items()}, indent=1))
