"""The continuous distributions. Each function takes a point inside the support, then parameters."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from rlike.stats.distributions import studentized_range
from rlike.stats.distributions.distribution import Distribution, patched
from rlike.stats.distributions.incomplete import (
    beta_tail,
    far_beta_tail,
    far_gamma_tail,
    gamma_inverse,
    gamma_tail,
    log_beta_kernel,
    log_poisson,
    stirling_error,
)

_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2
_HUGE = 1e100  # Beyond this, the square of t nears overflow, and its tail is a plain power.
INFINITE_DF = 1e30  # As good as infinity, and safe in arithmetic.


def _whole_line(*parameters: Any) -> tuple[float, float]:
    return -np.inf, np.inf


def _half_line(*parameters: Any) -> tuple[float, float]:
    return 0.0, np.inf


def _mirrored(x: Any, upper: bool) -> Any:
    return -x if upper else x


def _symmetric(
    scale_name: str, log_density: Any, lower: Any, log_lower: Any, inverse: Any
) -> Distribution:
    """A symmetric family with a location and a scale, from the functions of its standard form."""

    def tail(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda x, upper, centre, scale: function((x - centre) / _mirrored(scale, upper))

    def support(centre: Any, scale: Any) -> Any:
        return [patched(end, scale == 0, np.positive, centre) for end in _whole_line()]

    return Distribution(
        f"{scale_name} must not be negative",
        lambda centre, scale: scale >= 0,
        support,
        lambda x, centre, scale: log_density((x - centre) / scale) - np.log(scale),
        tail(lower),
        tail(log_lower),
        lambda p, upper, centre, scale: centre + _mirrored(scale, upper) * inverse(p),
    )


NORMAL: Any = _symmetric(
    "sd",
    lambda z: -0.5 * z * z - _LOG_ROOT_TWO_PI,
    lambda z: scipy.special.ndtr(z),
    lambda z: scipy.special.log_ndtr(z),
    lambda p: scipy.special.ndtri(p),
)

LOGISTIC: Any = _symmetric(
    "scale",
    lambda z: -abs(z) - 2 * np.log1p(np.exp(-abs(z))),
    lambda z: 1 / (1 + np.exp(-z)),
    lambda z: -np.logaddexp(0, -z),
    lambda p: np.log(p / (1 - p)),
)

LOGNORMAL = Distribution(
    "sdlog must not be negative",
    NORMAL.valid,
    lambda *normal: tuple(map(np.exp, NORMAL.support(*normal))),
    lambda x, *normal: np.where(x > 0, NORMAL.log_density(np.log(x), *normal) - np.log(x), -np.inf),
    lambda x, *rest: NORMAL.tail(np.log(x), *rest),
    lambda x, *rest: NORMAL.far_tail(np.log(x), *rest),
    lambda *given: np.exp(NORMAL.inverse(*given)),
)

UNIFORM = Distribution(
    "min and max must be finite and in order",
    lambda low, high: (low <= high) & np.isfinite(high - low),
    lambda low, high: (low, high),
    lambda x, low, high: -np.log(high - low),
    lambda x, upper, low, high: (high - x if upper else x - low) / (high - low),
    inverse=lambda p, upper, low, high: (high if upper else low) + _mirrored(high - low, upper) * p,
)

EXPONENTIAL: Any = Distribution(
    "rate must be positive",
    lambda rate: rate > 0,
    _half_line,
    lambda x, rate: np.log(rate) - rate * x,
    lambda x, upper, rate: np.exp(-rate * x) if upper else -np.expm1(-rate * x),
    lambda x, upper, rate: -rate * x if upper else np.log(rate) + np.log(x),
    lambda p, upper, rate: (np.log(p) if upper else np.log1p(-p)) / -rate,
)


def _weibull_log_density(x: Any, shape: Any, scale: Any) -> Any:
    return np.log(shape / scale) + scipy.special.xlogy(shape - 1, x / scale) - (x / scale) ** shape


WEIBULL = Distribution(
    "shape and scale must be positive",
    lambda shape, scale: (shape > 0) & (scale > 0),
    _half_line,
    _weibull_log_density,
    lambda x, upper, shape, scale: EXPONENTIAL.tail((x / scale) ** shape, upper, 1),
    lambda x, upper, shape, scale: -((x / scale) ** shape) if upper else shape * np.log(x / scale),
    lambda p, upper, shape, scale: scale * EXPONENTIAL.inverse(p, upper, 1) ** (1 / shape),
)


def _at_zero(power: Any, log_height: Any) -> Any:
    """The log at 0 of a density that starts as height * x^(power - 1)."""
    return scipy.special.xlogy(power - 1, 0) + log_height


def _gamma_log_density(x: Any, shape: Any, scale: Any) -> Any:
    logs = log_poisson(shape, x / scale) + (np.log(shape) - np.log(x))
    return patched(logs, x == 0, _at_zero, shape, -np.log(scale))


GAMMA: Any = Distribution(
    "shape, rate and scale must be positive",
    lambda shape, scale: (shape >= 0) & (scale > 0),
    # With a shape of 0, all of the mass lies just above 0, as in R.
    lambda shape, scale: (0.0, patched(np.inf, shape == 0, lambda: math.ulp(0))),
    _gamma_log_density,
    lambda x, upper, shape, scale: gamma_tail(x / scale, upper, shape),
    lambda x, upper, shape, scale: far_gamma_tail(x / scale, upper, shape),
    lambda p, upper, shape, scale: scale * gamma_inverse(p, upper, shape),
)


def _of_df(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *given: function(*given[:-1], given[-1] / 2, 2.0)


CHI_SQUARED = Distribution(
    "df must not be negative",
    _of_df(GAMMA.valid),
    _of_df(GAMMA.support),
    _of_df(GAMMA.log_density),
    _of_df(GAMMA.tail),
    _of_df(GAMMA.far_tail),
    _of_df(GAMMA.inverse),
)


def _beta_log_density(x: Any, a: Any, b: Any) -> Any:
    logs = log_beta_kernel(x, 1 - x, a, b) - np.log(x * (1 - x))
    return patched(patched(logs, x == 0, _at_zero, a, np.log(b)), x == 1, _at_zero, b, np.log(a))


def _beta_inverse(p: Any, upper: bool, a: Any, b: Any) -> Any:
    return (scipy.special.betainccinv if upper else scipy.special.betaincinv)(a, b, p)


BETA = Distribution(
    "shape1 and shape2 must be positive and finite",
    lambda a, b: (a > 0) & (b > 0) & (a + b < np.inf),
    lambda a, b: (0.0, 1.0),
    _beta_log_density,
    lambda x, *rest: beta_tail(x, 1 - x, *rest),
    lambda x, *rest: far_beta_tail(x, 1 - x, *rest),
    _beta_inverse,
)


def _halves(*dfs: Any) -> list[Any]:
    return [np.minimum(df, INFINITE_DF) / 2 for df in dfs]


def _f_as_beta(function: Callable[..., Any]) -> Callable[..., Any]:
    def of_f(x: Any, upper: bool, *dfs: Any) -> Any:
        a, b = _halves(*dfs)
        return function(x / (x + b / a), b / a / (x + b / a), upper, a, b)

    return of_f


def _f_log_density(x: Any, df1: Any, df2: Any) -> Any:
    kernel = _f_as_beta(lambda x, rest, _, a, b: log_beta_kernel(x, rest, a, b))(x, False, df1, df2)
    return patched(kernel - np.log(x), x == 0, _at_zero, df1 / 2, 0)


def _f_inverse(p: Any, upper: bool, *dfs: Any) -> Any:
    """SciPy inverts only the lower tail of F, so it loses the digits of a small upper one."""

    def from_rest(p: Any, a: Any, b: Any) -> Any:
        return 1 / _beta_inverse(p, not upper, b, a) - 1

    a, b = _halves(*dfs)
    share = _beta_inverse(p, upper, a, b)
    return b / a * patched(share / (1 - share), share > 0.99, from_rest, p, a, b)


F = Distribution(
    "df1 and df2 must be positive",
    lambda df1, df2: (df1 > 0) & (df2 > 0),
    _half_line,
    _f_log_density,
    _f_as_beta(beta_tail),
    _f_as_beta(far_beta_tail),
    _f_inverse,
)


def _t_log_density(x: Any, df: Any) -> Any:
    (half,) = _halves(df)
    height = stirling_error(half + 0.5) - stirling_error(half) + half * np.log1p(0.5 / half) - 0.5
    fall = np.log1p(x * x / (2 * half))
    fall = patched(fall, abs(x) > _HUGE, lambda x, df: 2 * np.log(abs(x)) - np.log(df), x, 2 * half)
    return height - _LOG_ROOT_TWO_PI - (half + 0.5) * fall


def _far_t_tail(x: Any, upper: bool, df: Any) -> Any:
    def as_power(x: Any, df: Any) -> Any:
        return _t_log_density(x, df) + np.log(abs(x)) - np.log(df)

    logs = _f_as_beta(far_beta_tail)(x * x, True, 1, df) - math.log(2)
    return patched(logs, abs(x) > _HUGE, as_power, x, df)


def _t_inverse(p: Any, upper: bool, df: Any) -> Any:
    x = _mirrored(scipy.special.stdtrit(df, p), upper)
    return patched(x, abs(x) > _HUGE, lambda: np.nan)


T = Distribution(
    "df must be positive",
    lambda df: df > 0,
    _whole_line,
    _t_log_density,
    lambda x, upper, df: scipy.special.stdtr(df, _mirrored(x, upper)),
    _far_t_tail,
    _t_inverse,
)


# The quantile functions of these families are accurate right up to both ends.
ELEMENTARY = (NORMAL, LOGNORMAL, LOGISTIC, UNIFORM, EXPONENTIAL, WEIBULL)

STUDENTIZED_RANGE = Distribution(
    "nmeans must be 2 to 100,000, and df and nranges 1 or more",
    lambda means, df, groups: (means >= 2) & (means * groups <= 1e5) & (df >= 1) & (groups >= 1),
    _half_line,
    NotImplemented,  # R has no dtukey.
    lambda *given: np.exp(studentized_range.log_tail(*given)),
    studentized_range.log_tail,
    studentized_range.inverse,
)
