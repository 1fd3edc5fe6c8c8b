"""The data and formulas that are timed."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from rlike import datasets


class Workload(NamedTuple):
    name: str
    formula: str
    data: Callable[[], pd.DataFrame]
    target: int = 2
    weights: str | None = None
    as_polars: bool = False


def simulated(rows, numerics, levels=(), seed=1):
    """Columns x1, x2, ..., factors f1, f2, ..., and a response y."""
    random = np.random.default_rng(seed)
    columns = {f"x{place + 1}": random.standard_normal(rows) for place in range(numerics)}
    y = 3 + random.standard_normal(rows)
    for column in list(columns.values())[::2]:  # Every other column has no effect.
        y += random.normal() * column
    for place, count in enumerate(levels):
        codes = random.integers(count, size=rows)
        y += random.normal(size=count)[codes]
        names = [f"g{level:03}" for level in range(count)]
        columns[f"f{place + 1}"] = pd.Categorical.from_codes(codes, names)
    return pd.DataFrame({"y": y, **columns})


def sum_of(numerics, factors=0):
    names = [f"x{place + 1}" for place in range(numerics)]
    return "y ~ " + " + ".join(names + [f"f{place + 1}" for place in range(factors)])


_ALL_DIAMONDS = "price ~ carat + cut + color + clarity + depth + table + x + y + z"
_CROSSED_DIAMONDS = "price ~ carat*cut*color + clarity"
TARGETS = [
    Workload("mtcars, two predictors", "mpg ~ wt + hp", lambda: datasets.mtcars),
    Workload("diamonds, price ~ carat", "price ~ carat", lambda: datasets.diamonds),
    Workload("diamonds, price ~ .", _ALL_DIAMONDS, lambda: datasets.diamonds, 3),
    Workload(f"diamonds, {_CROSSED_DIAMONDS}", _CROSSED_DIAMONDS, lambda: datasets.diamonds, 3),
    Workload("1,000,000 x 20", sum_of(20), lambda: simulated(10**6, 20), 4),
    Workload("20,000 x 500", sum_of(500), lambda: simulated(20_000, 500)),
    Workload(
        "1,000,000 x 3, factors of 50, 20, 8",
        sum_of(3, 3),
        lambda: simulated(10**6, 3, (50, 20, 8)),
        12,
    ),
    Workload("100,000 x 2, a factor of 500", sum_of(2, 1), lambda: simulated(10**5, 2, (500,)), 20),
]


def _mixed():
    frame = simulated(300_000, 8, (30, 6), seed=2)
    return frame.assign(w=np.exp(frame["x2"] / 2))


def _with_gaps():
    frame = _mixed()
    for place in range(1, 9):
        frame.loc[place::97, f"x{place}"] = np.nan
    return frame


SHAPES = [
    Workload("1,000 x 5, a factor of 4", sum_of(5, 1), lambda: simulated(1000, 5, (4,))),
    Workload("10,000 x 10", sum_of(10), lambda: simulated(10_000, 10)),
    Workload("300,000 x 8, factors of 30, 6: weights", sum_of(8, 2), _mixed, weights="w"),
    Workload("the same, with NAs", sum_of(8, 2), _with_gaps),
    Workload(
        "the same, text columns", sum_of(8, 2), lambda: _mixed().astype({"f1": str, "f2": str})
    ),
    Workload("the same, from Polars", sum_of(8, 2), _mixed, as_polars=True),
    Workload("the same, log and poly terms", "y ~ log(w) + poly(x1, 3) + x3 + f2", _mixed),
    Workload(
        "50,000 x 2, crossed factors of 250, 200",
        sum_of(2, 2),
        lambda: simulated(50_000, 2, (250, 200)),
    ),
]
