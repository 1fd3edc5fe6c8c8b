"""The joint test of linear hypotheses, as in the R package car."""

import math
import re
from typing import Any, ClassVar

import numpy as np

from rlike.after.coefficients.chosen_covariance import chosen_covariance, either_vcov
from rlike.after.hypotheses.equations import spelled_sum
from rlike.after.hypotheses.hypotheses import read_hypotheses, refuse_redundant, wald_statistic
from rlike.after.hypotheses.nested import nested_test
from rlike.after.robust.robust import white_covariance
from rlike.errors import ArgumentError, choose
from rlike.fits.capabilities import Estimates, NormalErrors
from rlike.results.tables import AnovaTable, Table, Vector


class JointTest(AnovaTable):
    """The result of `linearHypothesis`. `value` is each left side less its right side."""

    _metadata: ClassVar[list[str]] = [*AnovaTable._metadata, "tested"]
    tested: tuple[list[str], np.ndarray, np.ndarray, np.ndarray]  # Sides, rhs, value, covariance.

    @property
    def value(self) -> Vector:
        return Vector(self.tested[2], self.tested[0], copy=True)

    @property
    def vcov(self) -> Table:
        return Table(self.tested[3], self.tested[0], self.tested[0], copy=True)


def linearHypothesis(
    model: Estimates,
    hypothesis_matrix: Any,
    rhs: Any = None,
    test: str | None = None,
    vcov: Any = None,
    white_adjust: bool | str = False,
    singular_ok: bool = False,
    *,
    vcov_: Any = None,
    error_df: float | None = None,
) -> JointTest:
    """Test equations in the coefficients' names, or the rows of a matrix, all at once.

    `test` is "F", the default for `lm`, or "Chisq". `vcov` is a matrix or a function such as
    `vcovHC`; `white_adjust="hc1"` is short for one. `error_df` replaces the residual degrees of
    freedom. `singular_ok` tests as if the aliased columns were not in the model.

    >>> fit = lm("mpg ~ wt + hp + qsec", data=mtcars)
    >>> linearHypothesis(fit, ["wt = -4", "100*hp + qsec = 0"])["Pr(>F)"].round(4)
    [1]     NA 0.2819
    """
    kind = choose("test", test or ("F" if model.has_exact_tests else "Chisq"), ("F", "Chisq"))
    given = either_vcov(vcov, vcov_)
    if white_adjust:
        if given is not None:
            raise ArgumentError("white_adjust chooses a covariance, so leave out vcov.")
        given = white_covariance(white_adjust)
    hypotheses = read_hypotheses(model, hypothesis_matrix, rhs, singular_ok=singular_ok)
    unequal = np.flatnonzero([relation != "=" for relation in hypotheses.relations])
    hypotheses.refuse(unequal, "is one-sided, which a joint test cannot be. See glht().")
    refuse_redundant(hypotheses)
    departures = hypotheses.matrix @ model.estimates - hypotheses.rhs
    covariance = chosen_covariance(model, given).of(hypotheses.matrix)
    count, df = len(departures), residual_df(model, kind, error_df)
    statistic = wald_statistic(departures, covariance)
    columns: dict[str, Any] = {"Res.Df": [df + count, df]} if df < math.inf else {}
    if isinstance(model, NormalErrors) and given is None:
        gained = statistic * model.dispersion
        columns |= {"RSS": [model.deviance + gained, model.deviance], "Df": [np.nan, count]}
        columns["Sum of Sq"] = [np.nan, gained]
    columns |= wald_columns(kind, [np.nan, statistic], [np.nan, count], df)
    heading = ["", "Linear hypothesis test:", *hypotheses.equations, ""]
    heading += ["Model 1: restricted model", f"Model 2: {model.terms}", ""]
    heading += [] if given is None else ["Note: Coefficient covariance matrix supplied.", ""]
    result = JointTest.of(heading, range(1, 3), columns)
    sides = [" ".join(spelled_sum(row, model.names).split()) for row in hypotheses.matrix]
    result.tested = sides, hypotheses.rhs, departures, covariance
    return result


def residual_df(fit: Estimates, kind: str, given: float | None) -> float:
    if given is not None:
        if not given > 0 or (kind == "F" and math.isinf(given)):
            raise ArgumentError(f"error_df must be a positive number, not {given!r}.")
        return given
    if kind == "F" and not fit.error_df:
        raise ArgumentError("The model has no residual degrees of freedom for an F test.")
    if kind == "F" and math.isinf(fit.error_df):
        raise ArgumentError(
            f"{fit.description.capitalize()} has no one number of residual degrees of freedom. "
            'Use test="Chisq", or give error_df.'
        )
    return fit.error_df


def wald_columns(kind: str, statistics: Any, df: Any, df_residual: Any) -> dict[str, Any]:
    """The columns of a table of chi-squared statistics, or of F. The sign of `df` is only shown."""
    tests = nested_test(statistics, np.abs(df), 1.0, df_residual if kind == "F" else None)
    return {"Df": df, kind: tests[0], f"Pr(>{kind})": tests[1]}


def matchCoefs(model: Estimates, pattern: str) -> list[str]:
    """The names of the coefficients that match a regular expression, for `linearHypothesis`.

    >>> matchCoefs(lm("mpg ~ wt + factor(cyl)", data=mtcars), "cyl")
    ['factor(cyl)6', 'factor(cyl)8']
    """
    try:
        return list(filter(re.compile(pattern).search, model.names))
    except re.error as error:
        raise ArgumentError(f"pattern is not a regular expression: {error}.") from None
