"""R's functions whose value on a row depends on its place among the others.

New rows have no such place, and a partition does not know it, so both are refused.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scipy

from rlike.errors import choose
from rlike.language.evaluation.memory import Memory
from rlike.language.evaluation.site import FUNCTIONS, Site, known_function, r_function
from rlike.language.formulas.syntax import Node, children_of
from rlike.language.values.kinds import Factor, Matrix, Value, missing_rows, take
from rlike.numerics.ties import tied_ranks

_KEPT = "rows kept"
_TIES = {"average": "average", "first": "ordinal", "min": "min", "max": "max"}
_RUNNING = {"cumsum": np.add, "cumprod": np.multiply, "cummin": np.minimum, "cummax": np.maximum}


def _in_row_order(site: Site) -> None:
    if site.from_rows and site.new_rows:
        raise site.error(
            "its value on one row depends on the other rows, so it cannot be repeated on new "
            "data. Compute it as a column, and fit the model to that"
        )
    if site.from_rows and site.memory.partitioned:
        raise site.needs_all_rows()


def kept_rows(site: Site, x: Value, rows: np.ndarray | slice) -> Value:
    """Some rows of a variable. They are noted, so that results can get their labels."""
    if not site.is_constant(x):
        _in_row_order(site)
        site.memory.facts[site.node, _KEPT] = len(x), rows
    return take(x, rows)


def kept_labels(node: Node, memory: Memory, index: pd.Index) -> pd.Index | None:
    """The labels of the rows that `diff`, `head`, `tail` or `[` leave; None if there is none."""
    # A child that is itself in the memory is one number, such as mean(diff(x)), and has no rows.
    found = (
        kept_labels(one, memory, index) for one in children_of(node) if one not in memory.facts
    )
    inner = next((labels for labels in found if labels is not None), None)
    if (node, _KEPT) not in memory.facts:
        return inner
    length, rows = memory.facts[node, _KEPT]
    labels = inner if inner is not None and len(inner) == length else index
    return labels[rows] if len(labels) == length else None


def _whole(site: Site, value: Any) -> int:
    if not (number := site.number(value)).is_integer():
        raise site.error(f"{site.written(value)} must be a whole number")
    return int(number)


@r_function("head")
def _head(site: Site, x: Value, n: Any = 6) -> Value:
    return kept_rows(site, x, slice(_whole(site, n)))


@r_function("tail")
def _tail(site: Site, x: Value, n: Any = 6) -> Value:
    return kept_rows(site, x, slice(-_whole(site, n) or len(x), None))


@r_function("diff")
def _diff(site: Site, x: Value, lag: Any = 1, differences: Any = 1) -> Value:
    step, times = _whole(site, lag), _whole(site, differences)
    kept_rows(site, x, slice(step * times, None))
    if min(step, times) < 1 or step * times >= len(x):
        raise site.error("lag and differences must be 1 or more, and leave some rows")
    values = site.numbers(x)
    for _ in range(times):
        values = values[..., step:] - values[..., :-step]
    return Matrix(values, x.names) if isinstance(x, Matrix) and values.ndim > 1 else values


@r_function("seq_along")
def seq_along(site: Site, along_with: Value) -> Value:
    _in_row_order(site)
    return np.arange(1.0, len(along_with) + 1)


@r_function("seq_len")
def _seq_len(site: Site, length_out: Value) -> Value:
    return known_function("seq")(site, length_out=length_out)


def _running(operation: Callable[..., Any], site: Site, x: Value) -> Value:
    _in_row_order(site)
    return np.asarray(operation(site.numbers(x).ravel()))


FUNCTIONS.update({name: partial(_running, one.accumulate) for name, one in _RUNNING.items()})


@r_function("rank")
def _rank(site: Site, x: Value, na_last: Any = "keep", ties_method: Any = "average") -> Value:
    """Ranks, tied where values differ only by rounding. NA stays NA unless `na.last` ranks it."""
    _in_row_order(site)
    ties = _TIES[choose("ties.method", site.word(ties_method), _TIES)]
    values = x.in_order().codes if isinstance(x, Factor) else site.numbers(x).ravel()
    missing = missing_rows(values if isinstance(x, Matrix) else x)
    ranks = np.full(len(values), np.nan)
    ranks[~missing] = scipy.stats.rankdata(tied_ranks(values[~missing].astype(float)), ties)
    if isinstance(na_last, str) or getattr(na_last, "kind", "") == "text":
        choose("na.last", site.word(na_last), ["keep"])
        return ranks
    gaps = np.count_nonzero(missing)
    is_last = bool(site.number(na_last))
    ranks += 0 if is_last else gaps
    ranks[missing] = np.arange(1, gaps + 1) + is_last * (len(ranks) - gaps)
    return ranks
