"""The parts that the printed summaries of several models share."""

from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

import numpy as np

from rlike.engine.design.matrix import DesignMatrix
from rlike.fits.capabilities import Estimates
from rlike.printing import layout
from rlike.printing.coefficients import COEFFICIENT_ROLES, coefficient_table
from rlike.printing.numbers import format_numbers, round_decimals, zap_small
from rlike.results.cells import row_names
from rlike.results.tables import Table


def coefficient_lines(
    fit: Estimates, tests: np.ndarray, titles: list[str], digits: int
) -> list[str]:
    """`tests` has a row for each kept coefficient."""
    if not fit.names:
        return ["No Coefficients"]
    aliased = len(fit.aliasing.aliased)
    note = f" ({aliased} not defined because of singularities)" if aliased else ""
    columns = fit.aliasing.with_aliased(tests, np.nan).T.tolist()
    table = coefficient_table(fit.names, titles, columns, COEFFICIENT_ROLES, digits)
    return [f"Coefficients:{note}", *table]


def correlation_lines(correlation: Table, digits: int) -> list[str]:
    names = list(correlation.index)
    cells = format_numbers(round_decimals(correlation, 2).ravel(), digits, min_decimals=2)
    return ["", "Correlation of Coefficients:", *lower_triangle(names, names, cells)]


def lower_triangle(rows: list[str], columns: list[str], cells: list[str]) -> list[str]:
    """What lies under the diagonal of a square, whose `cells` come row by row."""
    size = len(rows)
    shown = [
        [cells[row * size + column] if row > column else "" for row in range(1, size)]
        for column in range(size - 1)
    ]
    return layout.matrix(rows[1:], columns[:-1], shown, right=False)


def quartile_lines(quartiles: list[float], digits: int, zapped: bool = True) -> list[str]:
    """`zapped` rounds all the quartiles to the decimals that the largest needs."""
    cells = format_numbers(zap_small(quartiles, digits + 1) if zapped else quartiles, digits)
    return layout.named_vector(["Min", "1Q", "Median", "3Q", "Max"], cells)


class ResidualSpread(NamedTuple):
    """What a summary shows of the weighted residuals. A summary keeps it, since it takes a pass."""

    title: str
    values: list[float]  # The quartiles, or else the residuals on the rows in `names`.
    names: list[str] | None = None

    @classmethod
    def of(
        cls, fit: Estimates, residuals: Callable[[DesignMatrix], np.ndarray], *, lists_few: bool
    ) -> "ResidualSpread":
        title = "Weighted Residuals:" if fit.census.weights_vary else "Residuals:"
        if (fit.df_residual if lists_few else fit.nobs) > 5:
            return cls(title, fit.source.quartiles(residuals).tolist())
        if not fit.df_residual:
            return cls(
                f"{title}\nALL {fit.rank} residuals are 0: no residual degrees of freedom!", []
            )
        parts = fit.source.collect(lambda rows: (row_names(rows.frame.labels), residuals(rows)))
        names, values = zip(*parts, strict=True)
        return cls(title, np.concatenate(values).tolist(), list(chain(*names)))

    def lines(self, digits: int, *, zapped: bool = True) -> list[str]:
        if self.names is not None:
            return [
                self.title,
                *layout.named_vector(self.names, format_numbers(self.values, digits)),
            ]
        return (
            [self.title, *quartile_lines(self.values, digits, zapped)]
            if self.values
            else self.title.split("\n")
        )


def dropped_lines(dropped: int, form: str = "  ({})") -> list[str]:
    note = f"{layout.count(dropped, 'observation')} deleted due to missingness"
    return [form.format(note)] if dropped else []
