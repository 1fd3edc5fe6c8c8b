"""R's families: a distribution, a link, and whether the dispersion is estimated."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, choose, listing
from rlike.fits.families import distributions
from rlike.fits.families.distributions import Observed, ResponseLaw
from rlike.fits.families.links import LINKS, Link
from rlike.language.values.row_labels import matched_to, row_index
from rlike.language.values.user_table import is_table
from rlike.printing.numbers import number_label, round_number
from rlike.results.base import Record


@dataclass(frozen=True, repr=False, eq=False)
class Family(Record):
    """The result of `binomial()`, `poisson()` and the others."""

    family: str
    link: str
    distribution: ResponseLaw
    estimates_dispersion: bool

    _fields = ("family", "link", "linkfun", "linkinv", "mu_eta", "variance", "dev_resids")

    def __post_init__(self) -> None:
        object.__setattr__(self, "link", choose("link", self.link, LINKS))

    @property
    def link_record(self) -> Link:
        return LINKS[self.link]

    @property
    def has_likelihood(self) -> bool:
        return not self.family.startswith("quasi")

    @property
    def mean_name(self) -> str:
        """The heading of marginal means on the scale of the response."""
        names = {"binomial": "prob", "poisson": "rate"}
        return names.get(self.family.removeprefix("quasi"), "response")

    def linkfun(self, mu: Any) -> Any:
        return _elementwise(self.link_record.function, mu)

    def linkinv(self, eta: Any) -> Any:
        return _elementwise(self.link_record.inverse, eta)

    def mu_eta(self, eta: Any) -> Any:
        return _elementwise(self.link_record.slope, eta)

    def variance(self, mu: Any) -> Any:
        return _elementwise(self.distribution.variance, mu)

    def dev_resids(self, y: Any, mu: Any, wt: Any = 1) -> Any:
        means = np.asarray(matched_to(mu, row_index(y), "mu"), float)
        weights = np.asarray(matched_to(wt, row_index(y), "wt"), float)
        return _elementwise(lambda one: weights * self.distribution.deviances(one, means), y)

    def deviance(self, observed: Observed, eta: np.ndarray, mu: np.ndarray) -> float:
        """NaN if a mean is out of range."""
        distribution = self.distribution
        if self.link != distribution.natural_link and not (
            distribution.lowest < mu.min(initial=math.inf)
            and mu.max(initial=-math.inf) < distribution.highest
            and self.link_record.lowest < eta.min(initial=math.inf)
        ):
            return math.nan
        return distribution.deviance(observed, mu)

    def working(
        self, observed: Observed, eta: np.ndarray, mu: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The weights and the residuals of the least squares problem at some means."""
        weights = slope = self.distribution.variance(mu)
        if self.link != self.distribution.natural_link:
            slope = self.link_record.slope(eta)
            weights = np.square(slope) / weights
        residuals = observed.y - mu
        residuals /= slope
        return weights if observed.weights is None else weights * observed.weights, residuals

    def residuals(self, type: str, observed: Observed, eta: np.ndarray) -> np.ndarray:
        """Of the type "working", "response", "pearson" or "deviance"."""
        mu = self.link_record.inverse(eta)
        if type == "working":
            return self.working(observed, eta, mu)[1]
        differences = observed.y - mu
        if type == "response":
            return differences
        weights = 1.0 if observed.weights is None else observed.weights
        if type == "pearson":
            return differences * np.sqrt(weights / self.distribution.variance(mu))
        sizes = np.sqrt(np.maximum(weights * self.distribution.deviances(observed.y, mu), 0))
        return np.copysign(sizes, differences)

    def _lines(self) -> list[str]:
        return ["", f"Family: {self.family} ", f"Link function: {self.link} ", ""]


def _elementwise(function: Callable[[np.ndarray], np.ndarray], values: Any) -> Any:
    """A function's values, under the labels of a Series or a frame."""
    with np.errstate(all="ignore"):
        result = function(np.asarray(values, dtype=float))
    if isinstance(values, pd.Series | pd.DataFrame):
        return type(values)(result, *values.axes)
    return result if np.ndim(result) else float(result)


