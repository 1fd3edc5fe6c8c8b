"""A fitted generalised linear mixed model."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar, cast

import numpy as np
import scipy

from rlike.dispatch import method
from rlike.engine.design.matrix import DesignMatrix
from rlike.errors import choose
from rlike.fits.by_row import by_row
from rlike.fits.covariance import MatrixCovariance
from rlike.fits.extract import deviance, residuals
from rlike.fits.families.extract import family, weights
from rlike.fits.families.family import Family
from rlike.fits.families.links import Link
from rlike.fits.families.response import observe
from rlike.models.mixed.common import printout
from rlike.models.mixed.common.conditional import ConditionalMean
from rlike.models.mixed.common.model import MixedModel
from rlike.models.mixed.common.random_design import GroupingFactor, RandomDesign
from rlike.models.mixed.generalised.modes import Parameters, Problem
from rlike.models.mixed.generalised.problem import Coordinates, arrange
from rlike.results.base import Statistic
from rlike.results.tables import UnnamedVector, Vector


@dataclass(frozen=True, eq=False)
class Optimum:
    """What the search found, in its own coordinates."""

    parameters: Parameters
    covariance: np.ndarray  # The covariance of β.
    modes: list[np.ndarray]  # Each factor's u, as [effect, group].
    # The conditional covariances of u, as [effect, effect, group].
    mode_covariances: list[np.ndarray]
    relative_sizes: np.ndarray
    units: np.ndarray
    eta: np.ndarray  # On the rows in use, in their own order.
    log_likelihood: float
    converged: bool
    is_unique: bool
    infinite: np.ndarray  # The positions of the infinite estimates among the kept coefficients.
    separating: list[str]  # The grouping factors whose variance has no finite estimate.


@dataclass(frozen=True, repr=False, eq=False)
class GeneralisedMixedModel(MixedModel):
    """The result of `glmer`."""

    family: Family
    nAGQ: int
    coordinates: Coordinates
    optimum: Optimum

    test_df = math.inf
    residual_deviation = None
    estimates_theta = False
    _fields: ClassVar[tuple[str, ...]] = (
        *MixedModel._fields,
        "family",
        "nAGQ",
        "linear_predictors",
    )

    @property
    def names(self) -> list[str]:
        return self.design.names

    @cached_property
    def estimates(self) -> np.ndarray:
        solution = self.coordinates.least_squares
        return solution.with_aliased(solution.inverse @ self.optimum.parameters.fixed)

    @cached_property
    def covariance(self) -> MatrixCovariance:
        solution = self.coordinates.least_squares
        values = solution.inverse @ self.optimum.covariance @ solution.inverse.T
        return MatrixCovariance(solution, (values + values.T) / 2)

    @property
    def mean_weight(self) -> float:
        return 1 / self.census.rows

    @property
    def link(self) -> Link:
        return self.family.link_record

    @property
    def mean_name(self) -> str:
        return self.family.mean_name

    @property
    def random(self) -> RandomDesign:
        return self.coordinates.random

    @cached_property
    def root(self) -> np.ndarray:
        return self.coordinates.in_design_order(self.optimum.parameters.root)

    @property
    def root_units(self) -> np.ndarray:
        return self.coordinates.in_design_order(self.optimum.units)

    @property
    def relative_sizes(self) -> np.ndarray:
        return self.optimum.relative_sizes

    @property
    def has_sigma(self) -> bool:
        return not self.family.distribution.reaches_bounds

    @property
    def dispersion(self) -> float:
        return math.exp(self.optimum.parameters.spread) if self.has_sigma else 1.0

    @property
    def parameter_count(self) -> int:
        return super().parameter_count + self.estimates_theta

    @property
    def log_likelihood(self) -> float:
        return self.optimum.log_likelihood

    @property
    def converged(self) -> bool:
        return self.optimum.converged

    @property
    def is_unique(self) -> bool:
        return self.optimum.is_unique or bool(self.optimum.infinite.size)

    @property
    def at_maximum(self) -> "GeneralisedMixedModel":
        if self.nAGQ:
            return self
        laplace = replace(self.specification, options={**self.specification.options, "nAGQ": 1})
        return laplace.kind.fit(laplace, self.source)  # type: ignore[no-any-return]

    def problem(self) -> Problem:
        """Rebuild the search's arrays, which are too large to keep in the fit."""
        matrix = self.source.in_memory("glmer()")
        return arrange(matrix, self.random, self.family, self.estimates_theta, self.nAGQ)[0]

    def _factor_root(self, factor: GroupingFactor) -> np.ndarray:
        return np.asarray(scipy.linalg.block_diag(*map(self.term_root, factor.terms)))

    @cached_property
    def conditional_mean(self) -> ConditionalMean:
        modes = dict(zip(self.coordinates.factors, self.optimum.modes, strict=True))
        effects = {
            term: (factor, self.term_root(term) @ modes[factor][factor.within(term)] + 0.0)
            for factor, term in self.random.terms
        }
        return ConditionalMean(self.estimates, effects)

    def conditional_covariances(self, factor: GroupingFactor) -> np.ndarray:
        root = self._factor_root(factor)
        own = self.optimum.mode_covariances[self.coordinates.factors.index(factor)]
        return np.asarray(root @ np.tensordot(root, own, 1))

    @property
    def linear_predictors(self) -> Any:
        return by_row(self._frame("glmer()"), self.optimum.eta.copy())

    @property
    def fitted_values(self) -> Any:
        return by_row(self._frame("glmer()"), self.link.inverse(self.optimum.eta.copy()))

    @property
    def residuals(self) -> Any:
        return _residuals(self)

    def residuals_of_type(self, type: str, scaled: bool, matrix: DesignMatrix) -> np.ndarray:
        values = self.family.residuals(type, observe(self.family, matrix), self.optimum.eta)
        return values / math.sqrt(self.dispersion) if scaled else values

    def scaled_residuals(self) -> Callable[[DesignMatrix], np.ndarray]:
        return partial(self.residuals_of_type, "pearson", True)

    def title_lines(self) -> list[str]:
        method = f"Adaptive Gauss-Hermite Quadrature, nAGQ = {self.nAGQ}"
        method = "Laplace Approximation" if self.nAGQ == 1 else method
        title = f"Generalized linear mixed model fit by maximum likelihood ({method})"
        family = f" Family: {self.family.family}  ( {self.family.link} )"
        return [*printout.wrapped_title(title, "glmerMod"), family]

    def cautions(self) -> list[str]:
        """The notes that end the printout, besides those that `lmer` also has."""
        found = [
            f"Separation: no group of {name} has both outcomes, so its variance has no finite "
            "estimate. The one shown comes from the approximation, not from the data."
            for name in self.optimum.separating
        ]
        if infinite := [self.kept_names()[place] for place in self.optimum.infinite]:
            found.append(
                f"Separation: the estimates of {', '.join(infinite)} are infinite. Those shown "
                "only mark where the search stopped, and their errors and tests mean nothing."
            )
        return found

    def note_lines(self) -> list[str]:
        return [*super().note_lines(), *printout.paragraphs(self.cautions())]


