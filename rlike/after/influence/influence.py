"""How much each row moves a fit. Nothing here is larger than X."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.influence.working_rows import WorkingRows, leverages
from rlike.dispatch import generic, method
from rlike.errors import choose
from rlike.fits.by_row import on_labels
from rlike.fits.capabilities import NormalErrors, WorkingFit
from rlike.fits.fit import Fit
from rlike.numerics.limits import check_cells
from rlike.printing.numbers import UNDEFINED, is_missing, nan_as_undefined
from rlike.results.base import Fields
from rlike.results.tables import Table, Vector


class Influence(WorkingRows):
    """The deletion statistics, from leverages and residuals alone."""

    @cached_property
    def deviances(self) -> np.ndarray:
        """The deviance residuals. In least squares they equal Pearson's: the weighted ones."""
        return self.residuals_of_type("deviance")

    @cached_property
    def pearson(self) -> np.ndarray:
        return self.residuals_of_type("pearson")

    @cached_property
    def _one_minus_hat(self) -> np.ndarray:
        """NaN where the leverage is 1, since such a row cannot be left out."""
        return np.where(self.hat == 1, np.nan, 1 - self.hat)

    @property
    def mean_deviance(self) -> float:
        return self.fit.deviance / or_nan(self.fit.df_residual)

    @cached_property
    def sigma(self) -> np.ndarray:
        """The residual standard error without each row."""
        remaining = self.fit.deviance - np.fmax(self.deviances**2 / self._one_minus_hat, 0)
        return np.sqrt(np.maximum(remaining, 0) / or_nan(self.fit.df_residual - 1))

    @property
    def predictive(self) -> np.ndarray:
        return nan_as_undefined(self.residuals / self._one_minus_hat)

    @cached_property
    def standardised(self) -> np.ndarray:
        return _quotient(self.deviances, np.sqrt(self._one_minus_hat * self.fit.dispersion))

    @cached_property
    def standardised_pearson(self) -> np.ndarray:
        return _quotient(self.pearson, np.sqrt(self._one_minus_hat * self.fit.dispersion))

    @cached_property
    def studentised(self) -> np.ndarray:
        # The fall in deviance without the row, after one step (Williams 1987).
        fall = self.deviances**2 + self.hat * self.pearson**2 / self._one_minus_hat
        scale = 1 if self.fit.has_unit_scale else self.sigma
        return _quotient(np.sign(self.deviances) * np.sqrt(fall), scale)

    @property
    def cooks(self) -> np.ndarray:
        scale = self.fit.dispersion * self.fit.rank
        return _quotient((self.pearson / self._one_minus_hat) ** 2 * self.hat, scale)

    @property
    def dffits(self) -> np.ndarray:
        return _quotient(self.deviances * np.sqrt(self.hat), self._one_minus_hat * self.sigma)

    @property
    def covratio(self) -> np.ndarray:
        ratio = _quotient(self.sigma**2, self.mean_deviance)
        return _quotient(ratio**self.fit.rank, self._one_minus_hat)

    def changes(self, *, scaled: bool, spare: int = 0) -> np.ndarray:
        """Each coefficient's change as each observation is left out, and `spare` empty rows."""
        solution = self.fit.solution
        if self.fit.design.absorbed:
            check_cells(len(self.matrix), solution.rank, "The table of changes in coefficients")
        inverse = solution.inverse / solution.unit_errors[:, None] if scaled else solution.inverse
        result, residuals = np.empty((solution.rank + spare, len(self.matrix))), self.deviances

        def fill(basis: np.ndarray, rows: slice) -> np.ndarray:
            hat = leverages(basis)
            basis *= residuals[rows] / np.where(hat < 1, 1 - hat, np.inf)
            result[: solution.rank, rows] = inverse @ basis
            return hat

        self.hat = np.concatenate(list(self.map_basis(fill)))
        if scaled:
            result[: solution.rank] *= _quotient(np.float64(1), self.sigma)
        return result

    def by_row(self, values: np.ndarray, fill: Any = np.nan) -> tuple[np.ndarray, pd.Index]:
        """Values and labels, without the rows of weight zero. `fill` is for `na_exclude`."""
        padded, labels = self.frame.padded(values, fill)
        if isinstance(self.counted, slice):
            return padded, labels
        shown = self.frame.padded(self.counted, True)[0].astype(bool)
        return padded[shown], labels[shown]

    def vector(self, values: np.ndarray, fill: float = np.nan) -> Vector:
        return on_labels(self.frame, *self.by_row(values, fill))

    def blank_labelled(self, values: np.ndarray, is_blank: bool) -> Vector:
        kind = _BlankLabelled if is_blank else Vector
        return on_labels(self.frame, *self.by_row(values), kind=kind)


def or_nan(df: int) -> float:
    return df if df > 0 else np.nan


def _quotient(numerator: Any, denominator: Any) -> np.ndarray:
    with np.errstate(all="ignore"):
        quotient = numerator / denominator
    return np.where(np.isfinite(quotient), quotient, UNDEFINED)


class _BlankLabelled(Vector):
    """For some fits, R prints <NA> as the label of an excluded row. The index keeps the label."""

    def _names(self, shown: Vector) -> list[str]:
        pairs = zip(super()._names(shown), shown.tolist(), strict=True)
        return ["<NA>" if is_missing(value) else name for name, value in pairs]


