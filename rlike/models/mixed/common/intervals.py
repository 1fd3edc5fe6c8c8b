"""Confidence intervals for all parameters of a mixed model, from the profiled likelihood.

To hold a standard deviation or a correlation fixed, its term's root is made triangular with those
effects first. The roots that have the held value are then linear combinations of a few fixed
`directions`, so that each refit is an ordinary maximisation.
"""

import math
from collections.abc import Callable
from functools import cache, partial
from itertools import combinations, combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
import scipy

from rlike.after.coefficients.wald import (
    Parm,
    chosen_places,
    confint,
    interval_table,
    wald_interval,
)
from rlike.dispatch import generic, method
from rlike.errors import check_level, choose, warn
from rlike.fits.newton import Derivatives, maximise
from rlike.fits.profile import profile_interval
from rlike.models.mixed.common.model import MixedModel
from rlike.models.mixed.common.random_design import RandomTerm
from rlike.models.mixed.common.variances import triangular_root
from rlike.numerics.threads import serial_blas
from rlike.results.tables import Table

# No standard deviation starts below this share of its `root_units`, since the likelihood has no
# slope at 0.
_NUDGE = 0.1


class Surface(NamedTuple):
    """A model's log-likelihood, as a function of its `root` and of some other parameters."""

    # Takes a root, some directions in which it may move, and the other parameters. Returns the
    # derivatives along those directions and by the other parameters.
    derivatives: Callable[[np.ndarray, np.ndarray, np.ndarray], Derivatives]
    # The other parameters at the fit. A chosen coefficient is first, and the log dispersion last.
    others: np.ndarray


@generic
def surfaces(fit: Any) -> Callable[[int | None], Surface]:  # type: ignore[empty-body]
    """A function that gives the surface for profiling a kept coefficient, given its position.

    For the other parameters, the function is given None.
    """


