"""The d, p and q functions of counts."""

from typing import Any

from rlike.errors import ArgumentError
from rlike.stats.distributions import counts
from rlike.stats.distributions.distribution import Distribution
from rlike.stats.distributions.evaluation import density, probability, quantile


def dbinom(x: Any, size: Any, prob: Any, log: bool = False) -> Any:
    """The probability of each count in the binomial distribution.

    >>> dbinom(2, size=10, prob=0.3)
    [1] 0.2334744
    """
    return density(counts.BINOMIAL, log, x=x, size=size, prob=prob)


def pbinom(q: Any, size: Any, prob: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chance of `q` or less in the binomial distribution.

    >>> pbinom(2, size=10, prob=0.3)
    [1] 0.3827828
    """
    return probability(counts.BINOMIAL, lower_tail, log_p, q=q, size=size, prob=prob)


def qbinom(p: Any, size: Any, prob: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """Quantiles of the binomial distribution.

    >>> qbinom(0.5, size=10, prob=0.3)
    [1] 3
    """
    return quantile(counts.BINOMIAL, lower_tail, log_p, p=p, size=size, prob=prob)


def dpois(x: Any, lambda_: Any, log: bool = False) -> Any:
    """The probability of each count in the Poisson distribution.

    >>> dpois(2, lambda_=4)
    [1] 0.1465251
    """
    return density(counts.POISSON, log, x=x, lambda_=lambda_)


def ppois(q: Any, lambda_: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chance of `q` or less in the Poisson distribution.

    >>> ppois(2, lambda_=4)
    [1] 0.2381033
    """
    return probability(counts.POISSON, lower_tail, log_p, q=q, lambda_=lambda_)


def qpois(p: Any, lambda_: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """Quantiles of the Poisson distribution.

    >>> qpois(0.9, lambda_=4)
    [1] 7
    """
    return quantile(counts.POISSON, lower_tail, log_p, p=p, lambda_=lambda_)


def negative_binomial(prob: Any, mu: Any) -> tuple[Distribution, dict[str, Any]]:
    if (prob is None) == (mu is None):
        raise ArgumentError("Give either prob or mu.")
    if mu is None:
        return counts.NEGATIVE_BINOMIAL, {"prob": prob}
    return counts.NEGATIVE_BINOMIAL_BY_MEAN, {"mu": mu}


def dnbinom(x: Any, size: Any, prob: Any = None, mu: Any = None, log: bool = False) -> Any:
    """The probability of each count in the negative binomial distribution.

    It counts the failures before `size` successes. Give `prob`, or the mean `mu`.

    >>> dnbinom(1, size=1.5, mu=4)
    [1] 0.1553751
    """
    family, given = negative_binomial(prob, mu)
    return density(family, log, x=x, size=size, **given)


def pnbinom(
    q: Any,
    size: Any,
    prob: Any = None,
    mu: Any = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Any:
    """The chance of `q` or less in the negative binomial distribution.

    It counts the failures before `size` successes. Give `prob`, or the mean `mu`.

    >>> pnbinom(1, size=1.5, mu=4)
    [1] 0.2978023
    """
    family, given = negative_binomial(prob, mu)
    return probability(family, lower_tail, log_p, q=q, size=size, **given)


def qnbinom(
    p: Any,
    size: Any,
    prob: Any = None,
    mu: Any = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Any:
    """Quantiles of the negative binomial distribution.

    It counts the failures before `size` successes. Give `prob`, or the mean `mu`.

    >>> qnbinom(0.5, size=1.5, mu=4)
    [1] 3
    """
    family, given = negative_binomial(prob, mu)
    return quantile(family, lower_tail, log_p, p=p, size=size, **given)


def dgeom(x: Any, prob: Any, log: bool = False) -> Any:
    """The probability of each count in the geometric distribution.

    It counts the failures before the first success.

    >>> dgeom(3, prob=0.2)
    [1] 0.1024
    """
    return density(counts.GEOMETRIC, log, x=x, prob=prob)


def pgeom(q: Any, prob: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chance of `q` or less in the geometric distribution.

    It counts the failures before the first success.

    >>> pgeom(3, prob=0.2)
    [1] 0.5904
    """
    return probability(counts.GEOMETRIC, lower_tail, log_p, q=q, prob=prob)


def qgeom(p: Any, prob: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """Quantiles of the geometric distribution.

    It counts the failures before the first success.

    >>> qgeom(0.5, prob=0.2)
    [1] 3
    """
    return quantile(counts.GEOMETRIC, lower_tail, log_p, p=p, prob=prob)


def dhyper(x: Any, m: Any, n: Any, k: Any, log: bool = False) -> Any:
    """The probability of each count in the hypergeometric distribution.

    It counts the white balls among `k` drawn from `m` white and `n` black ones.

    >>> dhyper(1, m=5, n=15, k=4)
    [1] 0.4695562
    """
    return density(counts.HYPERGEOMETRIC, log, x=x, m=m, n=n, k=k)


def phyper(q: Any, m: Any, n: Any, k: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chance of `q` or less in the hypergeometric distribution.

    It counts the white balls among `k` drawn from `m` white and `n` black ones.

    >>> phyper(1, m=5, n=15, k=4)
    [1] 0.75129
    """
    return probability(counts.HYPERGEOMETRIC, lower_tail, log_p, q=q, m=m, n=n, k=k)


def qhyper(p: Any, m: Any, n: Any, k: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """Quantiles of the hypergeometric distribution.

    It counts the white balls among `k` drawn from `m` white and `n` black ones.

    >>> qhyper(0.9, m=5, n=15, k=4)
    [1] 2
    """
    return quantile(counts.HYPERGEOMETRIC, lower_tail, log_p, p=p, m=m, n=n, k=k)
