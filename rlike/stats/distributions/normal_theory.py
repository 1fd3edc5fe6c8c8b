"""The d, p and q functions of the normal distribution, and of statistics of normal samples."""

from typing import Any

from rlike.stats.distributions import catalogue
from rlike.stats.distributions.evaluation import density, probability, quantile


def dnorm(x: Any, mean: Any = 0, sd: Any = 1, log: bool = False) -> Any:
    """The density of the normal distribution.

    >>> dnorm(1.96)
    [1] 0.05844094
    """
    return density(catalogue.NORMAL, log, x=x, mean=mean, sd=sd)


def pnorm(q: Any, mean: Any = 0, sd: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chance of `q` or less in the normal distribution.

    >>> pnorm(1.96)
    [1] 0.9750021
    """
    return probability(catalogue.NORMAL, lower_tail, log_p, q=q, mean=mean, sd=sd)


def qnorm(p: Any, mean: Any = 0, sd: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """Quantiles of the normal distribution.

    >>> qnorm(0.975)
    [1] 1.959964
    """
    return quantile(catalogue.NORMAL, lower_tail, log_p, p=p, mean=mean, sd=sd)


def dt(x: Any, df: Any, ncp: Any = 0, log: bool = False) -> Any:
    """The density of the t distribution.

    >>> dt(2, df=10)
    [1] 0.06114577
    """
    return density(catalogue.T, log, x=x, df=df, ncp=ncp)


def pt(q: Any, df: Any, ncp: Any = 0, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chance of `q` or less in the t distribution.

    >>> pt(2, df=10)
    [1] 0.963306
    """
    return probability(catalogue.T, lower_tail, log_p, q=q, df=df, ncp=ncp)


def qt(p: Any, df: Any, ncp: Any = 0, lower_tail: bool = True, log_p: bool = False) -> Any:
    """Quantiles of the t distribution.

    >>> qt(0.975, df=10)
    [1] 2.228139
    """
    return quantile(catalogue.T, lower_tail, log_p, p=p, df=df, ncp=ncp)


def df(x: Any, df1: Any, df2: Any, ncp: Any = 0, log: bool = False) -> Any:
    """The density of the F distribution.

    >>> df(3, df1=2, df2=20)
    [1] 0.05579858
    """
    return density(catalogue.F, log, x=x, df1=df1, df2=df2, ncp=ncp)


def pf(
    q: Any, df1: Any, df2: Any, ncp: Any = 0, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The chance of `q` or less in the F distribution.

    >>> pf(3, df1=2, df2=20)
    [1] 0.9274618
    """
    return probability(catalogue.F, lower_tail, log_p, q=q, df1=df1, df2=df2, ncp=ncp)


def qf(
    p: Any, df1: Any, df2: Any, ncp: Any = 0, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """Quantiles of the F distribution.

    >>> qf(0.95, df1=2, df2=20)
    [1] 3.492828
    """
    return quantile(catalogue.F, lower_tail, log_p, p=p, df1=df1, df2=df2, ncp=ncp)


def dchisq(x: Any, df: Any, ncp: Any = 0, log: bool = False) -> Any:
    """The density of the chi-squared distribution.

    >>> dchisq(3.84, df=1)
    [1] 0.02984689
    """
    return density(catalogue.CHI_SQUARED, log, x=x, df=df, ncp=ncp)


def pchisq(q: Any, df: Any, ncp: Any = 0, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chance of `q` or less in the chi-squared distribution.

    >>> pchisq(3.84, df=1)
    [1] 0.9499565
    """
    return probability(catalogue.CHI_SQUARED, lower_tail, log_p, q=q, df=df, ncp=ncp)


def qchisq(p: Any, df: Any, ncp: Any = 0, lower_tail: bool = True, log_p: bool = False) -> Any:
    """Quantiles of the chi-squared distribution.

    >>> qchisq(0.95, df=1)
    [1] 3.841459
    """
    return quantile(catalogue.CHI_SQUARED, lower_tail, log_p, p=p, df=df, ncp=ncp)


def ptukey(
    q: Any, nmeans: Any, df: Any, nranges: Any = 1, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The distribution function of the studentized range. It is the largest of `nranges`.

    >>> ptukey(3.5, nmeans=3, df=12)
    [1] 0.9300045
    """
    return probability(
        catalogue.STUDENTIZED_RANGE, lower_tail, log_p, q=q, nmeans=nmeans, df=df, nranges=nranges
    )


def qtukey(
    p: Any, nmeans: Any, df: Any, nranges: Any = 1, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """Quantiles of the studentized range. It is the largest of `nranges`.

    >>> qtukey(0.95, nmeans=3, df=12)
    [1] 3.772929
    """
    return quantile(
        catalogue.STUDENTIZED_RANGE, lower_tail, log_p, p=p, nmeans=nmeans, df=df, nranges=nranges
    )
