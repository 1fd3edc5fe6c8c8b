"""The delta method: a standard error for any smooth function of the estimates."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.coefficients.chosen_covariance import (
    check_symmetric,
    chosen_covariance,
    either_vcov,
    numeric_matrix,
)
from rlike.after.coefficients.wald import interval_table, wald_interval, wald_tests
from rlike.errors import ArgumentError, check_level, inapplicable, listing, suggestion
from rlike.fits.capabilities import Estimates
from rlike.language.derivatives import Expression
from rlike.language.evaluation.caller import Caller
from rlike.language.evaluation.evaluate import Evaluator
from rlike.language.evaluation.namespace import ABSENT, lookup
from rlike.language.evaluation.site import FUNCTIONS
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.parse import parse
from rlike.language.formulas.syntax import (
    Constant,
    Group,
    Name,
    Node,
    map_children,
    names_in,
    parts_of,
)
from rlike.language.values.user_table import UserTable
from rlike.printing.coefficients import Role
from rlike.results.tables import AnovaTable


class DeltaMethod(AnovaTable):
    """The result of `deltaMethod`: one row."""

    def _roles(self, names: list[str]) -> list[Role]:
        roles = [Role.P_VALUE if one.startswith("Pr(") else Role.ESTIMATE for one in names]
        # R takes the last column before any p-value for a test statistic, even if it is a limit.
        last = len(names) - 1 - (roles[-1] is Role.P_VALUE)
        return [Role.STATISTIC if place == last > 1 else one for place, one in enumerate(roles)]


def deltaMethod(
    object: Any,
    g_: str,
    vcov_: Any = None,
    *,
    vcov: Any = None,
    parameterNames: Sequence[str] | None = None,
    func: str | None = None,
    constants: Mapping[str, float] | None = None,
    level: float = 0.95,
    rhs: float | None = None,
    env: Mapping[str, Any] | None = None,
) -> DeltaMethod:
    """Estimate a function of a fit's parameters, with its standard error and a normal interval.

    `g_` is R text in the parameters' names: those of `vcov(object)`, in backticks where needed,
    or `parameterNames`. `object` may also be named estimates, with their covariance in `vcov_`.
    For a fit, `vcov_` is a matrix or a function such as `vcovHC`. `func` labels the row, `rhs`
    adds a test of that value, and `constants` defines further names.

    >>> deltaMethod(glm("am ~ wt", binomial, mtcars), "-Intercept/wt")
                  Estimate      SE   2.5 % 97.5 %
    -Intercept/wt  2.99216 0.15122 2.69577 3.2886
    """
    check_level("level", level)
    own, estimates, covariance_of = _estimates(object, either_vcov(vcov, vcov_))
    names = own if parameterNames is None else list(parameterNames)
    if len(names) != len(own):
        raise ArgumentError(f"parameterNames needs one name for each of {listing(own)}.")
    names = [name.replace("(Intercept)", "Intercept") for name in names]
    node = _with_names(parse(g_), names)
    places = _places(node, names, estimates, constants or {})
    scope = Caller(deltaMethod, env).scope
    evaluate = Evaluator.on(UserTable(constants, "constants"), scope)
    expression = Expression(node, places, lambda name: evaluate.namespace.function(name, FUNCTIONS))
    for name in {one.name for one in parts_of(node) if isinstance(one, Name)} - places.keys():
        if name not in {"pi", *(constants or ())} and (
            (found := lookup(scope, name)) is ABSENT or callable(found)
        ):
            raise ArgumentError(
                f"{name!r} is not a parameter or a constant.{suggestion(name, names)} The "
                f"parameters are {listing(names)}. Put a name that is not plain in backticks."
            )
    inputs = [one.prepared(evaluate(one.node), 1, False) for one in expression.inputs]
    if not places:
        raise ArgumentError(f"{g_!r} has none of the parameters, {listing(names)}.")
    gradient = np.zeros((len(names), 1))
    with np.errstate(all="ignore"):
        value = expression.gradient(estimates, inputs, gradient)
    if np.size(value) != 1 or not np.isfinite(gradient.sum() + value):
        raise ArgumentError(
            f"{g_!r} must be one finite number with finite derivatives at the estimates."
        )
    estimate, error_ = np.ravel(value), np.sqrt(covariance_of(gradient.T)).ravel()
    limits = interval_table(wald_interval(estimate, error_, np.inf, level).T, [""], level)
    columns = {"Estimate": estimate, "SE": error_} | {
        name: limits[name].to_numpy() for name in limits
    }
    if rhs is not None:
        statistic, p_value = wald_tests(estimate - rhs, error_, np.inf).T[2:]
        columns |= {"Hypothesis": [rhs], "z value": statistic, "Pr(>|z|)": p_value}
    return DeltaMethod.of([], [func or deparse(node)], columns)


def _estimates(object: Any, vcov: Any) -> tuple[list[str], np.ndarray, Any]:
    """Names, values with NaN where aliased, and a function for the covariance of combinations."""
    if isinstance(object, Estimates):
        return object.names, object.estimates_with_na(), chosen_covariance(object, vcov).of
    if not isinstance(object, Mapping | pd.Series):
        raise inapplicable("deltaMethod", object)
    if vcov is None or callable(vcov):
        raise ArgumentError("With bare estimates, deltaMethod() needs their covariance as vcov_.")
    names, size = [str(name) for name, _ in object.items()], len(object)
    estimates = numeric_matrix([value for _, value in object.items()], "object").ravel()
    if isinstance(vcov, pd.DataFrame) and isinstance(vcov.columns[0], str):
        vcov = vcov if isinstance(vcov.index[0], str) else vcov.set_axis(vcov.columns)
        if not set(names) <= set(vcov.index) & set(vcov.columns):
            raise ArgumentError(f"vcov_ is for {listing(vcov)}, not for {listing(names)}.")
        vcov = vcov.loc[names, names]
    if (matrix := numeric_matrix(vcov, "vcov_")).shape != (size, size):
        raise ArgumentError(f"vcov_ must be {size} by {size}, not of shape {matrix.shape}.")
    check_symmetric(matrix, "vcov_")

    def covariance_of(rows: np.ndarray) -> np.ndarray:
        used = rows.any(axis=0)
        return np.asarray(rows[:, used] @ matrix[np.ix_(used, used)] @ rows[:, used].T)

    return names, estimates, covariance_of


def _with_names(node: Node, names: list[str]) -> Node:
    """Each part that spells a parameter, as I(x^2) and (Intercept) do, becomes its name."""
    if node == Group(Name("Intercept")):
        return Name("Intercept")
    if isinstance(node, Name):
        return Name(node.name.replace("(Intercept)", "Intercept"))
    if not isinstance(node, Constant) and deparse(node) in names:
        return Name(deparse(node))
    return map_children(node, lambda child: _with_names(child, names))


def _places(
    node: Node, names: list[str], estimates: np.ndarray, constants: Mapping[str, float]
) -> dict[str, int]:
    places = {name: names.index(name) for name in names_in(node) if name in names}
    for name, place in places.items():
        if names.count(name) + (name in constants) > 1:
            raise ArgumentError(
                f"{name!r} is the name of two parameters, or of a constant too. Tell them apart "
                "with parameterNames."
            )
        if np.isnan(estimates[place]):
            raise ArgumentError(f"{name!r} is aliased, so it has no estimate. See alias().")
    return places
