"""Confidence limits by profile likelihood. `held.py` makes the refits."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from rlike.after.coefficients.wald import Parm, chosen_places, confint, interval_table, tidy_columns
from rlike.dispatch import method
from rlike.errors import ArgumentError, check_level, listing, warn
from rlike.fits.profile import profile_limit
from rlike.generics import summary, tidy
from rlike.models.glm.held import HeldFits
from rlike.models.glm.model import GeneralisedModel
from rlike.models.glm.peaks import PeakSearch
from rlike.models.glm.problem import Problem
from rlike.models.glm.summary import GeneralisedSummary
from rlike.results.tables import Table, Vector
from rlike.stats.describe.data_frames import data_frame

_MOST_PEAKS = 10  # The most other peaks from which the search for one limit is continued.
_MOST_PROFILES = 1000  # The limit with an absorbed factor. A profile takes about as long as a fit.
_SPARE = 1e-6  # Another peak is followed only if its rise is this share below that at a limit.


@dataclass(frozen=True)
class _Limit:
    fit: GeneralisedModel
    problem: Problem
    rise: float  # How far the deviance has risen at the limit.
    place: int
    side: int  # -1 for the lower limit, and 1 for the upper.

    def find(self, start: np.ndarray) -> float:
        """Search outwards from the coefficients `start`, which lie within the limit."""
        fits = HeldFits(self.fit, self.problem, self.place, self.rise, start)
        cutoff, horizon = math.sqrt(self.rise), self.side * fits.horizon
        limit = horizon
        if abs(value := start[self.place]) < fits.horizon:
            limit = profile_limit(fits.rise, value, fits.margin / cutoff, cutoff, horizon)
        return fits.within_bounds(self.side * math.inf if math.isclose(limit, horizon) else limit)

    def over_peaks(self, limit: float, search: PeakSearch) -> float:
        """Extend the limit from any other peak at or beyond it whose deviance is low enough."""
        fit, place, side = self.fit, self.place, self.side
        highest = fit.deviance + (1 - _SPARE) * self.rise
        for one in (search, *[search.holding(place)] * _MOST_PEAKS):
            if not math.isfinite(limit):
                break
            beta = fit.estimates.copy()
            beta[place] = limit
            betas, deviances = one.peaks(beta)
            is_further = (deviances < highest) & (side * betas[:, place] >= side * limit)
            if is_further.any():
                limit = self.find(betas[np.where(is_further, deviances, np.inf).argmin()])
            elif one is not search:
                break
        return limit


def profile_limits(
    fit: GeneralisedModel, places: list[int], level: float, dispersion: float
) -> np.ndarray:
    if fit.design.absorbed and len(places) > _MOST_PROFILES:
        raise ArgumentError(
            f"Profiling {len(places):,} coefficients would take as long as that many fits. "
            "Choose some with confint(fit, parm=), or use confint_default() for Wald intervals."
        )
    rise = dispersion * scipy.special.ndtri((1 + level) / 2) ** 2
    problem, limits = fit.problem(), np.full((len(places), 2), np.nan)
    if not rise > 0:  # The fit is exact, or has no residual degrees of freedom.
        return limits if rise else fit.estimates_with_na()[places, None].repeat(2, axis=1)
    problem.aliasing, is_kept = fit.solution, np.isin(places, fit.solution.kept)
    with problem.threads():
        search = PeakSearch.of(problem, fit.irls, rise)
        for row in np.flatnonzero(is_kept):
            for column, side in enumerate((-1, 1)):
                limit = _Limit(fit, problem, rise, places[row], side)
                found = limit.find(fit.estimates)
                limits[row, column] = limit.over_peaks(found, search) if search else found
    is_lost = np.isnan(limits).any(axis=1) & is_kept
    if lost := [fit.design.names[places[row]] for row in np.flatnonzero(is_lost)]:
        warn(f"The profile of {listing(lost)} could not be followed to its end, so a limit is NA.")
    # On the boundary, rounding could leave an estimate outside its own limits.
    estimates = fit.estimates[places]
    return np.column_stack(
        [np.minimum(limits[:, 0], estimates), np.maximum(limits[:, 1], estimates)]
    )


@method(confint, GeneralisedModel)
def _confint(fit: GeneralisedModel, parm: Parm = None, level: float = 0.95) -> Table | Vector:
    check_level("level", level)
    places = chosen_places(parm, fit.design.names)
    names = [fit.design.names[place] for place in places]
    table = interval_table(profile_limits(fit, places, level, fit.dispersion), names, level)
    return Vector(table.to_numpy()[0], table.columns) if len(places) == 1 else table


@method(tidy, GeneralisedModel, GeneralisedSummary)
def _tidy(
    x: GeneralisedModel | GeneralisedSummary,
    conf_int: bool = False,
    conf_level: float = 0.95,
    exponentiate: bool = False,
) -> pd.DataFrame:
    """Given a summary, this uses the summary's dispersion and leaves out aliased coefficients."""
    check_level("conf_level", conf_level)
    result = x if isinstance(x, GeneralisedSummary) else summary(x)
    fit = result.fit
    places = fit.solution.kept if result is x else np.arange(fit.design.width)
    tests = fit.solution.with_aliased(result.tests, np.nan)[places]
    limits = (
        profile_limits(fit, places.tolist(), conf_level, result.dispersion).T if conf_int else ()
    )
    columns = tidy_columns(tests, limits, exponentiate)
    return data_frame({"term": [fit.design.names[place] for place in places]}, columns)
