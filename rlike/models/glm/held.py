"""Refits with one coefficient held fixed, from which its profile is made.

Each refit starts from the nearest earlier one, moved as it would be if the deviance were quadratic.
Near the edge of the valid means such a start may fail, and ever weaker barriers then lead to the
fit. The "rise" is how far the deviance lies above that of the full fit.
"""

import math
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from rlike.after.coefficients.chosen_covariance import unit_rows
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.solve import Solution
from rlike.fits.newton import Quadratic, descend
from rlike.models.glm.barrier import WithBarrier, edges
from rlike.models.glm.model import GeneralisedModel
from rlike.models.glm.problem import FINEST_TOLERANCE, Problem
from rlike.models.glm.restarts import equal_means

_FEW_STEPS, _MOST_STEPS = 8, 200  # From a good start, a refit takes at most three steps.
# A leg is one refit on the way to a value. Towards an edge, each halves the distance that is left.
_MOST_LEGS = 100
_MOST_FAILURES = 10  # Each failed refit costs hundreds of passes over the rows.
# A start may add to the deviance this many times the larger of the rise so far and the rise sought.
_STEEP = 10
_PINNED = 1e-9  # A leg this short, as a share of the Wald margin, has met an edge.
_ROUGH = 1e-3  # A refit's rise may be wrong by this share of its distance from the rise sought.
# These two are shares of the rise that is sought.
_PRECISION = 1e-10
_STRENGTHS = (1e-2, 1e-4, 1e-6, 1e-8)  # Barrier strengths. The last changes no printed digit.


class _Step(NamedTuple):
    changes: np.ndarray
    fall: float  # How far the deviance would fall, if it were quadratic.
    slopes: np.ndarray  # How each coefficient's best value changes with the held one.
    variance: float  # The held coefficient's variance, for a dispersion of 1.


class _Held(Quadratic):
    """The deviance near some coefficients, as an iteration of IRLS sees it."""

    def __init__(self, problem: Problem, place: int, beta: np.ndarray, rounding: float) -> None:
        self.problem, self.place, self.beta, self.rounding = problem, place, beta, rounding
        self.working = problem.linearise(beta)
        self.loss = self.working.deviance

    @cached_property
    def step(self) -> _Step:
        """The IRLS step, corrected along the covariances so that the held value stays fixed."""
        solution, place = self.problem.solve(self.working), self.place
        covariances = _covariances(solution, place)
        free, slopes = solution.estimates - self.beta, covariances / covariances[place]
        fall = self.working.expected_fall(solution) - free[place] ** 2 / covariances[place]
        return _Step(free - free[place] * slopes, fall, slopes, covariances[place])

    @property
    def is_finite(self) -> bool:
        return math.isfinite(self.loss) and math.isfinite(self.step.fall)

    def moved(self, share: float) -> Self:
        beta = self.beta + share * self.step.changes
        return type(self)(self.problem, self.place, beta, self.rounding)

    def highest_loss(self, share: float) -> float:
        """A step must gain half of its predicted fall, or the search could oscillate."""
        return self.loss - share * self.step.fall / 2 + self.rounding


class _Refit(NamedTuple):
    beta: np.ndarray
    slopes: np.ndarray
    variance: float
    loss: float  # The deviance, with any barrier.
    rise: float  # The rise of the deviance, without the barrier.


