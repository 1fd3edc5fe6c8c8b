"""The d, p and q functions of counts."""

from typing import Any

from rlike.stats.distributions import catalogue
from rlike.stats.distributions.evaluation import density, probability, quantile


def dbinom(x: Any, size: Any, prob: Any, log: bool = False) -> Any:
    """The probability of each count in the binomial distribution.

    >>> dbinom(2, size=10, prob=0.3)
    [1] 0.2334744
    """
    return density(catalogue.BINOMIAL, log, x=x, size=size, prob=prob)


def pbinom(q: Any, size: Any, prob: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chance of `q` or less in the binomial distribution.

    >>> pbinom(2, size=10, prob=0.3)
    [1] 0.3827828
    """
    return probability(catalogue.BINOMIAL, lower_tail, log_p, q=q, size=size, prob=prob)


def qbinom(p: Any, size: Any, prob: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """Quantiles of the binomial distribution.

    >>> qbinom(0.5, size=10, prob=0.3)
    [1] 3
    """
    return quantile(catalogue.BINOMIAL, lower_tail, log_p, p=p, size=size, prob=prob)


def dpois(x: Any, lambda_: Any, log: bool = False) -> Any:
    """The probability of each count in the Poisson distribution.

    >>> dpois(2, lambda_=4)
    [1] 0.1465251
    """
    return density(catalogue.POISSON, log, x=x, lambda_=lambda_)


def ppois(q: Any, lambda_: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chance of `q` or less in the Poisson distribution.

    >>> ppois(2, lambda_=4)
    [1] 0.2381033
    """
    return probability(catalogue.POISSON, lower_tail, log_p, q=q, lambda_=lambda_)


def qpois(p: Any, lambda_: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """Quantiles of the Poisson distribution.

    >>> qpois(0.9, lambda_=4)
    [1] 7
    """
    return quantile(catalogue.POISSON, lower_tail, log_p, p=p, lambda_=lambda_)
