"""The Bonferroni test of the largest studentized residuals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rlike.after.influence.influence import Influence
from rlike.errors import ArgumentError
from rlike.fits.capabilities import WorkingFit
from rlike.printing import layout
from rlike.printing.numbers import format_number, format_numbers, round_significant
from rlike.results.base import Record
from rlike.results.cells import row_names
from rlike.results.tables import Vector
from rlike.stats.distributions.tails import t_quantile, t_two_sided


@dataclass(frozen=True, repr=False, eq=False)
class OutlierTest(Record):
    """The result of `outlierTest`: the rows that pass `cutoff`, or else the most extreme one."""

    _table: np.ndarray
    _labels: pd.Index
    signif: bool
    cutoff: float

    @property
    def rstudent(self) -> Vector:
        return Vector(self._table[0], self._labels, copy=True)

    @property
    def p(self) -> Vector:
        return Vector(self._table[1], self._labels, copy=True)

    @property
    def bonf_p(self) -> Vector:
        return Vector(self._table[2], self._labels, copy=True)

    def _lines(self) -> list[str]:
        shown = np.vstack([self._table[0], round_significant(self._table[1:], 5)])
        shown[2, self._table[2] > 1] = np.nan
        names = ["rstudent", "unadjusted p-value", "Bonferroni p"]
        lines = layout.matrix(row_names(self._labels), names, map(format_numbers, shown.tolist()))
        if self.signif:
            return lines
        verdict = f"No Studentized residuals with Bonferroni p < {format_number(self.cutoff)}"
        return [verdict, "Largest |rstudent|:", *lines]


def outlierTest(
    model: WorkingFit, cutoff: float = 0.05, n_max: float = 10, order: bool = True
) -> OutlierTest:
    """Test each studentized residual, allowing for the number of rows.

    It shows at most `n_max` rows whose Bonferroni p-value is up to `cutoff`; with `order`, the
    most extreme first.

    >>> outlierTest(lm("Ozone ~ Temp", data=airquality))
        rstudent unadjusted p-value Bonferroni p
    117 5.650349         1.2149e-07   1.4093e-05
    """
    if n_max < 1 or cutoff < 0:
        raise ArgumentError("outlierTest() needs n_max of 1 or more, and a cutoff of 0 or more.")
    influence = Influence(model, "outlierTest")
    values, labels = influence.by_row(influence.studentised)
    sizes = np.fmax(np.abs(values), -1)  # NaN becomes -1.
    if not (count := int(np.count_nonzero(sizes >= 0))):
        raise ArgumentError("outlierTest() needs two residual degrees of freedom or more.")
    df = model.df_residual - 1 if model.has_exact_tests else np.inf
    # Only the rows near or past the cutoff need their p-values. 0.99 allows for rounding.
    least = -0.99 * t_quantile(min(cutoff / count, 1) / 2, df)
    rows = np.flatnonzero(sizes >= least)
    rows = rows[count * t_two_sided(values[rows], df) <= cutoff]
    if order:
        rows = rows[np.argsort(-sizes[rows], kind="stable")]
    chosen = rows[: int(min(n_max, count))] if rows.size else [sizes.argmax()]
    p_values = t_two_sided(values[chosen], df)
    table = np.array([values[chosen], p_values, count * p_values])
    return OutlierTest(table, labels.take(chosen), bool(rows.size), cutoff)
