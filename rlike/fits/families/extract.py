"""`family` and `weights` of a fit. A model that has a family of its own registers its methods."""

from typing import Any

from rlike.dispatch import generic, method
from rlike.errors import choose
from rlike.fits.capabilities import NormalErrors
from rlike.fits.families.family import Family, gaussian
from rlike.fits.fit import Fit


@generic
def family(object: Fit) -> Family:  # type: ignore[empty-body]
    """The family and link of a fit.

    >>> family(glm("am ~ wt", binomial, mtcars)).link
    'logit'
    """


@method(family, NormalErrors)
def _normal_family(fit: NormalErrors) -> Family:
    return gaussian()


@generic
def weights(object: Fit, type: str = "prior") -> Any:
    """The weights that were given, times the trials; or the "working" ones of the last step.

    >>> head(weights(glm("cbind(Menarche, Total - Menarche) ~ Age", binomial, menarche)), 2)
      1   2
    376 200
    """


@method(weights, NormalErrors)
def _least_squares_weights(fit: NormalErrors, type: str = "prior") -> Any:
    choose("type", type, ("prior", "working"))  # Least squares works with the prior weights.
    return fit.weights


@method(weights, Fit)
def _prior_weights(fit: Fit, type: str = "prior") -> Any:
    choose("type", type, ("prior",))
    return fit.weights