class HeldFits:
    """Refits that begin at `start`, and are most exact where the rise is about `sought`."""

    def __init__(
        self, fit: GeneralisedModel, problem: Problem, place: int, sought: float, start: np.ndarray
    ) -> None:
        self.fit, self.plain, self.place, self.sought = fit, problem, place, sought
        self.rounding = _PRECISION * sought + FINEST_TOLERANCE * fit.deviance
        self.origin, self.failures = start[place], 0
        self._bounds = [-math.inf, math.inf]  # The held value's range, once an edge has been met.
        strengths = _STRENGTHS if edges(family := fit.family) else ()
        self.problems = [
            problem.changed(family=WithBarrier.of(family, one * sought)) for one in strengths
        ]
        # Plain steps can stall against an edge that a response lies on, and seem to converge.
        if not (strengths and (fit.boundary or family.distribution.reaches_bounds)):
            self.problems.append(problem)
        self.refits: dict[Problem, list[_Refit]] = {one: [] for one in self.problems}
        covariances = _covariances(fit.solution, place)
        variance, size = covariances[place], abs(fit.estimates[place])
        first = _Refit(start, covariances / variance, variance, fit.deviance, 0)
        self.refits[self.problems[-1]].append(first)
        if fit.boundary and (inside := self._off_the_edge(self.problems[0])):
            variance = inside.variance  # On the edge, standard errors shrink to nothing.
        # `margin` is about how far away a limit is. A limit beyond `horizon` counts as infinite.
        self.margin = unit = math.sqrt(sought * variance)
        if fit.design.names[place] in fit.infinite:  # Its standard error means nothing.
            unit = 1 / max(fit.source.collect(partial(_largest_entry, place)))
            self.margin = min(self.margin, max(size / 4, unit))
        self.horizon = 100 * size + 1e4 * unit

    @np.errstate(all="ignore")
    def rise(self, value: float) -> float:
        """The rise of the deviance with the coefficient held at `value`, or NaN if the refit fails.

        For a value far beyond the limit, or beyond an edge, it is the rise at a nearer value.
        """
        if self.failures == _MOST_FAILURES:
            return math.nan
        found = self._at(self.problems, self.within_bounds(value))
        self.failures += not found
        return found.rise if found else math.nan

    def within_bounds(self, value: float) -> float:
        return float(np.clip(value, self._bounds[0], self._bounds[1]))

    def _at(self, problems: list[Problem], value: float) -> _Refit | None:
        """The fit of the last problem. The earlier ones have stronger barriers."""
        *stronger, problem = problems
        if not stronger:
            return self._walk(problem, value)
        nearest = self._nearest(problem, value)
        start = nearest and self._start(problem, nearest, value)
        if start and (found := self._refit(start, _FEW_STEPS)):
            return found
        if not (inside := self._at(stronger, value)):
            return None
        found = self._refit(self._held(problem, inside.beta), _MOST_STEPS)
        # Rounding may defeat the weakest barrier, and then the one before it serves.
        return found or (inside if len(stronger) > 2 else None)

    def _walk(self, problem: Problem, value: float) -> _Refit | None:
        """Refit at values on the way to `value`, as many as it takes to give each a good start."""
        here = self._nearest(problem, value) or self._off_the_edge(problem)
        for leg in range(_MOST_LEGS):
            if not here or here.beta[self.place] == value:
                return here
            is_outwards = abs(value - self.origin) > abs(here.beta[self.place] - self.origin)
            if leg and is_outwards and here.rise > self.refits[problem][0].rise + 4 * self.sought:
                return here  # The limit has been passed by far, so there is no need to go on.
            reached, goal = here.beta[self.place], value
            while not (start := self._start(problem, here, goal)):
                goal = (reached + goal) / 2
                if abs(goal - reached) <= _PINNED * max(self.margin, abs(reached)):
                    if not edges(problem.family):
                        return None
                    self._bounds[int(value > reached)] = reached
                    return here
            here = self._refit(start, _MOST_STEPS)
        return None

    def _off_the_edge(self, problem: Problem) -> _Refit | None:
        """A first fit under the strongest barrier, started part of the way to equal means."""
        beta, plain = self.fit.estimates, self.plain
        valid = (one for one in equal_means(plain) if math.isfinite(plain.deviance(one)))
        # At infinite estimates, separated rows have too little weight, so go the whole way.
        share = 1 if self.fit.infinite else 0.01
        start = self._held(problem, beta + share * (next(valid, beta) - beta))
        return self._refit(start, _MOST_STEPS)

    def _nearest(self, problem: Problem, value: float) -> _Refit | None:
        return min(
            self.refits[problem], key=lambda one: abs(one.beta[self.place] - value), default=None
        )

    def _held(self, problem: Problem, beta: np.ndarray) -> _Held:
        return _Held(problem, self.place, beta, self.rounding)

    def _start(self, problem: Problem, known: _Refit, value: float) -> _Held | None:
        """A start at `value`. None if its means are invalid, or so wrong that IRLS may get lost."""
        beta = known.beta + (value - known.beta[self.place]) * known.slopes
        beta[self.place] = value
        start = self._held(problem, beta)
        return start if start.loss - known.loss < _STEEP * max(known.rise, self.sought) else None

    def _refit(self, start: _Held, most_steps: int) -> _Refit | None:
        problem, least = start.problem, self.fit.deviance

        def is_done(_: _Held | None, here: _Held) -> bool:
            if isinstance(problem.family, WithBarrier):
                # A row that is too near the edge gives a predicted fall of about the barrier's
                # strength, so the fall must be well below that.
                enough = problem.family.strength / 10
            else:
                enough = _ROUGH * abs(here.loss - here.step.fall - least - self.sought)
            return here.step.fall < max(enough, self.rounding)

        if not start.is_finite:
            return None
        end, steps, has_converged = descend(start, is_done, most_steps)
        if not has_converged:
            return None
        if problem is self.plain:  # The last step is so short that it needs no check.
            beta, deviance = end.beta + end.step.changes, end.loss - end.step.fall
        else:
            beta, deviance = end.beta, self.plain.deviance(end.beta)
        found = _Refit(beta, *end.step[2:], end.loss, deviance - least)
        # A fit far beyond the limit, or after a long search, may be on another peak, so later
        # refits should not start from it.
        is_guide = found.rise < self.sought * (2 if steps <= _FEW_STEPS else 1)
        if is_guide or problem is not self.problems[-1]:
            self.refits[problem].append(found)
        return found


def _covariances(solution: Solution, place: int) -> np.ndarray:
    return solution.times_covariance(unit_rows([place], len(solution.norms)).T)[:, 0]


def _largest_entry(place: int, matrix: DesignMatrix) -> float:
    """The largest absolute value in one column of X."""
    return float(np.abs(matrix.times(unit_rows([place], matrix.design.width)[0])).max(initial=0))