@dataclass(frozen=True, repr=False, eq=False)
class NegativeBinomialMixedModel(GeneralisedMixedModel):
    """The result of `glmer_nb`."""

    estimates_theta = True
    _fields = (*GeneralisedMixedModel._fields, "theta")

    @property
    def theta(self) -> Statistic:
        return Statistic(getattr(self.family.distribution, "theta", math.inf))

    def cautions(self) -> list[str]:
        note = "The counts vary no more than Poisson counts do, so theta is infinite."
        return super().cautions() + [note] * math.isinf(self.theta)


@method(residuals, GeneralisedMixedModel)
def _residuals(fit: GeneralisedMixedModel, type: str = "deviance", scaled: bool = False) -> Vector:
    kind = choose("type", type, ("deviance", "pearson", "working", "response"))
    return cast(Vector, fit.by_row(partial(fit.residuals_of_type, kind, scaled)))


@method(deviance, GeneralisedMixedModel)
def _deviance(fit: GeneralisedMixedModel) -> Statistic:
    """As in lme4, this is the deviance conditional on the random effects."""
    values = fit.residuals_of_type("deviance", False, fit.source.in_memory("glmer()"))
    return Statistic(values @ values)


@method(family, GeneralisedMixedModel)
def _family(fit: GeneralisedMixedModel) -> Family:
    return fit.family


@method(weights, GeneralisedMixedModel)
def _weights(fit: GeneralisedMixedModel, type: str = "prior") -> Any:
    matrix, eta = fit.source.in_memory("glmer()"), fit.optimum.eta
    observed = observe(fit.family, matrix)
    values = np.ones(len(eta)) if observed.weights is None else observed.weights.copy()
    if choose("type", type, ("prior", "working")) == "working":
        values = fit.family.working(observed, eta, fit.link.inverse(eta))[0].copy()
    return by_row(matrix.frame, values, kind=UnnamedVector)
