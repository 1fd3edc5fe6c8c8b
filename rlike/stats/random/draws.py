"""The r functions. All draw from one stream, and some give R's very values: see docs/tests.md."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlike.errors import ArgumentError
from rlike.numerics.recycling import recycle
from rlike.results.bare import BareVector
from rlike.stats.distributions import catalogue, counts
from rlike.stats.distributions.continuous import gamma_scale
from rlike.stats.distributions.discrete import negative_binomial
from rlike.stats.distributions.distribution import is_column, patched
from rlike.stats.distributions.evaluation import as_numbers, known, read_all
from rlike.stats.distributions.noncentral import in_force
from rlike.stats.random import draw_methods
from rlike.stats.random.exponentials import exponential
from rlike.stats.random.stream import as_count, drawing


def _draw(method: Callable[..., Any], family: Any, n: Any, /, **arguments: Any) -> BareVector:
    """Draw `n` values. As in R, parameters are recycled, and a constant uses no random number."""
    wanted, given = as_numbers(n, "n"), read_all(arguments)
    count = as_count(wanted.size if wanted.ndim else float(wanted), "n")
    if count and not all(one.size for one in given):
        raise ArgumentError(f"{' and '.join(arguments)} must not be empty.")
    parameters = [one if one.size in (1, count) else recycle(one, count) for one in given]
    family, own = in_force(family, parameters)
    with drawing() as stream, np.errstate(all="ignore"):
        is_known = known(parameters)
        if np.any(is_known & ~family.valid(*own)):
            raise ArgumentError(f"Nothing can be drawn: {family.rule}.")
        if family.moments and np.any((own[0] > 2**53) & (own[0] < np.inf)):
            raise ArgumentError(f"{next(iter(arguments))} is too large to count to.")
        low, high = family.support(*own)
        is_random, has_gaps = is_known & (low < high), np.any(~is_known)
        size = np.count_nonzero(is_random) if is_random.ndim else count * int(is_random)
        certain = np.where(is_known, low, np.nan) if has_gaps else low
        values = patched(certain, is_random, method, stream, size, *parameters)
    drawn: np.ndarray = values if is_column(values) else np.full(count, values)
    kind = np.int64 if family.moments and not has_gaps else float
    return drawn.astype(kind, copy=False).view(BareVector)


def rnorm(n: Any, mean: Any = 0, sd: Any = 1) -> BareVector:
    """Draw `n` normal values, as R does. A column `n` stands for its length.

    >>> set_seed(1)
    >>> rnorm(3)
    [1] -0.6264538  0.1836433 -0.8356286
    """
    return _draw(draw_methods.normal, catalogue.NORMAL, n, mean=mean, sd=sd)


def runif(n: Any, min: Any = 0, max: Any = 1) -> BareVector:
    """Draw `n` uniform values, as R does.

    >>> set_seed(1)
    >>> runif(3)
    [1] 0.2655087 0.3721239 0.5728534
    """
    return _draw(draw_methods.uniform, catalogue.UNIFORM, n, min=min, max=max)


def rlnorm(n: Any, meanlog: Any = 0, sdlog: Any = 1) -> BareVector:
    """Draw `n` log-normal values, as R does.

    >>> set_seed(1)
    >>> rlnorm(3)
    [1] 0.5344838 1.2015872 0.4336018
    """
    return _draw(draw_methods.lognormal, catalogue.LOGNORMAL, n, meanlog=meanlog, sdlog=sdlog)


def rlogis(n: Any, location: Any = 0, scale: Any = 1) -> BareVector:
    """Draw `n` logistic values, as R does.

    >>> set_seed(1)
    >>> rlogis(3)
    [1] -1.0175307 -0.5231160  0.2935024
    """
    return _draw(draw_methods.logistic, catalogue.LOGISTIC, n, location=location, scale=scale)


def rexp(n: Any, rate: Any = 1) -> BareVector:
    """Draw `n` exponential values, as R does.

    >>> set_seed(1)
    >>> rexp(3, rate=2)
    [1] 0.37759092 0.59082139 0.07285336
    """
    return _draw(exponential, catalogue.EXPONENTIAL, n, rate=rate)


def rbinom(n: Any, size: Any, prob: Any) -> BareVector:
    """Draw `n` binomial counts: R's own while the rarer outcome has a mean below 30.

    >>> set_seed(1)
    >>> rbinom(3, size=10, prob=0.3)
    [1] 2 2 3
    """
    return _draw(draw_methods.binomial, counts.BINOMIAL, n, size=size, prob=prob)


def rpois(n: Any, lambda_: Any) -> BareVector:
    """Draw `n` Poisson counts: R's own while the mean is below 10.

    >>> set_seed(1)
    >>> rpois(3, lambda_=4)
    [1] 3 3 4
    """
    return _draw(draw_methods.poisson, counts.POISSON, n, lambda_=lambda_)


def rgamma(n: Any, shape: Any, rate: Any = None, scale: Any = None) -> BareVector:
    """Draw `n` gamma values, which are not R's own. Give `rate` or `scale`.

    >>> len(rgamma(3, shape=3, rate=2))
    3
    """
    return _draw(
        draw_methods.gamma, catalogue.GAMMA, n, shape=shape, scale=gamma_scale(rate, scale)
    )


def rbeta(n: Any, shape1: Any, shape2: Any, ncp: Any = 0) -> BareVector:
    """Draw `n` beta values, which are not R's own.

    >>> len(rbeta(3, 2, 5))
    3
    """
    return _draw(draw_methods.beta, catalogue.BETA, n, shape1=shape1, shape2=shape2, ncp=ncp)


def rchisq(n: Any, df: Any, ncp: Any = 0) -> BareVector:
    """Draw `n` chi-squared values, which are not R's own.

    >>> len(rchisq(3, df=4))
    3
    """
    return _draw(draw_methods.chi_squared, catalogue.CHI_SQUARED, n, df=df, ncp=ncp)


def rt(n: Any, df: Any, ncp: Any = 0) -> BareVector:
    """Draw `n` values of t, which are not R's own.

    >>> len(rt(3, df=10))
    3
    """
    return _draw(draw_methods.t, catalogue.T, n, df=df, ncp=ncp)


def rf(n: Any, df1: Any, df2: Any, ncp: Any = 0) -> BareVector:
    """Draw `n` values of F, which are not R's own.

    >>> len(rf(3, df1=2, df2=20))
    3
    """
    return _draw(draw_methods.f, catalogue.F, n, df1=df1, df2=df2, ncp=ncp)


def rweibull(n: Any, shape: Any, scale: Any = 1) -> BareVector:
    """Draw `n` Weibull values, as R does.

    >>> set_seed(1)
    >>> rweibull(3, shape=2, scale=3)
    [1] 3.454703 2.982743 2.239225
    """
    return _draw(draw_methods.weibull, catalogue.WEIBULL, n, shape=shape, scale=scale)


def rhyper(nn: Any, m: Any, n: Any, k: Any) -> BareVector:
    """Draw `nn` counts of the white balls among `k` taken from `m` white and `n` black ones.

    They are R's own while the smallest cell of that 2 x 2 table has a mode below 10.

    >>> set_seed(1)
    >>> rhyper(4, m=10, n=7, k=8)
    [1] 5 5 5 3
    """
    return _draw(draw_methods.hypergeometric, counts.HYPERGEOMETRIC, nn, m=m, n=n, k=k)


def rnbinom(n: Any, size: Any, prob: Any = None, mu: Any = None) -> BareVector:
    """Draw `n` negative binomial counts, which are not R's own. Give `prob`, or the mean `mu`.

    >>> len(rnbinom(3, size=1.5, mu=4))
    3
    """
    family, given = negative_binomial(prob, mu)
    method = (
        draw_methods.negative_binomial if mu is None else draw_methods.negative_binomial_by_mean
    )
    return _draw(method, family, n, size=size, **given)


def rgeom(n: Any, prob: Any) -> BareVector:
    """Draw `n` counts of the failures before a success, which are not R's own.

    >>> len(rgeom(3, prob=0.2))
    3
    """
    return _draw(draw_methods.geometric, counts.GEOMETRIC, n, prob=prob)
