"""The conditional modes: the random effects that are most likely, given the other parameters."""

import math
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rlike.models.mixed.generalised.columns import RandomColumns
from rlike.models.mixed.generalised.precision import BlockDiagonal, Eliminated, Plan, Precision
from rlike.models.mixed.generalised.response import Response, RowLosses
from rlike.numerics.threads import blas_for

_MAX_STEPS = 100
_MAX_CUTS = 30
_ROUNDING = 1e-9  # A Newton decrement below this that no longer shrinks is only rounding error.


@dataclass(frozen=True, eq=False)
class Problem:
    """The rows of a fit. X's columns are recombined to be uncorrelated and of size 1."""

    response: Response
    fixed: np.ndarray  # X, as [column, row].
    columns: RandomColumns
    plan: Plan | None  # The order of elimination, if there are several grouping factors.
    terms: list[slice]  # The blocks of Λ.
    nodes: int  # nAGQ.

    @cached_property
    def free_entries(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The row, the column and the number of groups of each entry of a triangular Λ."""
        groups = [count for width, count in self.columns.shapes for _ in range(width)]
        rows, columns, counts = np.array(
            [
                (a, b, groups[a])
                for s in self.terms
                for b in range(s.start, s.stop)
                for a in range(b, s.stop)
            ]
        ).T
        return rows, columns, counts

    def threads(self) -> AbstractContextManager[None]:
        """Let BLAS use threads only if the dense corner is wide, since they slow a narrow one."""
        return blas_for(self.columns.size - self.plan.start if self.plan else 1)

    def precision(self, root: np.ndarray, products: np.ndarray) -> Precision:
        """H, from the entries of Z'WZ."""
        entries = self.columns.between(root, products, root) + self.columns.identity
        return Eliminated(self.plan, entries) if self.plan else BlockDiagonal(self.columns, entries)


class Parameters(NamedTuple):
    root: np.ndarray  # Λ.
    spread: float
    fixed: np.ndarray  # β.
    effects: np.ndarray  # u.


class Guess:
    """The penalised loss at some effects u: the rows' loss plus u'u / 2."""

    def __init__(
        self, problem: Problem, parameters: Parameters, rows: RowLosses | None = None
    ) -> None:
        self.problem, self.parameters, columns = problem, parameters, problem.columns
        root, spread, fixed, effects = parameters
        if rows is None:
            eta = columns.z.on_rows(columns.times(root, effects))
            eta += fixed @ problem.fixed
            if (offset := problem.response.observed.offset) is not None:
                eta += offset
            rows = RowLosses(problem.response, eta, spread)
        self.rows, self.group_slopes = rows, columns.z.sums(rows.slopes)
        self.gradient = columns.times(root.T, self.group_slopes) + effects

    def rescaled(self, parameters: Parameters) -> "Guess":
        """The guess at other parameters that give the same η."""
        is_same = parameters.spread == self.parameters.spread
        return Guess(self.problem, parameters, self.rows if is_same else None)

    @property
    def loss(self) -> float:
        effects = self.parameters.effects
        return self.rows.total + float(effects @ effects) / 2

    def weighted(self, weights: np.ndarray) -> "Weighted":
        return Weighted(self.problem, self.parameters.root, weights)

    def moved(self, step: "Step") -> "Guess | None":
        """A guess with a lower loss, at the step or a part of it."""
        root, spread, fixed, effects = self.parameters
        for cuts in range(_MAX_CUTS):
            share = 0.5**cuts
            changed = fixed if step.fixed is None else fixed + share * step.fixed
            trial = Guess(
                self.problem, Parameters(root, spread, changed, effects + share * step.effects)
            )
            if not trial.rows.is_valid:
                continue
            slope = trial.gradient @ step.effects
            if step.fixed is not None:
                slope += self.problem.fixed @ trial.rows.slopes @ step.fixed
            # A step that ends where the loss is nearly level needs no costly check of its value.
            is_level = abs(slope) < step.decrement / 4 or step.decrement < _ROUNDING
            if is_level or trial.loss < self.loss:
                return trial
        return None


class Step(NamedTuple):
    fixed: np.ndarray | None
    effects: np.ndarray
    decrement: float  # Twice the gain that the step promises.


class Weighted:
    """Penalised least squares with some weights on the rows."""

    def __init__(self, problem: Problem, root: np.ndarray, weights: np.ndarray) -> None:
        self.problem, self.root, self.weights = problem, root, weights
        self.products = problem.columns.products.sums(weights)
        self.precision = problem.precision(root, self.products)

    @cached_property
    def _with_fixed(self) -> tuple[np.ndarray, np.ndarray]:
        columns, weighted = self.problem.columns, self.problem.fixed * self.weights
        shared = columns.times(self.root.T, columns.z.sums(weighted))
        absorbed = self.precision.solve(shared)
        return absorbed, weighted @ self.problem.fixed.T - absorbed @ shared.T

    @property
    def fixed_information(self) -> np.ndarray:
        """X'WX, less what the random effects absorb."""
        return self._with_fixed[1]

    def step(self, gradient: np.ndarray, slopes: np.ndarray | None = None) -> Step:
        """Newton's step for the effects. Given the rows' slopes, β moves too."""
        effects = -self.precision.solve(gradient)
        if slopes is None:
            return Step(None, effects, -float(gradient @ effects))
        absorbed, information = self._with_fixed
        by_fixed = self.problem.fixed @ slopes
        # The ridge holds back only coefficients whose rows have lost all weight.
        ridge = np.eye(len(information)) * (1e-14 * information.trace() + 1e-300)
        fixed = np.linalg.solve(information + ridge, absorbed @ gradient - by_fixed)
        effects -= fixed @ absorbed
        return Step(fixed, effects, -float(gradient @ effects + by_fixed @ fixed))


class Mode(NamedTuple):
    guess: Guess
    observed: Weighted  # Weighted by the second derivatives of the rows' losses.


def find_mode(problem: Problem, start: Parameters, tolerance: float) -> Mode | None:
    """Newton's method, until the decrement is below `tolerance`. With nAGQ=0, β moves too."""
    guess: Guess | None = Guess(problem, start)
    previous = math.inf
    for _ in range(_MAX_STEPS):
        if not (guess and guess.rows.is_valid):
            break
        rows = guess.rows
        slopes = None if problem.nodes else rows.slopes
        weighted = guess.weighted(rows.observed)
        step = weighted.step(guess.gradient, slopes)
        if not (step.decrement >= 0 and math.isfinite(weighted.precision.log_determinant)):
            step = guess.weighted(rows.expected).step(guess.gradient, slopes)  # Fisher scoring.
        elif step.decrement < tolerance or previous / 2 < step.decrement < _ROUNDING:
            return Mode(guess, weighted)
        if not math.isfinite(previous := step.decrement):
            break
        guess = guess.moved(step)
    return None
