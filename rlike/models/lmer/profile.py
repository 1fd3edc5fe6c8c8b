"""Confidence intervals from the profiled likelihood.

An end of an interval is where the deviance, minimised over all other parameters, has risen by a
quantile of chi-squared. In suitable axes, holding one standard deviation or one correlation fixed
leaves the covariance's root a linear function of what is still free.
"""

import math
from collections.abc import Callable
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy

from rlike.dispatch import method
from rlike.errors import check_level, choose
from rlike.inference.wald import Parm, chosen_places, confint, interval_table, wald_interval
from rlike.linalg.triangle import triangle
from rlike.models.lmer.derivatives import Point
from rlike.models.lmer.model import MixedModel
from rlike.models.lmer.random_design import RandomTerm
from rlike.results.tables import Table


class Parameter(NamedTuple):
    name: str
    estimate: float
    error: float  # Roughly: it is the first step outwards.
    deviance: Callable[[float], float]
    limits: tuple[float, float] = (-math.inf, math.inf)

    def end(self, direction: int, lowest: float, cutoff: float) -> float:
        @cache
        def excess(value: float) -> float:  # Nearly a straight line.
            rise = 0 if value == self.estimate else self.deviance(value) - lowest
            return math.sqrt(max(rise, 0)) - cutoff

        inner = self.estimate
        for doublings in range(60):
            step = direction * cutoff * self.error * 2**doublings
            outer = min(max(self.estimate + step, self.limits[0]), self.limits[1])
            if excess(outer) > 0:
                return float(scipy.optimize.brentq(excess, inner, outer, xtol=1e-8 * self.error))
            if (inner := outer) in self.limits:
                break
        return self.limits[direction > 0]


class Roots(NamedTuple):
    """The roots `fixed + free @ x` of the covariance, in units of the fitted sigma."""

    fixed: np.ndarray
    free: np.ndarray
    start: np.ndarray
    positive: int = 0  # How many of the first x cannot be negative.


