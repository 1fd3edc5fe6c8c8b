"""The sums of squares of a fit, or of one of its strata, and how `aov` shows them."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rlike.after.coefficients.summary_lines import dropped_lines
from rlike.after.hypotheses.nested import nested_test
from rlike.dispatch import method
from rlike.engine.design.design import INTERCEPT, Design
from rlike.engine.least_squares.solve import Solution
from rlike.engine.rows.source import RowSource
from rlike.fits.extract import coef, fitted, residuals
from rlike.generics import summary
from rlike.models.aov.rotated import rotated_rows
from rlike.models.aov.split import Parts, split_terms
from rlike.printing import layout
from rlike.printing.coefficients import coefficient_table
from rlike.printing.numbers import UNDEFINED, format_number, format_numbers, zap_small
from rlike.results.base import Printed, Record
from rlike.results.cells import row_names
from rlike.results.tables import AnovaTable, Table, Vector
from rlike.settings import settings

# With an absorbed factor and more columns than this, testing the triangle for balance would cost
# more than the fit did.
_MOST_FOR_BALANCE = 1000


@dataclass(frozen=True, repr=False, eq=False)
class Stratum(Record):
    """The least squares fit in one stratum. A fit without `Error()` is a single stratum."""

    design: Design
    solution: Solution
    columns: np.ndarray  # The columns of X that vary in this stratum. The solution has only these.
    df_residual: int
    responses: tuple[str, ...] = ()  # The names of several responses, with "" for an unnamed one.
    dropped: int = 0
    # With `Error()`: the fit's rows, and how many rotated rows belong to earlier strata.
    source: RowSource | None = None
    start: int = 0

    _fields = ("coefficients", "rank", "df_residual", "residuals", "fitted_values")

    @property
    def rank(self) -> int:
        return self.solution.rank

    @property
    def dispersions(self) -> np.ndarray:
        rss = self.solution.rss
        return rss / self.df_residual if self.df_residual else np.full(len(rss), UNDEFINED)

    def _labelled(self, values: np.ndarray, rows: Any) -> Vector | Table:
        return Table(values, rows, self.responses) if self.responses else Vector(values[:, 0], rows)

    @property
    def coefficients(self) -> Vector | Table:
        names = [self.design.names[column] for column in self.columns[self.solution.kept]]
        return self._labelled(self.solution.divide(self.solution.effects), names)

    def _by_row(self, is_fitted: bool) -> Vector | Table:
        assert self.source is not None
        rows = rotated_rows(self.source)[self.start :][: self.rank + self.df_residual]
        estimates = self.solution.divide(self.solution.effects)
        values = rows[:, self.columns[self.solution.kept]] @ estimates
        values = values if is_fitted else rows[:, self.design.width :] - values
        return self._labelled(values, pd.RangeIndex(self.start + 1, self.start + len(rows) + 1))

    @property
    def fitted_values(self) -> Vector | Table:
        return self._by_row(is_fitted=True)

    @property
    def residuals(self) -> Vector | Table:
        return self._by_row(is_fitted=False)

    def term_sums(self, place: int = 0) -> dict[str, tuple[int, float]]:
        """The rank and sequential sum of squares of the intercept and each term of rank > 0."""
        blocks = self.design.blocks
        starts = self.columns.searchsorted([block.span.start for block in blocks]).tolist()
        solution = self.solution.of_response(place) if self.responses else self.solution
        ranks, sums = solution.sums_of_squares(starts)
        found = zip(blocks, ranks.tolist(), sums.tolist(), strict=True)
        return {":".join(one.term) or INTERCEPT: (df, total) for one, df, total in found if df}

    def _lines(self) -> list[str]:
        by_response = [self.term_sums(place) for place in range(len(self.responses) or 1)]
        terms = {
            label: (df, [one[label][1] for one in by_response])
            for label, (df, _) in by_response[0].items()
            if label != INTERCEPT
        }
        residuals = {"Residuals": (self.df_residual, self.solution.rss)} if self.df_residual else {}
        shown: list[Any] = [*terms.values(), *residuals.values()]
        height = len(by_response)
        totals = [float(total) for _, sums in shown for total in sums]
        cells = iter(format_numbers(zap_small(totals, settings.digits) if terms else totals))
        columns = [[*islice(cells, height), str(df)] for df, _ in shown]
        numbered = [f"resp {place + 1}" for place in range(height)]
        rows = self.responses if any(self.responses) else numbered
        rows = rows if self.responses else ["Sum of Squares"]
        table = layout.matrix([*rows, "Deg. of Freedom"], [*terms, *residuals], columns)
        lines = ["", "Terms:", *table, ""]
        if self.df_residual:
            errors = " ".join(map(format_number, self.dispersions**0.5))
            lines.append(f"Residual standard error{'s' * (height > 1)}: {errors}")
        if terms:
            if aliased := len(self.solution.aliased):
                lines.append(f"{aliased} out of {len(self.columns)} effects not estimable")
            verdict = "are balanced" if self._is_balanced() else "may be unbalanced"
            lines.append(f"Estimated effects {verdict}")
        return lines + dropped_lines(self.dropped, "{}")

    def _is_balanced(self) -> bool:
        if self.design.absorbed and self.rank > _MOST_FOR_BALANCE:
            # Dummies are orthogonal to each other, but not to an intercept.
            return not self.design.intercept and len(self.design.blocks) == 1
        # Orthogonal columns have a diagonal triangle, to within half a double's digits.
        sizes = np.abs(self.solution.factor)
        return bool(np.triu(sizes, 1).sum() <= np.finfo(float).eps ** 0.5 * sizes.trace())


class AovSummary(AnovaTable):
    """The result of `summary` of an `aov` fit."""

    _metadata: ClassVar[list[str]] = [*AnovaTable._metadata, "dropped", "intercept", "fewer_digits"]
    dropped = 0
    intercept = False  # Whether row labels are padded to the width of "(Intercept)".
    fewer_digits = 3

    def _test_lines(self, names: list[str], columns: list[list[float]]) -> list[str]:
        rows = layout.pad(row_names(self.index), right=False, width=len(INTERCEPT) * self.intercept)
        digits = settings.fewer_digits(self.fewer_digits)
        lines = coefficient_table(rows, names, columns, self._roles(names), digits, missing="")
        return lines + dropped_lines(self.dropped, "{}")


class ResponseTables(Printed, dict[str, AovSummary]):
    """One table for each response, under R's names: ` Response mpg`, with or without the space."""

    dropped = 0

    def __missing__(self, name: str) -> AovSummary:
        if name == str(name).strip():
            raise KeyError(name)
        return self[str(name).strip()]

    def _lines(self) -> list[str]:
        lines = [line for name, one in self.items() for line in (f" {name} :", *one._lines(), "")]
        return lines + dropped_lines(self.dropped, "{}")


