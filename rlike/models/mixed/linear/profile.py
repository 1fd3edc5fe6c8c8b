"""Confidence intervals from the profiled likelihood.

An interval is the range of a parameter over all the fits whose deviance is within a quantile of
chi-squared of the lowest. So each end is one search for an extreme, under that constraint.
"""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import combinations

import numpy as np
import scipy

from rlike.after.coefficients.wald import (
    Parm,
    chosen_places,
    confint,
    interval_table,
    wald_interval,
)
from rlike.dispatch import method
from rlike.errors import check_level, choose, warn
from rlike.models.mixed.common.random_design import RandomTerm
from rlike.models.mixed.linear.derivatives import Point
from rlike.models.mixed.linear.model import MixedModel
from rlike.results.tables import Table

_ZERO = 1e-5  # A variance below this share of its squared error is as near 0 as a search gets.
_OUT_OF_STEPS = 9  # A status of SLSQP.
_SHRINK = 0.999  # Keeps Fisher's z finite at a correlation of 1.
Measure = Callable[[np.ndarray], float]


class Profile:
    """A fit near the best is a vector x: changes to Σ's root, to sigma and to one coefficient.

    They are scaled so that the deviance rises by about x @ x.
    """

    def __init__(self, fit: MixedModel, level: float) -> None:
        self.fit, self.cutoff = fit, scipy.special.ndtri((1 + level) / 2)
        point, (values, vectors) = fit.point, fit.optimum.curvatures
        _, rows, columns, _ = point.entries
        changes = point.frame[:, None, rows] * np.eye(len(point.frame))[:, columns]
        self.changes = changes @ vectors / np.sqrt(np.maximum(values / 2, 1))
        self.sigma_step = (2 * fit.nobs) ** -0.5

    def intervals(self) -> list[Callable[[], np.ndarray]]:
        """In lme4's order: the terms' deviations and correlations, sigma, the fixed effects."""
        found: list[Callable[[], np.ndarray]] = []
        for _, term in self.fit.random.terms:
            effects = range(term.design.width)
            found += [partial(self._deviation, term, a) for a in effects]
            found += [partial(self._correlation, term, *pair) for pair in combinations(effects, 2)]
        found.append(partial(self._range, self._sigma))
        return found + [partial(self._coefficient, place) for place in range(self.fit.rank)]

    def _root(self, x: np.ndarray) -> np.ndarray:
        return np.asarray(self.fit.point.covariance.root + self.changes @ x[:-2])

    def _sigma(self, x: np.ndarray) -> float:
        return float(self.fit.dispersion**0.5 * np.exp(x[-2] * self.sigma_step))

    def _covariance(self, term: RandomTerm, x: np.ndarray) -> np.ndarray:
        root = term.basis @ self._root(x)[term.span] * self._sigma(x)
        return np.asarray(root @ root.T)

    def _deviation(self, term: RandomTerm, a: int) -> np.ndarray:
        """On a scale that is smooth at 0, and grows no faster than the deviance does."""
        error = term.basis[a] @ self.changes[term.span].reshape(term.design.width, -1)
        if not (unit := error @ error * self.fit.dispersion):
            return np.array([0, math.inf])  # The effect's column is all zeros.
        ends = self._range(lambda x: np.log1p(self._covariance(term, x)[a, a] / unit))
        return np.asarray(np.sqrt(np.expm1(ends) * unit) * (ends > _ZERO))

    def _correlation(self, term: RandomTerm, a: int, b: int) -> np.ndarray:
        if not (self._deviation(term, a)[0] and self._deviation(term, b)[0]):
            return np.array([-1.0, 1.0])  # Beside a variance of nearly 0, any fits as well.

        def fishers_z(x: np.ndarray) -> float:
            covariance = self._covariance(term, x)
            correlation = covariance[a, b] / np.sqrt(covariance[a, a] * covariance[b, b])
            return float(np.arctanh(correlation * _SHRINK))

        ends = np.tanh(self._range(fishers_z)) / _SHRINK
        return np.where(np.abs(ends) > 1 - 1e-8, np.sign(ends), ends)

    def _coefficient(self, place: int) -> np.ndarray:
        estimate = self.fit.estimates[self.fit.solution.kept[place]]
        errors = self._range(lambda x: x[-1], place)
        return np.asarray(estimate + self.fit.standard_errors[place] * errors)

    def _range(self, measure: Measure, place: int | None = None) -> np.ndarray:
        """`place` is the coefficient that x sets, if any."""
        # A variance near 0 has no slope to follow, and can grow with either sign of its root.
        sides = (1,) if self.fit.optimum.is_well_determined else (1, -1)
        starts = [np.append(np.full(self.changes.shape[2], side / 2), [0, 0]) for side in sides]
        lowest = np.min([-self._highest(lambda x: -measure(x), place, one) for one in starts])
        return np.array([lowest, np.max([self._highest(measure, place, one) for one in starts])])

    def _highest(self, measure: Measure, place: int | None, x: np.ndarray) -> float:
        """The largest measure of any fit that is close enough, searching from beside x."""
        slopes = np.array([measure(x + step) - measure(x - step) for step in np.eye(len(x))]) / 2
        centre, scale = measure(x), self.cutoff / (np.linalg.norm(slopes) or 1)
        x = x + slopes * scale / 2
        slack = lru_cache(1)(lambda x: self._slack(np.array(x), place))
        # SLSQP stalls if it must meet the constraint closely. One step of Newton's does that.
        is_close = {
            "type": "ineq",
            "fun": lambda x: slack(tuple(x))[0] / 1000,
            "jac": lambda x: slack(tuple(x))[1] / 1000,
        }
        unit = min(self.cutoff, 1) ** 2  # Of the deviance.
        tolerance = max(1e-8 * unit, 1e-12 * self.fit.nobs)  # The second is for rounding errors.
        # Far out the deviance grows slowly, so a free step could overshoot without limit.
        for radius in (1 + self.cutoff) * 2.0 ** np.arange(1, 20):
            result = scipy.optimize.minimize(
                lambda x: (centre - measure(x)) * scale,
                x,
                method="SLSQP",
                jac="3-point",
                bounds=[(-radius, radius)] * len(x),
                constraints=is_close,
                options={"ftol": tolerance},
            )
            left, slope = slack(tuple(result.x))
            is_on_edge = abs(left) < max(unit / 1000, 1000 * tolerance)
            if is_on_edge or result.success:
                x = result.x - (slope * left / (slope @ slope) if is_on_edge else 0)
                if result.status != _OUT_OF_STEPS and np.abs(x).max() < 0.99 * radius:
                    return measure(x)
        return math.nan

    def _slack(self, x: np.ndarray, place: int | None) -> tuple[float, np.ndarray]:
        """How much further the deviance may rise, and the gradient of that."""
        fit, root, sigma = self.fit, self._root(x), self._sigma(x)
        point, by_coefficient = Point(fit.objective, root), 0.0
        solution, whitened = fit.objective.solution(point.upper), np.zeros(len(point.upper))
        whitened[-1] = solution.leftover[0, 0] / sigma
        if place is not None:
            row, error = solution.inverse[place], fit.standard_errors[place]
            value = fit.estimates[solution.kept[place]] + error * x[-1]
            gap = (row @ solution.effects[:, 0] - value) / (row @ row) / sigma
            whitened[:-1], by_coefficient = row * gap, 2 * gap * error / sigma
        slopes = point.traces - point.tangents @ whitened @ whitened
        by_root = np.tensordot(2 * point.in_basis(slopes, np.eye(len(root))) @ root, self.changes)
        excess = whitened @ whitened - fit.nobs
        rise = point.log_determinant - fit.point.log_determinant + excess + x[-2] / self.sigma_step
        gradient = np.append(-by_root, [2 * excess * self.sigma_step, by_coefficient])
        return self.cutoff**2 - rise, gradient


