"""A linear model that presents itself as an analysis of variance."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from rlike.dispatch import method
from rlike.generics import glance, summary, tidy
from rlike.inference.nested import anova
from rlike.models.lm.anova import sequential_tests
from rlike.models.lm.model import LinearModel
from rlike.models.lm.summary import dropped_rows_note, glance_fit
from rlike.printing import layout
from rlike.printing.coefficients import coefficient_table
from rlike.printing.numbers import format_number, format_numbers, zap_small
from rlike.results.cells import row_names
from rlike.results.tables import AnovaTable
from rlike.settings import settings


@dataclass(frozen=True, repr=False, eq=False)
class AovModel(LinearModel):
    """The result of `aov`."""

    shows_aliased = False

    def _lines(self) -> list[str]:
        names, table = sequential_tests(self)
        shown = len(names) - (not self.df_residual)
        sums = format_numbers(zap_small(table["Sum Sq"][:shown], settings.digits))
        columns = [[total, str(df)] for total, df in zip(sums, table["Df"], strict=False)]
        first, *rest = self.call._lines()
        lines = ["Call:", f"   {first}", *rest, "", "Terms:"]
        lines += [*layout.matrix(["Sum of Squares", "Deg. of Freedom"], names[:shown], columns), ""]
        if self.df_residual:
            lines.append(f"Residual standard error: {format_number(self.dispersion**0.5)}")
        if len(names) > 1:
            if aliased := len(self.solution.aliased):
                lines.append(f"{aliased} out of {self.design.width} effects not estimable")
            sizes = np.abs(self.solution.factor)
            is_balanced = np.triu(sizes, 1).sum() <= np.finfo(float).eps ** 0.5 * sizes.trace()
            lines.append(
                f"Estimated effects {'are balanced' if is_balanced else 'may be unbalanced'}"
            )
        dropped = self.census.dropped
        return [*lines, dropped_rows_note(dropped)] if dropped else lines


class AovSummary(AnovaTable):
    """The result of `summary` of an `aov` fit."""

    _metadata: ClassVar[list[str]] = [*AnovaTable._metadata, "dropped", "intercept"]
    dropped = 0
    intercept = False

    def _test_lines(self, names: list[str], columns: list[list[float]]) -> list[str]:
        rows = layout.pad(
            row_names(self.index), right=False, width=len("(Intercept)") * self.intercept
        )
        roles = self._roles(names)
        lines = coefficient_table(rows, names, columns, roles, settings.fewer_digits(3), missing="")
        return [*lines, dropped_rows_note(self.dropped)] if self.dropped else lines


@method(summary, AovModel)
def summarise_aov(model: AovModel) -> AovSummary:
    names, table = sequential_tests(model)
    if not model.df_residual:
        names, table = names[:-1], {name: table[name][:-1] for name in ("Df", "Sum Sq", "Mean Sq")}
    result: AovSummary = AovSummary.of([], names, table)
    result.dropped, result.intercept = model.census.dropped, model.design.intercept
    return result


@method(tidy, AovModel)
def _tidy(model: AovModel) -> pd.DataFrame:
    return tidy(anova(model))


@method(glance, AovModel)
def _glance(model: AovModel) -> pd.DataFrame:
    return glance_fit(model)[["logLik", "AIC", "BIC", "deviance", "nobs", "r.squared"]]
