"""`manova`: the terms of a model with several responses, tested on all of them at once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rlike.dispatch import method
from rlike.engine.design.design import INTERCEPT
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError
from rlike.fits.fit import Fit
from rlike.fits.specification import ModelCall, ModelKind, Specification
from rlike.generics import summary, tidy
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula
from rlike.models.aov.fit import AOV, fitted_as
from rlike.models.aov.model import MultipleAov, as_stratum
from rlike.models.aov.strata import StrataModel, StratumResults, fit_strata
from rlike.models.aov.stratum import Stratum
from rlike.models.lm.fit import least_squares
from rlike.models.lm.multivariate import TESTS, MultivariateTest, term_effects
from rlike.models.lm.several import MultipleModel, given_names
from rlike.results.arrays import positions
from rlike.results.base import Fields
from rlike.results.tables import AnovaTable, Table


@dataclass(frozen=True)
class _ManovaKind(ModelKind):
    unnamed: tuple[str, ...] = ()  # The arguments that were given by position.


class _CalledAsTyped(Fit):
    """R's `manova` hands its arguments on, so its call names only those that were named."""

    @cached_property
    def call(self) -> ModelCall:
        node, unnamed = self.specification.call.node, self.specification.kind.unnamed  # type: ignore[attr-defined]
        keywords = tuple(None if key in unnamed else key for key in node.keywords)
        return ModelCall(replace(node, keywords=keywords))


class ManovaModel(MultipleAov, _CalledAsTyped):
    """The result of `manova`."""


class ManovaStrata(StrataModel, _CalledAsTyped):
    """The result of `manova` with `Error()`."""


def manova(
    formula: str | Formula | Fit,
    data: Any = None,
    *,
    contrasts: Mapping[str, Any] | None = None,
    subset: Any = None,
    weights: Any = None,
    na_action: str | Callable[..., Any] | None = None,
    offset: Any = None,
    env: Mapping[str, Any] | None = None,
) -> ManovaModel:
    """Fit several responses as `aov` does, for a summary that tests them together.

    `summary` takes `test`: "Pillai", "Wilks", "Hotelling-Lawley" or "Roy". `summary_aov` gives
    each response's own table.

    >>> summary(manova("cbind(mpg, hp) ~ wt", data=mtcars), test="Wilks")["Wilks"]
    [1] 0.2466235        NA
    """
    caller, unknown = Caller(manova, env), object()
    unnamed = tuple(
        name
        for place, name in enumerate(("formula", "data"))
        if caller.written(place, unknown) == caller.written(name, unknown)
    )
    kind = _ManovaKind("manova", (), _fit, {}, AOV.grammar, AOV.working, unnamed)
    rows = {"subset": subset, "weights": weights, "na_action": na_action, "offset": offset}
    return fitted_as(kind, caller, formula, data, **rows, contrasts=contrasts)


def _fit(specification: Specification, source: RowSource) -> Fit:
    design = source.recipe.design
    if not given_names(design):
        raise ArgumentError('manova() needs several responses, as in "cbind(y1, y2) ~ group".')
    if design.terms.specials:
        return ManovaStrata(specification, source, *fit_strata(source))
    return least_squares(specification, source, several=ManovaModel)


class ManovaSummary(AnovaTable):
    """The multivariate tests. `SS` has each term's cross-products, and `Eigenvalues` its roots."""

    _metadata: ClassVar[list[str]] = [*AnovaTable._metadata, "products", "roots", "responses"]
    products: dict[str, np.ndarray]
    roots: Callable[[np.ndarray], np.ndarray]
    responses: tuple[str, ...]

    @property
    def stats(self) -> Table:
        return Table(self, copy=True)

    @property
    def SS(self) -> Fields:
        names, count = self.responses, len(self.responses)
        axes = (names, names) if any(names) else (positions(count, 0), positions(count, 1))
        return Fields((term, Table(one, *axes, copy=True)) for term, one in self.products.items())

    @property
    def Eigenvalues(self) -> Table:
        terms = list(self.products)[:-1]
        values = [self.roots(self.products[term]) for term in terms]
        return Table(values, terms, positions(len(self.responses), 1))


def _tests(stratum: Stratum, test: str, intercept: bool) -> ManovaSummary:
    leftover = stratum.solution.leftover
    effects = term_effects(stratum.design, stratum.solution, stratum.columns)
    if not intercept:
        effects.pop(INTERCEPT, None)
    tests = MultivariateTest(test, leftover, stratum.df_residual)
    table = ManovaSummary.of([], *tests.of_terms(effects))
    effects["Residuals"] = leftover
    table.products = {term: rows.T @ rows for term, rows in effects.items()}
    table.roots, table.responses = tests.roots, stratum.responses
    return table


@method(summary, ManovaModel)
def summary_manova(
    object: MultipleModel, test: str = "Pillai", intercept: bool = False
) -> ManovaSummary:
    """The summary of `manova`, even for several responses that `lm` or `aov` fitted.

    >>> summary_manova(lm("cbind(mpg, hp) ~ wt", data=mtcars), "Roy")["Roy"].round(3)
    [1] 3.055    NA
    """
    return _tests(as_stratum(object), test, intercept)


@method(summary, ManovaStrata)
def _summaries(fit: ManovaStrata, test: str = "Pillai") -> StratumResults:
    results = StratumResults(
        (f"Error: {name}", _tests(stratum, test, False))
        for name, stratum in fit.error_strata.items()
    )
    results.note = fit.note_lines()
    return results


@method(tidy, ManovaModel)
def _tidy(fit: ManovaModel, test: str = "Pillai") -> pd.DataFrame:
    names = {name: name.lower() for name in TESTS} | {"Hotelling-Lawley": "hl"}
    return tidy(summary_manova(fit, test)).rename(columns=names)
