"""The d, p and q functions of the other continuous distributions."""

from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError
from rlike.stats.distributions import catalogue
from rlike.stats.distributions.evaluation import as_numbers, density, probability, quantile


def gamma_scale(rate: Any, scale: Any) -> Any:
    if rate is None:
        return 1 if scale is None else scale
    if scale is not None:
        raise ArgumentError("Give rate or scale, not both.")
    with np.errstate(divide="ignore"):
        scales = 1 / as_numbers(rate, "rate")
    return pd.Series(scales, rate.index) if isinstance(rate, pd.Series) else scales


def dunif(x: Any, min: Any = 0, max: Any = 1, log: bool = False) -> Any:
    """The density of the uniform distribution.

    >>> dunif(3, min=2, max=6)
    [1] 0.25
    """
    return density(catalogue.UNIFORM, log, x=x, min=min, max=max)


def punif(q: Any, min: Any = 0, max: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chance of `q` or less in the uniform distribution.

    >>> punif(3, min=2, max=6)
    [1] 0.25
    """
    return probability(catalogue.UNIFORM, lower_tail, log_p, q=q, min=min, max=max)


def qunif(p: Any, min: Any = 0, max: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """Quantiles of the uniform distribution.

    >>> qunif(0.25, min=2, max=6)
    [1] 3
    """
    return quantile(catalogue.UNIFORM, lower_tail, log_p, p=p, min=min, max=max)


def dexp(x: Any, rate: Any = 1, log: bool = False) -> Any:
    """The density of the exponential distribution.

    >>> dexp(1, rate=2)
    [1] 0.2706706
    """
    return density(catalogue.EXPONENTIAL, log, x=x, rate=rate)


def pexp(q: Any, rate: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chance of `q` or less in the exponential distribution.

    >>> pexp(1, rate=2)
    [1] 0.8646647
    """
    return probability(catalogue.EXPONENTIAL, lower_tail, log_p, q=q, rate=rate)


def qexp(p: Any, rate: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """Quantiles of the exponential distribution.

    >>> qexp(0.5, rate=2)
    [1] 0.3465736
    """
    return quantile(catalogue.EXPONENTIAL, lower_tail, log_p, p=p, rate=rate)


def dgamma(x: Any, shape: Any, rate: Any = None, scale: Any = None, log: bool = False) -> Any:
    """The density of the gamma distribution. Give `rate` or `scale`.

    >>> dgamma(2, shape=3, rate=2)
    [1] 0.2930502
    """
    return density(catalogue.GAMMA, log, x=x, shape=shape, scale=gamma_scale(rate, scale))


def pgamma(
    q: Any,
    shape: Any,
    rate: Any = None,
    scale: Any = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Any:
    """The chance of `q` or less in the gamma distribution. Give `rate` or `scale`.

    >>> pgamma(2, shape=3, rate=2)
    [1] 0.7618967
    """
    return probability(
        catalogue.GAMMA, lower_tail, log_p, q=q, shape=shape, scale=gamma_scale(rate, scale)
    )


def qgamma(
    p: Any,
    shape: Any,
    rate: Any = None,
    scale: Any = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Any:
    """Quantiles of the gamma distribution. Give `rate` or `scale`.

    >>> qgamma(0.5, shape=3, rate=2)
    [1] 1.33703
    """
    return quantile(
        catalogue.GAMMA, lower_tail, log_p, p=p, shape=shape, scale=gamma_scale(rate, scale)
    )


def dbeta(x: Any, shape1: Any, shape2: Any, ncp: Any = 0, log: bool = False) -> Any:
    """The density of the beta distribution.

    >>> dbeta(0.2, 2, 5)
    [1] 2.4576
    """
    return density(catalogue.BETA, log, x=x, shape1=shape1, shape2=shape2, ncp=ncp)


def pbeta(
    q: Any, shape1: Any, shape2: Any, ncp: Any = 0, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The chance of `q` or less in the beta distribution.

    >>> pbeta(0.2, 2, 5)
    [1] 0.34464
    """
    return probability(
        catalogue.BETA, lower_tail, log_p, q=q, shape1=shape1, shape2=shape2, ncp=ncp
    )


def qbeta(
    p: Any, shape1: Any, shape2: Any, ncp: Any = 0, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """Quantiles of the beta distribution.

    >>> qbeta(0.1, 2, 5)
    [1] 0.09259526
    """
    return quantile(catalogue.BETA, lower_tail, log_p, p=p, shape1=shape1, shape2=shape2, ncp=ncp)


def dlogis(x: Any, location: Any = 0, scale: Any = 1, log: bool = False) -> Any:
    """The density of the logistic distribution.

    >>> dlogis(0.4)
    [1] 0.2402607
    """
    return density(catalogue.LOGISTIC, log, x=x, location=location, scale=scale)


def plogis(
    q: Any, location: Any = 0, scale: Any = 1, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The chance of `q` or less in the logistic distribution.

    >>> plogis(0.4)
    [1] 0.5986877
    """
    return probability(catalogue.LOGISTIC, lower_tail, log_p, q=q, location=location, scale=scale)


def qlogis(
    p: Any, location: Any = 0, scale: Any = 1, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """Quantiles of the logistic distribution.

    >>> qlogis(0.8)
    [1] 1.386294
    """
    return quantile(catalogue.LOGISTIC, lower_tail, log_p, p=p, location=location, scale=scale)


def dlnorm(x: Any, meanlog: Any = 0, sdlog: Any = 1, log: bool = False) -> Any:
    """The density of the log-normal distribution.

    >>> dlnorm(2)
    [1] 0.156874
    """
    return density(catalogue.LOGNORMAL, log, x=x, meanlog=meanlog, sdlog=sdlog)


def plnorm(
    q: Any, meanlog: Any = 0, sdlog: Any = 1, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The chance of `q` or less in the log-normal distribution.

    >>> plnorm(2)
    [1] 0.7558914
    """
    return probability(catalogue.LOGNORMAL, lower_tail, log_p, q=q, meanlog=meanlog, sdlog=sdlog)


def qlnorm(
    p: Any, meanlog: Any = 0, sdlog: Any = 1, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """Quantiles of the log-normal distribution.

    >>> qlnorm(0.9)
    [1] 3.602224
    """
    return quantile(catalogue.LOGNORMAL, lower_tail, log_p, p=p, meanlog=meanlog, sdlog=sdlog)


def dweibull(x: Any, shape: Any, scale: Any = 1, log: bool = False) -> Any:
    """The density of the Weibull distribution.

    >>> dweibull(1, shape=2)
    [1] 0.7357589
    """
    return density(catalogue.WEIBULL, log, x=x, shape=shape, scale=scale)


def pweibull(
    q: Any, shape: Any, scale: Any = 1, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The chance of `q` or less in the Weibull distribution.

    >>> pweibull(1, shape=2)
    [1] 0.6321206
    """
    return probability(catalogue.WEIBULL, lower_tail, log_p, q=q, shape=shape, scale=scale)


def qweibull(
    p: Any, shape: Any, scale: Any = 1, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """Quantiles of the Weibull distribution.

    >>> qweibull(0.9, shape=1.5, scale=10)
    [1] 17.43722
    """
    return quantile(catalogue.WEIBULL, lower_tail, log_p, p=p, shape=shape, scale=scale)
