"""A fitted local regression: R's fields, and its printed forms."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

import numpy as np

from rlike.dispatch import method
from rlike.engine.design.frame import ModelFrame
from rlike.engine.design.matrix import DesignMatrix
from rlike.errors import DataError, inapplicable
from rlike.fits.by_row import by_row
from rlike.fits.curves import CurveFit, Mean
from rlike.fits.extract import residuals, sigma
from rlike.fits.fit import FitSummary
from rlike.generics import summary
from rlike.language.values.kinds import numbers
from rlike.numerics.loess import LocalRegression
from rlike.printing.numbers import format_number, number_label, round_number
from rlike.results.base import Fields, Statistic
from rlike.results.tables import Table, UnnamedVector
from rlike.settings import settings


def predictor_rows(frame: ModelFrame) -> np.ndarray:
    """A row for each predictor."""
    rows = {label: numbers(frame.value(label), repr(label)) for label in frame.terms.predictors}
    if wide := [label for label, one in rows.items() if one.ndim > 1]:
        raise DataError(f"{wide[0]} has several columns, but loess() takes plain predictors.")
    return np.array(list(rows.values()))


@dataclass(frozen=True, repr=False, eq=False)
class LoessModel(CurveFit):
    """The result of `loess`."""

    regression: LocalRegression
    _family: str

    _fields = (
        *("n", "fitted", "residuals", "enp", "s", "one_delta", "two_delta", "trace_hat"),
        *("divisor", "robust", "pars", "call", "terms", "xnames", "x", "y", "weights", "model"),
        "na_action",
    )

    @property
    def coefficients(self) -> NoReturn:
        raise inapplicable("coef", self)

    @property
    def df_residual(self) -> NoReturn:
        raise inapplicable("df_residual", self)

    @property
    def n(self) -> int:
        return len(self.regression.y)

    def _by_row(self, values: np.ndarray, **layout: Any) -> Any:
        return by_row(self._frame("loess()"), values.copy(), **layout)

    @property
    def fitted_values(self) -> Any:
        return self._by_row(self.regression.fitted, kind=UnnamedVector)

    fitted = fitted_values

    @property
    def residuals(self) -> Any:
        return self._by_row(self.regression.y - self.regression.fitted)

    @property
    def x(self) -> Table:
        return self._by_row(self.regression.x.T, columns=self.xnames)

    @property
    def y(self) -> Any:
        return self._by_row(self.regression.y)

    @property
    def xnames(self) -> list[str]:
        return list(self.terms.predictors)

    @property
    def robust(self) -> Any:
        return self._by_row(self.regression.robust, kind=UnnamedVector)

    @property
    def divisor(self) -> UnnamedVector:
        return UnnamedVector(self.regression.divisor.copy())

    @property
    def enp(self) -> Statistic:
        return Statistic(self.regression.statistics.enp)

    @property
    def s(self) -> Statistic:
        return Statistic(self.regression.scale)

    @property
    def one_delta(self) -> Statistic:
        return Statistic(self.regression.statistics.one_delta)

    @property
    def two_delta(self) -> Statistic:
        return Statistic(self.regression.statistics.two_delta)

    @property
    def trace_hat(self) -> Statistic:
        return Statistic(self.regression.statistics.trace)

    @property
    def test_df(self) -> Statistic:
        """For t intervals, by matching two moments of the residual sum of squares."""
        return Statistic(self.one_delta**2 / self.two_delta if self.two_delta > 0 else math.nan)

    @property
    def dispersion(self) -> float:
        return self.regression.scale**2

    @property
    def predictors(self) -> tuple[str, ...]:
        return self.terms.predictors

    def mean(self, with_variances: bool) -> Mean:
        return partial(_mean, self.regression, self.dispersion if with_variances else None)

    @property
    def pars(self) -> Fields:
        return Fields(self.regression.smoothing._asdict(), family=self._family)

    def _lines(self) -> list[str]:
        kind = "Standard Error" if self._family == "gaussian" else "Scale Estimate"
        return [
            "Call:",
            *self.call._lines(),
            "",
            f"Number of Observations: {self.n} ",
            f"Equivalent Number of Parameters: {format_number(round_number(self.enp, 2))} ",
            f"Residual {kind}: {format_number(self.s, settings.fewer_digits(3))} ",
        ]


@dataclass(frozen=True, repr=False, eq=False)
class LoessSummary(FitSummary):
    """The result of `summary` of a fit from `loess`. It has the fit's fields."""

    fit: LoessModel

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "fit":
            raise AttributeError(name)
        return getattr(self.fit, name)

    def __getitem__(self, name: str) -> Any:
        return self.fit[name]

    def _lines(self) -> list[str]:
        fit, used = self.fit, self.fit.regression.smoothing
        iterations = f"\t    iterations = {used.iterations}" * (fit._family == "symmetric")
        cell = f"\t  cell = {number_label(used.cell)}" * (used.surface == "interpolate")
        trace = format_number(round_number(fit.trace_hat, 2))
        return [
            *fit._lines(),
            f"Trace of smoother matrix: {trace}  ({used.trace_hat})",
            "",
            "Control settings:",
            f"  span     :  {format_number(used.span)} ",
            f"  degree   :  {used.degree} ",
            f"  family   :  {fit._family}{iterations}",
            f"  surface  :  {used.surface}{cell}",
            f"  normalize:  {_words(used.normalize)}",
            f" parametric:  {_words(*used.parametric)}",
            f"drop.square:  {_words(*used.drop_square)} ",
        ]


def _mean(
    regression: LocalRegression, variance: float | None, matrix: DesignMatrix, is_new: bool
) -> tuple[np.ndarray, np.ndarray]:
    if not is_new and variance is None:
        return regression.fitted.copy(), regression.fitted
    values, variances = regression.predictions(predictor_rows(matrix.frame), variance is not None)
    return values, variances * (variance or 0.0)


def _words(*flags: bool) -> str:
    return " ".join(str(one).upper() for one in flags)


@method(summary, LoessModel)
def _summarise(fit: LoessModel) -> LoessSummary:
    return LoessSummary(fit)


@method(residuals, LoessModel)
def _residuals(fit: LoessModel) -> Any:
    return fit.residuals


@method(sigma, LoessModel)
def _sigma(fit: LoessModel) -> Statistic:
    return fit.s
