"""Iteratively reweighted least squares (McCullagh and Nelder 1989, section 2.5).

With eta = X b + offset and mu = linkinv(eta), each iteration regresses the working response

    z = X b + (y - mu) / mu'(eta)    on X, with the weights    w = prior * mu'(eta)^2 / V(mu),

until the deviance stops changing. From R's start these are R's steps, so the digits and the
number of iterations are R's too.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rlike.models.glm.irls_fit import IrlsFit
from rlike.models.glm.problem import Coefficients, Problem, WorkingProblem

HALVINGS = 50  # A step that is halved this many times is lost in rounding.
SIZEABLE = 1000  # A fall in the deviance of so many times the tolerance is no rounding error.


def irls(problem: Problem, start: Coefficients = None, *, monotone: bool = False) -> IrlsFit | None:
    """The fit from `start`, or None if there are no valid means to step from.

    As in R, a step is halved if it takes a mean out of range. If `monotone`, it is also halved
    until the deviance falls.
    """
    beta, working, deviances = start, problem.linearise(start), list[float]()
    if not working.triangle:
        return None
    result = partial(IrlsFit, problem.family, problem.design, problem.sums)
    while True:
        solution = problem.solve(working)
        if problem.aliasing is None and (start is None or monotone):  # A user's start may be wild.
            problem.aliasing = solution
        proposal, expected_fall = solution.estimates, working.expected_fall(solution)

        # The last iteration needs only sums, which cost far less than a new working problem.
        if beta is not None and abs(expected_fall) < problem.tolerance(working.deviance):
            sums = problem.final_sums(proposal, beta)
            if _has_converged(problem, working.deviance, sums.deviance):
                deviances.append(sums.deviance)
                return result(proposal, beta, solution, sums, deviances)

        step = _halved(problem, beta, working, proposal, expected_fall if monotone else None)
        if step is None:
            return None
        deviances.append(step.working.deviance)
        converged = _has_converged(problem, working.deviance, step.working.deviance)
        if converged or len(deviances) >= problem.control.maxit:
            break
        beta, working = step.beta, step.working

    # The deviance also stops changing where steps fail, as when all means are stuck at 0 or 1.
    overshot = beta is not None and working.deviance - deviances[-1] < expected_fall / 2
    stalled = overshot and expected_fall > SIZEABLE * problem.tolerance(deviances[-1])
    fit = result(step.beta, beta, solution, problem.final_sums(step.beta, beta), deviances)
    return replace(
        fit, converged=converged and not stalled, boundary=step.left_range, overshot=overshot
    )


def _has_converged(problem: Problem, before: float, after: float) -> bool:
    return abs(after - before) < problem.tolerance(after)


class _Step(NamedTuple):
    beta: np.ndarray
    working: WorkingProblem
    left_range: bool  # Whether a longer step took a mean out of range.


def _halved(
    problem: Problem,
    beta: Coefficients,
    working: WorkingProblem,
    proposal: np.ndarray,
    expected_fall: float | None,
) -> _Step | None:
    """Halve a step until its means are valid, and it gains half of `expected_fall`, if given."""
    left_range = False
    for halvings in range(HALVINGS):
        trial = problem.linearise(proposal)
        if trial.triangle:
            fall = working.deviance - trial.deviance
            if expected_fall is None or fall >= expected_fall / 2 ** (halvings + 1):
                return _Step(proposal, trial, left_range)
        elif beta is None:
            return None
        left_range |= not trial.triangle
        proposal = (proposal + beta) / 2
    return None if beta is None else _Step(beta, working, left_range)
