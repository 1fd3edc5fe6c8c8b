"""A model built only from the contract: a link, and a parameter that is no column of X.

The response is lognormal around exp(X b), so `lm` of its logarithm gives the right answers.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from rlike.after.selection.refits import Refitted
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.fits.capabilities import LinearPredictor, Scores
from rlike.fits.covariance import MatrixCovariance
from rlike.fits.families.links import LINKS
from rlike.fits.newton import Derivatives, Maximum, maximise
from rlike.fits.responses import OneColumn
from rlike.fits.specification import ModelKind, fit_call
from rlike.fits.submodels import RankDeviance
from rlike.language.evaluation.caller import Caller


def _rows(kept, point, matrix):
    x, logs = matrix.whole()[:, kept], np.log(matrix.frame.responses()[0])
    weights = np.ones(len(logs)) if matrix.frame.weights is None else matrix.frame.weights
    sigma = np.exp(point[-1])
    return x / sigma, (logs - x @ point[:-1]) / sigma, logs, weights


def _scores(kept, point, matrix):
    x, z, _, weights = _rows(kept, point, matrix)
    return np.vstack([x.T * z, z**2 - 1]) * weights


def _derivatives(design, kept, point, matrix):
    matrix = matrix.with_design(design)
    x, z, logs, weights = _rows(kept, point, matrix)
    crossed = 2 * x.T @ (weights * z)
    information = np.block([[x.T * weights @ x, crossed[:, None]], [crossed, 2 * weights @ z**2]])
    value = -weights @ (z**2 / 2 + point[-1] + logs + np.log(2 * np.pi) / 2)
    return Derivatives(value, _scores(kept, point, matrix).sum(axis=1), information)


def _maximum(source, design):
    columns = source.triangle_on(design, lambda rows: (rows.targets, rows.frame.weights)).solve()

    def derivatives(point):
        return source.reduce(partial(_derivatives, design, columns.kept, point), Derivatives.merge)

    return columns, maximise(derivatives, np.zeros(columns.rank + 1))


@dataclass(frozen=True, repr=False, eq=False)
class LognormalModel(LinearPredictor, Refitted, Scores):
    columns: Aliasing
    maximum: Maximum

    link = LINKS["log"]
    test_df = np.inf
    names = property(lambda self: [*self.design.names, "log(sigma)"])
    aliasing = property(lambda self: self.columns.then(Aliasing.none(np.ones(1))))
    estimates = property(lambda self: self.aliasing.with_aliased(self.maximum.estimates))
    covariance = property(lambda self: MatrixCovariance(self.aliasing, self.bread))
    bread = property(lambda self: self.maximum.covariance)
    log_likelihood = property(lambda self: self.maximum.last.value)
    column_aliasing = property(lambda self: self.columns)
    to_columns = property(lambda self: np.eye(self.design.width, len(self.names)))

    def row_scores(self):
        return partial(_scores, self.columns.kept, self.maximum.estimates)

    def refit(self, source, design):
        maximum = _maximum(source, design)[1]
        return RankDeviance(len(maximum.estimates), -2 * maximum.last.value)

    def _lines(self):
        return [str(self.coefficients)]


def _fit(specification, source):
    return LognormalModel(specification, source, *_maximum(source, source.recipe.design))


def lognormal(formula, data=None, weights=None):
    return fit_call(KIND, Caller(lognormal), formula, data, weights=weights)


KIND = ModelKind("lognormal", ("formula", "data"), _fit, response=OneColumn())
