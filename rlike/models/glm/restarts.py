"""Reaching the maximum where plain IRLS does not.

The first attempt is R's. If it finds no valid means or does not settle, a second starts from
equal means and takes only steps that lower the deviance. If that stalls at the edge of the valid
means, a barrier takes over. Last, where the likelihood can have several peaks, others are sought.
"""

from collections.abc import Iterator

import numpy as np

from rlike.engine.design.matrix import DesignMatrix
from rlike.errors import DataError
from rlike.models.glm.barrier import edges, fit_with_barrier
from rlike.models.glm.irls import SIZEABLE, irls
from rlike.models.glm.irls_fit import IrlsFit
from rlike.models.glm.peaks import PeakSearch
from rlike.models.glm.problem import Coefficients, Control, Problem

# For these families and links, the deviance levels off far from the data, and R's first step can
# land there.
_LEVELLING_OFF = {("gaussian", "inverse"), ("inverse.gaussian", "log")}
# Other peaks are sought if they may lie within this rise of the deviance, for a mean weight of 1.
# It is about the rise at the limits of a 95% interval.
_PEAK_RISE = 4
_PATIENCE = 8  # Halved steps gain less, so the second attempt may take this many times `maxit`.
# R starts a count or a proportion from a mean of about 0.1 or more, and an iteration divides a mean
# by e at most. To come down to a mean response below this would use up most of the iterations.
_TINY_MEAN = 1e-6


def best_fit(problem: Problem, start: Coefficients = None) -> IrlsFit:
    """The highest peak of the likelihood that is found, or the one to which a `start` leads."""
    with problem.threads():
        fit = _nearest_peak(problem, start)
    if start is not None or not fit.converged:
        return fit
    family, other = problem.family, None
    clearly_lower = fit.deviance - SIZEABLE * problem.tolerance(fit.deviance)
    if (family.family, family.link) in _LEVELLING_OFF:
        other = monotone_fit(problem, next(equal_means(problem)))
    elif search := PeakSearch.of(problem, fit, _PEAK_RISE * problem.sums.weight / fit.nobs):
        peak, deviance = search.highest(fit.estimates)
        other = monotone_fit(problem, peak) if deviance < clearly_lower else None
    return other if other and other.deviance < clearly_lower else fit


def _nearest_peak(problem: Problem, start: Coefficients) -> IrlsFit:
    first = irls(problem, start)
    if first and _is_sound(problem, first):
        return first
    for beta in [*equal_means(problem), *([] if start is None else [start])]:
        if second := monotone_fit(problem, beta):
            tolerance = problem.tolerance(second.deviance)
            return first if first and first.deviance + tolerance < second.deviance else second
    if first:
        return first
    raise DataError(
        f"No coefficients were found that give valid means for {problem.family.family} with the "
        f"{problem.family.link} link. Add an intercept, choose another link, or pass start=."
    )


def _is_sound(problem: Problem, fit: IrlsFit) -> bool:
    """Whether the fit ended on its lowest deviance, and converged or only ran out of iterations."""
    if fit.boundary:
        return False
    if fit.converged:
        return fit.deviance <= min(fit.deviances) + 10 * problem.tolerance(fit.deviance)
    # With all its iterations used, it may be creeping up to an edge or coming down from R's start.
    is_slow = edges(problem.family) or 0 < problem.sums.mean < _TINY_MEAN
    if is_slow and len(fit.deviances) >= Control().maxit:
        return False
    return not fit.overshot and fit.deviances == sorted(fit.deviances, reverse=True)


def monotone_fit(problem: Problem, beta: np.ndarray) -> IrlsFit | None:
    """The least deviance, by steps that never raise it. None if `beta` gives invalid means."""
    problem = problem.with_control(maxit=_PATIENCE * problem.control.maxit)
    fit = irls(problem, beta, monotone=True)
    if fit and (fit.boundary or not fit.converged) and edges(problem.family):
        inside = fit_with_barrier(problem, beta, fit.deviance)
        if inside and inside.deviance < fit.deviance + problem.tolerance(fit.deviance):
            return inside
    return fit


def equal_means(problem: Problem) -> Iterator[np.ndarray]:
    """Coefficients that give the mean response at the middle, highest or lowest offset."""
    family, mean = problem.family, problem.sums.mean
    if family.distribution.reaches_bounds and mean in (0, family.distribution.highest):
        mean = abs(mean - 0.5 / (problem.sums.observations + 1))
    with np.errstate(all="ignore"):
        level = float(family.link_record.function(np.asarray(mean)))
    # This is the intercept or, if there is none, the combination of columns that is nearest to it.
    triangle = problem.source.triangle_on(problem.design, _ones)
    constant = triangle.solve(problem.rank_tolerance).estimates
    offsets = np.concatenate(problem.source.collect(_offset_range))
    return (constant * (level - one) for one in (offsets.mean(), offsets.max(), offsets.min()))


def _ones(matrix: DesignMatrix) -> tuple[np.ndarray, None]:
    return np.ones((1, len(matrix))), None


def _offset_range(matrix: DesignMatrix) -> list[float]:
    if not len(matrix):
        return []
    offset = matrix.frame.offset
    return [0.0] if offset is None else [offset.min(), offset.max()]
