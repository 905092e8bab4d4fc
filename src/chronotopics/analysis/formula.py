"""A formula as a design matrix, without running its author's code.

formulaic evaluates whatever Python a formula holds. So every factor is first parsed and held to a small grammar:
columns, constants, arithmetic, comparisons and the calls in FUNCTIONS. Nothing else reaches formulaic's evaluator.
"""

import ast
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pandas as pd
from formulaic import Formula
from formulaic.errors import FormulaicError
from formulaic.parser.algos import tokenize

from chronotopics.arrays import Floats
from chronotopics.errors import ChronotopicsError

CURVES = ("bs", "cr", "poly")
FUNCTIONS = ("C", "Treatment", "I", "log", "log2", "log10", "center", "scale", *CURVES)
MAX_CHARACTERS, MAX_OPERATORS, MAX_PRODUCTS = 1000, 30, 4
MAX_DEGREE, MAX_COEFFICIENTS, MAX_CELLS = 30, 1000, 100_000_000
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.BitAnd, ast.BitOr)
_COMPARISONS = (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_ALLOWED = f"A formula may hold columns, numbers, + - * : /, comparisons and {', '.join(FUNCTIONS)}."


def _constant(node: ast.expr) -> object:
    """A number, a word or a list of them; None for anything else."""
    try:
        return ast.literal_eval(node)
    except ValueError:
        return None


class Factor(NamedTuple):
    values: Floats  # (n_sources, n)
    columns: list[str]  # of the table, which it reads
    coefficients: list[int]  # those of the terms that it is in


class Design:
    """`columns` are those of `table` that the formula reads. `fit` fixes the levels and knots that `at` uses."""

    def __init__(self, formula: str, table: pd.DataFrame) -> None:
        if len(formula) > MAX_CHARACTERS:
            raise ChronotopicsError(f"A formula may have {MAX_CHARACTERS:,} characters at most.")
        self._formula, self._table = formula, table
        self._aliases: dict[str, str] = {}
        self.columns: list[str] = []
        text = re.sub(r"`([^`]*)`", self._alias, formula).strip().removeprefix("~")
        with self._explained():
            self._check_operators(text)
            self._terms = Formula(text)
            width = sum(math.prod(self._width(each.expr) for each in term.factors) for term in self._terms)
        if width > MAX_COEFFICIENTS or width * len(table) > MAX_CELLS:
            raise ChronotopicsError(
                f"The formula would have about {width:,} coefficients for {len(table):,} sources, which is too many. "
                "Leave out the columns with many values, or use them as `cluster`."
            )

    def fit(self, table: pd.DataFrame) -> pd.DataFrame:
        with self._explained():
            matrix = self._terms.get_model_matrix(self._renamed(table), context={}, na_action="ignore")
            self._spec = matrix.model_spec
            design = pd.DataFrame(
                np.asarray(matrix, float), columns=list(map(self._original, matrix.columns))
            )
        if len(broken := design.columns[~np.isfinite(design.to_numpy()).all(0)]):
            raise ChronotopicsError(f"The term {broken[0]} is infinite or undefined for some sources.")
        return design

    def at(self, table: pd.DataFrame) -> Floats:
        with self._explained():
            return np.asarray(self._spec.get_model_matrix(self._renamed(table), context={}), float)

    def factors(self, table: pd.DataFrame) -> Iterator[Factor]:
        """After `fit`: each factor of the formula by itself."""
        places: dict[str, list[int]] = {}
        for term, indices in self._spec.term_indices.items():
            for factor in term.factors:
                places.setdefault(factor.expr, []).extend(indices)
        for text, indices in places.items():
            nodes = ast.walk(ast.parse(text, mode="eval"))
            names = {self._original(each.id) for each in nodes if isinstance(each, ast.Name)}
            if columns := [name for name in self.columns if name in names]:
                with self._explained():
                    values = Formula(f"0 + {text}").get_model_matrix(self._renamed(table), context={})
                yield Factor(np.asarray(values, float), columns, indices)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        except ChronotopicsError:
            raise
        except (FormulaicError, SyntaxError, ValueError, TypeError, RecursionError) as error:
            cause = self._original(str(error).split("\n")[0])
            raise ChronotopicsError(f"The formula {self._formula!r} cannot be used. {cause}") from None

    def _alias(self, quoted: re.Match[str]) -> str:
        alias = f"quoted_{len(self._aliases)}_"
        known = {name: each for each, name in self._aliases.items()}
        self._aliases.setdefault(alias := known.get(quoted[1], alias), quoted[1])
        return alias

    def _original(self, text: str) -> str:
        return re.sub(r"quoted_\d+_", lambda alias: self._aliases.get(alias[0], alias[0]), text)

    def _renamed(self, table: pd.DataFrame) -> pd.DataFrame:
        aliased = {alias: table[name] for alias, name in self._aliases.items() if name in self.columns}
        return table[self.columns].assign(**aliased).reset_index(drop=True)

    def _check_operators(self, text: str) -> None:
        """Before parsing, which multiplies the terms out."""
        if not text.strip() or set(text) & set("`{}\\"):
            raise ChronotopicsError(f"The formula {self._formula!r} cannot be read. {_ALLOWED}")
        signs = [token.token for token in tokenize(text) if token.kind.value == "operator"]
        if any("~" in sign for sign in signs):
            raise ChronotopicsError(
                "Give only the right side of the formula: the outcome is each topic's share."
            )
        if odd := [sign for sign in signs if not re.fullmatch(r"[*:/]|[+-]+", sign)]:
            raise ChronotopicsError(f"The formula has {odd[0]!r} between its terms. {_ALLOWED}")
        if len(signs) > MAX_OPERATORS or signs.count("*") > MAX_PRODUCTS:
            raise ChronotopicsError(
                f"A formula may have {MAX_OPERATORS} operators between its terms, {MAX_PRODUCTS} of them `*`."
            )

    def _width(self, factor: str) -> int:
        """Check a factor, and say about how many columns it makes."""
        node = ast.parse(factor, mode="eval").body
        return 1 if isinstance(_constant(node), int | float) else self._check(node, numeric=False)

    def _column(self, name: str) -> "pd.Series[float]":
        name = self._aliases.get(name, name)
        if name not in self._table:
            raise ChronotopicsError(
                f"The formula names {name!r}, and there is no such column. "
                f"The sources have: {', '.join(self._table.columns)}."
            )
        if name not in self.columns:
            self.columns.append(name)
        return self._table[name]

    def _check(self, node: ast.expr, numeric: bool) -> int:
        """Every node that passes has a value for each source, so constants never meet in arithmetic."""
        match node:
            case ast.Name(name):
                column = self._column(name)
                if numeric and column.dtype.kind != "f":
                    raise ChronotopicsError(
                        f"The formula uses {column.name!r} as a number, and it holds text."
                    )
                return 1 if column.dtype.kind == "f" else column.nunique()
            case ast.UnaryOp(ast.USub(), operand):
                return self._check(operand, numeric=True)
            case ast.BinOp(left, sign, right) if isinstance(sign, _ARITHMETIC):
                if sides := [side for side in (left, right) if not isinstance(_constant(side), int | float)]:
                    return max(self._check(side, numeric=True) for side in sides)
            case ast.Compare(left, [sign], [right]) if isinstance(sign, _COMPARISONS):
                self._check(left, numeric=False)
                if _constant(right) is None:
                    self._check(right, numeric=False)
                return 1
            case ast.Call(ast.Name(name), [first, *rest], keywords) if name in FUNCTIONS and all(
                each.arg for each in keywords
            ):
                width = self._check(first, numeric=numeric or name not in ("C", "I"))
                options = [self._option(each) for each in (*rest, *(each.value for each in keywords))]
                if name in CURVES:
                    return self._curve_width(name, options, [*[None] * len(rest), *(k.arg for k in keywords)])
                if name != "C" or isinstance(first, ast.Compare):
                    return width
                names = [each.id for each in ast.walk(first) if isinstance(each, ast.Name)]
                levels = [self._column(each).nunique() for each in names if each not in FUNCTIONS]
                return min(math.prod(levels), len(self._table)) if levels else len(self._table)
        raise self._refusal(node)

    def _option(self, node: ast.expr) -> object:
        match node:
            case ast.Call(ast.Name("Treatment"), [level], []):
                node = level
        if (value := _constant(node)) is None:
            raise self._refusal(node)
        return value

    def _curve_width(self, name: str, options: list[object], keys: list[str | None]) -> int:
        sizes = [
            len(value) + 3 if isinstance(value, list | tuple) else value
            for key, value in zip(keys, options, strict=True)
            if key in (None, "df", "degree", "knots")
        ]
        if not all(isinstance(size, int) and 0 <= size <= MAX_DEGREE for size in sizes):
            raise ChronotopicsError(
                f"In the formula, {name} takes whole degrees of freedom up to {MAX_DEGREE}."
            )
        return max([3, *(size for size in sizes if isinstance(size, int))])

    def _refusal(self, node: ast.expr) -> ChronotopicsError:
        return ChronotopicsError(
            f"The formula may not hold {self._original(ast.unparse(node))!r}. {_ALLOWED}"
        )
