"""Building a formula from names, and taking one apart."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from rlike.errors import ArgumentError, FormulaError, inapplicable
from rlike.language.formulas.deparse import deparse_lines
from rlike.language.formulas.parse import parse
from rlike.language.formulas.syntax import call
from rlike.language.formulas.terms import Formula, Terms, as_formula, expand, without_margin
from rlike.language.values import row_labels
from rlike.language.values.user_table import UserTable
from rlike.results.bare import BareVector
from rlike.results.base import Record
from rlike.results.tables import Table
from rlike.stats.describe.factors import Levels


def reformulate(
    termlabels: Sequence[str], response: str | None = None, intercept: bool = True
) -> Formula:
    """A formula from the text of its terms. A name with spaces needs `backticks`.

    >>> reformulate(["wt", "log(hp)"], response="mpg")
    mpg ~ wt + log(hp)
    """
    labels = [termlabels] if isinstance(termlabels, str) else list(termlabels)
    for label in labels if response is None else [*labels, response]:
        try:
            parse(label)
        except FormulaError:
            raise ArgumentError(
                f"{label!r} is not a term. If it is a column's name, put it in `backticks`."
            ) from None
    return as_formula(f"{response or ''} ~ {' + '.join(labels) or 1}{'' if intercept else ' - 1'}")


class TermsRecord(Record, Formula):
    """A formula, with what R keeps in its attributes as fields. Positions count from 1."""

    _fields = ("variables", "offset", "factors", "term_labels", "order", "intercept", "response")

    @cached_property
    def _terms(self) -> Terms:
        return expand(Formula(self.left, self.right))

    @property
    def variables(self) -> list[str]:
        terms = self._terms
        named = {*terms.specials, *(one for term in terms.with_specials for one in term)}
        inner = {one for s in terms.specials.values() for part in s.parts for one in part.variables}
        outer = [one for one in terms.variables if one not in inner - named - {terms.response}]
        return Levels([*outer, *terms.specials])

    @property
    def offset(self) -> BareVector:
        return _integers([self.variables.index(label) + 1 for label in self._terms.offsets])

    @property
    def term_labels(self) -> list[str]:
        return Levels(map(":".join, self._terms.with_specials))

    @property
    def order(self) -> BareVector:
        return _integers(list(map(len, self._terms.with_specials)))

    @property
    def intercept(self) -> int:
        return int(self._terms.intercept)

    @property
    def response(self) -> int:
        return int(self.left is not None)

    @property
    def factors(self) -> Table:
        """For each variable and term: 1 for contrasts, 2 for a dummy per level, 0 if not in it."""
        places = {label: place for place, label in enumerate(self.variables)}
        terms = self._terms.with_specials
        codes, dummies = np.zeros((len(places), len(terms)), dtype=int), without_margin(terms)
        for column, term in enumerate(terms):
            for label in term:
                codes[places[label], column] = 1 + ((term, label) in dummies)
        return Table(codes, row_labels.labels(places), row_labels.labels(self.term_labels))

    def _lines(self) -> list[str]:
        shown: dict[str, Any] = {name: getattr(self, name) for name in self._fields}
        shown["variables"] = "\n".join(deparse_lines(call("list", *map(parse, shown["variables"]))))
        shown |= {name: f"[1] {shown[name]}" for name in ("intercept", "response")}
        if not shown["term_labels"]:
            shown |= {"factors": "integer(0)", "order": "integer(0)"}
        if not len(shown["offset"]):
            del shown["offset"]
        pairs = [(f'attr(,"{name.replace("_", ".")}")', str(one)) for name, one in shown.items()]
        return [*deparse_lines(self.node), *(line for pair in pairs for line in pair)]


def _integers(values: list[int]) -> BareVector:
    return np.array(values, dtype=int).view(BareVector)


def terms(x: Any, data: Any = None) -> TermsRecord:
    """The terms of a formula or of a fit. R's `attr(terms(m), "term.labels")` is a field.

    `data` gives the columns that `.` stands for.

    >>> terms("mpg ~ wt * hp").term_labels
    ['wt', 'hp', 'wt:hp']
    """
    found = getattr(x, "terms", None)
    if isinstance(x, str | Formula):
        found = expand(as_formula(x), None if data is None else UserTable(data).names)
    elif not isinstance(found, Terms):
        raise inapplicable("terms", x)
    elif data is not None:
        raise ArgumentError("terms() of a fit has no use for data.")
    return TermsRecord(found.formula.left, found.formula.right)
