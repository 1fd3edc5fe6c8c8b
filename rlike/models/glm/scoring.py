"""Fisher scoring.

The first attempt takes R's steps from R's start, and so gives R's digits and count of iterations.
If that finds no valid point, or wanders, a second starts from equal means and halves each step
until the deviance falls. If that stalls at the edge of the valid means, a barrier takes over.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.reweighting import Newton
from rlike.engine.least_squares.solve import TOLERANCE, Solution
from rlike.errors import DataError
from rlike.models.glm.barrier import Barred, edges
from rlike.models.glm.passes import Closing, Point, Problem, Step
from rlike.models.glm.peaks import PeakSearch

_RANK = 1e-3  # Times epsilon, R's tolerance for rank.
_FINEST = 1e-13  # Below this, rounding could pass for rank.
_STALLED = 1000  # A step that promises so many times what convergence allows has not converged.
_WEAKENING = 10  # Of the barrier in each round, which leaves the next fit a few steps away.
HALVINGS = 50  # After these, a step is lost in rounding.
# Their deviance levels off far from the data, and R's first step can land there: see test_peaks.py.
_LEVELLING_OFF = {("gaussian", "inverse"), ("inverse.gaussian", "log")}
_PATIENCE = 8  # Short steps gain less, so the second attempt may take this many times `maxit`.


class Control(NamedTuple):
    epsilon: float = 1e-8
    maxit: int = 25
    trace: bool = False

    def slack(self, deviance: float) -> float:
        """A change in the deviance below this is convergence: see ?glm.control."""
        return self.epsilon * (abs(deviance) + 0.1)


class Path(NamedTuple):
    """Where the steps ended. As in R, the solution is that of the last step, from `previous`."""

    estimates: np.ndarray
    previous: Point
    solution: Solution
    closing: Closing
    deviances: list[float]  # After each step.
    converged: bool
    boundary: bool  # Whether the last step was cut short to keep the means in range.
    overshot: bool = False  # Whether it gained under half of what it promised.

    @property
    def deviance(self) -> float:
        return self.closing.deviance


@dataclass(frozen=True)
class Scoring:
    problem: Problem
    control: Control
    in_full: bool = False  # Or else a path's closing has only the deviance.

    @property
    def tolerance(self) -> float:
        """For rank. The triangle of a large factor cannot tell it as finely as R asks."""
        asked = min(TOLERANCE, max(_RANK * self.control.epsilon, _FINEST))
        return TOLERANCE if self.problem.design.absorbed else asked

    def close(self, point: np.ndarray, previous: Point) -> Closing:
        problem = self.problem
        return problem.close(point, previous) if self.in_full else Closing(problem.deviance(point))

    def solve(self, step: Step) -> Solution:
        assert step.triangle
        problem, solution = self.problem, step.triangle.solve(self.tolerance)
        if problem.aliased is None or problem.design.absorbed:
            return solution
        if solution.aliased.tobytes() == problem.aliased.tobytes():
            return solution
        # Only rounding changes the rank, once some rows vastly outweigh others.
        tolerances: Any = np.zeros(problem.design.width)
        tolerances[problem.aliased] = 2  # Nothing leaves more of a column than its whole norm.
        return replace(step.triangle.solve(tolerances), tolerance=self.tolerance)

    def newton(self, step: Step, solution: Solution | None = None) -> Newton:
        """Where a full step leads, and the fall in deviance that its quadratic model promises."""
        if step.newton and self.problem.aliased is not None and not self.problem.aliased.size:
            return step.newton
        solution = solution or self.solve(step)
        return Newton(solution.estimates, step.squares - float(solution.rss[0]))

    def fit(self, start: Point = None) -> Path:
        """The highest peak that is found, or the one to which a `start` leads."""
        path = self._from(start)
        if start is not None or not path.converged:
            return path
        family, other = self.problem.family, None
        lower = path.deviance - _STALLED * self.control.slack(path.deviance)
        if (family.family, family.link) in _LEVELLING_OFF:
            other = self.descend(self._starts(None)[0])
        elif search := PeakSearch.of(self.problem, path.estimates, path.solution):
            points, deviances = search.peaks(path.estimates)
            other = self.descend(points[deviances.argmin()]) if deviances.min() < lower else None
        return other if other and other.deviance < lower else path

    def _from(self, start: Point) -> Path:
        with self.problem.threads():
            first = self.iterate(start, careful=False)
            if first and self._is_sound(first):
                return first
            for point in self._starts(start):
                if second := self.descend(point):
                    slack = self.control.slack(second.deviance)
                    is_worse = first and first.deviance + slack < second.deviance
                    return first if first and is_worse else second
        if first:
            return first
        family = self.problem.family
        raise DataError(
            f"No coefficients were found that give valid means for {family.family} with the "
            f"{family.link} link. Add an intercept, choose another link, or pass start=."
        )

    def descend(self, point: np.ndarray) -> Path | None:
        """The least deviance, by steps that never raise it. None if the point is not valid."""
        patient = replace(self, control=self.control._replace(maxit=_PATIENCE * self.control.maxit))
        path = patient.iterate(point, careful=True)
        if path and (path.boundary or not path.converged) and edges(self.problem.family):
            inside = patient._from_inside(point, path.deviance)
            if inside and inside.deviance < path.deviance + self.control.slack(path.deviance):
                return inside
        return path

    def _from_inside(self, point: np.ndarray, deviance: float) -> Path | None:
        """Follow the fits under ever weaker barriers, and end with one plain step."""
        problem, weakest = self.problem, self.control.slack(deviance)
        strength = max(
            (deviance + 0.1) / problem.source.census.rows / _WEAKENING, _WEAKENING * weakest
        )
        control = self.control._replace(epsilon=max(self.control.epsilon / 100, _FINEST))
        deviances = []
        while True:
            barred = problem.with_family(Barred.of(problem.family, strength))
            if not (path := Scoring(barred, control).iterate(point, careful=True)):
                return None
            point = path.estimates
            deviances.append(problem.deviance(point))
            if strength <= weakest:
                break
            strength /= _WEAKENING
        # Each row on the edge keeps the deviance twice the strength above its least.
        boundary = deviances[-2] - deviances[-1] > _WEAKENING * strength
        last = replace(self, control=self.control._replace(maxit=1)).iterate(point, careful=True)
        return last and last._replace(
            deviances=deviances + last.deviances, converged=path.converged, boundary=boundary
        )

    def _is_sound(self, path: Path) -> bool:
        """Whether it ended on its lowest deviance; and converged, or else was well on its way."""
        slack, deviances = self.control.slack(path.deviance), path.deviances
        if path.converged:
            return not path.boundary and deviances[-1] <= min(deviances) + 10 * slack
        if len(deviances) >= Control().maxit and edges(self.problem.family):
            return False  # Most likely it is creeping up to an edge.
        return not (path.boundary or path.overshot) and deviances == sorted(deviances, reverse=True)

    def iterate(self, point: Point, *, careful: bool) -> Path | None:
        """None if there is no valid point to step from."""
        here, deviances = self.problem.step(point), list[float]()
        if not here.triangle:
            return None
        if self.problem.aliased is None and (point is None or careful):  # Not a user's start.
            self.problem.aliased = self.solve(here).aliased
        while True:
            target, promised = self.newton(here)
            if point is not None and abs(promised) < self.control.slack(here.deviance):
                closing = self.close(target, point)  # Most likely no triangle is needed there.
                if self._has_settled(here.deviance, closing.deviance):
                    deviances.append(closing.deviance)
                    return Path(target, point, self.solve(here), closing, deviances, True, False)
            if not (move := self._move(point, here, target, promised if careful else None)):
                return None
            target, there, boundary = move
            deviances.append(there.deviance)
            converged = self._has_settled(here.deviance, there.deviance)
            if converged or len(deviances) >= self.control.maxit:
                overshot = point is not None and here.deviance - there.deviance < promised / 2
                if overshot and promised > _STALLED * self.control.slack(there.deviance):
                    converged = False
                solution, closing = self.solve(here), self.close(target, point)
                return Path(
                    target, point, solution, closing, deviances, converged, boundary, overshot
                )
            point, here = target, there

    def _has_settled(self, before: float, after: float) -> bool:
        return math.isfinite(after) and abs(after - before) < self.control.slack(after)

    def _move(
        self, point: Point, here: Step, target: np.ndarray, promised: float | None
    ) -> tuple[np.ndarray, Step, bool] | None:
        """Halve a step until it is valid, and gains half of what it promised, if that is given."""
        was_invalid = False
        for halvings in range(HALVINGS):
            there = self.problem.step(target)
            if there.triangle:
                share = 0.5 ** (halvings + 1)
                if promised is None or there.deviance <= here.deviance - share * promised:
                    return target, there, was_invalid
            elif point is None:
                return None
            was_invalid |= not there.triangle
            target = (target + point) / 2
        return None if point is None else (point, here, was_invalid)

    def inside(self, point: np.ndarray) -> np.ndarray:
        """A point well within the valid means if one is known, or else the one given."""
        return next(one for one in self._starts(point) if self.problem.step(one).triangle)

    def _starts(self, given: Point) -> list[np.ndarray]:
        """Points whose means are about equal, on either side of the offset."""
        problem = self.problem
        family, tally = problem.family, problem.tally
        mean = tally.response / tally.weight
        if family.distribution.reaches_bounds:
            mean = (tally.response + 0.5) / (tally.weight + 1)
        with np.errstate(all="ignore"):
            level = float(family.link_record.function(np.asarray(mean)))
        estimates = (
            problem.source.triangle_on(problem.design, _ones).solve(self.tolerance).estimates
        )
        ends = np.concatenate(problem.source.collect(_offset_range))
        points = [estimates * (level - end) for end in (ends.mean(), ends.max(), ends.min())]
        return points if given is None else [*points, given]


def _ones(matrix: DesignMatrix) -> tuple[np.ndarray, None]:
    """A response whose fit is the intercept, or its nearest stand-in."""
    return np.ones((1, len(matrix))), None


def _offset_range(matrix: DesignMatrix) -> list[float]:
    if not len(matrix):
        return []
    offset = matrix.frame.offset
    return [0.0] if offset is None else [offset.min(), offset.max()]