class Profile:
    def __init__(self, fit: MixedModel) -> None:
        self.fit, self.sigma = fit, math.sqrt(fit.dispersion)
        self.scales = fit.point.frame
        # A search that began on the boundary could not leave it.
        self.root = np.hstack([fit.point.covariance.root, self.scales / 10])

    def parameters(self) -> list[Parameter]:
        """In lme4's order: the terms' deviations and correlations, sigma, the fixed effects."""
        fit, found = self.fit, []
        for (factor, term), variance in zip(fit.random.terms, fit.variances, strict=True):
            names, group, error = variance.effects, factor.groups.name, len(factor.groups) ** -0.5
            sizes = np.linalg.norm(term.basis @ self.scales[term.span], axis=1) * self.sigma
            for a, deviation in enumerate(variance.deviations):
                deviance, name = partial(self._with_deviation, term, a), f"sd_{names[a]}|{group}"
                found.append(Parameter(name, deviation, sizes[a] * error, deviance, (0, math.inf)))
            for a, b in combinations(range(len(names)), 2):
                name, estimate = f"cor_{names[b]}.{names[a]}|{group}", variance.correlation[a, b]
                deviance = partial(self._with_correlation, term, a, b)
                found.append(Parameter(name, np.nan_to_num(estimate), error, deviance, (-1, 1)))
        whole, error = self._roots(np.eye(len(self.root)), ()), self.sigma / fit.nobs**0.5
        deviance, limits = partial(self._lowest, whole, None), (self.sigma * 1e-6, math.inf)
        found.append(Parameter("sigma", self.sigma, error, deviance, limits))
        fixed = fit.kept_names(), fit.estimates[fit.solution.kept], fit.standard_errors
        for place, row in enumerate(zip(*fixed, strict=True)):
            found.append(Parameter(*row, partial(self._with_coefficient, whole, place)))
        return found

    def _roots(self, axes: np.ndarray, held: range | tuple[()]) -> Roots:
        """All roots that are triangular in some axes, and zero on the rows `held`."""
        _, rows, columns, _ = self.fit.point.entries
        is_free = ~np.isin(rows, held)
        rows, columns = rows[is_free], columns[is_free]
        lower = triangle(self.root.T @ axes).T
        lower *= np.sign(lower.diagonal())
        sizes = np.linalg.norm(axes.T @ self.scales, axis=1)[rows]
        free = (axes[:, rows] * sizes)[:, None] * np.eye(len(axes))[:, columns]
        return Roots(0 * axes, free, lower[rows, columns] / sizes)

    def _leading(self, term: RandomTerm, effects: list[int]) -> tuple[Roots, np.ndarray, slice]:
        """Roots without some of the user's effects, and what a root of those adds to them."""
        axes, held = np.eye(len(self.root)), slice(term.span.start, term.span.start + len(effects))
        turn, upper = np.linalg.qr(term.basis[effects].T, mode="complete")
        signs = np.where(upper.diagonal() < 0, -1, 1)
        turn[:, : len(effects)] *= signs
        axes[term.span, term.span] = turn
        lower = upper[: len(effects)].T * signs
        return (
            self._roots(axes, range(held.start, held.stop)),
            axes[:, held] @ np.linalg.pinv(lower),
            held,
        )

    def _with_deviation(self, term: RandomTerm, effect: int, value: float) -> float:
        roots, adds, held = self._leading(term, [effect])
        roots.fixed[:, held] = adds * value / self.sigma
        return self._lowest(roots, None, None)

    def _with_correlation(self, term: RandomTerm, a: int, b: int, value: float) -> float:
        roots, adds, held = self._leading(term, [a, b])
        first, second = np.linalg.norm(term.basis[[a, b]] @ self.root[term.span], axis=1)
        pair = np.zeros((*roots.fixed.shape, 2))
        pair[:, held, 0] = np.outer(adds[:, 0], [first, 0])
        pair[:, held, 1] = np.outer(adds[:, 1], [value, math.sqrt(1 - value**2)]) * second
        free, start = np.concatenate([pair, roots.free], axis=2), np.append([1, 1], roots.start)
        return self._lowest(Roots(roots.fixed, free, start, 2), None, None)

    def _with_coefficient(self, roots: Roots, place: int, value: float) -> float:
        return self._lowest(roots, (place, value), None)

    def _lowest(
        self, roots: Roots, coefficient: tuple[int, float] | None, sigma: float | None
    ) -> float:
        """The lowest deviance over some roots, and over sigma unless it is given."""
        objective, size = self.fit.objective, self.fit.nobs

        def deviance(x: np.ndarray) -> tuple[float, np.ndarray]:
            ratio = math.exp(x[-1])
            root = (roots.fixed + roots.free @ x[:-1]) / ratio
            point = Point(objective, root)
            solution, whitened = objective.solution(point.upper), np.zeros(len(point.upper))
            whitened[-1] = solution.leftover[0, 0]
            if coefficient:
                row = solution.inverse[coefficient[0]]
                whitened[:-1] = row * (row @ solution.effects[:, 0] - coefficient[1]) / (row @ row)
            whitened /= ratio * self.sigma
            slopes = point.traces - point.tangents @ whitened @ whitened
            by_root = 2 * point.in_basis(slopes, np.eye(len(root))) @ root
            squares = whitened @ whitened
            by_sigma = 2 * (size - squares) - (by_root * root).sum()
            value = point.log_determinant + squares - size + 2 * size * x[-1]
            return value, np.append(np.tensordot(by_root, roots.free) / ratio, by_sigma)

        start = 0 if sigma is None else math.log(sigma / self.sigma)
        bounds = [(0 if n < roots.positive else None, None) for n in range(len(roots.start))]
        result = scipy.optimize.minimize(
            deviance,
            np.append(roots.start, start),
            method="L-BFGS-B",
            jac=True,
            bounds=[*bounds, (-30, 30) if sigma is None else (start, start)],
            options={"ftol": 1e-14, "gtol": 1e-6, "maxcor": 30},
        )
        return float(result.fun)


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
    fit = fit if is_wald else fit.by_ml
    parameters, random = Profile(fit).parameters(), fit.parameters - fit.rank
    names = [one.name for one in parameters]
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
        rise = fit.point.log_determinant, scipy.special.ndtri((1 + level) / 2)
        with fit.objective.threads():
            bounds = np.array([[parameters[n].end(to, *rise) for to in (-1, 1)] for n in places])
    return interval_table(bounds.reshape(-1, 2), [names[place] for place in places], level)
