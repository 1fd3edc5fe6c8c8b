"""`update`: a fit's specification, changed and fitted again."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rlike.dispatch import require
from rlike.errors import ArgumentError, listing
from rlike.fits.fit import Fit
from rlike.fits.specification import checked_contrasts
from rlike.formulas.caller import Caller
from rlike.formulas.terms import Formula, as_formula
from rlike.settings import settings


class _Keep:
    def __repr__(self) -> str:
        return "<as fitted>"


_KEEP: Any = _Keep()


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
    a fit, it returns the changed formula.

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
    request = replace(old.specification.request, default_contrasts=settings.contrasts)
    specification, captured = (
        replace(old.specification, request=request),
        old.recipe.captured.copy(),
    )
    if formula is not None:
        specification = specification.with_formula(old.terms.formula.updated(as_formula(formula)))
    specification = specification.with_arguments(given, captured, caller)
    data = old.source.current_data() if data is _KEEP else data
    return checked_contrasts(
        specification.fit(data, caller.scope, captured), given.get("contrasts")
    )
