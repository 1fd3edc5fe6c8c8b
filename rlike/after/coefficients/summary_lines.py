"""The parts that the printed summaries of several models share."""

import numpy as np

from rlike.fits.capabilities import Estimates
from rlike.printing import layout
from rlike.printing.coefficients import COEFFICIENT_ROLES, coefficient_table
from rlike.printing.numbers import format_numbers, round_decimals, zap_small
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


def quartile_lines(quartiles: list[float], digits: int) -> list[str]:
    cells = format_numbers(zap_small(quartiles, digits + 1), digits)
    return layout.named_vector(["Min", "1Q", "Median", "3Q", "Max"], cells)


def dropped_lines(dropped: int, form: str = "  ({})") -> list[str]:
    note = f"{layout.count(dropped, 'observation')} deleted due to missingness"
    return [form.format(note)] if dropped else []
