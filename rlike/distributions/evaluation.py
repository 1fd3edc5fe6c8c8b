"""What every d, p and q function does with its family: arguments, edges, logs and labels."""

import math
from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from rlike.data.convert import to_value
from rlike.data.row_labels import LABELLED, in_order_of
from rlike.data.values import numbers
from rlike.design.matrix import spans
from rlike.distributions.families import UNDERFLOW, Family
from rlike.distributions.incomplete import patched
from rlike.distributions.noncentral import in_force
from rlike.distributions.stream import BLOCK
from rlike.errors import DataError, warn
from rlike.linalg.threads import parallel_map
from rlike.printing.numbers import UNDEFINED
from rlike.results.base import Statistic
from rlike.results.tables import Table, UnnamedVector, Vector
from rlike.results.unlabelled import unlabelled

_NEAR = 0.99  # Above this, a tail is better known from the other one.
_FAR = 1e-100  # Below this, SciPy's inverses can fail.
_TAIL_ERROR = 1e-12  # Relative. A count whose tail is this close to p has reached it.
_NEARLY_WHOLE = 1e-7  # A count may be the result of arithmetic, such as 0.3 / 0.1.


def as_numbers(given: Any, name: str) -> np.ndarray:
    if isinstance(given, int | float):
        return np.array(given, dtype=float)
    values = numbers(to_value(given, name), name).T
    return values.reshape(()) if pd.api.types.is_scalar(given) else values


def check_labels(arguments: dict[str, Any]) -> None:
    labelled = [one for one in arguments.values() if isinstance(one, LABELLED)]
    for first, second in pairwise(labelled):
        in_order_of(first, second)


def _recycled(arguments: dict[str, Any]) -> list[Any]:
    """Each argument as one number, or as an array of the common length."""
    check_labels(arguments)
    arrays = [as_numbers(one, name).ravel("F") for name, one in arguments.items()]
    length = max(map(len, arrays)) if all(map(len, arrays)) else 0
    if any(length % len(one) for one in arrays if length):
        sizes = (f"{name} has {len(one)}" for name, one in zip(arguments, arrays, strict=True))
        raise DataError(f"The lengths differ: {', '.join(sizes)}.")
    return [
        one[0] if len(one) == 1 else one if len(one) == length else np.resize(one, length)
        for one in arrays
    ]


def _shaped_like(arguments: dict[str, Any], values: np.ndarray) -> Any:
    """As in R, the first argument of full length gives its labels or its shape."""
    for one in arguments.values():
        if not isinstance(one, int | float) and np.size(one) == values.size:
            if isinstance(one, pd.DataFrame):
                kind = type(one) if isinstance(one, Table) else Table
                return kind(values.reshape(one.shape, order="F"), one.index, one.columns)
            if isinstance(one, pd.Series):
                kind = type(one) if isinstance(one, Vector) else UnnamedVector
                return kind(values.ravel(), one.index, copy=False)
            if np.ndim(one):
                return unlabelled(values.reshape(np.shape(one), order="F"))
    return Statistic(values)


def missing(columns: list[Any]) -> Any:
    return reduce(np.logical_or, map(np.isnan, reversed(columns)))


def _evaluate(function: Callable[..., Any], family: Family, arguments: dict[str, Any]) -> Any:
    """`function` gets the rows whose parameters are valid, a block at a time."""
    columns = _recycled(arguments)
    shape = np.broadcast(*columns).shape
    family, columns = in_force(family, columns)

    def of_block(rows: slice) -> None:
        block = [one[rows] if np.ndim(one) else one for one in columns]
        with np.errstate(all="ignore"):
            usable = family.valid(*block[1:]) & ~missing(block)
            values[rows if shape else ()] = patched(
                np.nan, usable, partial(function, family), *block
            )

    values = np.empty(shape)
    list(parallel_map(of_block, spans(values.size, BLOCK)))
    if np.isnan(values).any():
        undefined = np.isnan(values) & ~missing(columns)
        if undefined.any():
            with np.errstate(all="ignore"):
                is_valid = np.all(family.valid(*columns[1:]) | ~undefined)
            cause = f"{next(iter(arguments))} is out of range" if is_valid else family.rule
            warn(f"Some results are NaN: {cause}.")
            values[undefined] = UNDEFINED
    return _shaped_like(arguments, values)


def _of_counts(function: Callable[..., Any], counts: Any, *others: Any) -> Any:
    """Many counts under the same parameters have few distinct values."""
    if np.size(counts) > 100 and not any(map(np.ndim, others)):
        low, high = counts.min(), counts.max()
        if high - low < len(counts) / 2:
            return function(np.arange(low, high + 1), *others).take((counts - low).astype(np.intp))
    return function(counts, *others)


def _log_density(family: Family, x: Any, *parameters: Any) -> Any:
    low, high = family.support(*parameters)
    whole = np.rint(x) if family.moments else x
    inside = (whole >= low) & (whole <= high) & np.isfinite(x)
    if family.moments:
        if np.any(is_fraction := np.abs(x - whole) > _NEARLY_WHOLE):
            warn("Some values of x are not whole numbers, so their probability is 0.")
            inside &= ~is_fraction
        logs = patched(-np.inf, inside, partial(_of_counts, family.log_density), whole, *parameters)
        return np.where(inside & (low == high), 0.0, logs)
    logs = patched(-np.inf, inside, family.log_density, x, *parameters)
    return patched(logs, inside & (low == high), lambda: np.inf) if np.any(low == high) else logs


