"""The one printer of coefficient and ANOVA tables, with their stars."""

import math
import sys
from collections.abc import Sequence
from enum import Enum, auto
from functools import cache

from rlike.printing.layout import matrix, paragraph
from rlike.printing.numbers import (
    EPSILON,
    format_number,
    format_numbers,
    format_p_values,
    is_missing,
    round_number,
    zap_small,
)
from rlike.settings import settings

_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))


class Role(Enum):
    """What a column holds, which decides how it is rounded."""

    ESTIMATE = auto()  # These columns share their decimals.
    STATISTIC = auto()
    P_VALUE = auto()
    OTHER = auto()  # Rounding noise beside the largest value shows as zero.


COEFFICIENT_ROLES = (Role.ESTIMATE, Role.ESTIMATE, Role.STATISTIC, Role.P_VALUE)


def usual_role(column: str) -> Role:
    if column.startswith("Pr("):
        return Role.P_VALUE
    return Role.STATISTIC if column in ("F value", "F", "Cp", "Chisq") else Role.OTHER


def coefficient_table(
    row_names: Sequence[str],
    column_names: Sequence[str],
    columns: Sequence[list[float]],
    roles: Sequence[Role],
    digits: int,
    *,
    missing: str = "NA",
    p_floor: float = EPSILON,
    stars: bool = True,
) -> list[str]:
    test_digits = max(1, min(5, digits - 1))
    pairs = list(zip(columns, roles, strict=True))
    estimates = [value for column, role in pairs if role is Role.ESTIMATE for value in column]
    shared = iter(_format_estimates(estimates, digits))
    cells, marks = [], []
    vanished: list[tuple[list[str], int, float]] = []
    for column, role in pairs:
        if role is Role.P_VALUE:
            texts = format_p_values(column, test_digits, p_floor)
            marks = [_stars(p) for p in column]
        elif role is Role.ESTIMATE:
            texts = [next(shared) for _ in column]
        elif role is Role.STATISTIC:
            texts = format_numbers([round_number(one, test_digits) for one in column], digits)
        else:
            texts = format_numbers(zap_small(column, digits), digits)
        for row, value in enumerate(column):
            if value != value:
                texts[row] = missing if is_missing(value) else "NaN"
            elif role is Role.ESTIMATE and value and float(texts[row]) == 0:
                vanished.append((texts, row, value))
        cells.append(texts)
    # A value that is not zero never prints as zero.
    restored = format_numbers([value for *_, value in vanished], max(1, digits - 1))
    for (texts, row, _), text in zip(vanished, restored, strict=True):
        texts[row] = text
    if not (stars and settings.show_signif_stars and any(marks)):
        return matrix(row_names, column_names, cells)
    widest = max(map(len, marks))
    cells.append([mark.ljust(widest) for mark in marks])
    return [*matrix(row_names, [*column_names, ""], cells), "---", *_legend()]


def _format_estimates(values: list[float], digits: int) -> list[str]:
    smallest = min((abs(value) for value in values if value and math.isfinite(value)), default=1)
    decimals = max(1, digits - 1 - math.floor(math.log10(smallest)))
    return format_numbers([round_number(one, decimals) for one in values], digits)


def _stars(p_value: float) -> str:
    for bound, stars in _STARS:
        if p_value <= bound:
            return stars
    return ""


@cache
def _codes(scipen: int) -> str:
    steps = (f"‘{stars}’ {format_number(bound)}" for bound, stars in (*_STARS, (1, " ")))
    return " ".join([format_number(0), *steps])


def _legend() -> list[str]:
    title, legend = "Signif. codes:  ", _codes(settings.scipen)
    if not "‘".encode(getattr(sys.stdout, "encoding", None) or "utf-8", "ignore"):
        legend = legend.replace("‘", "'").replace("’", "'")
    if len(title + legend) <= settings.width:
        return [title + legend]
    if len(legend) <= settings.width:
        return [title, legend]
    return [title, *paragraph(legend, settings.width - 4, prefix="  ")]
