"""R's functions of numbers, row by row, and those that build vectors."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import listing, warn
from rlike.language.evaluation.site import FUNCTIONS, Site, r_function
from rlike.language.formulas.syntax import Call, Name
from rlike.language.functions.operators import check_lengths, elementwise, read_time, sequence
from rlike.language.functions.rows import seq_along
from rlike.language.values.convert import labelled, to_value
from rlike.language.values.kinds import (
    SECONDS_PER_DAY,
    Factor,
    Matrix,
    Time,
    Value,
    is_text,
    logical,
    missing_rows,
    read_numbers,
    text,
)
from rlike.printing.numbers import round_decimals, round_significant

LOGICAL_WORDS = dict.fromkeys(("T", "TRUE", "True", "true"), True)
LOGICAL_WORDS |= dict.fromkeys(("F", "FALSE", "False", "false"), False)
_SAME_IN_NUMPY = "abs sqrt exp expm1 log2 log10 log1p sign floor trunc sin cos tan sinh cosh tanh"
_MATHEMATICS = {name: getattr(np, name) for name in _SAME_IN_NUMPY.split()} | {"ceiling": np.ceil}
for _name in ("sin", "cos", "tan", "sinh", "cosh", "tanh"):
    _MATHEMATICS[f"a{_name}"] = getattr(np, f"arc{_name}")


def _mathematics(function: Callable[..., Any], site: Site, x: Value) -> Value:
    return elementwise(site, function, x)


FUNCTIONS.update({name: partial(_mathematics, one) for name, one in _MATHEMATICS.items()})


@r_function("I", "offset")
def _identity(site: Site, x: Value) -> Value:
    return x


@r_function("log")
def _log(site: Site, x: Value, base: Value | None = None) -> Value:
    if base is None:
        return elementwise(site, np.log, x)
    exact = {2.0: np.log2, 10.0: np.log10}.get(site.number(base)) if len(base) == 1 else None
    if exact:
        return elementwise(site, exact, x)
    return elementwise(site, lambda value, radix: np.log(value) / np.log(radix), x, base)


@r_function("atan2")
def _atan2(site: Site, y: Value, x: Value) -> Value:
    return elementwise(site, np.arctan2, y, x)


@r_function("round")
def _round(site: Site, x: Value, digits: Any = 0) -> Value:
    return elementwise(site, partial(round_decimals, decimals=round(site.number(digits))), x)


@r_function("signif")
def _signif(site: Site, x: Value, digits: Any = 6) -> Value:
    return elementwise(site, partial(round_significant, digits=round(site.number(digits))), x)


@r_function("pmin")
def _pmin(site: Site, *x: Value, na_rm: Any = False) -> Value:
    return reduce(partial(elementwise, site, np.fmin if site.number(na_rm) else np.minimum), x)


@r_function("pmax")
def _pmax(site: Site, *x: Value, na_rm: Any = False) -> Value:
    return reduce(partial(elementwise, site, np.fmax if site.number(na_rm) else np.maximum), x)


def _across_columns(is_mean: bool, site: Site, x: Value, na_rm: Any = False) -> Value:
    if not isinstance(x, Matrix):
        raise site.error("this takes several columns, such as cbind(a, b)")
    columns = np.asarray(x.columns, dtype=float)
    counted = ~np.isnan(columns) if site.number(na_rm) else np.ones((len(columns), 1), dtype=bool)
    totals = columns.sum(axis=0, where=counted)
    return np.asarray(totals / counted.sum(axis=0) if is_mean else totals)


FUNCTIONS["rowMeans"] = partial(_across_columns, True)
FUNCTIONS["rowSums"] = partial(_across_columns, False)


@r_function("is.na")
def _is_na(site: Site, x: Value) -> Value:
    return logical(missing_rows(x))


@r_function("is.finite")
def _is_finite(site: Site, x: Value) -> Value:
    return logical(np.isfinite(site.numbers(x)))


@r_function("complete.cases")
def _complete_cases(site: Site, *x: Value) -> Value:
    check_lengths(site, *x)
    return logical(~reduce(np.logical_or, map(missing_rows, x)))


@r_function("as.numeric", "as.double")
def _as_numeric(site: Site, x: Value) -> Value:
    if not isinstance(x, Factor) or x.kind == "logical":
        return site.numbers(x).ravel()
    # The type at the fit decides, since new data may give a factor's levels as text.
    if site.memory.facts.setdefault((site.node, "is text"), x.kind == "text"):
        values = x.lookup(read_numbers(x.levels), np.nan)
        if not site.memory.partitioned and (lost := np.isnan(values) & (x.codes >= 0)).any():
            warn(
                f"{site.written(x)} is not a number on {lost.sum()} rows, as in "
                f"{x.levels[x.codes[lost][0]]!r}, which count as missing."
            )
        return values
    x = site.settled(x)
    return x.lookup(np.arange(len(x.levels)) + 1.0, np.nan)


@r_function("as.integer")
def _as_integer(site: Site, x: Value) -> Value:
    return elementwise(site, np.trunc, _as_numeric(site, x))


@r_function("as.logical")
def _as_logical(site: Site, x: Value) -> Value:
    if isinstance(x, Factor) and is_text(x):
        x = x.lookup([LOGICAL_WORDS.get(level, np.nan) for level in x.levels], np.nan)
    return logical(site.numbers(x).ravel() != 0, missing_rows(x))


@r_function("as.Date")
def _as_date(site: Site, x: Value, format: Any = None, origin: Any = None) -> Time:
    if isinstance(x, np.ndarray):
        if (start := format if origin is None else origin) is None:
            raise site.error(
                f"{site.written(x)} is numbers, so say which day is 0: "
                'origin = "1970-01-01", or "1899-12-30" for a spreadsheet'
            )
        return Time(site.numbers(x) + _as_date(site, start).counts, "date")
    if origin is not None or (format is not None and not is_text(x)):
        raise site.error("format is for text, and origin for numbers")
    if isinstance(x, Factor) and format is not None:
        moments = pd.to_datetime(list(x.levels), format=site.word(format), errors="coerce")
        if faulty := list(compress(x.levels, moments.isna())):
            raise site.error(f"{listing(faulty, 3)} is not written as {site.word(format)}")
        days = site.numbers(to_value(moments.to_numpy("M8[D]")))
        return Time(x.lookup(days, np.nan), "date")
    if is_text(x):
        return read_time(site, x, Time(np.empty(0), "date"))
    return Time(x.seconds() // SECONDS_PER_DAY if isinstance(x, Time) else site.numbers(x), "date")


def _common_type(site: Site, values: tuple[Value, ...], merge: Callable[..., np.ndarray]) -> Value:
    """Merge values that are first brought to the most general of their types."""
    if any(map(is_text, values)):
        factors = [labelled(value) for value in values]
        levels = list(dict.fromkeys(level for factor in factors for level in factor.levels))
        places = np.arange(len(levels))
        merged = merge(*(factor.recoded(levels).lookup(places, np.nan) for factor in factors))
        return text(np.nan_to_num(merged, nan=-1).astype(np.int32), levels)
    merged = merge(*(site.numbers(value).ravel() for value in values))
    if all(isinstance(value, Factor) for value in values):
        return logical(merged > 0, np.isnan(merged))
    return replace(values[0], counts=merged) if isinstance(values[0], Time) else merged


@r_function("c")
def _combine(site: Site, *x: Value) -> Value:
    return _common_type(site, x, lambda *parts: np.concatenate(parts))


@r_function("ifelse")
def _ifelse(site: Site, test: Value, yes: Value, no: Value) -> Value:
    check_lengths(site, test, yes, no)
    truth = site.numbers(test)

    def pick(if_true: np.ndarray, if_false: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(truth), np.nan, np.where(truth != 0, if_true, if_false))

    return _common_type(site, (yes, no), pick)


@r_function("seq")
def _seq(
    site: Site, from_: Any = None, to: Any = None, by: Any = None, length_out: Any = None
) -> Value:
    if from_ is not None and to is None and by is None and length_out is None:
        if len(from_) != 1 or not site.is_constant(from_):
            return seq_along(site, from_)
        from_, to = 1, from_
    start, stop, step = (one if one is None else site.number(one) for one in (from_, to, by))
    if any(math.isinf(one or 0) for one in (start, stop, step)):
        raise site.error("from, to and by must be finite")
    if length_out is None:
        start, stop = (1.0 if one is None else one for one in (start, stop))
        if step is None or start == stop:
            step = 1 if stop >= start else -1
        found = sequence(site, start, stop, step)
        if by is not None:  # Rounding must not carry the last value past `stop`.
            found[-1] = min(found[-1], stop) if step > 0 else max(found[-1], stop)
        return found
    if None not in (start, stop, step):
        raise site.error("give at most three of from, to, by and length.out")
    count = np.ceil(site.number(length_out))
    steps = sequence(site, 0, count - 1, 1) if count else np.empty(0)
    if start is not None and stop is not None:
        steps *= (stop - start) / max(1, count - 1)
        steps += start
        steps[1:][-1:] = stop
        return steps
    steps *= 1 if step is None else step
    return stop - steps[::-1] if stop is not None else (1 if start is None else start) + steps


@r_function("cbind")
def _cbind(site: Site, *x: Value) -> Value:
    assert isinstance(site.node, Call)
    length = check_lengths(site, *x)
    columns: list[np.ndarray] = []
    names: list[str] = []
    for keyword, (node, value) in zip(site.node.keywords, site.operands, strict=True):
        block = np.atleast_2d(site.numbers(value))
        columns.append(np.broadcast_to(block, (len(block), length)))
        if isinstance(value, Matrix):
            names += value.names or [""] * len(block)
        else:
            names.append(keyword or (node.name if isinstance(node, Name) else ""))
    return Matrix(np.vstack(columns), tuple(names) if any(names) else None)
