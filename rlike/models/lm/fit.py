"""`lm`: from a call to a fit."""

from collections.abc import Callable, Mapping
from typing import Any

from rlike.engine.design.reduction import less_offset
from rlike.engine.least_squares.solve import TOLERANCE
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError
from rlike.fits.specification import ModelKind, Specification, fit_call
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula
from rlike.models.lm.model import LinearModel
from rlike.models.lm.refinement import estimates
from rlike.models.lm.several import MultipleModel


def lm(
    formula: str | Formula,
    data: Any = None,
    subset: Any = None,
    weights: Any = None,
    na_action: str | Callable[..., Any] | None = None,
    *,
    contrasts: Mapping[str, Any] | None = None,
    offset: Any = None,
    tol: float = TOLERANCE,
    env: Mapping[str, Any] | None = None,
) -> LinearModel:
    """Fit a linear model by least squares.

    `data` is a pandas, Polars, Arrow or Dask frame, a dict or a structured array. `subset`,
    `weights` and `offset` are R text, evaluated in the data, or arrays. `contrasts` maps a
    factor to a name such as "contr.sum", or to a matrix. A column is aliased when the earlier
    ones leave less than `tol` of it. `env` takes the place of the caller's variables.

    >>> coef(lm("dist ~ speed", data=cars))
    (Intercept)       speed
     -17.579095    3.932409
    """
    rows = {"subset": subset, "weights": weights, "na_action": na_action, "offset": offset}
    return fit_call(LM, Caller(lm, env), formula, data, **rows, contrasts=contrasts, tol=tol)


def least_squares(
    specification: Specification,
    source: RowSource,
    single: type[LinearModel] = LinearModel,
    several: type[MultipleModel] = MultipleModel,
) -> LinearModel | MultipleModel:
    if not 0 <= (tolerance := specification.options.get("tol", TOLERANCE)) < 1:
        raise ArgumentError(f"tol must be a number from 0 to below 1, not {tolerance!r}.")
    triangle = source.triangle(less_offset)
    solution = triangle.solve(tolerance)
    if len(solution.rss) == 1:
        return single(specification, source, solution, estimates(source, solution), triangle)
    return several.of(specification, source, solution, triangle, single)


LM = ModelKind(
    "lm",
    ("formula", "data", "subset", "weights", "na.action", "contrasts", "offset", "tol"),
    least_squares,
    {"tol": TOLERANCE},
    working=less_offset,
)
