"""After a fitted curve: profile intervals, comparisons of fits, and predictions."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from rlike.after.coefficients.wald import Parm, chosen_places, confint, interval_table
from rlike.after.hypotheses.nested import anova, check_comparable, comparison_table, nested_test
from rlike.after.means.model_basis import ModelBasis, model_basis
from rlike.after.prediction.curves import curve_predictions, unnamed
from rlike.after.prediction.predict import predict
from rlike.dispatch import method
from rlike.engine.design.matrix import DesignMatrix
from rlike.errors import ArgumentError, check_level, choose, listing, warn
from rlike.fits.capabilities import NormalErrors
from rlike.fits.profile import Rise, profile_interval
from rlike.language.formulas.deparse import deparse
from rlike.models.nls.curve import Curve
from rlike.models.nls.model import NonlinearModel
from rlike.models.nls.search import Problem, search
from rlike.models.nls.setup import Setup
from rlike.results.tables import AnovaTable, Table, Vector
from rlike.stats.distributions.tails import t_quantile

# Each fit in a profile starts from a nearby one, so a fit that needs more steps has failed.
_PROFILE_ITERATIONS = 100


@method(confint, NonlinearModel)
def _confint(fit: NonlinearModel, parm: Parm = None, level: float = 0.95) -> Table | Vector:
    check_level("level", level)
    places = chosen_places(parm, fit.names)
    names = [fit.names[place] for place in places]
    table = interval_table(profile_limits(fit, places, level), names, level)
    table.columns = [title.replace(" ", "") for title in table.columns]
    return table.iloc[0] if len(places) == 1 else table


def profile_limits(fit: NonlinearModel, places: Iterable[int], level: float) -> np.ndarray:
    """Where the profile t statistic of Bates and Watts (1988, 6.1) reaches the t quantile."""
    if not fit.convInfo.isConv:
        raise ArgumentError("The fit has not converged, so it has no profile. Fit it again.")
    if not fit.df_residual:
        raise ArgumentError("The model has no residual degrees of freedom, so sigma is unknown.")
    problem = Setup.again(fit.curve, fit.parameters, fit.source).problems(*fit.bounds, 0.0)[0]
    cutoff, limits, best = (
        float(t_quantile((1 + level) / 2, fit.df_residual)),
        {},
        problem.at(fit.estimates),
    )
    assert best is not None
    for place in (places := list(places)):
        estimate, error = fit.estimates[place], fit.standard_errors[place]
        bounds = problem.lower[place], problem.upper[place]
        # The fit is so nearly exact that rounding hides the profile, so use Wald limits.
        if best.residual_norm < 1e6 * best.rounding:
            limits[place] = np.clip(estimate + np.array([-1, 1]) * cutoff * error, *bounds)
        else:
            rise = _rise(fit, problem, place)
            limits[place] = np.array(profile_interval(rise, estimate, error, cutoff, bounds))
    if failed := [fit.names[place] for place, one in limits.items() if np.isnan(one).any()]:
        warn(f"The curve cannot be fitted as far out as a limit of {listing(failed)}, which is NA.")
    return np.array([limits[place] for place in places]).reshape(-1, 2)


def _rise(fit: NonlinearModel, problem: Problem, place: int) -> Rise:
    control = fit._control._replace(maxiter=_PROFILE_ITERATIONS, tol=1e-5)
    covariances, fitted = fit.bread[place], [fit.estimates]

    def rise(value: float) -> float:
        nearest = min(fitted, key=lambda one: abs(one[place] - value))
        held, least = problem.holding(place, value), math.nan
        # Two starts: the other parameters move as they would if the curve were linear in them, or
        # they stay where they are.
        moved = nearest + (value - nearest[place]) * covariances / covariances[place]
        starts = filter(None, map(held.at, (moved, nearest)))
        for start in sorted(starts, key=lambda one: one.residual_norm):
            outcome = search(start, control, aim=1e-6)
            if outcome.has_converged:
                fitted.append(outcome.point.values)
                return (outcome.point.deviance - fit.deviance) / fit.dispersion
            # Where another parameter runs off to infinity, the sum of squares still levels out.
            if outcome.stop_code == 1 and outcome.point.meets(1e-3):
                least = float(np.fmin(least, outcome.point.deviance))
        return (least - fit.deviance) / fit.dispersion

    return rise


@method(anova, NonlinearModel)
def _anova(first: NonlinearModel, *others: Any, test: str = "F") -> AnovaTable:
    choose("test", test, ("F",))
    if not others:
        raise ArgumentError("A curve has no terms to test. Compare two fits, as in anova(m1, m2).")
    check_comparable(models := [first, *others], "anova", same_kind=False)
    for place, other in enumerate(others, start=2):
        pair = f"anova() cannot compare models 1 and {place}:"
        if not isinstance(other, NonlinearModel | NormalErrors):
            raise ArgumentError(f"{pair} they are {first.description} and {other.description}.")
        if other.terms.formula.left != first.terms.formula.left:
            raise ArgumentError(f"{pair} their responses differ.")
    df = np.array([one.df_residual for one in models], dtype=float)
    rss = np.array([one.deviance for one in models])
    gained_df, gained = -np.diff(df, prepend=np.nan), -np.diff(rss, prepend=np.nan)
    gained[gained_df == 0] = 0
    # As in R, each pair is tested against the variance of its own larger model.
    larger = np.arange(len(models)) - (gained_df < 0)
    with np.errstate(all="ignore"):
        statistics, p_values = nested_test(gained, gained_df, (rss / df)[larger], df[larger])
    columns = {"Res.Df": df, "Res.Sum Sq": rss, "Df": gained_df, "Sum Sq": gained}
    columns |= {"F value": statistics, "Pr(>F)": p_values}
    labels = [deparse(one.terms.formula.node) for one in models]
    return comparison_table("Analysis of Variance Table", labels, columns)


@method(predict, NonlinearModel)
def _predict(
    fit: NonlinearModel,
    newdata: Any = None,
    se_fit: bool = False,
    interval: str = "none",
    level: float = 0.95,
    type: str = "response",
    weights: Any = None,
) -> Any:
    return unnamed(curve_predictions(fit, newdata, se_fit, interval, level, type, weights))


@method(model_basis, NonlinearModel)
def _basis(fit: NonlinearModel) -> ModelBasis:
    on_grid = partial(_on_grid, fit.curve, fit.estimates)
    return ModelBasis(fit.covariance, math.inf, further=fit.predictors, predictions=on_grid)


def _on_grid(
    curve: Curve, estimates: np.ndarray, matrix: DesignMatrix
) -> tuple[np.ndarray, np.ndarray]:
    rows = curve.rows(matrix.frame, is_new=True)
    return curve.values(estimates, rows)[:, None], curve.jacobian(estimates, rows).T[:, None]