@generic
def hatvalues(model: Fit) -> Vector:
    """Each row's leverage: the diagonal of the hat matrix.

    >>> head(hatvalues(lm("dist ~ speed", data=cars)), 2)
            1         2
    0.1148613 0.1148613
    """


@method(hatvalues, WorkingFit)
def _hat_values(model: WorkingFit) -> Vector:
    rows = Influence(model, "hatvalues")
    return rows.vector(rows.hat, fill=0)


@generic
def rstandard(model: WorkingFit, type: str | None = None) -> Vector:
    """Residuals over their standard errors. `type="predictive"` gives leave-one-out errors.

    For `glm`, `type` is "deviance" or "pearson".

    >>> head(rstandard(lm("dist ~ speed", data=cars)), 2)
            1         2
    0.2660415 0.8189327
    """


@method(rstandard, WorkingFit)
def _standardised(model: WorkingFit, type: str = "deviance") -> Vector:
    rows = Influence(model, "rstandard")
    is_pearson = choose("type", type, ("deviance", "pearson")) == "pearson"
    return rows.vector(rows.standardised_pearson if is_pearson else rows.standardised)


@method(rstandard, NormalErrors)
def _standardised_errors(model: NormalErrors, type: str = "sd.1") -> Vector:
    rows = Influence(model, "rstandard")
    is_predictive = choose("type", type, ("sd.1", "predictive")) == "predictive"
    return rows.vector(rows.predictive if is_predictive else rows.standardised)


def rstudent(model: WorkingFit) -> Vector:
    """Residuals over their standard errors, with sigma estimated without the row itself.

    >>> head(rstudent(lm("dist ~ speed", data=cars)), 2)
            1         2
    0.2634500 0.8160784
    """
    rows = Influence(model, "rstudent")
    return rows.vector(rows.studentised)


def cooks_distance(model: WorkingFit) -> Vector:
    """How far all coefficients move, together, when each row is left out.

    >>> cooks_distance(lm("dist ~ speed", data=cars)).nlargest(2)
            49         23
    0.34039593 0.08555181
    """
    rows = Influence(model, "cooks_distance")
    return rows.blank_labelled(rows.cooks, model.is_weighted and isinstance(model, NormalErrors))


def dffits(model: WorkingFit) -> Vector:
    """How far each row's fitted value moves when it is left out, in standard errors.

    >>> head(dffits(lm("dist ~ speed", data=cars)), 2)
             1          2
    0.09490289 0.29397684
    """
    rows = Influence(model, "dffits")
    return rows.blank_labelled(
        rows.dffits, model.is_weighted or not isinstance(model, NormalErrors)
    )


def covratio(model: WorkingFit) -> Vector:
    """How the determinant of the coefficients' covariance changes when each row is left out.

    >>> head(covratio(lm("dist ~ speed", data=cars)), 2)
           1        2
    1.174881 1.145655
    """
    rows = Influence(model, "covratio")
    return rows.vector(rows.covratio)


def _changes(rows: Influence, *, scaled: bool) -> Table:
    changes = rows.by_row(rows.changes(scaled=scaled).T, 0)
    return on_labels(rows.frame, *changes, rows.fit.kept_names())


def dfbeta(model: WorkingFit) -> Table:
    """How each coefficient moves when each row is left out.

    >>> dfbeta(lm("dist ~ speed", data=cars)).shape
    (50, 2)
    """
    return _changes(Influence(model, "dfbeta"), scaled=False)


def dfbetas(model: WorkingFit) -> Table:
    """`dfbeta`, in standard errors.

    >>> head(dfbetas(lm("dist ~ speed", data=cars)), 1)
      (Intercept)       speed
    1  0.09440188 -0.08624563
    """
    return _changes(Influence(model, "dfbetas"), scaled=True)


def lm_influence(model: WorkingFit, do_coef: bool = True) -> Fields:
    """R's list: `hat`, `coefficients` (as in `dfbeta`), `sigma` without each row, and `wt_res`.

    >>> head(lm_influence(lm("dist ~ speed", data=cars)).sigma, 2)
           1        2
    15.53088 15.43338
    """
    return _listed(Influence(model, "lm_influence"), do_coef, {"wt.res": "deviance"})


@generic
def influence(model: WorkingFit, do_coef: bool = True) -> Fields:
    """As `lm_influence`, but a `glm` has `dev_res` and `pear_res` in place of `wt_res`.

    >>> head(influence(glm("am ~ wt", binomial, mtcars)).pear_res, 1)
    Mazda RX4
    0.4729412
    """


@method(influence, WorkingFit)
def _influence(model: WorkingFit, do_coef: bool = True) -> Fields:
    kinds = {"dev.res": "deviance", "pear.res": "pearson"}
    return _listed(Influence(model, "influence"), do_coef, kinds)


@method(influence, NormalErrors)
def _influence_of_errors(model: NormalErrors, do_coef: bool = True) -> Fields:
    return _listed(Influence(model, "influence"), do_coef, {"wt.res": "deviance"})


def _listed(rows: Influence, do_coef: bool, kinds: dict[str, str]) -> Fields:
    changes = {"coefficients": _changes(rows, scaled=False)} if do_coef else {}
    sigma = rows.vector(rows.sigma, rows.mean_deviance**0.5)
    residuals = {name: rows.vector(rows.residuals_of_type(kind)) for name, kind in kinds.items()}
    return Fields({"hat": rows.vector(rows.hat, fill=0), **changes, "sigma": sigma, **residuals})
