"""Tail areas and quantiles, from scipy.special, which loads far faster than scipy.stats."""

from typing import Any

import numpy as np
import scipy


def t_two_sided(statistic: Any, df: float) -> Any:
    return 2 * scipy.special.stdtr(df, -np.abs(statistic))


def t_quantile(probability: Any, df: float) -> Any:
    return scipy.special.stdtrit(df, probability)


def f_upper(statistic: Any, numerator: Any, denominator: Any) -> Any:
    return scipy.special.fdtrc(numerator, denominator, statistic)


def chi_squared_upper(statistic: Any, df: Any) -> Any:
    return scipy.special.chdtrc(df, statistic)


def log_complement(logs: Any) -> Any:
    """log(1 - p) from log(p), accurate at both ends (Mächler 2012)."""
    with np.errstate(all="ignore"):
        return np.where(logs > -np.log(2), np.log(-np.expm1(logs)), np.log1p(-np.exp(logs)))
