"""Exact collinearity (`alias`) and near collinearity (`vif`)."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rlike.dispatch import inapplicable, require
from rlike.errors import ArgumentError, warn
from rlike.fits.capabilities import Estimates
from rlike.fits.fit import Fit
from rlike.formulas.terms import Formula
from rlike.linalg.triangle import triangle
from rlike.printing import layout
from rlike.printing.numbers import number_label
from rlike.results.base import Record
from rlike.results.tables import Table, Vector


@dataclass(frozen=True, repr=False, eq=False)
class Aliases(Record):
    """`Complete` has a row for each aliased column, in terms of the kept ones; or is None."""

    Model: Formula
    Complete: Table | None

    def _lines(self) -> list[str]:
        lines = ["Model :", str(self.Model), ""]
        if (table := self.Complete) is None:
            return lines
        cells = layout.pad([_fraction(value) for value in table.to_numpy().T.ravel()])
        columns = np.reshape(cells, (-1, len(table))).tolist()
        shown = layout.matrix(table.index, table.columns, columns, right=False)
        return [*lines, "Complete :", *shown, ""]


def _fraction(value: float) -> str:
    """A continued fraction, cut after 10 terms or at one over 2,000, as in MASS's `fractions`."""
    terms, rest = [math.floor(value)], value - math.floor(value)
    while len(terms) <= 10 and rest > 1 / 2000:
        whole, rest = divmod(1 / rest, 1)
        terms.append(int(whole))
    fraction = Fraction(terms.pop())
    for term in reversed(terms):
        fraction = term + 1 / fraction
    return number_label(float(fraction)) if fraction.denominator == 1 else str(fraction)


def alias(object: Fit) -> Aliases:
    """Show each aliased column as a combination of the others.

    >>> alias(lm("mpg ~ wt + I(2 * wt)", data=mtcars)).Complete
              (Intercept) wt
    I(2 * wt)           0  2
    """
    model = require(object, Fit, "alias")
    if not hasattr(model, "solution"):
        raise inapplicable("alias", model)
    solution, formula = model.solution, model.recipe.request.formula
    formula = model.terms.formula if formula.has_dot else formula
    if not solution.aliased.size:
        return Aliases(formula, None)
    relations = solution.dependencies.T
    # An entry is rounding noise if its share of the column is.
    shares = np.abs(relations) * solution.norms[solution.kept]
    relations = np.where(shares > 1e-10 * solution.norms[solution.aliased, None], relations, 0)
    names = np.array(model.design.names)
    return Aliases(formula, Table(relations, names[solution.aliased], names[solution.kept]))


def vif(mod: Estimates) -> Vector | Table:
    """Variance inflation factors; generalised (Fox and Monette) if a term has several columns.

    >>> vif(lm("mpg ~ wt + hp", data=mtcars))
          wt       hp
    1.766625 1.766625
    """
    fit = require(mod, Estimates, "vif")
    fit.refuse_aliasing("vif")
    if len(fit.terms.terms) < 2:
        raise ArgumentError("vif() needs a model with two terms or more.")
    if not fit.design.intercept:
        warn("The model has no intercept, so its inflation factors are not centred.")

    def log_volume(columns: np.ndarray) -> float:
        return float(2 * np.log(np.abs(triangle(columns).diagonal())).sum())

    # The product of two determinants: of the term's centred cross-products, and of its covariance.
    centred, inverse = fit.solution.factor[fit.design.intercept :], fit.solution.inverse
    spans = [block.span for block in fit.design.term_blocks]
    factors = np.exp([log_volume(centred[:, span]) + log_volume(inverse[span].T) for span in spans])
    df = np.array([span.stop - span.start for span in spans])
    if (df == 1).all():
        return Vector(factors, fit.terms.term_labels)
    columns = {"GVIF": factors, "Df": df, "GVIF^(1/(2*Df))": factors ** (0.5 / df)}
    return Table(columns, fit.terms.term_labels)
