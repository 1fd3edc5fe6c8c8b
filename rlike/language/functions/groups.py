"""Statistics by group, and `ave` and `reorder`, which learn theirs from the training data."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import listing
from rlike.language.evaluation.site import Site, r_function
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Call, Node
from rlike.language.functions.operators import check_lengths
from rlike.language.values.groups import Cells
from rlike.language.values.kinds import Factor, Value
from rlike.language.values.levels import on_levels
from rlike.numerics import statistics

# Under R's name for each statistic: the function for one group, and pandas' name for it.
STATISTICS: dict[str, tuple[Callable[[np.ndarray], float], str]] = {
    "mean": (statistics.mean, "mean"),
    "median": (statistics.median, "median"),
    "var": (statistics.variance, "var"),
    "sd": (lambda values: math.sqrt(statistics.variance(values)), "std"),
    "sum": (np.add.reduce, "sum"),
    "min": (lambda values: values.min(initial=np.inf), "min"),
    "max": (lambda values: values.max(initial=-np.inf), "max"),
    "length": (len, "size"),
}
# Up to this many groups, each is computed alone, to R's digits. For more, only pandas is quick
# enough.
_MANY_GROUPS = 300


def by_group(name: str, values: np.ndarray, cells: Cells, na_rm: bool = False) -> np.ndarray:
    """One of the STATISTICS in each cell, and NaN in those with no rows."""
    statistic, in_pandas = STATISTICS[name]
    found = np.full(cells.size + 1, np.nan)
    if cells.size <= _MANY_GROUPS:
        with np.errstate(all="ignore"):
            for place, part in cells.split(values).items():
                found[place + 1] = statistic(statistics.present(part) if na_rm else part)
        return found[1:]
    result = pd.Series(values, copy=False).groupby(cells.codes, sort=False).agg(in_pandas)
    found[result.index] = result
    if not na_rm and name != "length":
        found[cells.codes[np.isnan(values)]] = np.nan
    return found[1:]


def is_function_argument(parent: Node, node: Node) -> bool:
    """Whether an argument is a FUN, which names a statistic and not a variable."""
    if not isinstance(parent, Call) or parent.function not in ("ave", "reorder"):
        return False
    arguments = list(zip(parent.keywords, parent.arguments, strict=True))
    if parent.function == "reorder" and len(arguments) > 2 and arguments[2][0] is None:
        return arguments[2][1] is node
    return any(keyword == "FUN" and one is node for keyword, one in arguments)


def _statistic(site: Site, x: Value, cells: Cells, function: Any, na_rm: Any) -> np.ndarray:
    if (name := site.word(function)) not in STATISTICS:
        raise site.error(f"FUN must be one of {listing(STATISTICS)}; compute others as a column")
    values = np.zeros(len(x)) if name == "length" else site.numbers(x)
    if values.shape != cells.codes.shape:
        raise site.error(f"{site.written(x)} must be one column, with a value for each row")
    return by_group(name, values, cells, bool(site.number(na_rm)))


@r_function("ave")
def _ave(site: Site, *x: Value, fun: Any = "mean") -> Value:
    if site.memory.partitioned and site.from_rows:
        raise site.needs_all_rows()
    everyone = Factor(np.zeros(check_lengths(site, *x), dtype=np.int8), ("",))
    groups = [site.settled(site.factor(one), place) for place, one in enumerate(x[1:])]
    cells = Cells.of_all([everyone, *groups])
    fitted, known = site.learn(
        "groups", lambda: (_statistic(site, x[0], cells, fun, False), cells.totals() > 0), None
    )
    if site.new_rows and cells.totals()[~known].any():
        raise site.error("newdata has a combination of groups that the fit did not see")
    return np.concatenate([[np.nan], fitted]).take(cells.codes)


@r_function("reorder")
def _reorder(
    site: Site,
    x: Value,
    by: Any = None,
    fun: Any = "mean",
    *,
    na_rm: Any = False,
    decreasing: Any = False,
) -> Factor:
    assert isinstance(site.node, Call)
    named = dict(zip(site.node.keywords, (value for _, value in site.operands), strict=True))
    if "X" in named:  # R's x and X differ only in case, which matching ignores.
        x, by = named.get("x", by), named["X"]
    if x is None or by is None:
        raise site.error("this takes a factor, and the numbers to order it by")
    factor = site.factor(x)

    def in_order() -> tuple[str, ...]:
        scores = _statistic(site, by, Cells.of_all([factor]), fun, na_rm)
        order = np.argsort(-scores if site.number(decreasing) else scores, kind="stable")
        return tuple(factor.levels[place] for place in order)

    return on_levels(factor, site.learn("order", in_order, None), deparse(site.node))
