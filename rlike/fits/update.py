"""`update`: a fit's specification, changed and fitted again."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeVar, overload

import numpy as np
import pandas as pd

from rlike.dispatch import require
from rlike.engine.design.request import Request
from rlike.errors import ArgumentError, listing
from rlike.fits.fit import Fit
from rlike.fits.passed import users_variable
from rlike.fits.specification import checked_contrasts
from rlike.language.evaluation.caller import Caller
from rlike.language.evaluation.namespace import ABSENT, Captured, lookup, origin
from rlike.language.evaluation.scope import Scope
from rlike.language.formulas.parse import parse
from rlike.language.formulas.syntax import Call, Constant, Name, Node, map_children, parts_of
from rlike.language.formulas.terms import Formula, as_formula
from rlike.language.values.user_table import UserTable
from rlike.settings import settings


class _Keep:
    def __repr__(self) -> str:
        return "<as fitted>"


_KEEP: Any = _Keep()
_Fit = TypeVar("_Fit", bound=Fit)


@overload
def update(object: _Fit, formula: str | Formula | None = None, **arguments: Any) -> _Fit: ...
@overload
def update(object: str | Formula, formula: str | Formula | None = None) -> Formula: ...
def update(
    object: Fit | str | Formula,
    formula: str | Formula | None = None,
    *,
    data: Any = _KEEP,
    subset: Any = _KEEP,
    weights: Any = _KEEP,
    na_action: Any = _KEEP,
    contrasts: Any = _KEEP,
    offset: Any = _KEEP,
    env: Mapping[str, Any] | None = None,
    **options: Any,
) -> Any:
    """Fit again with some arguments changed; `None` removes one. `.` is the old side.

    `options` are the model's own arguments, such as `tol` or `family`. Given a formula in place of
    a fit, it returns the changed formula. The formula's variables are read afresh, but another
    scope's variable of the same name counts only where this call names it. If the data's variable
    has since been given other rows or values, pass `data=` to say which are meant.

    >>> formula(update(lm("mpg ~ wt + hp", data=mtcars), ". ~ . - hp + qsec"))
    mpg ~ wt + qsec
    """
    shared = {"data": data, "subset": subset, "weights": weights, "na_action": na_action}
    shared |= {"contrasts": contrasts, "offset": offset}
    given = {name: value for name, value in shared.items() if value is not _KEEP} | options
    if isinstance(object, str | Formula):
        if given:
            raise ArgumentError(f"update() of a formula has no use for {listing(given)}.")
        return as_formula(object).updated(as_formula(formula or ". ~ ."))
    old, caller = require(object, Fit, "update"), Caller(update, env)
    table = _data_to_use(old, given)
    request = replace(old.specification.request, default_contrasts=settings.contrasts)
    specification, retyped = replace(old.specification, request=request), []
    if formula is not None:
        change = as_formula(formula)
        specification = specification.with_formula(
            request.grammar.updated(_respelled(old.terms.formula), change)
        )
        retyped = [change.node]
    captured = old.recipe.captured.copy()
    specification = specification.with_arguments(given, captured, caller)
    retyped += [node for name, node in specification.request.extras.items() if name in given]
    stale = _stale_names(captured, specification.request, retyped, caller.scope)
    return checked_contrasts(
        specification.fit(table, caller.scope, captured.without(stale)), given.get("contrasts")
    )


def _data_to_use(fit: Fit, given: Mapping[str, Any]) -> Any:
    """A reassigned table is taken, as in R, if it differs only in columns that were not used."""
    changed, reassigned = fit.specification.passed.changed(), None
    for argument in sorted(changed.keys() - given.keys()):
        name, written = changed[argument], fit.specification.written[argument]
        if (
            argument == "data"
            and written == Name(name)
            and _has_fitted_columns(fit, users_variable(name))
        ):
            reassigned = users_variable(name)
            continue
        way_back = ", or data=fit.data for the table that was fitted" * (argument == "data")
        raise ArgumentError(
            f"{name!r} has changed since the fit, so update() cannot tell which value is meant. "
            f"Pass {argument}= again for the new one, which R would use{way_back}."
        )
    if "data" in given:
        return given["data"]
    return fit.data if reassigned is None else reassigned


def _has_fitted_columns(fit: Fit, new: Any) -> bool:
    old = fit.data
    if type(old) is not type(new) or fit.source.is_lazy:
        return old is new
    tables = UserTable(old), UserTable(new)
    for name in fit.recipe.columns().intersection(tables[0].names):
        if name not in tables[1]:
            return False
        before, now = (pd.Series(table.original(name)) for table in tables)
        if not before.equals(now):
            return False
    return True


def _respelled(formula: Formula) -> Formula:
    """The formula with its numbers spelt by the current `scipen`, so its terms can be named."""

    def respell(node: Node) -> Node:
        is_plain = isinstance(node, Constant) and not node.exact and node.spelling[:1].isdigit()
        return parse(node.spelling) if is_plain else map_children(node, respell)  # type: ignore[union-attr]

    return Formula(formula.left and respell(formula.left), respell(formula.right))


def _stale_names(
    captured: Captured, request: Request, retyped: list[Node], scope: Mapping[str, Any]
) -> set[str]:
    """The names to read afresh: the very same variables, and those that this call has written."""
    if not (names := captured.names()):
        return names
    typed = {part for node in retyped for part in parts_of(node)}
    nodes = [*request.grammar.variables(request.formula), *request.extras.values()]
    new, kept = (_names(one for one in nodes if (one in typed) is side) for side in (True, False))
    stale, is_env = set(), not isinstance(scope, Scope)
    for name in names:
        is_same = is_env or origin(scope, name) == captured.origins.get(name, ())
        if not (is_same or name in new) or (found := lookup(scope, name)) is ABSENT:
            continue
        old = captured.functions.get(name, captured.objects.get(Name(name)))
        if not is_same and name in kept and not _is_equal(old, found):
            raise ArgumentError(
                f"{name!r} is in the fit's formula and in the new part, but here it is another "
                "variable. Give the new one another name, or write the whole formula."
            )
        stale.add(name)
    return stale


def _names(nodes: Iterable[Node]) -> set[str]:
    parts = [part for node in nodes for part in parts_of(node) if isinstance(part, Name | Call)]
    return {part.name if isinstance(part, Name) else part.function for part in parts}


def _is_equal(old: Any, new: Any) -> bool:
    return old is new or (type(old) is type(new) and bool(np.array_equal(old, new)))
