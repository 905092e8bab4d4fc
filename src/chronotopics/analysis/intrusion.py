"""Word- and topic-intrusion tasks for human readers, and their scores."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from chronotopics.analysis.settings import FILLED, filled_sheets
from chronotopics.analysis.study import Study, Tables
from chronotopics.errors import ChronotopicsError, UnanswerableError, warn
from chronotopics.model.documents import PASSAGE_CHARACTERS
from chronotopics.model.fitted import Fitted
from chronotopics.model.identity import topics_fingerprint
from chronotopics.model.pace import usage_quantiles
from chronotopics.progress import log
from chronotopics.storage.tables import write_csv

OWN_WORDS, OWN_TOPICS, LABEL_WORDS = 5, 3, 8
PER_TOPIC = 3
INTRUDER_POOL = 10  # of the other topics' leading words, those that this topic uses least


class _Task(NamedTuple):
    topic: int
    period: int
    choices: list[str]  # the intruder is last
    shown: dict[str, str]


def _word_tasks(study: Study, per_topic: int, rng: np.random.Generator) -> Iterator[_Task]:
    """At dates spread through each topic's own life. The intruder leads another topic at the same date."""
    model, words = study.fitted.model, study.fitted.words
    for topic, periods in enumerate(usage_quantiles(model, (np.arange(per_topic) + 0.5) / per_topic)):
        for period, rates in zip(periods, study.fitted.topics_at(periods), strict=True):
            top = np.argsort(-rates, axis=1, kind="stable")[:, :OWN_WORDS]
            others = np.setdiff1d(top, top[topic])
            pool = others[np.argsort(rates[topic, others])[: min(INTRUDER_POOL, (len(others) + 1) // 2)]]
            if len(pool):
                yield _Task(topic, int(period), [words[each] for each in (*top[topic], rng.choice(pool))], {})


def _topic_tasks(study: Study, per_topic: int, rng: np.random.Generator) -> Iterator[_Task]:
    """A random document of each topic, with its leading topics and one from its weaker half."""
    assert study.texts is not None
    model, words, main = study.fitted.model, np.array(study.fitted.words, object), study.shares.argmax(1)
    n_own = min(OWN_TOPICS, model.n_topics // 2)
    rows = np.concatenate(
        [rng.permutation(np.flatnonzero(main == each))[:per_topic] for each in np.unique(main)]
    )
    for row, text in zip(rows, study.texts(rows) or [], strict=False):
        order, rates = np.argsort(-study.shares[row]), study.fitted.topics_at(study.periods[[row]])[0]
        topics = [*order[:n_own], rng.choice(order[model.n_topics // 2 :])]
        choices = [" ".join(words[np.argsort(-rates[each])[:LABEL_WORDS]]) for each in topics]
        yield _Task(
            int(main[row]), int(study.periods[row]), choices, {"text": text[: 2 * PASSAGE_CHARACTERS]}
        )


def write_sheets(study: Study, folder: Path, per_topic: int = PER_TOPIC, seed: int = 0) -> None:
    if study.fitted.model.n_topics < 2 or per_topic < 1:
        raise ChronotopicsError("Intrusion needs two topics or more, and `per_topic` of 1 or more.")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise ChronotopicsError(f"{folder} is not empty, and may hold readers' answers. Choose a new folder.")
    rng = np.random.default_rng(seed)
    kinds = {"word": list(_word_tasks(study, per_topic, rng))}
    if study.texts is not None and study.has_text:
        kinds["topic"] = list(_topic_tasks(study, per_topic, rng))
    else:
        warn("The topic-intrusion sheet needs the documents' text, so only the word sheet is written.")
    (folder / FILLED).mkdir(parents=True, exist_ok=True)
    key = []
    for kind, tasks in kinds.items():
        sheet = []
        for number, task in enumerate(tasks[each] for each in rng.permutation(len(tasks))):
            order = rng.permutation(len(task.choices))
            choices = {f"choice_{place + 1}": task.choices[each] for place, each in enumerate(order)}
            # The hash keeps a sheet from being scored with another's key.
            item = f"{kind}-{number + 1}-{hashlib.sha256(repr(choices).encode()).hexdigest()[:6]}"
            sheet.append({"item": item} | task.shown | choices | {"answer": ""})
            period = study.fitted.describe_periods(np.array([task.period]))["period"].iloc[0]
            about = {"item": item, "task": kind, "topic": task.topic, "period": period}
            key.append(about | {"intruder": order.argmax() + 1, "n_choices": len(order)})
        write_csv(pd.DataFrame(sheet), folder / f"{kind}_intrusion.csv")
    write_csv(pd.DataFrame(key).assign(model=topics_fingerprint(study.fitted.model)), folder / "key.csv")


def _read(table: Any, needed: list[str]) -> pd.DataFrame:
    name = "A table" if isinstance(table, pd.DataFrame) else table
    if not isinstance(table, pd.DataFrame):
        try:
            table = pd.read_csv(
                table, sep=None, engine="python", encoding="utf-8-sig", encoding_errors="replace"
            )
        except Exception as error:
            raise ChronotopicsError(f"{name} cannot be read as CSV: {error}") from error
    if missing := [column for column in needed if column not in table]:
        raise ChronotopicsError(
            f"{name} has no column {missing[0]!r}. Give the filled sheets, then their key."
        )
    return pd.DataFrame(table[needed])


def score(sheets: Sequence[Any], key: Any) -> pd.DataFrame:
    known = _read(key, ["item", "task", "topic", "intruder", "n_choices"])
    answers = pd.concat([_read(sheet, ["item", "answer"]) for sheet in sheets])
    answers = answers[answers["answer"].notna() & (answers["answer"].astype(str).str.strip() != "")]
    if answers.empty:
        raise ChronotopicsError(
            "The sheets have no answers. Put the intruder's number in the column `answer`."
        )
    table = answers.merge(known, how="left", on="item")
    if len(strange := table[table["task"].isna()]):
        raise ChronotopicsError(f"The item {strange['item'].iloc[0]!r} is not in this key.")
    chosen = pd.to_numeric(table["answer"], errors="coerce")
    if len(bad := table[~(chosen.between(1, table["n_choices"]) & (chosen % 1 == 0))]):
        row = bad.iloc[0]
        raise ChronotopicsError(
            f"The answer to {row['item']} is {row['answer']}, and should be a number from 1 to {row['n_choices']}."
        )
    scores = (
        table.assign(found=chosen == table["intruder"], chance=1 / table["n_choices"])
        .groupby(["task", "topic"], as_index=False)
        .agg(
            n_answers=("found", "size"),
            n_found=("found", "sum"),
            precision=("found", "mean"),
            chance=("chance", "mean"),
        )
    )
    return scores.assign(p_value=stats.binom.sf(scores["n_found"] - 1, scores["n_answers"], scores["chance"]))


def intrusion(study: Study, *, sheets: Path | None) -> Tables:
    """Write the sheets the first time, and afterwards score the copies that readers have filled in."""
    if sheets is None:
        raise UnanswerableError("Name a folder for the sheets, with --sheets.")
    if not (key := sheets / "key.csv").is_file():
        write_sheets(study, sheets)
    if set(_read(key, ["model"])["model"]) != {topics_fingerprint(study.fitted.model)}:
        raise ChronotopicsError(
            f"The sheets in {sheets} are for a model with other topics. Choose a new folder."
        )
    if filled := filled_sheets(sheets):
        return {"intrusion": score(filled, key)}
    log.info("The sheets are in %s. Put the readers' copies in %s, and ask again.", sheets, sheets / FILLED)
    return {
        "intrusion": pd.DataFrame(
            columns=["task", "topic", "n_answers", "n_found", "precision", "chance", "p_value"]
        )
    }


def describe(fitted: Fitted, answers: Tables) -> str:
    lines = [
        f"{str(task).capitalize()} intrusion: readers found {rows['n_found'].sum()} of {rows['n_answers'].sum()} "
        f"intruders, and chance would find {rows['chance'] @ rows['n_answers']:.0f}."
        for task, rows in answers["intrusion"].groupby("task")
    ]
    return "\n".join(lines) or "No sheet is filled in yet."
