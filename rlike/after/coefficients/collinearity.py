"""Exact collinearity (`alias`) and near collinearity (`vif`)."""

import math
from dataclasses import dataclass
from itertools import islice

import numpy as np
import scipy

from rlike.engine.least_squares.triangle import column_norms, triangle
from rlike.errors import ArgumentError, inapplicable, warn
from rlike.fits.capabilities import LinearPredictor
from rlike.fits.fit import Fit
from rlike.language.formulas.terms import Formula
from rlike.printing import layout
from rlike.printing.numbers import number_label
from rlike.results.base import Record
from rlike.results.cells import row_names
from rlike.results.tables import Table, Vector, labels


@dataclass(frozen=True, repr=False, eq=False)
class Aliases(Record):
    """`Complete` has a row for each aliased column, in terms of the kept ones; or is None."""

    Model: Formula
    Complete: Table | None

    def _lines(self) -> list[str]:
        lines = ["Model :", str(self.Model), ""]
        if (table := self.Complete) is None:
            return lines
        cells = iter(layout.pad(list(map(_fraction, table.values.T.ravel().tolist()))))
        rows, names = row_names(table.index), row_names(table.columns)
        shown = layout.matrix(
            rows, names, [[*islice(cells, len(rows))] for _ in names], right=False
        )
        return [*lines, "Complete :", *shown, ""]


def _fraction(value: float) -> str:
    """A continued fraction, cut after 10 terms or at one over 2,000, as in MASS's `fractions`."""
    terms, rest = [math.floor(value)], value - math.floor(value)
    while len(terms) <= 10 and rest > 1 / 2000:
        whole, rest = divmod(1 / rest, 1)
        terms.append(int(whole))
    above, below = 1, 0
    for term in reversed(terms):
        above, below = term * above + below, above
    return number_label(float(above)) if below == 1 else f"{above}/{below}"


def alias(object: Fit) -> Aliases:
    """Show each aliased column as a combination of the others.

    >>> alias(lm("mpg ~ wt + I(2 * wt)", data=mtcars)).Complete
              (Intercept) wt
    I(2 * wt)           0  2
    """
    # A fit of several responses has no one set of estimates, but it has one solution.
    solution = getattr(object, "column_aliasing", None) or getattr(object, "solution", None)
    if solution is None:
        raise inapplicable("alias", object)
    formula = object.recipe.request.formula
    formula = object.terms.formula if formula.has_dot else formula
    if not solution.aliased.size:
        return Aliases(formula, None)
    relations = solution.dependencies.T
    # An entry is rounding noise if its share of the column is far below the rank's tolerance.
    shares = np.abs(relations) * solution.norms[solution.kept]
    relations = np.where(shares > 1e-10 * solution.norms[solution.aliased, None], relations, 0)
    names = object.design.names
    axes = (labels(names[at] for at in part) for part in (solution.aliased, solution.kept))
    return Aliases(formula, Table(relations, *axes, copy=False))


def vif(mod: LinearPredictor) -> Vector | Table:
    """Variance inflation factors; generalised (Fox and Monette) if a term has several columns.

    >>> vif(lm("mpg ~ wt + hp", data=mtcars))
          wt       hp
    1.766625 1.766625
    """
    mod.refuse_aliasing("vif")
    if len(mod.terms.terms) < 2:
        raise ArgumentError("vif() needs a model with two terms or more.")
    if not mod.design.intercept:
        warn("The model has no intercept, so its inflation factors are not centred.")

    def volume(columns: np.ndarray) -> np.ndarray:
        """Numbers whose product is, up to sign, the root of det(columns' columns)."""
        return column_norms(columns) if columns.shape[1] == 1 else triangle(columns).diagonal()

    # A term's inflation factor is the product of two determinants: that of its block of the
    # covariance, and that of its block of the inverse.
    skipped = int(mod.design.intercept)
    upper = triangle(mod.on_columns().covariance.root()[skipped:].T)
    inverse = scipy.linalg.solve_triangular(upper, np.eye(len(upper)), check_finite=False).T
    spans = [
        slice(one.span.start - skipped, one.span.stop - skipped) for one in mod.design.term_blocks
    ]
    names = labels(mod.terms.term_labels)
    roots = [(volume(upper[:, span]) * volume(inverse[:, span])).prod() for span in spans]
    factors, df = np.square(roots), np.array([span.stop - span.start for span in spans])
    if (df == 1).all():
        return Vector(factors, names, copy=False)
    columns = {"GVIF": factors, "Df": df, "GVIF^(1/(2*Df))": factors ** (0.5 / df)}
    return Table(np.array([*columns.values()]).T, names, labels(columns), copy=False)
