"""What of a model may leave its folder. The page and the report's tables are made from this alone."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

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
    *("interruption", "interrupted_series"),  # if there is a control group
)
_OF_A_FORMULA = ("regression", "regression_curves")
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
    if "regression" in tables:
        named = named.union(*map(_formula_names, tables["regression"]["formula"].unique()))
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
    own += [name for name in dict.fromkeys(chain(*answered)) if name not in own]
    is_public = fitted.details.get("credit") in PUBLIC_CREDITS and "updates" not in fitted.tables
    named = {IDS, *own} if is_public else _named_in_questions(fitted.tables)
    id_column = fitted.preprocessing["settings"]["id_column"] if fitted.preprocessing else "none"
    id_column = fitted.details.get("id_column", id_column)  # an update may have brought one
    return Disclosure.of(own, id_column, passages, columns, named if passages else ())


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
        if name in _ABOUT_A_COLUMN and "column" not in tables[name]:
            continue
        table = tables.pop(name)
        if name in _OF_A_FORMULA:
            allowed = table["formula"].map(
                cache(lambda text: _formula_names(text).isdisjoint(disclosure.withheld))
            )
            allowed &= disclosure.text or bool(disclosure.columns)
        else:
            # The codes of `agreement` are always named, and it holds their labels alone.
            allowed = table["column"].isin(disclosure.columns) | (name == "agreement" and disclosure.text)
        if allowed.any():
            tables[name] = table[allowed].reset_index(drop=True)
    # The methods paragraph quotes the settings, and only counts the rest of the recipe.
    recipe = fitted.preprocessing
    recipe = recipe and recipe | {"settings": disclosure.of_recipe(recipe)["settings"]}
    return replace(fitted, tables=tables, preprocessing=recipe)


def contents(disclosure: Disclosure) -> str:
    return disclosure.contents("typical passages and the counts of words")
