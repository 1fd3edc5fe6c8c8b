"""Ramsey's RESET test."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlike.after.coefficients.chosen_covariance import chosen_covariance
from rlike.after.hypotheses.hypotheses import wald_statistic
from rlike.after.influence.working_rows import WorkingRows
from rlike.checks.tested_rows import added_columns, tested_rows
from rlike.errors import ArgumentError, choose
from rlike.fits.by_row import linear_predictor
from rlike.fits.capabilities import WorkingFit
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula
from rlike.language.values.kinds import numbers
from rlike.models.lm.fit import lm
from rlike.results.hypothesis import HypothesisTest


def resettest(
    formula: WorkingFit | str | Formula,
    power: int | Sequence[int] = (2, 3),
    type: str = "fitted",
    data: Any = None,
    vcov: Any = None,
    **arguments: Any,
) -> HypothesisTest:
    """Test the form of a model, by whether some powers would add to it.

    `type` says what is raised to the powers: the centred "fitted" values, each numeric "regressor",
    or their first principal component, "princomp". `vcov` is a function such as `vcovHC`; further
    arguments go to it.

    >>> resettest(lm("dist ~ speed", data=cars)).p_value
    [1] 0.2220036
    """
    rows, name = tested_rows(formula, data, Caller(resettest), "resettest")
    powers = [power] if isinstance(power, int) else list(power)
    if not powers or min(powers) < 2:
        raise ArgumentError(f"power takes whole numbers from 2, not {power!r}.")
    if not (callable(vcov) or (vcov is None and not arguments)):
        raise ArgumentError("vcov must be a function, such as vcovHC. Other arguments go to it.")
    kind = choose("type", type, ("fitted", "regressor", "princomp"))
    bases = _bases(rows, kind)
    if rows.fit.design.intercept and (kind == "fitted" or _ignores_centre(rows, powers)):
        bases -= bases[:, rows.counted].mean(axis=1, keepdims=True)
    bases /= np.abs(bases).max(axis=1, keepdims=True, initial=1e-300)
    raised = np.cumprod(np.broadcast_to(bases, (max(powers), *bases.shape)), axis=0)
    columns = np.vstack([*(raised[one - 1] for one in powers), rows.matrix.targets[0]])
    added = added_columns(rows.matrix, columns, rows.frame.weights, "resettest")
    if vcov is None:
        statistic, p_value, df = added.f_test(added.explained, added.rss / added.df_residual)
    else:
        statistic, p_value, df = added.f_test(_robust_statistic(rows, columns, vcov, arguments), 1)
    return HypothesisTest("RESET test", name, {"RESET": statistic}, p_value, df)


def _numeric_labels(rows: WorkingRows) -> list[str]:
    return [label for label in rows.fit.terms.predictors if label not in rows.fit.design.factors]


def _ignores_centre(rows: WorkingRows, powers: list[int]) -> bool:
    """Whether all lower powers are there too, so that centring only saves digits."""
    is_complete = sorted(powers) == list(range(2, len(powers) + 2))
    return is_complete and all((label,) in rows.fit.terms.terms for label in _numeric_labels(rows))


def _bases(rows: WorkingRows, kind: str) -> np.ndarray:
    if kind == "fitted":
        return linear_predictor(rows.fit.estimates, rows.matrix)[None]
    if not (labels := _numeric_labels(rows)):
        raise ArgumentError(f'resettest(type="{kind}") needs a numeric predictor.')
    regressors = np.vstack([numbers(rows.frame.value(label)) for label in labels])
    if kind == "regressor":
        return regressors
    covariance = np.atleast_2d(np.cov(regressors[:, rows.counted]))
    return np.asarray(np.linalg.eigh(covariance)[1][:, -1:].T @ regressors)


def _robust_statistic(rows: WorkingRows, columns: np.ndarray, vcov: Any, arguments: Any) -> float:
    """The Wald statistic of the powers, from a refit with them, since `vcov` needs a fit."""
    kept = rows.matrix.whole()[:, rows.fit.solution.kept]
    variables = {"y": columns[-1], "X": np.hstack([kept, columns[:-1].T])}
    fit = lm("y ~ 0 + X", weights=rows.frame.weights, env=variables)
    tested = fit.solution.kept[rows.fit.rank :]
    return wald_statistic(
        fit.estimates[tested], chosen_covariance(fit, vcov, arguments).among(tested)
    )
