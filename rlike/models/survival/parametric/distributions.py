"""The distributions of the error in log T = X b + scale e, and each row's likelihood."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from rlike.errors import ArgumentError, choose

_Terms = tuple[np.ndarray, np.ndarray, np.ndarray]
_LOG_ROOT_2PI = math.log(2 * math.pi) / 2


def _extreme_value(z: np.ndarray, event: np.ndarray) -> _Terms:
    hazard = np.exp(z)
    return event * z - hazard, event - hazard, -hazard


def _logistic(z: np.ndarray, event: np.ndarray) -> _Terms:
    failed, times = scipy.special.expit(z), 1.0 + event
    log_surv = scipy.special.log_expit(-z)
    return event * z + times * log_surv, event - times * failed, -times * failed * np.exp(log_surv)


def _normal(z: np.ndarray, event: np.ndarray) -> _Terms:
    value, slope, curvature = -z * z / 2 - _LOG_ROOT_2PI, -z, np.full(len(z), -1.0)
    censored = (~event).nonzero()[0]
    log_surv = scipy.special.log_ndtr(slope[censored])
    hazard = np.exp(value[censored] - log_surv)
    value[censored], slope[censored] = log_surv, -hazard
    curvature[censored] = hazard * (z[censored] - hazard)
    return value, slope, curvature


def _extreme_quantile(p: np.ndarray) -> np.ndarray:
    return np.asarray(np.log(-np.log1p(-p)))


def _logistic_quantile(p: np.ndarray) -> np.ndarray:
    return np.asarray(scipy.special.logit(p))


def _normal_quantile(p: np.ndarray) -> np.ndarray:
    return np.asarray(scipy.special.ndtri(p))


class Distribution(NamedTuple):
    title: str
    # The log density of an event or the log survival of a censored row, and two derivatives in z.
    log_likelihood: Callable[[np.ndarray, np.ndarray], _Terms]
    quantile: Callable[[np.ndarray], np.ndarray]
    scale: float = 0  # The fixed scale, or 0 if it is estimated.

    def derivatives(
        self, z: np.ndarray, event: np.ndarray, scale: np.ndarray | float
    ) -> list[np.ndarray]:
        """The log-likelihood of log T, and its derivatives in eta = X b and in s = log(scale).

        The order is that of R's "matrix" residuals: value, eta, eta eta, s, s s, and eta s.
        """
        value, slope, curvature = self.log_likelihood(z, event)
        mixed = slope + z * curvature
        by_eta = [value - event * np.log(scale), slope / -scale, curvature / scale**2]
        return [*by_eta, -z * slope - event, z * mixed, mixed / scale]


DISTRIBUTIONS = {
    "weibull": Distribution("Weibull", _extreme_value, _extreme_quantile),
    "exponential": Distribution("Exponential", _extreme_value, _extreme_quantile, 1),
    "rayleigh": Distribution("Rayleigh", _extreme_value, _extreme_quantile, 0.5),
    "lognormal": Distribution("Log Normal", _normal, _normal_quantile),
    "loggaussian": Distribution("Log Normal", _normal, _normal_quantile),
    "loglogistic": Distribution("Log logistic", _logistic, _logistic_quantile),
}


def distribution_name(given: str) -> str:
    if given in ("gaussian", "logistic", "extreme", "t"):
        raise ArgumentError(
            f'dist="{given}" is not supported: survreg() models the log of the time. Use '
            '"weibull", "exponential", "lognormal" or "loglogistic".'
        )
    return choose("dist", given, DISTRIBUTIONS)
