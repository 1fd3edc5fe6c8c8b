"""A fitted curve, with R's fields."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from rlike.dispatch import method
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.engine.rows.source import RowSource
from rlike.errors import choose
from rlike.fits.by_row import by_row
from rlike.fits.capabilities import Likelihood, Scores
from rlike.fits.covariance import Covariance, MatrixCovariance
from rlike.fits.curves import CurveFit, Mean
from rlike.fits.extract import deviance, residuals, sigma
from rlike.fits.specification import Specification
from rlike.language.formulas.deparse import deparse_lines
from rlike.language.formulas.syntax import ZERO, Name
from rlike.language.formulas.terms import Formula
from rlike.models.nls.control import NlsControl
from rlike.models.nls.curve import Curve
from rlike.models.nls.parameters import Parameters
from rlike.models.nls.search import Outcome
from rlike.models.nls.setup import Setup
from rlike.numerics.statistics import log_or_minus_infinity
from rlike.printing import layout
from rlike.printing.numbers import UNDEFINED, format_number, format_numbers
from rlike.results.base import Fields, Statistic
from rlike.results.tables import UnnamedVector
from rlike.settings import settings


def stop_message(code: int, control: NlsControl) -> str:
    return (
        "converged",
        "singular gradient",
        "no step reduces the residual sum of squares",
        f"number of iterations exceeded maximum of {control.maxiter}",
    )[code]


@dataclass(frozen=True, repr=False, eq=False)
class NonlinearModel(Likelihood, Scores, CurveFit):
    """The result of `nls`."""

    curve: Curve
    parameters: Parameters
    estimates: np.ndarray
    inverse_root: np.ndarray  # This matrix times its transpose is the inverse of J'WJ.
    deviance: float
    bounds: tuple[np.ndarray, np.ndarray]
    convInfo: Fields
    _control: NlsControl
    _algorithm: str

    _fields = (
        *("coefficients", "residuals", "fitted_values", "df_residual", "deviance", "weights"),
        *("convInfo", "control", "call", "model", "na_action"),
    )

    @classmethod
    def of(
        cls,
        specification: Specification,
        source: RowSource,
        setup: Setup,
        outcome: Outcome,
        control: NlsControl,
        algorithm: str,
    ) -> "NonlinearModel":
        point, code = outcome.point, outcome.stop_code
        setup.check_functions(point.values)
        # SciPy's triangular solver would wake BLAS's threads, which takes longer than a small fit.
        is_regular = code != 1 and point.root.diagonal().all()
        inverse = np.linalg.inv(point.root) if is_regular else point.root * np.nan
        convergence = Fields(
            isConv=outcome.has_converged,
            finIter=outcome.iterations,
            # For data without noise, the offset is a meaningless ratio of two rounding errors.
            finTol=Statistic(point.offset if code or point.offset <= control.tol else 0.0),
            stopCode=code,
            stopMessage=stop_message(code, control),
        )
        found = point.values, inverse, point.deviance, (point.problem.lower, point.problem.upper)
        parts = setup.curve, setup.parameters, *found, convergence, control, algorithm
        return cls(specification, source, *parts)

    @property
    def names(self) -> list[str]:
        return self.parameters.names

    @property
    def control(self) -> Fields:
        return Fields(self._control._asdict())

    @property
    def df_residual(self) -> int:
        return self.nobs - len(self.estimates)

    @property
    def test_df(self) -> int:
        return self.df_residual

    @property
    def error_df(self) -> float:
        return self.df_residual

    @property
    def dispersion(self) -> float:
        return self.deviance / self.df_residual if self.df_residual else UNDEFINED

    @property
    def spread(self) -> np.ndarray:
        """A root of the covariance. It stays in range in units where the covariance would not."""
        return self.inverse_root * math.sqrt(self.dispersion)

    @cached_property
    def covariance(self) -> Covariance:  # type: ignore[override]
        matrix = self.spread @ self.spread.T
        return MatrixCovariance(Aliasing.none(1 / np.hypot.reduce(self.inverse_root, 1)), matrix)

    @property
    def predictors(self) -> tuple[str, ...]:
        return self.curve.predictors

    def mean(self, with_variances: bool) -> Mean:
        return partial(_mean, self.curve, self.estimates, self.spread if with_variances else None)

    @property
    def bread(self) -> np.ndarray:
        return np.asarray(self.inverse_root @ self.inverse_root.T)

    def row_scores(self) -> Callable[[DesignMatrix], np.ndarray]:
        return partial(_scores, self.curve, self.estimates)

    @property
    def parameter_count(self) -> int:
        return len(self.estimates) + 1

    @property
    def log_likelihood(self) -> float:
        log_weights = self.source.totals.log_weights if self.is_weighted else 0.0
        log_variance = log_or_minus_infinity(2 * math.pi * self.deviance / self.nobs)
        return float(log_weights - self.nobs * (1 + log_variance)) / 2

    @property
    def fitted_values(self) -> Any:
        return self._unnamed(partial(_fitted, self.curve, self.estimates), "Fitted values")

    @property
    def residuals(self) -> Any:
        return self._unnamed(partial(_residuals, self.curve, self.estimates, None), "Residuals")

    def scaled_residuals(self, scale: float, label: str = "") -> Any:
        """The residuals times the square roots of the weights, divided by `scale`."""
        return self._unnamed(partial(_residuals, self.curve, self.estimates, scale), label)

    def _unnamed(self, function: Callable[[DesignMatrix], np.ndarray], label: str) -> Any:
        values = self.source.map_rows(partial(_unnamed_rows, function))
        is_labelled = label and not self.source.is_lazy
        return values.with_attribute("label", UnnamedVector([label])) if is_labelled else values

    @property
    def formula(self) -> Formula:
        return Formula(self.terms.formula.left or ZERO, self.terms.formula.right)

    def convergence_lines(self) -> list[str]:
        info = self.convInfo
        if self._algorithm == "port":
            message = "relative convergence (4)" if info.isConv else info.stopMessage
            return ["", f'Algorithm "port", convergence message: {message}']
        end = "to convergence" if info.isConv else "till stop"
        tolerance = format_number(info.finTol, settings.fewer_digits(3))
        return [
            "",
            f"Number of iterations {end}: {info.finIter} ",
            f"Achieved convergence tolerance: {tolerance}",
            *([] if info.isConv else [f"Reason stopped: {info.stopMessage}"]),
        ]

    def _lines(self) -> list[str]:
        digits = settings.fewer_digits(3)
        data = self.specification.written.get("data")
        source = "parent.frame()" if data is None else "".join(deparse_lines(data))
        kind = "weighted residual" if self.is_weighted and self.census.weights_vary else "residual"
        return [
            "Nonlinear regression model",
            f"  model: {''.join(deparse_lines(self.formula.node))}",
            f"   data: {data.name if isinstance(data, Name) else source}",
            *layout.named_vector(self.names, format_numbers(self.estimates, digits)),
            f" {kind} sum-of-squares: {format_number(self.deviance, digits)}",
            *self.convergence_lines(),
        ]


def _unnamed_rows(function: Callable[[DesignMatrix], np.ndarray], matrix: DesignMatrix) -> Any:
    return by_row(matrix.frame, function(matrix), kind=UnnamedVector)


def _fitted(curve: Curve, estimates: np.ndarray, matrix: DesignMatrix) -> np.ndarray:
    return curve.values(estimates, curve.rows(matrix.frame))


def _mean(
    curve: Curve,
    estimates: np.ndarray,
    spread: np.ndarray | None,
    matrix: DesignMatrix,
    is_new: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """The curve, and its variance by the delta method."""
    rows = curve.rows(matrix.frame, is_new)
    values = curve.values(estimates, rows)
    if spread is None:
        return values, values
    return values, np.square(spread.T @ curve.jacobian(estimates, rows)).sum(axis=0)


def _residuals(
    curve: Curve, estimates: np.ndarray, scale: float | None, matrix: DesignMatrix
) -> np.ndarray:
    rows = curve.rows(matrix.frame)
    values = rows.response - curve.values(estimates, rows)
    if scale is None:
        return values
    with np.errstate(all="ignore"):
        return np.asarray(values * (1.0 if rows.roots is None else rows.roots) / scale)


def _scores(curve: Curve, estimates: np.ndarray, matrix: DesignMatrix) -> np.ndarray:
    rows = curve.rows(matrix.frame)
    weights = 1.0 if rows.roots is None else rows.roots**2
    weighted = weights * (rows.response - curve.values(estimates, rows))
    return np.asarray(curve.jacobian(estimates, rows) * weighted)


@method(residuals, NonlinearModel)
def _residuals_of_type(fit: NonlinearModel, type: str = "response") -> Any:
    if choose("type", type, ("response", "pearson")) == "response":
        return fit.residuals
    return fit.scaled_residuals(math.sqrt(fit.dispersion), "Standardized residuals")


@method(sigma, NonlinearModel)
def _sigma(fit: NonlinearModel) -> Statistic:
    return Statistic(math.sqrt(fit.dispersion))


@method(deviance, NonlinearModel)
def _deviance(fit: NonlinearModel) -> Statistic:
    return Statistic(fit.deviance)
