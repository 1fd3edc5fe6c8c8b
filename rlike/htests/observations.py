"""What the classical tests share: reading their samples, and choosing a tail."""

from typing import Any

import numpy as np

from rlike.data.convert import as_factor
from rlike.data.values import Factor, Value, numbers
from rlike.describe.inputs import check_same_length, in_order_of, vector
from rlike.errors import ArgumentError, DataError, choose
from rlike.formulas.caller import Caller
from rlike.formulas.terms import Formula, as_formula
from rlike.results.hypothesis import ALTERNATIVES
from rlike.rows.in_memory import formula_frame


def is_formula(x: Any) -> bool:
    return isinstance(x, str | Formula)


def formula_variables(x: str | Formula, data: Any, subset: Any, caller: Caller) -> dict[str, Value]:
    """A formula's variables, on the complete rows."""
    return formula_frame(as_formula(x), data, subset, caller.scope).named_values()


def grouped(values: np.ndarray, groups: Value) -> dict[str, np.ndarray]:
    """The values at each level that occurs."""
    factor: Factor = as_factor(groups)
    check_same_length({"x": len(values), "the grouping": len(factor)})
    codes = np.where(np.isnan(values), -1, factor.codes) + 1
    order = np.argsort(codes.astype(np.min_scalar_type(len(factor.levels))), kind="stable")
    ends = np.bincount(codes, minlength=len(factor.levels) + 1).cumsum()
    pieces = zip(factor.levels, np.split(values[order], ends[:-1])[1:], strict=True)
    return {level: piece for level, piece in pieces if len(piece)}


def response_by_group(
    x: str | Formula, data: Any, subset: Any, caller: Caller
) -> tuple[dict[str, np.ndarray], str]:
    """The samples that `y ~ group` describes, and R's name for them."""
    variables = formula_variables(x, data, subset, caller)
    if as_formula(x).left is None or len(variables) != 2:
        raise ArgumentError(f"The formula must be response ~ group, not {as_formula(x)}.")
    (name, response), (_, groups) = variables.items()
    return grouped(finite(numbers(response).ravel(), name), groups), " by ".join(variables)


def finite(values: np.ndarray, name: str) -> np.ndarray:
    if np.isinf(values).any():
        raise DataError(f"{name} has infinite values.")
    return values


def present(values: Any, name: str) -> np.ndarray:
    found = finite(vector(values, name), name)
    missing = np.isnan(found)
    return found[~missing] if missing.any() else found


def complete_pairs(x: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    first, second = finite(vector(x, "x"), "x"), finite(vector(in_order_of(x, y), "y"), "y")
    check_same_length({"x": len(first), "y": len(second)})
    missing = np.isnan(first) | np.isnan(second)
    return (first[~missing], second[~missing]) if missing.any() else (first, second)


def side(alternative: str) -> str:
    return choose("alternative", str(alternative).replace("_", ".").replace("-", "."), ALTERNATIVES)


def tail(alternative: str, below: float, above: float) -> float:
    """The p-value, from the chances of a statistic that is as low, and as high."""
    return {"less": below, "greater": above}.get(alternative, min(2 * min(below, above), 1.0))


def interval(
    alternative: str, level: float, centre: float, error: float, quantile: Any
) -> list[float]:
    margin = error * float(quantile((1 + level) / 2 if alternative == "two.sided" else level))
    low = -np.inf if alternative == "less" else centre - margin
    return [low, np.inf if alternative == "greater" else centre + margin]
