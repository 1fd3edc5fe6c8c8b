"""What every d, p and q function does with its family: arguments, edges, logs and labels."""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from rlike.engine.design.matrix import spans
from rlike.errors import DataError, warn
from rlike.language.values.convert import to_value
from rlike.language.values.kinds import numbers
from rlike.language.values.row_labels import LABELLED, in_order_of
from rlike.numerics.recycling import recycle
from rlike.numerics.threads import parallel_map
from rlike.printing.numbers import UNDEFINED
from rlike.results.bare import BareVector
from rlike.results.base import Statistic
from rlike.results.hypothesis import NamedNumber
from rlike.results.tables import Table, UnnamedVector, Vector
from rlike.stats.distributions.catalogue import ELEMENTARY
from rlike.stats.distributions.distribution import UNDERFLOW, Distribution, is_column, patched
from rlike.stats.distributions.noncentral import in_force
from rlike.stats.random.stream import BLOCK

_NUMBER = (int, float)
_NEAR = 0.99  # Above this, a tail is more accurate as 1 less the other tail.
_FAR = 1e-100  # Below this, SciPy's inverses can fail.
_TAIL_ERROR = 1e-12  # A count whose tail is within this relative error of p has reached p.
_NEARLY_WHOLE = 1e-7  # A count may be the result of arithmetic, such as 0.3 / 0.1.


def as_numbers(given: Any, name: str) -> Any:
    """One number, or a column of them. A matrix is read down its columns."""
    if isinstance(given, _NUMBER):
        return np.float64(given)
    values = numbers(to_value(given, name), name).ravel()
    return values[0] if len(values) == 1 else values


def read_all(arguments: dict[str, Any]) -> list[Any]:
    for first, second in pairwise([one for one in arguments.values() if isinstance(one, LABELLED)]):
        in_order_of(first, second)
    return list(map(as_numbers, arguments.values(), arguments))


def _recycled(arguments: dict[str, Any]) -> tuple[list[Any], int]:
    """Each argument as one number, or as a column of the common length; and that length."""
    columns = read_all(arguments)
    lengths = {one.size for one in columns}
    length = 0 if 0 in lengths else max(lengths)
    if lengths <= {1, length}:
        return columns, length
    if length and any(length % one for one in lengths):
        sizes = (f"{name} has {one.size}" for name, one in zip(arguments, columns, strict=True))
        raise DataError(f"The lengths differ: {', '.join(sizes)}.")
    return [recycle(one, length) if one.ndim else one for one in columns], length


def _shaped_like(arguments: dict[str, Any], values: np.ndarray) -> Any:
    """As in R, the first argument of full length gives its labels or its shape."""
    for one in arguments.values():
        if isinstance(one, NamedNumber) and values.size == 1:
            return NamedNumber.of(one.name, values.item())
        if isinstance(one, BareVector) and one.size == values.size:
            return one._like(values.reshape(one.shape, order="F"))
        if not isinstance(one, _NUMBER) and math.prod(shape := np.shape(one)) == values.size:
            if isinstance(one, pd.DataFrame):
                kind = type(one) if isinstance(one, Table) else Table
                return kind(values.reshape(shape, order="F"), *one.axes)
            if isinstance(one, pd.Series):
                kind = type(one) if isinstance(one, Vector) else UnnamedVector
                return kind(values.ravel(), one.index.view(), copy=False)
            if shape:
                return values.reshape(shape, order="F").view(BareVector)
    return Statistic(values.item())


def known(columns: Sequence[Any]) -> Any:
    """The rows without NaN."""
    return ~reduce(np.logical_or, map(np.isnan, columns))


def _on_valid_rows(function: Callable[..., Any], family: Distribution, *columns: Any) -> Any:
    with np.errstate(all="ignore"):
        usable = family.valid(*columns[1:]) & known(columns)
        return patched(np.nan, usable, function, family, *columns)


def _evaluate(function: Callable[..., Any], family: Distribution, arguments: dict[str, Any]) -> Any:
    """`function` gets the family, and the rows whose parameters are valid."""
    columns, length = _recycled(arguments)
    family, columns = in_force(family, columns)
    values = np.empty(length)

    def fill(rows: slice) -> None:
        block = (one[rows] if one.ndim else one for one in columns)
        values[rows] = _on_valid_rows(function, family, *block)

    list(parallel_map(fill, spans(length, BLOCK)))
    if np.any(gaps := np.isnan(values)) and np.any(undefined := gaps & known(columns)):
        with np.errstate(all="ignore"):
            is_valid = np.all(family.valid(*columns[1:]) | ~undefined)
        cause = f"{next(iter(arguments))} is out of range" if is_valid else family.rule
        warn(f"Some results are NaN: {cause}.")
        values[undefined] = UNDEFINED
    return _shaped_like(arguments, values)


