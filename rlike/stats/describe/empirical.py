"""The distribution of a sample, as a function."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rlike.dispatch import method
from rlike.errors import DataError
from rlike.generics import summary
from rlike.language.evaluation.caller import Caller
from rlike.numerics.statistics import present
from rlike.printing.numbers import format_general
from rlike.results.bare import BareVector, on_rows_of
from rlike.results.base import Record, Statistic
from rlike.results.tables import Vector
from rlike.settings import settings
from rlike.stats.describe.inputs import vector


@dataclass(frozen=True, repr=False, eq=False)
class EmpiricalCdf(Record):
    """A step function, which rises to the share `y` at each of the distinct values `x`."""

    x: BareVector
    y: BareVector
    nobs: int
    call: str

    def __call__(self, q: Any) -> Any:
        """The share of the sample that is no larger than `q`, or than each of several."""
        points = vector(q, "q")
        shares = np.concatenate([[0], self.y])[np.searchsorted(self.x, points, "right")]
        shares[np.isnan(points)] = np.nan
        return on_rows_of(q, shares) if np.ndim(q) else Statistic(shares.item())

    def sample(self) -> np.ndarray:
        """The values, in order."""
        counts = np.diff(np.rint(self.y.to_numpy() * self.nobs), prepend=0)
        return self.x.to_numpy().repeat(counts.astype(int))

    def _lines(self) -> list[str]:
        size, digits = len(self.x), max(1, settings.digits - 2)
        ends = [*self.x[:3], *self.x[3:][-2:]]
        cells = [format_general(value, digits) for value in ends]
        if size > len(ends):
            cells.insert(3, " ...")
        return ["Empirical CDF ", f"Call: {self.call}", f" x[1:{size}] = {', '.join(cells)}"]


def ecdf(x: Any) -> EmpiricalCdf:
    """The empirical distribution function, without the missing values. Call it, or `plot` it.

    >>> ecdf(cars["dist"])([10, 50])
    [1] 0.08 0.66
    """
    values = present(vector(x, "x"))
    if not len(values):
        raise DataError("x has no values that are not missing.")
    knots, counts = np.unique(values, return_counts=True)
    shares = counts.cumsum() / len(values)
    call = f"ecdf({Caller(ecdf).label(0, x)})"
    return EmpiricalCdf(knots.view(BareVector), shares.view(BareVector), len(values), call)


@method(summary, EmpiricalCdf)
def _summarise(function: EmpiricalCdf) -> Vector:
    result = summary(function.x)
    result.heading = f"Empirical CDF:\t  {len(function.x)} unique values with summary"
    return result