@method(summary, Stratum)
def summarise_stratum(
    stratum: Stratum,
    intercept: bool = False,
    split: Mapping[str, Any] | None = None,
    expand_split: bool = True,
) -> AovSummary | ResponseTables:
    parts = split_terms(stratum.design, split, expand_split) if split else {}
    result: AovSummary | ResponseTables = ResponseTables()
    for place, name in enumerate(stratum.responses):
        result[f"Response {name or place + 1}"] = table = _table(stratum, place, intercept, parts)
        table.fewer_digits = 2
    result = result or _table(stratum, 0, intercept, parts)
    result.dropped = stratum.dropped
    return result


def _table(stratum: Stratum, place: int, intercept: bool, split: dict[str, Parts]) -> AovSummary:
    terms, rows = stratum.term_sums(place), []
    for label, sums in terms.items():
        if intercept or label != INTERCEPT:
            rows.append((label, *sums))
            rows += _split_rows(stratum, place, label, split[label]) if label in split else []
    if stratum.df_residual:
        rows.append(("Residuals", stratum.df_residual, float(stratum.solution.rss[place])))
    df, totals = np.array([row[1:] for row in rows], dtype=float).reshape(-1, 2).T
    columns = {"Df": df, "Sum Sq": totals, "Mean Sq": totals / np.where(df > 0, df, np.nan)}
    if stratum.df_residual:
        tests = nested_test(totals, [*df[:-1], 0], stratum.dispersions[place], stratum.df_residual)
        columns |= {"F value": tests[0], "Pr(>F)": tests[1]}
    table = AovSummary.of([], [row[0] for row in rows], columns)
    table.intercept = INTERCEPT in terms
    return table


def _split_rows(
    stratum: Stratum, place: int, label: str, parts: Parts
) -> list[tuple[str, int, float]]:
    start = next(one.span.start for one in stratum.design.blocks if ":".join(one.term) == label)
    columns, effects = stratum.columns[stratum.solution.kept], stratum.solution.effects[:, place]
    chosen = {name: effects[np.isin(columns, start + places)] for name, places in parts.items()}
    return [(f"  {label}: {name}", len(own), own @ own) for name, own in chosen.items()]


method(coef, Stratum)(lambda stratum: stratum.coefficients)
method(fitted, Stratum)(lambda stratum: stratum.fitted_values)
method(residuals, Stratum)(lambda stratum: stratum.residuals)
