"""Confidence limits by profile likelihood.

A limit is where the least deviance, with one coefficient held, has risen by a quantile of
chi-squared. Steps that move all coefficients at once usually find it in a few passes (Venzon and
Moolgavkar 1988). Where they fail, it is bracketed by whole fits.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from rlike.dispatch import method, require
from rlike.errors import DataError, check_level
from rlike.fits.capabilities import Estimates
from rlike.generics import tidy
from rlike.inference.wald import Parm, chosen_places, confint, interval_table, wald_interval
from rlike.models.glm.model import GeneralisedModel
from rlike.models.glm.passes import Problem
from rlike.models.glm.scoring import Control, Scoring, covariances
from rlike.results.tables import Table, Vector

_JOINT_STEPS = 12
_PRECISION = 1e-9  # Of a limit, in standard errors.
_DOUBLINGS = 12  # If the deviance has not risen enough by then, it never will.
_TIGHT = Control(epsilon=1e-13, maxit=50)


@dataclass(frozen=True)
class _Profile:
    fit: GeneralisedModel
    scoring: Scoring
    place: int
    rise: float

    def limit(self, side: int) -> float:
        direction = covariances(self.fit.solution, self.place)
        reach = math.sqrt(self.rise * direction[self.place])  # Of the Wald interval.
        if not reach > 0:
            return float(self.fit.estimates[self.place] + reach)
        if self.fit.design.names[self.place] in self.fit.infinite:
            return self._bracketed(side, min(reach, abs(self.fit.estimates[self.place]) / 2 + 1))
        wald = self.fit.estimates + side * reach * direction / direction[self.place]
        found = self._joint(side, wald, _PRECISION * reach)
        return self._bracketed(side, reach) if found is None else found

    def _joint(self, side: int, point: np.ndarray, precision: float) -> float | None:
        """Each step goes to the limit of the deviance's quadratic model."""
        for _ in range(_JOINT_STEPS):
            if not (step := self.scoring.problem.step(point)).triangle:
                break
            solution = self.scoring.solve(step)
            target, promised = self.scoring.target(step, solution)
            direction = covariances(solution, self.place)
            room = self.fit.deviance + self.rise - (step.deviance - promised)
            if room <= 0 or not direction[self.place]:
                break
            before, point = (
                point,
                target + side * math.sqrt(room / direction[self.place]) * direction,
            )
            # Rounding in a large deviance bounds the precision.
            noise = 1e-6 * step.deviance / self.rise
            if abs(point[self.place] - before[self.place]) < precision * (1 + noise):
                return float(point[self.place])
        return None

    def _excess(self, value: float) -> float:
        """On the scale of z, on which the profile is nearly straight."""
        try:
            least = replace(self.scoring, held=(self.place, value)).fit().closing.deviance
        except DataError:  # No valid means have this value.
            least = math.inf
        return min(math.sqrt(max(least - self.fit.deviance, 0) / self.rise), 10) - 1

    def _bracketed(self, side: int, reach: float) -> float:
        inner = estimate = float(self.fit.estimates[self.place])
        for doubling in range(_DOUBLINGS):
            outer = estimate + side * reach * 2**doubling
            if self._excess(outer) > 0:
                return float(
                    scipy.optimize.brentq(
                        lambda value: -1 if value == estimate else self._excess(value),
                        inner,
                        outer,
                        xtol=_PRECISION * reach,
                    )
                )
            inner = outer
        return side * math.inf


def profile_limits(fit: GeneralisedModel, places: list[int], level: float) -> np.ndarray:
    rise = fit.dispersion * scipy.special.ndtri((1 + level) / 2) ** 2
    problem, limits = Problem(fit.source, fit.design, fit.family), np.full((len(places), 2), np.nan)
    scoring = Scoring(problem, _TIGHT, problem.deviance, fit.solution.tolerance)
    with problem.threads():
        for row in np.flatnonzero(np.isin(places, fit.solution.kept)):
            profile = _Profile(fit, scoring, places[row], rise)
            limits[row] = profile.limit(-1), profile.limit(1)
    return limits


@method(confint, GeneralisedModel)
def _confint(fit: GeneralisedModel, parm: Parm = None, level: float = 0.95) -> Table | Vector:
    check_level("level", level)
    places = chosen_places(parm, fit.design.names)
    names = [fit.design.names[place] for place in places]
    table = interval_table(profile_limits(fit, places, level), names, level)
    return Vector(table.to_numpy()[0], table.columns) if len(places) == 1 else table


def confint_default(object: Estimates, parm: Parm = None, level: float = 0.95) -> Table:
    """Wald intervals: each estimate, plus and minus a normal quantile times its standard error.

    >>> confint_default(glm("am ~ wt", binomial, mtcars), "wt")
           2.5 %    97.5 %
    wt -6.839294 -1.208645
    """
    fit = require(object, Estimates, "confint_default")
    check_level("level", level)
    kept, places = fit.estimates[fit.solution.kept], chosen_places(parm, fit.design.names)
    bounds = wald_interval(kept, fit.standard_errors, math.inf, level).T
    names = [fit.design.names[place] for place in places]
    return interval_table(fit.solution.with_aliased(bounds, np.nan)[places], names, level)


@method(tidy, GeneralisedModel)
def _tidy(
    fit: GeneralisedModel,
    conf_int: bool = False,
    conf_level: float = 0.95,
    exponentiate: bool = False,
) -> pd.DataFrame:
    check_level("conf_level", conf_level)
    table: Any = tidy.methods.dispatch(Estimates)(fit, exponentiate=exponentiate)  # type: ignore[attr-defined]
    if conf_int:
        limits = profile_limits(fit, list(range(fit.design.width)), conf_level)
        with np.errstate(over="ignore"):
            table[["conf.low", "conf.high"]] = np.exp(limits) if exponentiate else limits
    return table
