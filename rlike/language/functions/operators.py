"""R's arithmetic, comparisons and logic, in doubles and with NA."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import DataError, listing, warn
from rlike.language.evaluation.site import Site
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Call
from rlike.language.functions.rows import kept_rows
from rlike.language.values.collation import collate
from rlike.language.values.convert import labelled, to_value
from rlike.language.values.exact import integers_of, is_long, long_integers, with_gaps
from rlike.language.values.kinds import (
    Factor,
    Matrix,
    Time,
    Value,
    is_text,
    kind_of,
    logical,
    missing_rows,
)
from rlike.language.values.levels import spelled_as

_MAX_SEQUENCE = 10**8  # 800 MB of doubles.
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": lambda base, power: base ** (power.item() if power.size == 1 else power),
    "%%": np.mod,
    "%/%": np.floor_divide,
}
_COMPARISONS = {"==": np.equal, "!=": np.not_equal, "<": np.less, ">": np.greater}
_COMPARISONS |= {"<=": np.less_equal, ">=": np.greater_equal}


def check_lengths(site: Site, *values: Value) -> int:
    """The common length. Only a single value is recycled."""
    lengths = {len(value) for value in values} - {1}
    if len(lengths) > 1:
        sizes = ", ".join(f"{site.written(value)} has {len(value)}" for value in values)
        raise DataError(f"In {deparse(site.node)}: the lengths differ ({sizes}).")
    return lengths.pop() if lengths else 1


def elementwise(site: Site, function: Callable[..., Any], *values: Value) -> Value:
    check_lengths(site, *values)
    result = function(*(operands := [site.numbers(value) for value in values]))
    may_warn = (
        isinstance(site.node, Call) and not site.memory.partitioned and np.isnan(result).any()
    )
    if may_warn and (undefined := np.count_nonzero(np.isnan(result) & ~np.isnan(sum(operands)))):
        warn(
            f"{deparse(site.node)} is undefined (NaN) on {undefined} rows, which count as missing."
        )
    if result.ndim == 1:
        return np.asarray(result)
    return Matrix(result, next(value.names for value in values if isinstance(value, Matrix)))


def prefix(site: Site, operator: str, value: Value) -> Value:
    if operator == "!":
        return logical(site.numbers(value) == 0, missing_rows(value))
    if operator == "~":
        raise site.error("a formula has only one ~")
    return elementwise(site, np.negative if operator == "-" else np.positive, value)


def infix(site: Site, operator: str, left: Value, right: Value) -> Value:
    if operator == "%in%":
        return _contains(site, left, right)
    if operator == ":":
        return _colon(site, left, right)
    check_lengths(site, left, right)
    if operator in _ARITHMETIC:
        return _arithmetic(site, operator, left, right)
    if operator in _COMPARISONS:
        first, second = _comparable(site, left, right, ordering=operator not in ("==", "!="))
        return logical(_COMPARISONS[operator](first, second), np.isnan(first) | np.isnan(second))
    if operator[0] in "&|":
        first, second = site.numbers(left), site.numbers(right)
        # FALSE & NA is FALSE, and TRUE | NA is TRUE: one side can decide alone.
        is_or = operator[0] == "|"
        decided = (abs(first) > 0) | (abs(second) > 0) if is_or else (first == 0) | (second == 0)
        return logical(decided == is_or, ~decided & (np.isnan(first) | np.isnan(second)))
    raise site.error(f"the operator {operator} cannot be used here")


def _arithmetic(site: Site, operator: str, left: Value, right: Value) -> Value:
    if isinstance(left, Time) and isinstance(right, Time) and left.kind != right.kind:
        left, right = (Time(side.seconds(), "timestamp", side.zone) for side in (left, right))
    if operator in ("%%", "%/%") and (integers := long_integers(left)) is not None:
        if not (divisor := site.number(right)).is_integer() or not divisor:
            raise site.error("long integers can be divided only by a whole number, other than 0")
        exact = _ARITHMETIC[operator](integers.astype(object), int(divisor))
        return with_gaps(exact, missing_rows(left))
    result = elementwise(site, _ARITHMETIC[operator], left, right)
    if isinstance(left, Time) and operator in "+-" and isinstance(right, np.ndarray):
        return replace(left, counts=np.asarray(result))
    if operator == "-" and {kind_of(left), kind_of(right)} in ({"timestamp"}, {"duration"}):
        # The difference is in seconds. Keeping it as a duration lets Surv() tell it from days.
        return Time(np.asarray(result), "duration")
    return result


def _comparable(site: Site, left: Value, right: Value, *, ordering: bool) -> list[np.ndarray]:
    """Both sides as numbers on one scale."""
    sides = [left, right]
    if times := [side for side in sides if isinstance(side, Time) and side.kind != "duration"]:
        sides = [read_time(site, side, times[0]) if is_text(side) else side for side in sides]
        if all(isinstance(side, Time) for side in sides):
            return [side.seconds() for side in sides]  # type: ignore[union-attr]
    if not any(map(is_text, sides)):
        return _exactly_comparable(site, sides)
    factors = _spelled_alike(site, *sides)
    levels = list({level for factor in factors for level in factor.levels})
    if ordering:
        ordered = [factor for factor in factors if factor.kind == "ordered"]
        if ordered:
            levels = list(site.settled(ordered[0]).levels)
            if unknown := {one for side in factors for one in side.used_levels()} - set(levels):
                raise site.error(f"{listing(sorted(unknown))} is not among {listing(levels)}")
        elif all(isinstance(side, Factor) and side.kind == "text" for side in sides):
            levels = collate(levels)
        else:
            return [site.numbers(side) for side in sides]  # Refuses the side that is text.
    return [factor.recoded(levels).lookup(np.arange(len(levels)), np.nan) for factor in factors]


def _exactly_comparable(site: Site, sides: list[Value]) -> list[np.ndarray]:
    """The sides as doubles, or as ranks where integers are too long for doubles."""
    doubles = [site.numbers(side) for side in sides]
    first, second = map(integers_of, sides)
    if (first is None and second is None) or not all(map(is_long, sorted(doubles, key=len))):
        return doubles
    if first is None or second is None:
        raise site.error('these integers are too long for doubles. Quote them: id %in% c("...")')
    ranks = np.unique(np.append(first.astype(object), second), return_inverse=True)[1]
    parts = zip(np.split(ranks, [len(first)]), doubles, strict=True)
    return [np.where(np.isnan(values), np.nan, part) for part, values in parts]


def _spelled_alike(site: Site, left: Value, right: Value) -> list[Factor]:
    for text, other in ((left, right), (right, left)):
        # Dask turns a logical column with missing values into the text "True" and "False".
        levels = getattr(text, "levels", ())
        if 0 < len(levels) <= 2 and {"True", "False"}.issuperset(levels) and not is_text(other):
            raise site.error(
                f"{site.written(text)} is text such as {min(levels)!r}, which equals neither TRUE "
                "nor FALSE. Put it in as.logical()"
            )
    first, second = labelled(left), labelled(right)
    second = spelled_as(second, first.levels)
    return [spelled_as(first, second.levels), second]


def read_time(site: Site, text: Any, like: Time) -> Time:
    """Text in ISO form, such as 2024-03-01, as times of the same kind as `like`."""
    try:
        moments = pd.to_datetime(list(text.levels), format="ISO8601")
    except ValueError:
        raise site.error(
            f"dates must be written as 2024-03-01, not {listing(text.levels, 3)}. "
            'For others, give as.Date() their format, such as "%d/%m/%Y"'
        ) from None
    if like.zone and moments.tz is None:
        moments = moments.tz_localize(like.zone)
    if moments.tz is not None and not like.zone:
        raise site.error(f"{text.levels[0]!r} has a time zone, but the times here have none")
    per_level = site.numbers(
        to_value(moments.to_numpy("M8[D]") if like.kind == "date" else moments)
    )
    return replace(like, counts=text.lookup(per_level, np.nan))


def _contains(site: Site, values: Value, choices: Value) -> Factor:
    if is_text(values) or (is_text(choices) and not isinstance(values, Time)):
        factor, wanted = _spelled_alike(site, values, choices)
        labels = set(wanted.labels())
        return logical(factor.lookup([level in labels for level in factor.levels], None in labels))
    first, second = _comparable(site, values, choices, ordering=False)
    return logical(np.isin(first, second) | (np.isnan(first) & np.isnan(second).any()))


def _colon(site: Site, left: Value, right: Value) -> Value:
    if is_text(left) and is_text(right):
        return cross(site, [left, right], ":", first_fastest=False)
    start, stop = site.number(left), site.number(right)
    return sequence(site, start, stop, 1 if stop >= start else -1)


def sequence(site: Site, start: float, stop: float, step: float) -> np.ndarray:
    steps = (stop - start) / step if step else -1
    if not 0 <= steps < _MAX_SEQUENCE:
        raise site.error("this sequence is too long, or never reaches its end")
    # ?seq lets the last value pass `stop` by 1e-10 of a step, to allow for rounding.
    return start + step * np.arange(int(steps + 1e-10) + 1, dtype=float)


def cross(site: Site, values: list[Value], separator: str, *, first_fastest: bool) -> Factor:
    """One factor with a level for each combination."""
    check_lengths(site, *values)

    def pair(left: Factor, right: Factor) -> Factor:
        fast, slow = (left, right) if first_fastest else (right, left)
        if len(fast.levels) * len(slow.levels) > 10**6:
            raise site.error("there are over a million combinations of levels")
        codes = slow.codes.astype(np.int32) * len(fast.levels) + fast.codes
        pairs = [(one, other) for other in slow.levels for one in fast.levels]
        labels = [separator.join(both if first_fastest else both[::-1]) for both in pairs]
        return Factor(np.where((fast.codes < 0) | (slow.codes < 0), -1, codes), ()).renamed(labels)

    return reduce(pair, [site.settled(site.factor(one), place) for place, one in enumerate(values)])


def positions(selector: Value, length: int, label: str) -> np.ndarray:
    """The places that a logical, or R's positions from 1, pick. NA picks nothing."""
    if isinstance(selector, Factor) and selector.kind == "logical":
        if len(selector) not in (1, length):
            raise DataError(f"{label} has {len(selector)} values, but there are {length} rows.")
        return np.flatnonzero(np.broadcast_to(selector.codes > 0, length))
    if not isinstance(selector, np.ndarray):
        raise DataError(f"{label} must be a condition, or positions counted from 1.")
    sizes = np.abs(selector)
    if not ((sizes >= 1) & (sizes <= length)).all() or len(np.unique(selector > 0)) > 1:
        raise DataError(
            f"{label} must be a condition, or positions from 1 to {length} as in R "
            "(all negative to leave rows out). For 0/1 flags, compare: x == 1."
        )
    picked = sizes.astype(np.intp) - 1
    return np.delete(np.arange(length), picked) if (selector < 0).any() else picked


