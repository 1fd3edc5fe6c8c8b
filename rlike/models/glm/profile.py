"""Confidence limits by profile likelihood.

A limit is the furthest that a coefficient can go before the deviance has risen by a quantile of
chi-squared. Each step moves all coefficients, towards the limit of the deviance's quadratic model
(Venzon and Moolgavkar 1988). It is also a step towards the least of the deviance less a multiple
of the coefficient, so it is halved until that tilted deviance falls.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from rlike.after.coefficients.chosen_covariance import unit_rows
from rlike.after.coefficients.wald import Parm, chosen_places, confint, interval_table, tidy_columns
from rlike.dispatch import method
from rlike.errors import ArgumentError, check_level, listing, warn
from rlike.generics import summary, tidy
from rlike.models.glm.barrier import Barred, edges
from rlike.models.glm.model import GeneralisedModel
from rlike.models.glm.passes import Problem, Step
from rlike.models.glm.peaks import PeakSearch
from rlike.models.glm.scoring import HALVINGS, Scoring
from rlike.models.glm.summary import GeneralisedSummary
from rlike.results.tables import Table, Vector
from rlike.stats.describe.data_frames import data_frame

_STEPS = 200  # A limit takes about five. Only one that cannot be followed takes all.
_MOST_PEAKS = 10  # To go on from, for one limit.
_MOST_PROFILES = 1000  # With an absorbed factor. Each takes about as long as a fit does.
_PRECISION = 1e-10  # As a share of the rise, like the two that follow.
_STRENGTHS = (1e-2, 1e-4, 1e-6, 1e-8)  # Of the barriers. The last moves no printed digit.
_SPARE = 1e-6  # Another peak has room to spare if it leaves so much: far above that precision.
_PINNED = 1e-7  # The Wald interval shrinks so much only against the edge of the valid means.


@dataclass(frozen=True)
class _Limit:
    fit: GeneralisedModel
    scoring: Scoring
    rise: float
    place: int
    side: int

    def find(self, at_estimates: Step) -> float:
        """Where plain steps meet the edge of the valid means, ever weaker barriers take over."""
        fit, plain = self.fit, self.scoring.problem
        # Plain steps can stall against an edge that a response lies on, and seem to converge.
        may_stall = edges(fit.family) and (fit.boundary or fit.family.distribution.reaches_bounds)
        found = math.nan if may_stall else self._climb([plain], fit.estimates, at_estimates)
        if not (math.isnan(found) and edges(fit.family)):
            return found
        barred = [plain.with_family(Barred.of(fit.family, one * self.rise)) for one in _STRENGTHS]
        start = self.scoring.inside(fit.estimates)
        return self._climb(barred, start, barred[0].step(start))

    def over_peaks(self, limit: float, search: PeakSearch) -> float:
        """Go on from any other peak that lies beyond the limit, or has room to spare at it."""
        fit, place, side, problem = self.fit, self.place, self.side, self.scoring.problem
        highest = fit.deviance + (1 - _SPARE) * self.rise
        for one in (search, *[search.holding(place)] * _MOST_PEAKS):
            if not math.isfinite(limit):
                break
            point = fit.estimates.copy()
            point[place] = limit
            points, deviances = one.peaks(point)
            is_further = (deviances < highest) & (side * points[:, place] >= side * limit)
            if is_further.any():
                point = points[np.where(is_further, deviances, np.inf).argmin()]
                limit = self._climb([problem], point, problem.step(point))
            elif one is not search:
                break
        return limit

    def _climb(self, problems: list[Problem], point: np.ndarray, here: Step) -> float:
        """Solve each problem in turn, from the last one's solution. NaN if the steps fail."""
        fit, place, side, first_margin, found = self.fit, self.place, self.side, 0.0, math.nan
        # Rounding in a large deviance bounds the precision.
        precision = _PRECISION * self.rise + 1e-13 * fit.deviance
        unit, (problem, *later) = unit_rows([place], len(point)).T, problems
        for _ in range(_STEPS):
            if not here.triangle or (solution := self.scoring.solve(here)).rank < fit.rank:
                break
            is_plain = problem is self.scoring.problem
            deviance = here.deviance if is_plain else self.scoring.problem.deviance(point)
            room, direction = (
                fit.deviance + self.rise - deviance,
                solution.times_covariance(unit)[:, 0],
            )
            margin = math.sqrt(self.rise * direction[place])
            first_margin = first_margin or margin
            if room > 0 and side * point[place] > self._horizon(first_margin):
                return side * math.inf
            target, promised = self.scoring.newton(here, solution)
            tilt = side * math.sqrt(max(room + promised, 0) / direction[place])
            step = target + tilt * direction - point
            gain = promised + tilt * (step[place] + target[place] - point[place])
            if room > 0 and margin < _PINNED * first_margin and not is_plain:
                return float(point[place])
            if gain < precision:
                if len(later) < 2:  # Rounding may defeat the weakest barrier.
                    found = float(point[place] + step[place])
                if not later:
                    break
                problem, *later = later
                here = problem.step(point)
                continue
            for _ in range(HALVINGS):
                there = problem.step(point + step)
                if here.deviance - there.deviance + 2 * tilt * step[place] > gain / 2 - precision:
                    break
                if is_plain and not there.triangle and edges(fit.family):
                    return math.nan
                step, gain = step / 2, gain / 2
            point, here = point + step, there
        return found

    def _horizon(self, margin: float) -> float:
        """A limit so far beyond the estimate and its Wald interval is taken to be infinite."""
        is_infinite = self.fit.design.names[self.place] in self.fit.infinite
        return 100 * abs(self.fit.estimates[self.place]) + 1e4 * (1 if is_infinite else margin)


def profile_limits(
    fit: GeneralisedModel, places: list[int], level: float, dispersion: float
) -> np.ndarray:
    if fit.design.absorbed and len(places) > _MOST_PROFILES:
        raise ArgumentError(
            f"Profiling {len(places):,} coefficients would take as long as that many fits. "
            "Choose some with confint(fit, parm=), or use confint_default() for Wald intervals."
        )
    rise = dispersion * scipy.special.ndtri((1 + level) / 2) ** 2
    problem, limits = Problem(fit.source, fit.design, fit.family), np.full((len(places), 2), np.nan)
    if not rise > 0:  # The fit is exact, or has no residual degrees of freedom.
        return limits if rise else fit.estimates_with_na()[places, None].repeat(2, axis=1)
    scoring, problem.aliased = Scoring(problem, fit.limits), fit.solution.aliased
    with problem.threads():
        at_estimates = problem.step(fit.estimates)
        search = PeakSearch.of(problem, fit.estimates, fit.solution, rise)
        for row in np.flatnonzero(np.isin(places, fit.solution.kept)):
            for column, side in enumerate((-1, 1)):
                limit = _Limit(fit, scoring, rise, places[row], side)
                found = limit.find(at_estimates)
                limits[row, column] = limit.over_peaks(found, search) if search else found
    is_lost = np.isnan(limits).any(axis=1) & np.isin(places, fit.solution.kept)
    if lost := [fit.design.names[places[row]] for row in np.flatnonzero(is_lost)]:
        warn(f"The profile of {listing(lost)} could not be followed to its end, so a limit is NA.")
    estimates = fit.estimates[places]  # On the boundary, rounding could leave them outside.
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
    """A summary keeps to its own dispersion, and has no rows for aliased coefficients."""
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