def _density(log: bool, family: Distribution, x: Any, *parameters: Any) -> Any:
    low, high = family.support(*parameters)
    function, none = (family.log_density, -np.inf) if log else (family.density, 0.0)
    whole, certain = x, np.inf
    if family.moments:
        whole, certain = np.rint(x), float(not log)
        if np.any(is_fraction := abs(x - whole) > _NEARLY_WHOLE):
            warn("Some values of x are not whole numbers, so their probability is 0.")
            whole = np.where(is_fraction, -1, whole)
    inside = (whole >= low) & (whole <= high) & np.isfinite(x)
    values = patched(none, inside, function, whole, *parameters)
    return patched(values, inside & (low == high), lambda: certain)


def _tail(upper: bool, log: bool, family: Distribution, x: Any, *parameters: Any) -> Any:
    def inner(x: Any, *parameters: Any) -> Any:
        if not log:
            tail = family.tail(x, upper, *parameters)
            return patched(tail, tail < UNDERFLOW, far, x, *parameters) if family.far_tail else tail
        logs = family.log_tail(x, upper, *parameters)
        return patched(logs, logs > math.log(_NEAR), from_other_tail, x, *parameters)

    def far(x: Any, *parameters: Any) -> Any:
        return np.exp(family.far_tail(x, upper, *parameters))  # type: ignore[misc]

    def from_other_tail(x: Any, *parameters: Any) -> Any:
        return np.log1p(-_tail(not upper, False, family, x, *parameters))

    low, high = family.support(*parameters)
    x = np.floor(x + _NEARLY_WHOLE) if family.moments else x
    inside = (x >= low if family.moments else x > low) & (x < high)
    outside = 1.0 * ((x >= high) != upper)
    return patched(np.log(outside) if log else outside, inside, inner, x, *parameters)


def _first_reaching(reached: Callable[[Any], Any], low: Any, high: Any) -> Any:
    """By bisection, the first integer above `low` at which `reached` holds. It holds at `high`."""
    while np.any(low + 1 < high):
        middle = (low >> 1) + (high >> 1) + ((low | high) & 1)
        holds = reached(middle)
        low, high = np.where(holds, low, middle), np.where(holds, middle, high)
    return high


def _as_double(places: Any) -> Any:
    """Doubles are in the same order as their bits are, so integers can count through them."""
    return np.sign(places) * np.abs(np.asarray(places)).view(float)


def _searched(upper: bool, log: bool, family: Distribution, p: Any, *parameters: Any) -> Any:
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
        # A result at the lowest finite double has overflowed, and one at the smallest positive
        # double has underflowed. They become -Inf and 0.
        return _as_double(found - ((found == 1 - end) | (found == 1)))
    # By Bernstein's inequality, no count with such a tail lies further from the mean.
    mean, variance = family.moments(*parameters)
    depth = -np.minimum(p, np.log(-np.expm1(p))) if log else -np.log(np.minimum(p, 1 - p))
    half_width = np.sqrt(2 * variance * depth) + depth * np.maximum(variance / mean, 1) + 1
    # One table of tails serves all the rows. Bisection would take seconds on a million rows.
    if not any(map(is_column, parameters)) and (widest := half_width.max()) < p.size:
        counts = np.arange(max(math.floor(mean - widest), 0), mean + widest + 1)
        tails = _tail(upper, log, family, counts, *parameters)
        return counts[0] + ((-tails).searchsorted(-target) if upper else tails.searchsorted(target))
    low, high = (
        np.clip(end, -1, 2**62).astype(np.int64) for end in (mean - half_width, mean + half_width)
    )
    return _first_reaching(lambda count: reached(1.0 * count), low, high).astype(float)


def _quantile(upper: bool, log: bool, family: Distribution, p: Any, *parameters: Any) -> Any:
    def inner(p: Any, *parameters: Any) -> Any:
        if family.inverse is None:
            return _searched(upper, log, family, p, *parameters)
        if family in ELEMENTARY and not log:
            return family.inverse(p, upper, *parameters)
        tail = np.exp(p) if log else p
        near_one, far = tail > _NEAR, tail < _FAR
        x = patched(np.nan, ~(near_one | far), family.inverse, tail, upper, *parameters)
        if np.any(near_one):
            rest = -np.expm1(p) if log else 1 - p
            x = patched(
                x, near_one, partial(_quantile, not upper, False, family), rest, *parameters
            )
        return patched(x, x != x, partial(_searched, upper, log, family), p, *parameters)

    low, high = family.support(*parameters)
    none, whole = (-np.inf, 0) if log else (0, 1)
    inside = (p > none) & (p < whole) & (low < high)
    ends = np.where((p < none) | (p > whole), np.nan, np.where((p == whole) != upper, high, low))
    return patched(ends, inside, inner, p, *parameters)


def density(family: Distribution, log: bool, **arguments: Any) -> Any:
    return _evaluate(partial(_density, log), family, arguments)


def probability(family: Distribution, lower_tail: bool, log_p: bool, **arguments: Any) -> Any:
    return _evaluate(partial(_tail, not lower_tail, log_p), family, arguments)


def quantile(family: Distribution, lower_tail: bool, log_p: bool, **arguments: Any) -> Any:
    return _evaluate(partial(_quantile, not lower_tail, log_p), family, arguments)
