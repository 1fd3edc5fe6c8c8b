"""Confidence limits by profile likelihood.

A limit is where the least deviance, with one coefficient held, has risen by a quantile of
chi-squared. Steps that move all coefficients at once usually find it in a few passes (Venzon and
Moolgavkar 1988). Where they fail, a walk of whole fits brackets it.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from rlike.dispatch import method, require
from rlike.errors import check_level
from rlike.fits.capabilities import Estimates
from rlike.generics import tidy
from rlike.inference.wald import Parm, chosen_places, confint, interval_table, wald_interval
from rlike.models.glm.model import GeneralisedModel
from rlike.models.glm.passes import Problem
from rlike.models.glm.scoring import Control, Path, Scoring, covariances
from rlike.results.tables import Table, Vector

_JOINT_STEPS = 25
_PRECISION = 1e-8  # Of a limit, in standard errors.
_STRIDES = 200
_LEVEL_STRIDES = 3  # If the deviance stays level while so many strides double, it never rises.
_IN_SIGHT = 3  # Further beyond the limit, a link may be too flat to steer a fit.
_TIGHT = Control(epsilon=1e-11, maxit=6)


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
            return self._walked(side, min(reach, abs(self.fit.estimates[self.place]) / 2 + 1))
        wald = self.fit.estimates + side * reach * direction / direction[self.place]
        found = self._joint(side, wald, _PRECISION * reach)
        return self._walked(side, reach) if found is None else found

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

    def _held(self, start: np.ndarray) -> Path | None:
        """The best fit in which the coefficient keeps its value in `start`, if that is valid."""
        held = self.place, start[self.place]
        return replace(self.scoring, held=held).descend(start)

    def _excess(self, deviance: float) -> float:
        """On the scale of z, on which the profile is nearly straight."""
        return math.sqrt(max(deviance - self.fit.deviance, 0) / self.rise) - 1

    def _walked(self, side: int, reach: float) -> float:
        """Each fit starts from the one before, in strides that keep its first deviance in sight."""
        inner, stride, level_strides = self.fit.outcome.path, side * reach, 0
        for _ in range(_STRIDES):
            direction = covariances(inner.solution, self.place)
            if level_strides == _LEVEL_STRIDES:
                return side * math.inf
            if not direction[self.place]:
                break
            start = inner.estimates + stride * direction / direction[self.place]
            is_near = self._excess(self.scoring.problem.deviance(start).deviance) < _IN_SIGHT
            if not (is_near and (outer := self._held(start))):
                if abs(stride := stride / 2) < _PRECISION * reach:
                    return float(inner.estimates[self.place])  # No valid means lie beyond.
                continue
            if outer.solution.rank < self.fit.rank:  # Weights have vanished, or else exploded.
                return math.nan if self.fit.boundary or outer.boundary else side * math.inf
            if self._excess(outer.closing.deviance) > 0:
                return self._between(inner, outer)
            is_level = outer.closing.deviance - inner.closing.deviance < _PRECISION * self.rise
            level_strides = level_strides + 1 if is_level and abs(stride) >= reach else 0
            inner, stride = outer, 2 * stride
        return math.nan

    def _between(self, inner: Path, outer: Path) -> float:
        gap = outer.estimates - inner.estimates

        def excess(share: float) -> float:
            path = {0: inner, 1: outer}.get(share) or self._held(inner.estimates + share * gap)  # type: ignore[call-overload]
            return self._excess(path.closing.deviance) if path else 1

        share = scipy.optimize.brentq(excess, 0, 1, xtol=_PRECISION)
        is_root = abs(excess(share)) < 1e-4  # Or else a jump, where fits began to fail.
        return float(inner.estimates[self.place] + share * gap[self.place]) if is_root else math.nan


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
    wt -6.839293 -1.208647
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
