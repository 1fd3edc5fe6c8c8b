"""The one Wald table, and the one Wald interval."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from rlike.dispatch import generic, method
from rlike.errors import ArgumentError, check_level, listing
from rlike.fits.capabilities import Estimates
from rlike.printing.numbers import format_numbers, nan_as_undefined
from rlike.results.tables import Table, labels
from rlike.stats.distributions.tails import t_quantile, t_two_sided

Parm = str | int | Sequence[str | int] | None


def wald_names(df: Any) -> list[str]:
    letter = "z" if np.isinf(df).all() else "t"
    return ["Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"]


def wald_tests(estimates: np.ndarray, errors: np.ndarray, df: Any) -> np.ndarray:
    """One row for each estimate, in the order of `wald_names`."""
    with np.errstate(all="ignore"):
        statistics = estimates / errors
    return nan_as_undefined(
        np.array([estimates, errors, statistics, t_two_sided(statistics, df)]).T
    )


def interval(estimates: np.ndarray, margins: np.ndarray, side: int = 0) -> np.ndarray:
    """The lower and the upper bounds. A one-sided interval is open towards its `side`."""
    shifts = [-np.inf if side < 0 else -margins, np.inf if side > 0 else margins]
    return np.array([estimates + shift for shift in shifts])


def wald_interval(estimates: np.ndarray, errors: np.ndarray, df: Any, level: float) -> np.ndarray:
    margin = t_quantile((1 + level) / 2, df) * errors
    return interval(estimates, margin if np.all(df) else nan_as_undefined(margin))


def interval_table(bounds: np.ndarray, names: Sequence[str], level: float) -> Table:
    tails = format_numbers([100 * ((1 - level) / 2), 100 * ((1 + level) / 2)], 3, scipen=99)
    return Table(bounds, labels(names), labels(f"{one.strip()} %" for one in tails), copy=False)


def chosen_places(parm: Parm, names: Sequence[str], argument: str = "parm") -> list[int]:
    """Where the coefficients in `parm` are: all, or by name, or by position from 1."""
    if parm is None:
        return list(range(len(names)))
    places = {name: place for place, name in enumerate(names)} | {
        n + 1: n for n in range(len(names))
    }
    wanted = [parm] if isinstance(parm, str | int) else list(parm)
    if unknown := [one for one in wanted if not (isinstance(one, Hashable) and one in places)]:
        raise ArgumentError(
            f"{argument} has {listing(unknown)}, but takes positions from 1 or the names "
            f"{listing(names)}."
        )
    refuse_shared_names(names, wanted, "Give its position, from 1, or rename a variable.")
    return [places[one] for one in wanted]


def refuse_shared_names(names: Sequence[str], wanted: Iterable[Any], advice: str) -> None:
    """Level 2 of a factor Q1 and a variable Q12 both give a coefficient named Q12."""
    counts = Counter(names)
    if shared := [name for name in wanted if counts[name] > 1]:
        raise ArgumentError(f"{counts[shared[0]]} coefficients are named {shared[0]!r}. {advice}")


@generic
def confint(object: Any, parm: Parm = None, level: float = 0.95, **options: Any) -> Any:
    """Confidence intervals for the coefficients in `parm`: names, or positions from 1.

    For `glm` and `lmer` they come from the profile likelihood; `lmer` also takes `method="Wald"`.

    >>> confint(lm("dist ~ speed", data=cars), "speed", level=0.9)
               5 %     95 %
    speed 3.235501 4.629317
    """


@method(confint, Estimates)
def wald_confint(fit: Estimates, parm: Parm = None, level: float = 0.95) -> Table:
    is_all = parm is not None or fit.shows_aliased
    places = chosen_places(parm, fit.names) if is_all else fit.aliasing.kept.tolist()
    return _intervals(fit, places, fit.test_df, level)


def confint_default(object: Estimates, parm: Parm = None, level: float = 0.95) -> Table:
    """Wald intervals: each estimate, plus and minus a normal quantile times its standard error.

    >>> confint_default(glm("am ~ wt", binomial, mtcars), "wt")
           2.5 %    97.5 %
    wt -6.839293 -1.208647
    """
    names = object.names if parm is not None else object.names[: object.coefficient_count]
    return _intervals(object, chosen_places(parm, names), math.inf, level)


def _intervals(fit: Estimates, places: list[int], df: Any, level: float) -> Table:
    check_level("level", level)
    aliasing, names = fit.aliasing, fit.names
    bounds = wald_interval(fit.estimates[aliasing.kept], fit.standard_errors, df, level)
    chosen = aliasing.with_aliased(bounds.T, np.nan).take(places, axis=0)
    return interval_table(chosen, [names[place] for place in places], level)


def tidy_columns(tests: np.ndarray, bounds: Iterable[Any], exponentiate: bool) -> dict[str, Any]:
    """Wald tests under broom's names, and then the lower and upper bounds, if there are any."""
    names = "estimate", "std.error", "statistic", "p.value", "conf.low", "conf.high"
    columns = dict(zip(names, [*tests.T, *bounds], strict=False))
    for name in columns.keys() & {"estimate", "conf.low", "conf.high"} if exponentiate else ():
        with np.errstate(over="ignore"):
            columns[name] = np.exp(columns[name])
    return columns
