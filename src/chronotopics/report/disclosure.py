"""What of a model may leave its folder. The page and the report's tables are made from this alone."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import pandas as pd

from chronotopics.corpus.disclosure import IDS, PUBLIC_CREDITS, Disclosure, shareable_set_aside
from chronotopics.corpus.rows import OUR_COLUMNS
from chronotopics.model.documents import model_columns
from chronotopics.model.fitted import Fitted, Tables

# In a formula, a column is a name that is neither inside a string, nor a function, nor an argument's.
_FORMULA_NAME = re.compile(r"""`([^`]*)`|'[^']*'|"[^"]*"|\b([^\W\d]\w*)\b(?!\s*(?:\(|=(?!=)))""")
_QUOTING = (
    "passages",
    "event_passages",
    "subject_passages",
    "subtopic_passages",
    "emerging_passages",
    "set_aside",
)
_ABOUT_A_COLUMN = (
    *("groups", "wording", "agreement", "group_curves", "adoption", "leaders", "subject_groups"),
    *("interruption", "interrupted_series", "robustness"),  # if there is a control group
)
_OF_A_FORMULA = ("regression", "regression_curves", "robustness")
_OF_EXCERPTS = (
    "topic",
    "rank",
    "share",
    "typicality",
    "event",
    "side",
    "subject",
    "subtopic",
    "label",
    "kind",
    "text",
)


def _formula_names(formula: str) -> set[str]:
    return {quoted or bare for quoted, bare in _FORMULA_NAME.findall(formula)} - {""}


def _named_in_questions(tables: Tables) -> set[str]:
    """By `by` or in a formula. With no `by`, a question chooses columns itself, and those do not count."""
    named: set[str] = set()
    for table in (tables[name] for name in _ABOUT_A_COLUMN if name in tables):
        if "named" in table:
            named |= set(table["column"][table["named"].eq(True)])
    for table in (tables[name] for name in _OF_A_FORMULA if name in tables and "formula" in tables[name]):
        named = named.union(*map(_formula_names, table["formula"].dropna().unique()))
    return named


def _our_columns(fitted: Fitted) -> list[str]:
    batch = ["update"] * ("updates" in fitted.tables)
    return [*OUR_COLUMNS, *batch, *model_columns(fitted.model.n_topics)]


def disclosure_of(fitted: Fitted, passages: bool, columns: str | Sequence[str] = ()) -> Disclosure:
    """Without `passages`, only `columns` names anything."""
    ours = _our_columns(fitted)
    own = [str(name) for name in fitted.tables.get("documents", ()) if name not in ours]
    # A question can be asked of a file with more columns than the one that was fitted.
    answered = [table.get("column", ()) for name, table in fitted.tables.items() if name in _ABOUT_A_COLUMN]
    own += [name for name in dict.fromkeys(chain(*answered)) if isinstance(name, str) and name not in own]
    is_public = fitted.details.get("credit") in PUBLIC_CREDITS and "updates" not in fitted.tables
    named = {IDS, *own} if is_public else _named_in_questions(fitted.tables)
    id_column = fitted.preprocessing["settings"]["id_column"] if fitted.preprocessing else "none"
    id_column = fitted.details.get("id_column", id_column)  # an update may have brought one
    return Disclosure.of(own, id_column, passages, columns, named if passages else ())


def _allowed(name: str, table: pd.DataFrame, disclosure: Disclosure) -> "pd.Series[bool]":
    """The rows of an answer whose column, formula and measure, where they have one, may be shown."""
    about = table.reindex(columns=["column", "formula", "measure"])
    formulas = [
        each
        for each in about["formula"].dropna().unique()
        if _formula_names(each).isdisjoint(disclosure.withheld)
    ]
    has_formula = about["formula"].isin(formulas) & (disclosure.text or bool(disclosure.columns))
    # The codes of `agreement` are always named, and it holds their labels alone.
    has_column = about["column"].isin(disclosure.columns) | (name == "agreement" and disclosure.text)
    has_measure = ~about["measure"].isin(disclosure.withheld) | disclosure.text
    return (about["formula"].isna() | has_formula) & (about["column"].isna() | has_column) & has_measure


def shareable(fitted: Fitted, disclosure: Disclosure) -> Fitted:
    """The model with no more in its tables than `disclosure` allows."""
    tables = {name: table for name, table in fitted.tables.items() if disclosure.text or name not in _QUOTING}
    if "set_aside" in tables:
        tables["set_aside"] = shareable_set_aside(tables["set_aside"])
    for name, table in tables.items():
        if IDS in table:
            ours = [*_our_columns(fitted), *(() if name == "documents" else _OF_EXCERPTS)]
            tables[name] = disclosure.of_table(table, ours, fitted.tables.get("documents", table)[IDS])
    for name in tables.keys() & {*_ABOUT_A_COLUMN, *_OF_A_FORMULA}:
        table = tables.pop(name)
        allowed = _allowed(name, table, disclosure)
        if allowed.any():
            tables[name] = table[allowed].reset_index(drop=True)
    # The methods paragraph quotes the settings, and only counts the rest of the recipe.
    recipe = fitted.preprocessing
    recipe = recipe and recipe | {"settings": disclosure.of_recipe(recipe)["settings"]}
    return replace(fitted, tables=tables, preprocessing=recipe)


def contents(disclosure: Disclosure) -> str:
    return disclosure.contents("typical passages and the counts of words")