class Profile:
    def __init__(self, fit: MixedModel, level: float) -> None:
        self.fit, self.cutoff = fit, float(scipy.special.ndtri((1 + level) / 2))
        self.surface, self.deviation = surfaces(fit), cache(self._deviation)
        self.groups = {term: len(factor.groups) for factor, term in fit.random.terms}

    def intervals(self) -> list[Callable[[], Any]]:
        """In lme4's order: the terms' deviations and correlations, sigma, the fixed effects."""
        found: list[Callable[[], Any]] = []
        for term in self.groups:
            effects = range(term.design.width)
            found += [partial(self.deviation, term, a) for a in effects]
            found += [partial(self._correlation, term, *pair) for pair in combinations(effects, 2)]
        found += [self._sigma] * self.fit.has_sigma
        return found + [partial(self._coefficient, place) for place in range(self.fit.rank)]

    def _triangular(self, first: RandomTerm | None = None, *effects: int) -> tuple[np.ndarray, ...]:
        """The directions of a triangular root, the fit's coordinates along them, and floors.

        The floors are the smallest values to start from. The term `first` is put first, and within
        it the given `effects`.
        """
        fit, directions, values, floors = self.fit, [], [], []
        for term in sorted(self.groups, key=lambda one: one is not first):
            span, root = term.span, fit.root[term.span, term.span]
            if term is first:
                axes, upper = np.linalg.qr(term.basis[list(effects)].T, mode="complete")
                axes[:, : len(effects)] *= np.copysign(1, upper.diagonal())
            else:
                axes = np.linalg.svd(root)[0]
            lower = triangular_root(axes.T @ root)
            for column, row in combinations_with_replacement(range(len(root)), 2):
                directions.append(np.zeros_like(fit.root))
                directions[-1][span, span.start + column] = axes[:, row]
                values.append(lower[row, column])
                floors.append(_NUDGE * fit.root_units[span].min() * (row == column))
        return np.array(directions), np.array(values), np.array(floors)

    def _rise(
        self,
        surface: Surface,
        directions: Callable[[float], np.ndarray],
        values: np.ndarray,
        floors: np.ndarray,
        estimate: float,
        held: Callable[[float], dict[int, float]],
    ) -> Callable[[float], float]:
        """The rise in deviance, as a function of the value at which a parameter is held.

        Both `directions` and `held`, the fixed coordinates, depend on that value.
        """
        count, fitted = len(values), {estimate: np.concatenate([values, surface.others])}

        def rise(value: float) -> float:
            moves, fixed = directions(value), held(value)

            def derivatives(point: np.ndarray) -> Derivatives:
                root = np.tensordot(point[:count], moves, 1)
                return surface.derivatives(root, moves, point[count:])

            start = fitted[min(fitted, key=lambda one: abs(one - value))].copy()
            start[:count] = np.where(np.abs(start[:count]) < floors, floors, start[:count])
            start[list(fixed)] = list(fixed.values())
            if not (found := maximise(derivatives, start, held=list(fixed))).converged:
                return math.nan
            fitted[value] = found.estimates
            return 2 * (self.fit.log_likelihood - found.last.value)

        return rise

    def _of_other(self, surface: Surface, place: int, error: float) -> tuple[float, float]:
        directions, values, floors = self._triangular()
        estimate = float(surface.others[place])
        place = len(values) + place % len(surface.others)
        rise = self._rise(
            surface, lambda _: directions, values, floors, estimate, lambda value: {place: value}
        )
        return profile_interval(rise, estimate, error, self.cutoff)

    def _coefficient(self, place: int) -> tuple[float, float]:
        return self._of_other(self.surface(place), 0, float(self.fit.standard_errors[place]))

    def _sigma(self) -> np.ndarray:
        return np.exp(self._of_other(self.surface(None), -1, (2 / self.fit.nobs) ** 0.5)) ** 0.5

    def _deviation(self, term: RandomTerm, a: int) -> np.ndarray:
        if not (length := np.linalg.norm(term.basis[a])):
            return np.array([0, math.inf])  # The effect's column is all zeros.
        directions, values, floors = self._triangular(term, a)
        rise = self._rise(
            self.surface(None),
            lambda _: directions,
            values,
            floors,
            values[0],
            lambda value: {0: value},
        )
        error = math.hypot(values[0], floors[0] / _NUDGE) / (2 * self.groups[term]) ** 0.5
        return (
            np.array(profile_interval(rise, values[0], error, self.cutoff, (0, math.inf))) * length
        )

    def _correlation(self, term: RandomTerm, a: int, b: int) -> tuple[float, float]:
        if not (self.deviation(term, a)[0] and self.deviation(term, b)[0]):
            return -1.0, 1.0  # If a variance may be 0, every correlation fits about as well.
        directions, values, floors = self._triangular(term, a, b)
        last = term.design.width  # The place of the root's second diagonal entry.
        basis = term.basis[b] @ directions[[0, 1]][:, term.span, term.span.start].T
        shared, own = basis[0] / basis[1] * values[0] + values[1], values[last]
        estimate = float(shared / math.hypot(shared, own))

        def with_correlation(value: float) -> np.ndarray:
            """The first direction now scales effect a alone, and the second effect b."""
            turned = directions.copy()
            turned[0] -= basis[0] / basis[1] * directions[1]
            turned[1] = value * directions[1] + math.sqrt(max(1 - value**2, 0)) * directions[last]
            return turned

        def with_positive_sizes(
            root: np.ndarray, moves: np.ndarray, others: np.ndarray
        ) -> Derivatives:
            """Rule out a negative scale for either effect, which would reverse the correlation."""
            found = surface.derivatives(root, moves, others)
            sizes = np.linalg.lstsq(
                moves[:2, term.span].reshape(2, -1).T, root[term.span].ravel(), None
            )[0]
            return found if sizes.min() > 0 else found._replace(value=-math.inf)

        values[1], surface = math.hypot(shared, own), self.surface(None)
        guarded = surface._replace(derivatives=with_positive_sizes)
        rise = self._rise(guarded, with_correlation, values, floors, estimate, lambda _: {last: 0})
        return profile_interval(rise, estimate, self.groups[term] ** -0.5, self.cutoff, (-1, 1))


def _names(fit: MixedModel, are_numbered: bool) -> list[str]:
    names = []
    for factor, term in fit.random.terms:
        effects, group = term.design.names, factor.groups.name
        names += [f"sd_{effect}|{group}" for effect in effects]
        names += [f"cor_{b}.{a}|{group}" for a, b in combinations(effects, 2)]
    if are_numbered:
        names = [f".sig{place + 1:02}" for place in range(len(names))]
    return [*names, *[".sigma" if are_numbered else "sigma"] * fit.has_sigma, *fit.kept_names()]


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
    names = _names(fit, signames and oldNames)
    random = len(names) - fit.rank
    sets = {"theta_": range(random), "beta_": range(random, len(names))}
    places = sets[parm] if isinstance(parm, str) and parm in sets else chosen_places(parm, names)
    if is_wald:
        bounds = np.full((len(names), 2), np.nan)
        estimates = fit.estimates[fit.aliasing.kept]
        bounds[random:] = wald_interval(estimates, fit.standard_errors, math.inf, level).T
        bounds = bounds[places]
    else:
        with serial_blas(), np.errstate(all="ignore"):
            intervals = Profile(fit.at_maximum, level).intervals()
            bounds = np.array([intervals[place]() for place in places])
        if np.isnan(bounds).any():
            warn("The profile likelihood is too flat to find some ends, so they are NA.")
    return interval_table(bounds.reshape(-1, 2), [names[place] for place in places], level)