def _tail(upper: bool, log: bool, family: Family, x: Any, *parameters: Any) -> Any:
    def inner(x: Any, *parameters: Any) -> Any:
        if not log:
            tail = family.tail(x, upper, *parameters)
            return patched(tail, (tail < UNDERFLOW) & bool(family.far_tail), far, x, *parameters)
        logs = family.log_tail(x, upper, *parameters)
        return patched(logs, logs > math.log(_NEAR), from_other_tail, x, *parameters)

    def far(x: Any, *parameters: Any) -> Any:
        return np.exp(family.far_tail(x, upper, *parameters))  # type: ignore[misc]

    def from_other_tail(x: Any, *parameters: Any) -> Any:
        return np.log1p(-_tail(not upper, False, family, x, *parameters))

    low, high = family.support(*parameters)
    x = np.floor(x + _NEARLY_WHOLE) if family.moments else x
    inside = (x >= low if family.moments else x > low) & (x < high)
    function = partial(_of_counts, inner) if family.moments else inner
    if np.all(inside):
        return function(x, *parameters)
    outside = 1.0 * ((x >= high) != upper)
    return patched(np.log(outside) if log else outside, inside, function, x, *parameters)


def _first_reaching(reached: Callable[[Any], Any], low: Any, high: Any) -> Any:
    """By bisection, the first integer above `low` for which `reached` holds. `high` is one."""
    while np.any(low + 1 < high):
        middle = (low >> 1) + (high >> 1) + ((low | high) & 1)
        holds = reached(middle)
        low, high = np.where(holds, low, middle), np.where(holds, middle, high)
    return high


def _as_double(places: Any) -> Any:
    """Doubles are in the same order as their bits are, so integers can count through them."""
    return np.sign(places) * np.abs(np.asarray(places)).view(float)


def _searched(upper: bool, log: bool, family: Family, p: Any, *parameters: Any) -> Any:
    """The first point at which a tail gets to p, allowing for the rounding in both."""
    slack = (
        _TAIL_ERROR * (np.minimum(-p, 1) if log else np.minimum(p, 1 - p)) if family.moments else 0
    )
    target = p + slack if upper else p - slack

    def reached(x: Any) -> Any:
        tail = _tail(upper, log, family, x, *parameters)
        return tail <= target if upper else tail >= target

    if not family.moments:
        end = np.full(np.broadcast(p, *parameters).shape, np.inf).view(np.int64)
        found = _first_reaching(lambda place: reached(_as_double(place)), -end, end)
        return _as_double(found - ((found == 1 - end) | (found == 1)))  # Overflow, and underflow.
    # By Bernstein's inequality, no count with such a tail lies further from the mean.
    mean, variance = family.moments(*parameters)
    depth = -np.minimum(p, np.log(-np.expm1(p))) if log else -np.log(np.minimum(p, 1 - p))
    reach = np.sqrt(2 * variance * depth) + depth + 1
    low, high = (np.clip(end, -1, 2**62).astype(np.int64) for end in (mean - reach, mean + reach))
    return _first_reaching(lambda count: reached(1.0 * count), low, high).astype(float)


def _quantile(upper: bool, log: bool, family: Family, p: Any, *parameters: Any) -> Any:
    def inner(p: Any, *parameters: Any) -> Any:
        if family.inverse is None:
            return _searched(upper, log, family, p, *parameters)
        tail = np.exp(p) if log else p
        near_one, far = tail > _NEAR, tail < _FAR
        x = patched(family.inverse(tail.clip(_FAR, _NEAR), upper, *parameters), far, lambda: np.nan)
        if np.any(near_one):
            rest = -np.expm1(p) if log else 1 - p
            x = patched(
                x, near_one, partial(_quantile, not upper, False, family), rest, *parameters
            )
        return patched(x, np.isnan(x), partial(_searched, upper, log, family), p, *parameters)

    low, high = family.support(*parameters)
    none, whole = (-np.inf, 0) if log else (0, 1)
    inside = (p > none) & (p < whole) & (low < high)
    if np.all(inside):
        return inner(p, *parameters)
    ends = np.where((p < none) | (p > whole), np.nan, np.where((p == whole) != upper, high, low))
    return patched(ends, inside, inner, p, *parameters)


def density(family: Family, log: bool, **arguments: Any) -> Any:
    function = _log_density if log else lambda *given: np.exp(_log_density(*given))
    return _evaluate(function, family, arguments)


def probability(family: Family, lower_tail: bool, log_p: bool, **arguments: Any) -> Any:
    return _evaluate(partial(_tail, not lower_tail, log_p), family, arguments)


def quantile(family: Family, lower_tail: bool, log_p: bool, **arguments: Any) -> Any:
    return _evaluate(partial(_quantile, not lower_tail, log_p), family, arguments)