def index(site: Site, target: Value, *selectors: Value | None) -> Value:
    """`x[i]`, and `m[, j]` of a matrix."""
    match selectors:
        case (None, columns) if isinstance(target, Matrix) and columns is not None:
            picked = positions(columns, len(target.columns), site.written(columns))
            return Matrix(
                target.columns[picked], tuple(np.array(target.suffixes())[picked].tolist())
            )
        case (rows,) if rows is not None:
            if site.memory.partitioned and site.from_rows:
                raise site.needs_all_rows()
            return kept_rows(site, target, positions(rows, len(target), site.written(rows)))
    raise site.error("only x[i], and m[, j] of a matrix, can be used in a formula")


def by_level(site: Site, target: Value, groups: Any, given: Any) -> Value:
    """`v[g]`, with an entry of v for each level of g: by its label, or else in their order."""
    groups = site.settled(site.factor(groups), drop=groups.kind == "text")
    name = site.written(target)
    is_series = isinstance(given, pd.Series)  # Its labels are levels here, and not rows.
    values = site.numbers(to_value(given) if is_series else target)
    if is_series and not given.index.equals(pd.RangeIndex(len(given))):
        places = pd.Index(labelled(to_value(given.index)).labels())
        if not places.is_unique or not set(groups.levels) <= set(places):
            raise site.error(f"{name} needs one entry labelled as each of {listing(groups.levels)}")
        values = values[places.get_indexer(groups.levels)]
    if values.shape != (len(groups.levels),):
        raise site.error(f"{name} needs one number for each of {listing(groups.levels)}")
    return groups.lookup(values, np.nan)
