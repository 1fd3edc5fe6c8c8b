"""Confidence limits by profile likelihood.

A limit is the furthest that a coefficient b[j] can go before the deviance has risen by a quantile
of chi-squared. Each step moves all coefficients, to the limit of the deviance's quadratic model
(Venzon and Moolgavkar 1988). That point also minimises the model less 2 * tilt * b[j], where the
tilt is a Lagrange multiplier. So the step is halved until that tilted deviance falls.

`fits/profile.py` refits at trial values instead. That needs valid coefficients for each value,
which are hard to find near the edge of the valid means, and it takes four times as many passes.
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
from rlike.models.glm.barrier import WithBarrier, edges
from rlike.models.glm.irls import HALVINGS
from rlike.models.glm.model import GeneralisedModel
from rlike.models.glm.peaks import PeakSearch
from rlike.models.glm.problem import FINEST_TOLERANCE, Problem, WorkingProblem
from rlike.models.glm.restarts import equal_means
from rlike.models.glm.summary import GeneralisedSummary
from rlike.results.tables import Table, Vector
from rlike.stats.describe.data_frames import data_frame

_STEPS = 200  # A limit takes about five. Only one that cannot be followed takes all.
_MOST_PEAKS = 10  # To go on from, for one limit.
_MOST_PROFILES = 1000  # With an absorbed factor. Each takes about as long as a fit does.
_PINNED = 1e-7  # The Wald margin shrinks so much only against the edge of the valid means.
# These are shares of the rise in deviance that marks a limit.
_PRECISION = 1e-10
_STRENGTHS = (1e-2, 1e-4, 1e-6, 1e-8)  # Of the barriers. The last moves no printed digit.
_SPARE = 1e-6  # Another peak leads further only if it stays so far below that rise.


@dataclass(frozen=True)
class _Limit:
    fit: GeneralisedModel
    problem: Problem
    rise: float
    place: int
    side: int  # -1 for the lower limit, and 1 for the upper.

    def find(self, at_estimates: WorkingProblem) -> float:
        """Where plain steps meet the edge of the valid means, ever weaker barriers take over."""
        fit, plain, family = self.fit, self.problem, self.fit.family
        # Plain steps can stall against an edge that a response lies on, and seem to converge.
        may_stall = edges(family) and (fit.boundary or family.distribution.reaches_bounds)
        found = math.nan if may_stall else self._follow([plain], fit.estimates, at_estimates)
        if not (math.isnan(found) and edges(family)):
            return found
        barred = [plain.changed(family=WithBarrier.of(family, s * self.rise)) for s in _STRENGTHS]
        valid = (one for one in equal_means(plain) if math.isfinite(plain.deviance(one)))
        start = next(valid, fit.estimates)
        return self._follow(barred, start, barred[0].linearise(start))

    def over_peaks(self, limit: float, search: PeakSearch) -> float:
        """Go on from any other peak that lies beyond the limit, or has room to spare at it."""
        fit, place, side, problem = self.fit, self.place, self.side, self.problem
        highest = fit.deviance + (1 - _SPARE) * self.rise
        for one in (search, *[search.holding(place)] * _MOST_PEAKS):
            if not math.isfinite(limit):
                break
            beta = fit.estimates.copy()
            beta[place] = limit
            betas, deviances = one.peaks(beta)
            is_further = (deviances < highest) & (side * betas[:, place] >= side * limit)
            if is_further.any():
                beta = betas[np.where(is_further, deviances, np.inf).argmin()]
                limit = self._follow([problem], beta, problem.linearise(beta))
            elif one is not search:
                break
        return limit

    def _follow(self, problems: list[Problem], beta: np.ndarray, working: WorkingProblem) -> float:
        """Find the limit of each problem in turn, from that of the last. NaN if the steps fail."""
        fit, place, side, first_margin, found = self.fit, self.place, self.side, 0.0, math.nan
        precision = _PRECISION * self.rise + FINEST_TOLERANCE * fit.deviance
        unit, (problem, *later) = unit_rows([place], len(beta)).T, problems
        for _ in range(_STEPS):
            if not working.triangle or (solution := problem.solve(working)).rank < fit.rank:
                break
            is_plain = problem is self.problem
            deviance = working.deviance if is_plain else self.problem.deviance(beta)
            room = fit.deviance + self.rise - deviance  # How far the deviance may still rise.
            covariances = solution.times_covariance(unit)[:, 0]
            margin = math.sqrt(self.rise * covariances[place])
            first_margin = first_margin or margin
            horizon = self._horizon(first_margin)
            if room > 0 and side * beta[place] > horizon:
                return side * math.inf
            if room > 0 and margin < _PINNED * first_margin and not is_plain:
                return float(beta[place])

            # The IRLS step, and from there along the covariances until the room is used up.
            irls_step, fall = solution.estimates - beta, working.expected_fall(solution)
            tilt = side * math.sqrt(max(room + fall, 0) / covariances[place])
            step = irls_step + tilt * covariances
            tilted_fall = fall + tilt * (step[place] + irls_step[place])
            if tilted_fall < precision:
                if len(later) < 2:  # Rounding may defeat the weakest barrier.
                    found = float(beta[place] + step[place])
                if not later:
                    break
                problem, *later = later
                working = problem.linearise(beta)
                continue
            # Where the profile is flat, the step is longer than any halving could mend.
            share = 2 * horizon / max(abs(step[place]), 2 * horizon)
            step, tilted_fall = share * step, share * tilted_fall
            for _ in range(HALVINGS):
                trial = problem.linearise(beta + step)
                gained = working.deviance - trial.deviance + 2 * tilt * step[place]
                if gained > tilted_fall / 2 - precision:
                    break
                if is_plain and not trial.triangle and edges(fit.family):
                    return math.nan
                step, tilted_fall = step / 2, tilted_fall / 2
            beta, working = beta + step, trial
        return found

    def _horizon(self, margin: float) -> float:
        """A limit so far beyond the estimate and its Wald margin is taken to be infinite."""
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
    problem, limits = fit.problem(), np.full((len(places), 2), np.nan)
    if not rise > 0:  # The fit is exact, or has no residual degrees of freedom.
        return limits if rise else fit.estimates_with_na()[places, None].repeat(2, axis=1)
    problem.aliasing, is_kept = fit.solution, np.isin(places, fit.solution.kept)
    with problem.threads():
        at_estimates = problem.linearise(fit.estimates)
        search = PeakSearch.of(problem, fit.irls, rise)
        for row in np.flatnonzero(is_kept):
            for column, side in enumerate((-1, 1)):
                limit = _Limit(fit, problem, rise, places[row], side)
                found = limit.find(at_estimates)
                limits[row, column] = limit.over_peaks(found, search) if search else found
    is_lost = np.isnan(limits).any(axis=1) & is_kept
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