def _names(fit: MixedModel) -> list[str]:
    names = []
    for factor, term in fit.random.terms:
        effects, group = term.design.names, factor.groups.name
        names += [f"sd_{effect}|{group}" for effect in effects]
        names += [f"cor_{b}.{a}|{group}" for a, b in combinations(effects, 2)]
    return [*names, "sigma", *fit.kept_names()]


@method(confint, MixedModel)
def _intervals(
    fit: MixedModel,
    parm: Parm = None,
    level: float = 0.95,
    method: str = "profile",
    signames: bool = True,
    oldNames: bool = True,
) -> Table:
    check_level("level", level)
    is_wald = choose("method", method, ("profile", "Wald")) == "Wald"
    names, random = _names(fit), fit.parameter_count - fit.rank
    if signames and oldNames:
        names[:random] = [*(f".sig{place:02}" for place in range(1, random)), ".sigma"]
    sets = {"theta_": range(random), "beta_": range(random, len(names))}
    places = sets[parm] if isinstance(parm, str) and parm in sets else chosen_places(parm, names)
    if is_wald:
        bounds = np.full((len(names), 2), np.nan)
        estimates = fit.estimates[fit.solution.kept]
        bounds[random:] = wald_interval(estimates, fit.standard_errors, math.inf, level).T
        bounds = bounds[places]
    else:
        intervals = Profile(fit.by_ml, level).intervals()
        with fit.objective.threads(), np.errstate(all="ignore"):
            bounds = np.array([intervals[place]() for place in places])
        if np.isnan(bounds).any():
            warn("The profile likelihood is too flat to find some ends, so they are NA.")
    return interval_table(bounds.reshape(-1, 2), [names[place] for place in places], level)
