"""New responses from a family, for `simulate`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError
from rlike.fits.families import distributions
from rlike.fits.families.family import Family
from rlike.language.values.kinds import Factor, Matrix, Value, is_text
from rlike.results.tables import PrintedFrame
from rlike.stats.random.draws import rbinom, rgamma, rnorm, rpois, runif
from rlike.stats.random.simulation import simulated


def simulated_responses(
    response: Value,
    family: Family,
    dispersion: float,
    means: Callable[[], np.ndarray],
    weights: np.ndarray,
    index: pd.Index,
    nsim: int,
    seed: float | None,
) -> Any:
    """A column for each simulation, in the form of `response`, which is the design's prototype.

    `means` gives the means of all simulations, one after another. It is called once the seed is
    set, so it may draw random numbers too. A row that was left out has NaN for its mean.
    """
    if not family.has_likelihood:
        raise ArgumentError(f"{family.family} has no distribution to draw from.")
    is_binomial = isinstance(family.distribution, distributions.Binomial)
    if is_binomial and (weights % 1 > 0).any():
        raise ArgumentError("simulate() needs whole numbers of trials, but the weights are not.")

    @np.errstate(all="ignore")
    def draw(count: int) -> np.ndarray:
        mu, prior = means(), np.tile(weights, nsim)
        values, known = np.full(count, np.nan), ~np.isnan(mu)
        values[known] = _draws(family, dispersion, mu[known], prior[known])
        return values

    table = simulated(draw, index, nsim, seed)
    return _as_given(response, table, weights) if is_binomial else table


def _draws(family: Family, dispersion: float, mu: np.ndarray, weights: np.ndarray) -> Any:
    count, variances = len(mu), dispersion / np.where(weights > 0, weights, np.nan)
    match family.distribution:
        case distributions.Binomial():
            return rbinom(count, weights, mu)
        case distributions.NegativeBinomial(theta):
            return rpois(count, rgamma(count, theta, scale=mu / theta))
        case distributions.Poisson():
            return rpois(count, mu)
        case distributions.InverseGaussian():  # Michael, Schucany and Haas (1976).
            half = mu * variances * np.square(rnorm(count)) / 2
            ratio = 1 + half + np.sqrt(half * (2 + half))
            return np.where(runif(count) < ratio / (1 + ratio), mu / ratio, mu * ratio)
        case distributions.Gamma():
            return rgamma(count, 1 / variances, scale=mu * variances)
    return rnorm(count, mu, np.sqrt(variances))


@np.errstate(invalid="ignore")  # A row without trials has no proportion.
def _as_given(response: Value, successes: PrintedFrame, trials: np.ndarray) -> Any:
    """Levels, two columns of counts, or proportions: as the response was given."""
    if isinstance(response, Factor) and is_text(response) and np.nanmax(trials) == 1:
        levels = response.in_order().levels
        codes = successes.fillna(-1).astype(int)
        return codes.apply(lambda one: pd.Categorical.from_codes(one, levels))
    if not isinstance(response, Matrix) or len(response.columns) < 2:
        shares = successes.to_numpy() / trials[:, None]
        return PrintedFrame(shares, *successes.axes, copy=False)
    columns = {
        f"{name}.{suffix or place}": counts
        for name, one in successes.items()
        for place, suffix, counts in zip(
            (1, 2), response.suffixes(), (one, trials - one), strict=True
        )
    }
    return PrintedFrame(columns)
