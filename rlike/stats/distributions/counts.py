"""The distributions of counts. Each function takes a count inside the support, then parameters."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from rlike.stats.distributions.catalogue import INFINITE_DF
from rlike.stats.distributions.distribution import UNDERFLOW, Distribution, patched
from rlike.stats.distributions.incomplete import (
    beta_tail,
    far_beta_tail,
    far_gamma_tail,
    gamma_tail,
    log_binomial,
    log_poisson,
)

_EXACT_CHOICES = 30  # Up to this size, SciPy's binomial coefficients are exact.
_TERMS = 2000  # How many terms of hypergeometric tails to add at a time, over all rows.


def _is_count(values: Any) -> Any:
    return (values >= 0) & (values % 1 == 0)


def _binomial_product(k: Any, size: Any, prob: Any) -> Any:
    """The binomial probability as a product: unlike logs, it gives 252 / 1024 to the last bit."""
    product = scipy.special.binom(size, k) * prob**k * (1 - prob) ** (size - k)
    return patched(product, (size > _EXACT_CHOICES) | (product < UNDERFLOW), lambda: np.nan)


BINOMIAL = Distribution(
    "size must be a count, and prob must lie between 0 and 1",
    lambda size, prob: _is_count(size) & (prob >= 0) & (prob <= 1),
    lambda size, prob: (
        patched(0.0, prob == 1, np.positive, size),
        patched(size, prob == 0, lambda: 0.0),
    ),
    lambda k, size, prob: log_binomial(k, size - k, prob, 1 - prob),
    lambda k, upper, size, prob: beta_tail(prob, 1 - prob, not upper, k + 1, size - k),
    lambda k, upper, size, prob: far_beta_tail(prob, 1 - prob, not upper, k + 1, size - k),
    moments=lambda size, prob: (size * prob, size * prob * (1 - prob)),
    exact_density=_binomial_product,
)

POISSON = Distribution(
    "lambda_ must be finite and not negative",
    lambda mean: (mean >= 0) & (mean < np.inf),
    lambda mean: (0.0, patched(np.inf, mean == 0, lambda: 0.0)),
    log_poisson,
    lambda k, upper, mean: gamma_tail(mean, not upper, k + 1),
    lambda k, upper, mean: far_gamma_tail(mean, not upper, k + 1),
    moments=lambda mean: (mean, mean),
)


def _negative_binomial(rule: str, read: Callable[..., Any]) -> Distribution:
    """`read` turns the parameters into the size, the chance of success and that of failure."""

    def of_parameters(function: Callable[..., Any], leading: int = 0) -> Callable[..., Any]:
        return lambda *given: function(*given[:leading], *read(*given[leading:]))

    def log_density(k: Any, size: Any, prob: Any, rest: Any) -> Any:
        return log_binomial(size, k, prob, rest) - np.log1p(k / size)

    def product(k: Any, size: Any, prob: Any, rest: Any) -> Any:
        exact = _binomial_product(size, size + k, prob) * size / (size + k)
        return patched(exact, 1 - prob != rest, lambda: np.nan)

    def tail(integral: Callable[..., Any]) -> Callable[..., Any]:
        return lambda k, upper, size, prob, rest: integral(prob, rest, upper, size, k + 1)

    return Distribution(
        rule,
        of_parameters(lambda size, prob, rest: (size >= 0) & (prob > 0) & (rest >= 0)),
        of_parameters(lambda size, _, rest: (0.0, patched(np.inf, size * rest == 0, lambda: 0.0))),
        of_parameters(log_density, 1),
        of_parameters(tail(beta_tail), 2),
        of_parameters(tail(far_beta_tail), 2),
        moments=of_parameters(lambda size, prob, rest: (size * rest / prob, size * rest / prob**2)),
        exact_density=of_parameters(product, 1),
    )


def _by_mean(size: Any, mu: Any) -> tuple[Any, Any, Any]:
    size = np.minimum(size, INFINITE_DF)
    odds = patched(mu / size, (size == 0) & (mu >= 0), lambda: 0.0)
    return size, 1 / (1 + odds), odds / (1 + odds)


NEGATIVE_BINOMIAL = _negative_binomial(
    "size must be finite and not negative, and prob must be above 0 and at most 1",
    lambda size, prob: (patched(size, size == np.inf, lambda: np.nan), prob, 1 - prob),
)
NEGATIVE_BINOMIAL_BY_MEAN = _negative_binomial(
    "size and mu must not be negative, and mu must be finite", _by_mean
)
GEOMETRIC = _negative_binomial(
    "prob must be above 0 and at most 1", lambda prob: (np.float64(1), prob, 1 - prob)
)


def _hypergeometric_log_density(x: Any, m: Any, n: Any, k: Any) -> Any:
    """The log probability, as that of two binomial counts given their total.

    SciPy's version keeps only seven digits in a large urn.
    """
    chances = k / (m + n), (m + n - k) / (m + n)
    both = log_binomial(x, m - x, *chances) + log_binomial(k - x, n - k + x, *chances)
    return both - log_binomial(k, m + n - k, *chances)


def _far_hypergeometric_tail(x: Any, upper: bool, m: Any, n: Any, k: Any) -> Any:
    """The log of a tail that lies away from the mean, by adding its terms until they vanish."""
    if upper:  # The upper tail of the white balls is the lower tail of the black ones.
        x, m, n = k - x - 1, n, m
    first = _hypergeometric_log_density(x, m, n, k)
    x, m, n, k = (one[..., None] for one in np.broadcast_arrays(x, m, n, k))
    steps, term, total = np.arange(1 + _TERMS // x.size), 1.0, np.ones(np.shape(first))
    while np.any(term > total[..., None] * np.finfo(float).eps):
        counts = x - steps
        ratios = counts.clip(0) * (n - k + counts).clip(0) / ((m - counts + 1) * (k - counts + 1))
        terms = term * ratios.cumprod(axis=-1)
        x, term, total = x - len(steps), terms[..., -1:], total + terms.sum(axis=-1)
    return first + np.log(total)


def _hypergeometric_tail(x: Any, upper: bool, m: Any, n: Any, k: Any) -> Any:
    def tail(x: Any, is_above: bool, *urn: Any) -> Any:
        logs = _far_hypergeometric_tail(x, is_above, *urn)
        return np.exp(logs) if is_above == upper else -np.expm1(logs)

    is_above = x + 0.5 > k * m / (m + n)
    tails = patched(np.nan, is_above, tail, x, True, m, n, k)
    return patched(tails, ~is_above, tail, x, False, m, n, k)


HYPERGEOMETRIC = Distribution(
    "m, n and k must be counts, and k at most m + n",
    lambda m, n, k: _is_count(m) & _is_count(n) & _is_count(k) & (k <= m + n),
    lambda m, n, k: (np.maximum(k - n, 0), np.minimum(k, m)),
    _hypergeometric_log_density,
    _hypergeometric_tail,
    _far_hypergeometric_tail,
    # Hoeffding (1963) bounds the tails by those of drawing with replacement, so the binomial
    # variance serves in the search for quantiles.
    moments=lambda m, n, k: (k * m / (m + n), k * m * n / (m + n) ** 2),
)
