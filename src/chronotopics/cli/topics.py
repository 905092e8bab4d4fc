"""`chronotopics topics`."""

import json
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chronotopics.errors import ChronotopicsError

if TYPE_CHECKING:
    from chronotopics.model.fitted import Fitted

ERAS = 8


def _printable(text: str) -> str:
    """Users' words must not steer the terminal."""
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text)


def print_overview(fitted: "Fitted", n_words: int = 10, relevance: float = 1.0) -> None:
    from chronotopics.model import tables

    words = tables.top_words(fitted, None, n_words, relevance).groupby("topic")["word"].agg(" ".join)
    names, peaks, by_language = fitted.names, tables.peaks(fitted), defaultdict[int, list[str]](list)
    if fitted.space and fitted.space.languages:
        listed = tables.words_by_language(fitted, n_words).groupby(["topic", "language"], sort=False)["word"]
        for topic, language, own in listed.agg(" ".join).reset_index().itertuples(index=False):
            by_language[topic].append(f"{language}: {own}")
    size = max(4, peaks.str.len().max())
    print(f"topic  share  {'peak':{size}}  words")
    for topic, share in enumerate(fitted.model.weights):
        name = f"[{names[topic]}] " if topic in names else ""
        print(_printable(f"{topic:5}  {share:5.1%}  {peaks[topic]:{size}}  {name}{words[topic]}"))
        for line in by_language[topic]:
            print(" " * (16 + size) + _printable(line))
    if fitted.model.has_background:
        common = " ".join(
            fitted.words[word] for word in (-fitted.model.average_wording[-1]).argsort()[:n_words]
        )
        print(f"Shares leave out the background, which has {fitted.model.background_share:.0%} of the text:")
        print(_printable(f"  {common}"))
    if fitted.subtopics is not None:
        print(f"The topics have {len(fitted.subtopics):,} subtopics. `topics --subtopics` lists them.")


def _print_subtopics(
    fitted: "Fitted", chosen: list[int], n_words: int, relevance: float, as_json: bool
) -> None:
    from chronotopics.model import subtopic_tables, tables

    words = subtopic_tables.top_words(fitted, n_words, relevance).groupby("subtopic")["word"].agg(" ".join)
    table = subtopic_tables.subtopics(fitted).assign(words=words)
    if as_json:
        return print(table[table["topic"].isin(chosen)].to_json(orient="records", indent=1))
    titles = tables.titles(fitted)
    for topic in chosen:
        print(_printable(f"Topic {topic}: {titles[topic]}"))
        for row in table[table["topic"] == topic].sort_values("share", ascending=False).to_dict("records"):
            print(_printable("{subtopic:5}  {share:5.2%}  peak {peak}  [{label}] {words}".format_map(row)))
    return None


def topics(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model folder.")],
    topic: Annotated[
        list[int] | None,
        typer.Option("--topic", metavar="ID", help="Follow this topic through time; may repeat."),
    ] = None,
    period: Annotated[
        list[str] | None, typer.Option("--period", metavar="TIME", help="A year, date or `all`; may repeat.")
    ] = None,
    subtopics: Annotated[
        bool, typer.Option("--subtopics", help="List each topic's subtopics, with their names.")
    ] = False,
    n_words: Annotated[int, typer.Option("--words", metavar="N", min=1, help="Words for each topic.")] = 10,
    relevance: Annotated[
        float, typer.Option(metavar="λ", help="1 ranks by probability; about 0.6 favours distinctive words.")
    ] = 1.0,
    as_json: Annotated[bool, typer.Option("--json", help="Print a row for each word, as JSON.")] = False,
) -> None:
    """Print a model's topics: over all time, in given periods, or one topic through time.

    \b
    Examples:
      chronotopics topics model/
      chronotopics topics model/ --period 1863 --period 1942 --relevance 0.6
      chronotopics topics model/ --topic 3
      chronotopics topics model/ --subtopics
      chronotopics topics model/ --period all --json
    """
    import numpy as np

    from chronotopics.model import tables
    from chronotopics.model.fitted import Fitted
    from chronotopics.model.lives import dormant

    fitted = Fitted.open(model)
    names, span = fitted.names, fitted.model.span
    chosen = [fitted.check_topic(each) for each in topic or range(fitted.model.n_topics)]
    if subtopics:
        if period:
            raise ChronotopicsError("A subtopic has one wording for all time. Leave --period out.")
        return _print_subtopics(fitted, chosen, n_words, relevance, as_json)
    if period:
        periods = np.concatenate([span if each == "all" else fitted.periods_of(each) for each in period])
    elif topic:
        if (awake := ~dormant(fitted.model.prevalence)[:, chosen].all(1)).any():
            span = span[awake]  # else a short life could fall between the periods shown
        periods = np.unique(np.linspace(span[0], span[-1], ERAS).round().astype(int))
    elif as_json:
        periods = None
    else:
        return print_overview(fitted, n_words, relevance)
    table = tables.top_words(fitted, None if periods is None else np.unique(periods), n_words, relevance)
    table = table[table["topic"].isin(chosen)]
    if as_json:
        named = table.assign(name=table["topic"].map(names)) if names else table
        return print(json.dumps(json.loads(named.to_json(orient="records")), indent=1))
    labels = tables.topics(fitted)["label"]
    for each in chosen:
        print(_printable(f"Topic {each}: {names.get(each, labels[each])}"))
        for label, rows in table[table["topic"] == each].groupby("period", sort=False):
            print(
                _printable(f"  {label}  {'(dormant)' if rows['dormant'].any() else ' '.join(rows['word'])}")
            )
    return None
