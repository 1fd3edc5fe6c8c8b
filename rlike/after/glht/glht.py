"""General linear hypotheses, as in the R package multcomp."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.coefficients.chosen_covariance import (
    chosen_covariance,
    either_vcov,
    unit_rows,
)
from rlike.after.glht.mcp import Comparisons, Stated, comparisons_of, equations, labelled_rows
from rlike.after.hypotheses.hypotheses import read_hypotheses
from rlike.after.multiplicity.adjustments import SIDES
from rlike.after.multiplicity.labelled import by_labels
from rlike.after.multiplicity.named_contrasts import is_one_row
from rlike.dispatch import method, require
from rlike.errors import ArgumentError, DataError, listing
from rlike.fits.capabilities import Estimates, LinearPredictor
from rlike.fits.extract import coef, vcov
from rlike.printing import layout
from rlike.printing.numbers import format_numbers, number_label
from rlike.results.base import Record
from rlike.results.tables import Table, Vector, labels
from rlike.settings import settings
from rlike.stats.htests.observations import side

_MOST_HYPOTHESES = 5000  # Their covariance takes 200 MB.
_NULL_RELATIONS = {"two.sided": "==", "less": ">=", "greater": "<="}


@dataclass(frozen=True, repr=False, eq=False)
class LinearHypotheses(Record):
    """The result of `glht`."""

    model: Estimates
    contrasts: list[str]
    weights: np.ndarray
    covariance: np.ndarray
    rhs: np.ndarray
    each_df: np.ndarray
    alternative: str
    type: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()  # In comparisons of levels, the factor of each row.

    _fields = ("model", "linfct", "rhs", "df", "alternative", "type", "focus")

    @cached_property
    def focus(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.terms))

    @cached_property
    def names(self) -> list[str]:
        pairs = zip(self.terms, self.contrasts, strict=True)
        return list(map(": ".join, pairs)) if len(self.focus) > 1 else self.contrasts

    @property
    def linfct(self) -> Table:
        return Table(self.weights, labels(self.names), labels(self.model.names), copy=True)

    @property
    def df(self) -> float:
        """As in R, 0 stands for the normal distribution."""
        return 0 if np.isinf(self.each_df).all() else float(self.each_df.min())

    @property
    def side(self) -> int:
        return SIDES[self.alternative]

    @cached_property
    def estimates(self) -> np.ndarray:
        return np.asarray(self.weights @ self.model.estimates)

    @cached_property
    def errors(self) -> np.ndarray:
        if (unusable := np.flatnonzero(~(self.covariance.diagonal() > 0))).size:
            which = listing([self.names[place] for place in unusable], 5)
            raise DataError(f"{which} has no standard error, so it cannot be tested.")
        return np.sqrt(self.covariance.diagonal())

    def named(self, values: np.ndarray) -> Vector:
        return Vector(values, labels(self.names), copy=True)

    def statements(self) -> list[str]:
        relation, sides = _NULL_RELATIONS[self.alternative], map(number_label, self.rhs.tolist())
        return [f"{name} {relation} {rhs}" for name, rhs in zip(self.names, sides, strict=True)]

    def heading(self, title: str, *, with_fit: bool) -> list[str]:
        kinds = [f"Multiple Comparisons of Means: {', '.join(self.type)} Contrasts", "", ""]
        fit = f"Fit: {chr(10).join(self.model.call._lines())}", ""
        return ["", f"\t {title}", "", *kinds * bool(self.type), *fit * with_fit]

    def _lines(self) -> list[str]:
        cells = format_numbers(self.estimates, settings.fewer_digits(3))
        table = layout.matrix(self.statements(), ["Estimate"], [cells])
        heading = self.heading("General Linear Hypotheses", with_fit=False)
        return [*heading, "Linear Hypotheses:", *table, ""]


def glht(
    model: Estimates,
    linfct: Any = None,
    alternative: str | None = None,
    rhs: Any = None,
    *,
    vcov: Any = None,
    vcov_: Any = None,
    df: float | None = None,
) -> LinearHypotheses:
    """State several hypotheses, for `summary`, `confint` and `cld` to judge together.

    `linfct` is `mcp(...)`, equations in the coefficients ("a - b = 0", "a <= 1"), or rows of
    weights; by default, each coefficient. `alternative` is "two.sided", "less" or "greater".
    `vcov` is a covariance or a function such as `vcovHC`. A fit without exact t tests gets z
    tests, unless `df` is given.

    >>> g = glht(aov("breaks ~ tension", data=warpbreaks), mcp(tension="Tukey"))
    >>> summary(g).test.pvalues.round(4)
     M - L  H - L  H - M
    0.0385 0.0014 0.4631
    """
    stated = (
        _comparisons(model, linfct) if isinstance(linfct, Comparisons) else _stated(model, linfct)
    )
    if len(stated.names) > _MOST_HYPOTHESES:
        raise ArgumentError(f"{len(stated.names):,} hypotheses are too many. Use emmeans().")
    if rhs is not None and stated.rhs is not None:
        raise ArgumentError("The hypotheses have right sides of their own, so leave out rhs.")
    if isinstance(rhs, Mapping | pd.Series):
        with_terms = list(map(": ".join, zip(stated.terms, stated.names, strict=False)))
        rhs = by_labels(rhs, "rhs", stated.names, with_terms or stated.names)
    found = read_hypotheses(model, stated.weights, stated.rhs if rhs is None else rhs)
    if df is not None or not model.has_exact_tests:
        each_df = np.full(len(stated.names), df if df and df > 0 else math.inf)
    else:
        each_df = model.contrast_df(found.matrix[:, model.aliasing.kept])
    covariance = chosen_covariance(model, either_vcov(vcov, vcov_)).of(found.matrix)
    direction = _alternative(stated.relations, alternative)
    numbers = found.matrix, covariance, found.rhs, each_df
    return LinearHypotheses(model, stated.names, *numbers, direction, stated.kinds, stated.terms)


def _stated(fit: Estimates, given: Any) -> Stated:
    if given is None:
        places = np.intersect1d(fit.aliasing.kept, _coefficients_of(fit))
        return Stated([fit.names[at] for at in places], unit_rows(places, len(fit.names)))
    if isinstance(given, Mapping) and not is_one_row(given):
        return _stated(fit, list(given.values()))._replace(names=list(map(str, given)))
    if not isinstance(given, Mapping) and (stated := equations(given, fit.names)):
        return stated
    rows = labelled_rows(given)
    weights = [_widened(fit, by_labels(row, "linfct", fit.names, fill=0)) for row in rows.values]
    return Stated(rows.names, read_hypotheses(fit, weights).matrix)


def _coefficients_of(fit: Estimates) -> list[int]:
    """The places of the parameters that are columns of X, and so not thresholds or scales."""
    columns = set(fit.design.names)
    places = [at for at, name in enumerate(fit.names) if name in columns]
    return places or list(range(len(fit.names)))


def _widened(fit: Estimates, weights: np.ndarray) -> np.ndarray:
    """A row of weights may leave out the thresholds and scales, as it does in R."""
    places = _coefficients_of(fit)
    is_short = len(weights) == len(places) < len(fit.names)
    return weights @ unit_rows(places, len(fit.names)) if is_short else weights


def _comparisons(fit: Estimates, given: Comparisons) -> Stated:
    average, model = given.interaction_average, require(fit, LinearPredictor, "mcp")
    parts = [comparisons_of(model, *pair, average) for pair in given.factors.items()]
    sides = [np.zeros(len(one.names)) if one.rhs is None else one.rhs for one in parts]
    return Stated(
        [name for one in parts for name in one.names],
        np.vstack([one.weights for one in parts]),
        None if all(one.rhs is None for one in parts) else np.hstack(sides),
        frozenset(relation for one in parts for relation in one.relations),
        tuple(kind for one in parts for kind in one.kinds),
        tuple(term for one in parts for term in one.terms),
    )


def _alternative(relations: frozenset[str], given: str | None) -> str:
    """An equation's = gives way to `alternative`, but <= and >= state their own."""
    wanted = {{"=": "two.sided", "<=": "greater", ">=": "less"}[one] for one in relations}
    if given is not None:
        wanted = (set() if relations == {"="} else wanted) | {side(given)}
    if len(wanted) > 1:
        raise ArgumentError(f"The hypotheses mix the alternatives {listing(sorted(wanted))}.")
    return wanted.pop() if wanted else "two.sided"


@method(coef, LinearHypotheses)
def _coefficients(hypotheses: LinearHypotheses, rhs: bool = False) -> Vector:
    return hypotheses.named(hypotheses.rhs if rhs else hypotheses.estimates)


@method(vcov, LinearHypotheses)
def _covariance(hypotheses: LinearHypotheses) -> Table:
    names = labels(hypotheses.names)
    return Table(hypotheses.covariance, names, names, copy=True)
