"""R's summaries of a variable. A fit learns each one, so new data do not change it."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rlike.language.evaluation.memory import Moments
from rlike.language.evaluation.site import FUNCTIONS, Site, r_function
from rlike.language.values.kinds import Factor, Matrix, Time, Value
from rlike.numerics import statistics
from rlike.numerics.quantiles import QUARTILES

_OF_MOMENTS: dict[str, Callable[[Moments], Any]] = {
    "var": lambda moments: moments.variance,
    "sd": lambda moments: np.sqrt(moments.variance),
    "sum": lambda moments: moments.mean * moments.size if moments.size else 0.0,
    "min": lambda moments: moments.low,
    "max": lambda moments: moments.high,
    "range": lambda moments: [moments.low, moments.high],
}


def _from_moments(
    statistic: Callable[[Moments], Any], site: Site, *x: Value, na_rm: Any = False
) -> Value:
    if len(x) > 1 and statistic in (_OF_MOMENTS["var"], _OF_MOMENTS["sd"]):
        raise site.error("this takes one variable")
    site.reduces = True
    moments = site.moments(np.concatenate([site.numbers(part).ravel() for part in x]))
    result = np.array(statistic(moments), dtype=float, ndmin=1)
    if moments.missing and not site.number(na_rm):
        result[:] = np.nan
    return _like(x[0], result)


FUNCTIONS.update({name: partial(_from_moments, one) for name, one in _OF_MOMENTS.items()})


def _like(x: Value, result: np.ndarray) -> Value:
    return replace(x, counts=result) if isinstance(x, Time) else result


def _of_all_rows(
    site: Site, statistic: Callable[[np.ndarray], Any], x: Value, na_rm: Any
) -> np.ndarray:
    """A statistic that needs all rows at once, since results from partitions cannot be merged."""
    site.reduces = True
    # Integers are used as they are, which saves a copy.
    is_whole = isinstance(x, np.ndarray) and x.dtype.kind == "i"
    values = np.ravel(x if is_whole else site.numbers(x))  # type: ignore[arg-type]
    values = statistics.present(values) if site.number(na_rm) else values
    return np.array(site.learn("value", lambda: statistic(values), None), dtype=float, ndmin=1)


@r_function("mean")
def _mean(site: Site, x: Value, trim: Any = 0, na_rm: Any = False) -> Value:
    if site.from_rows and not site.number(trim):
        return _from_moments(lambda moments: moments.mean, site, x, na_rm=na_rm)
    if not 0 <= site.number(trim) <= 0.5:
        raise site.error("trim must lie between 0 and 0.5; for several numbers, pass one vector")
    return _like(x, _of_all_rows(site, partial(statistics.mean, trim=site.number(trim)), x, na_rm))


@r_function("median")
def _median(site: Site, x: Value, na_rm: Any = False) -> Value:
    return _like(x, _of_all_rows(site, statistics.median, x, na_rm))


@r_function("quantile")
def _quantile(
    site: Site, x: Value, probs: Value | None = None, na_rm: Any = False, *, type: Any = 7
) -> Value:
    shares = QUARTILES if probs is None else site.numbers(probs)
    statistic = partial(statistics.sample_quantiles, shares=shares, type=site.number(type))
    return _of_all_rows(site, statistic, x, na_rm)


@r_function("IQR")
def _interquartile_range(site: Site, x: Value, na_rm: Any = False, type: Any = 7) -> Value:
    statistic = partial(statistics.interquartile_range, type=site.number(type))
    return _of_all_rows(site, statistic, x, na_rm)


@r_function("mad")
def _mad(
    site: Site,
    x: Value,
    center: Any = None,
    constant: Any = statistics.MAD_TO_SD,
    na_rm: Any = False,
) -> Value:
    centre = None if center is None else site.number(center)
    statistic = partial(statistics.mad, centre=centre, constant=site.number(constant))
    return _of_all_rows(site, statistic, x, na_rm)


@r_function("weighted.mean")
def _weighted_mean(site: Site, x: Value, w: Value | None = None, *, na_rm: Any = False) -> Value:
    if w is None:
        return _mean(site, x, 0, na_rm)
    weights, size = site.numbers(w).ravel(), site.numbers(x).size
    if len(weights) != size:
        raise site.error(f"the lengths differ: {size} values, and {len(weights)} weights")
    skip_gaps = bool(site.number(na_rm))
    statistic = partial(statistics.weighted_mean, weights=weights, skip_gaps=skip_gaps)
    return _like(x, _of_all_rows(site, statistic, x, False))


@r_function("length", "nrow", "NROW")
def _length(site: Site, x: Value) -> Value:
    site.reduces = True
    return np.array([site.learn("length", lambda: len(x), sum)], dtype=float)


def scaling(site: Site, x: Value, center: Any, scale: Any) -> tuple[np.ndarray, ...]:
    """The scaled columns, what was subtracted from each, and what it was then divided by."""

    def amounts(argument: Any, learned: list[float], neutral: float) -> np.ndarray:
        if isinstance(argument, bool | Factor):
            return np.array(learned if site.number(argument) else [neutral] * len(learned))
        if len(argument) not in (1, len(learned)):
            raise site.error(f"{site.written(argument)} needs one number for each column")
        return site.numbers(argument) * np.ones(len(learned))

    columns = np.atleast_2d(site.numbers(x))
    moments = [site.moments(column, place) for place, column in enumerate(columns)]
    centres = amounts(center, [one.mean for one in moments], 0)
    deviations = [
        math.sqrt((one.squares + one.size * (one.mean - centre) ** 2) / max(1, one.size - 1))
        for one, centre in zip(moments, centres, strict=True)
    ]
    divisors = amounts(scale, deviations, 1)
    if not divisors.all():
        names = getattr(x, "names", None)
        name = repr(names[int(np.abs(divisors).argmin())]) if names else site.written(x)
        raise site.error(f"{name} is constant, so it cannot be scaled")
    scaled = columns - centres[:, None]
    scaled /= divisors[:, None]
    return scaled, centres, divisors


@r_function("scale")
def _scale(site: Site, x: Value, center: Any = True, scale: Any = True) -> Matrix:
    return Matrix(scaling(site, x, center, scale)[0], getattr(x, "names", None))
