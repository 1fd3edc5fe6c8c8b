"""Links between a mean and a linear predictor.

As in R, a probability stays one rounding error away from 0 and 1, and its slope stays that far
above 0, so that no row's weight vanishes. R does the same to the log link. But there a mean has
units, and may well be below 2e-16, so its floor is far lower here.
"""

import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy

_EPSILON = sys.float_info.epsilon
_LARGEST_LOGIT = -math.log(_EPSILON)
_SMALLEST_MEAN = 1e-100  # Its cube, the inverse Gaussian's variance, does not underflow.
_LARGEST_EXPONENT = 700.0  # exp() of more would overflow.


class Link(NamedTuple):
    name: str  # As R spells it.
    function: Callable[[np.ndarray], np.ndarray]
    inverse: Callable[[np.ndarray], np.ndarray]
    slope: Callable[[np.ndarray], np.ndarray]  # The derivative of the inverse.
    lowest: float = -math.inf  # The linear predictor of a fit must lie above this.

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (self.name,)  # Lambdas cannot be pickled.


def _named(name: str) -> Link:
    return LINKS[name]


def _probability(values: np.ndarray) -> np.ndarray:
    return np.minimum(np.maximum(values, _EPSILON), 1 - _EPSILON)


def _positive(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, _EPSILON)


def _bounded_exp(eta: np.ndarray) -> np.ndarray:
    return np.exp(np.minimum(eta, _LARGEST_EXPONENT))


def _logistic(eta: np.ndarray) -> np.ndarray:
    odds = np.exp(np.asarray(eta).clip(-_LARGEST_LOGIT, _LARGEST_LOGIT))
    odds /= 1 + odds
    return odds


def _logistic_slope(eta: np.ndarray) -> np.ndarray:
    odds = np.exp(-np.abs(eta))
    return _positive(odds / (1 + odds) ** 2)


def _cauchit(mu: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.sign(mu - 0.5) / np.tan(np.pi * np.minimum(mu, 1 - mu))


def _gumbel_slope(eta: np.ndarray) -> np.ndarray:
    rate = _bounded_exp(eta)
    return _positive(rate * np.exp(-rate))


def _reciprocal(values: np.ndarray) -> np.ndarray:
    return np.divide(1.0, values)


def _exp(eta: np.ndarray) -> np.ndarray:
    return np.maximum(np.exp(eta), _SMALLEST_MEAN)


IDENTITY = Link("identity", np.asarray, np.asarray, np.ones_like)
LINKS = {
    link.name: link
    for link in (
        IDENTITY,
        Link("logit", lambda mu: np.log(mu / (1 - mu)), _logistic, _logistic_slope),
        Link(
            "probit",
            lambda mu: scipy.special.ndtri(mu),
            lambda eta: _probability(scipy.special.ndtr(eta)),
            lambda eta: _positive(np.exp(-0.5 * np.square(eta)) / math.sqrt(2 * math.pi)),
        ),
        Link(
            "cauchit",
            _cauchit,
            lambda eta: _probability(np.arctan2(1, np.negative(eta)) / np.pi),
            lambda eta: _positive(1 / (np.pi * (1 + np.square(eta)))),
        ),
        Link(
            "cloglog",
            lambda mu: np.log(-np.log1p(np.negative(mu))),
            lambda eta: _probability(-np.expm1(-_bounded_exp(eta))),
            _gumbel_slope,
        ),
        Link("log", np.log, _exp, _exp),
        Link("sqrt", np.sqrt, np.square, lambda eta: np.multiply(eta, 2.0), lowest=0),
        Link("inverse", _reciprocal, _reciprocal, lambda eta: -1 / np.square(eta)),
        Link(
            "1/mu^2",
            lambda mu: 1 / np.square(mu),
            lambda eta: 1 / np.sqrt(eta),
            lambda eta: -0.5 / (eta * np.sqrt(eta)),
            lowest=0,
        ),
    )
}
