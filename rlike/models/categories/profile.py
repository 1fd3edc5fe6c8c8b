"""Profile limits for the coefficients of `polr`."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd
import scipy

from rlike.after.coefficients.wald import (
    Parm,
    chosen_places,
    confint,
    interval_table,
    tidy_columns,
    wald_tests,
)
from rlike.dispatch import method
from rlike.errors import DataError, check_level, listing, warn
from rlike.fits.newton import Derivatives
from rlike.fits.profile import newton_rise, profile_interval
from rlike.generics import tidy
from rlike.models.categories.ordinal import derivatives
from rlike.models.categories.polr import OrdinalModel
from rlike.models.categories.rows import Rows
from rlike.results.tables import Table, Vector
from rlike.stats.describe.data_frames import data_frame


def _turned(axes: np.ndarray, at: Derivatives) -> Derivatives:
    return Derivatives(at.value, axes.T @ at.score, axes.T @ at.information @ axes)


def _limits(fit: OrdinalModel, rows: Rows, place: int, cutoff: float) -> np.ndarray:
    """One coefficient's profile limits.

    The parameters for Z are rotated so that the first is proportional to that coefficient.
    """
    maximum, kept = fit.estimation.maximum, fit.aliasing.kept.searchsorted(place)
    weights = fit.estimation.to_parameters[kept]
    axes = np.linalg.qr(weights[:, None], "complete")[0]
    axes *= np.sign(weights @ axes[:, 0])
    turned = maximum._replace(
        estimates=axes.T @ maximum.estimates, last=_turned(axes, maximum.last)
    )
    rise = newton_rise(
        lambda one: _turned(axes, derivatives(rows, fit.latent, axes @ one)), turned, 0
    )
    unit, estimate = weights @ axes[:, 0], turned.estimates[0]
    if not fit.is_infinite[place]:
        error = fit.standard_errors[kept] / unit
        return unit * np.array(profile_interval(rise, estimate, error, cutoff))
    if fit.estimation.flat_axes.shape[1] > 1:  # Either limit, or both, may then be infinite.
        return np.full(2, np.nan)
    # One limit is infinite, on the side of the next step. The standard error is far too large to
    # set the first trial of the other.
    is_rising = weights @ maximum.covariance @ maximum.last.score > 0
    bounds = (-math.inf, estimate) if is_rising else (estimate, math.inf)
    limits = unit * np.array(
        profile_interval(rise, estimate, abs(estimate) / 8 + 1, cutoff, bounds)
    )
    limits[int(is_rising)] = math.inf if is_rising else -math.inf
    return np.asarray(limits)


def profile_limits(fit: OrdinalModel, places: Iterable[int], level: float) -> np.ndarray:
    """The limits at `places`. They are NA for an aliased coefficient and, as in R, a threshold."""
    if fit.infinite and fit.method == "cauchit":
        raise DataError(
            f"With no finite estimate of {listing(fit.infinite)}, a cauchit likelihood levels off "
            "too slowly to be profiled. Use another method, or merge sparse classes or levels."
        )
    rows, cutoff = Rows(fit.source, fit.design, fit.classes), scipy.special.ndtri((1 + level) / 2)
    limits, lost = [], []
    for place in places:
        is_profiled = place < fit.coefficient_count and place in fit.aliasing.kept
        limits.append(_limits(fit, rows, place, cutoff) if is_profiled else np.full(2, np.nan))
        if is_profiled and np.isnan(limits[-1]).any():
            lost.append(fit.names[place])
    if lost:
        warn(f"The profile of {listing(lost)} could not be followed to its end, so a limit is NA.")
    return np.reshape(limits, (-1, 2))


@method(confint, OrdinalModel)
def _confint(fit: OrdinalModel, parm: Parm = None, level: float = 0.95) -> Table | Vector:
    check_level("level", level)
    places = chosen_places(parm, fit.names[: fit.coefficient_count])
    names = [fit.names[place] for place in places]
    table = interval_table(profile_limits(fit, places, level), names, level)
    return Vector(table.to_numpy()[0], table.columns) if len(places) == 1 else table


@method(tidy, OrdinalModel)
def _tidy(
    fit: OrdinalModel,
    conf_int: bool = False,
    conf_level: float = 0.95,
    exponentiate: bool = False,
    p_values: bool = False,
) -> pd.DataFrame:
    """As in broom, p-values come only on request. They are Wald's."""
    check_level("conf_level", conf_level)
    places = np.arange(len(fit.names))
    tests = wald_tests(fit.estimates[fit.aliasing.kept], fit.standard_errors, math.inf)
    limits = profile_limits(fit, places, conf_level).T if conf_int else ()
    columns = tidy_columns(fit.aliasing.with_aliased(tests, np.nan), limits, exponentiate)
    if not p_values:
        del columns["p.value"]
    kinds = np.where(places < fit.coefficient_count, "coefficient", "scale")
    return data_frame({"term": fit.names}, columns, {"coef.type": kinds.tolist()})