def gaussian(link: str = "identity") -> Family:
    """Normal errors. The usual links are "identity", "log" and "inverse".

    >>> gaussian("log").link
    'log'
    """
    return Family("gaussian", link, distributions.Gaussian(), True)


def binomial(link: str = "logit") -> Family:
    """Successes out of trials. Links: "logit", "probit", "cauchit", "cloglog" and "log".

    >>> binomial().linkinv(0)
    0.5
    """
    return Family("binomial", link, distributions.Binomial(), False)


def quasibinomial(link: str = "logit") -> Family:
    """As `binomial`, but the dispersion is estimated, so there is no likelihood.

    >>> summary(glm("am ~ wt", quasibinomial, mtcars)).dispersion
    [1] 0.8355128
    """
    return Family("quasibinomial", link, distributions.Binomial(), True)


def poisson(link: str = "log") -> Family:
    """Counts. The usual links are "log", "identity" and "sqrt".

    >>> poisson().variance(3)
    3.0
    """
    return Family("poisson", link, distributions.Poisson(), False)


def quasipoisson(link: str = "log") -> Family:
    """As `poisson`, but the dispersion is estimated, so there is no likelihood.

    >>> summary(glm("breaks ~ wool + tension", quasipoisson, warpbreaks)).dispersion
    [1] 4.261537
    """
    return Family("quasipoisson", link, distributions.Poisson(), True)


def Gamma(link: str = "inverse") -> Family:
    """Positive values whose variance goes as mu^2. Links: "inverse", "identity" and "log".

    >>> Gamma().variance(3)
    9.0
    """
    return Family("Gamma", link, distributions.Gamma(), True)


def inverse_gaussian(link: str = "1/mu^2") -> Family:
    """Positive values whose variance goes as mu^3. Links: "1/mu^2", "inverse", "identity", "log".

    >>> inverse_gaussian().variance(3)
    27.0
    """
    return Family("inverse.gaussian", link, distributions.InverseGaussian(), True)


def negative_binomial(theta: float, link: str = "log") -> Family:
    """The family of counts with variance mu + mu^2 / theta, for a known `theta`. See `glm_nb`.

    As in the R package MASS, `summary` estimates a dispersion, unless given `dispersion=1`.

    >>> negative_binomial(2).variance(4)
    12.0
    """
    if not 0 < theta < math.inf:
        raise ArgumentError(f"theta must be finite and above 0, not {theta!r}.")
    return replace(negative_binomial_family(theta, link), estimates_dispersion=True)


def negative_binomial_family(theta: float, link: str) -> Family:
    """For a theta that was estimated: the dispersion is 1, and infinity gives Poisson counts."""
    name = f"Negative Binomial({number_label(round_number(theta, 4))})"
    law = distributions.Poisson() if math.isinf(theta) else distributions.NegativeBinomial(theta)
    return Family(name, link, law, False)


_FAMILIES: dict[str, Callable[[], Family]] = {
    one.__name__: one
    for one in (gaussian, binomial, quasibinomial, poisson, quasipoisson, Gamma, inverse_gaussian)
}


def as_family(given: Any) -> Family:
    """A family that was given as a function, a call or a name."""
    if isinstance(given, Family):
        return given
    if is_table(given):
        raise ArgumentError('The family comes before the data: glm("y ~ x", binomial, data).')
    make = (
        _FAMILIES.get(given.replace(".", "_")) if isinstance(given, str) else inspect.unwrap(given)
    )
    if any(make is one for one in _FAMILIES.values()):
        return make()  # type: ignore[misc]
    raise ArgumentError(
        f"family must be one of {listing(_FAMILIES)}, as a name, a function or a call such as "
        f'binomial("probit"), not {given!r}. For a negative binomial, use glm_nb() or '
        "negative_binomial(theta)."
    )
