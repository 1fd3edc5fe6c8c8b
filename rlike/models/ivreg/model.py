"""`ivreg`, and the fit that it returns."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from rlike.dispatch import method
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.rows.source import RowSource
from rlike.errors import DataError, listing
from rlike.fits.capabilities import Scores, TriangleEstimates
from rlike.fits.extract import deviance, sigma
from rlike.fits.families.links import IDENTITY
from rlike.fits.fit import Fit
from rlike.fits.responses import OneColumn
from rlike.fits.specification import ModelKind, Specification, fit_call
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula
from rlike.models.ivreg.parts import InstrumentGrammar
from rlike.models.ivreg.stages import Stages
from rlike.models.lm.model import residual_values
from rlike.printing import layout
from rlike.printing.numbers import UNDEFINED, format_numbers
from rlike.results.base import Statistic
from rlike.settings import settings


@dataclass(frozen=True, repr=False, eq=False)
class StageFit(TriangleEstimates, Scores):
    """Estimates that make the residuals orthogonal to a set of columns.

    The residuals and the columns are both combinations of the columns of A (see `stages.py`).
    """

    stages: Stages
    orthogonal: np.ndarray  # A times this gives those columns, one for each coefficient.
    errors: np.ndarray  # A times this gives the residuals.

    link = IDENTITY
    has_exact_tests = True

    @cached_property
    def deviance(self) -> float:
        return float(np.square(self.stages.rows @ self.errors).sum())

    @property
    def dispersion(self) -> float:
        return self.deviance / self.df_residual if self.df_residual else UNDEFINED

    @property
    def test_df(self) -> float:
        return self.df_residual

    error_df = test_df

    @property
    def bread(self) -> np.ndarray:
        return self.solution.covariance()

    def row_scores(self) -> Callable[[DesignMatrix], np.ndarray]:
        weights = np.column_stack([self.orthogonal[:, self.solution.kept], self.errors])
        return partial(_scores, self.stages.values(weights))

    def row_leverages(self) -> Callable[[DesignMatrix], np.ndarray]:
        """The leverages of the second stage."""
        basis = self.orthogonal[:, self.solution.kept] @ self.solution.inverse
        return partial(_leverages, self.stages.values(basis))


def _scores(values: Callable[[DesignMatrix], np.ndarray], matrix: DesignMatrix) -> np.ndarray:
    columns, weights = values(matrix), matrix.frame.weights
    columns[:-1] *= columns[-1] if weights is None else columns[-1] * weights
    return columns[:-1]


def _leverages(values: Callable[[DesignMatrix], np.ndarray], matrix: DesignMatrix) -> np.ndarray:
    basis, weights = values(matrix), matrix.frame.weights
    return np.asarray(np.einsum("ij,ij->j", basis, basis) * (1 if weights is None else weights))


class InstrumentalModel(StageFit):
    """The result of `ivreg`."""

    _fields = (*Fit._fields, "sigma", "endogenous", "exogenous", "instruments", "nobs")

    @property
    def sigma(self) -> Statistic:
        return Statistic(math.sqrt(self.dispersion))

    @property
    def endogenous(self) -> list[str]:
        return [self.names[place] for place in self.stages.endogenous]

    @property
    def exogenous(self) -> list[str]:
        return np.delete(self.names, self.stages.endogenous).tolist()  # type: ignore[no-any-return]

    @property
    def instruments(self) -> list[str]:
        """The instruments that are not also regressors."""
        return [one for one in self.stages.columns.instruments.names if one not in self.exogenous]

    def residuals_of_type(self, type: str) -> Callable[[DesignMatrix], np.ndarray]:
        return partial(residual_values, self.estimates, type in ("deviance", "pearson"))

    @property
    def residuals(self) -> Any:
        return self.by_row(self.residuals_of_type("response"))

    def _lines(self) -> list[str]:
        cells = format_numbers(self.estimates_with_na(), settings.fewer_digits(3))
        coefficients = layout.named_vector(self.names, cells, gap=2)
        return ["", "Call:", "".join(self.call._lines()), "", "Coefficients:", *coefficients, ""]


method(sigma, InstrumentalModel)(lambda fit: fit.sigma)
method(deviance, InstrumentalModel)(lambda fit: Statistic(fit.deviance))


def ivreg(
    formula: str | Formula,
    data: Any = None,
    *,
    subset: Any = None,
    na_action: str | Callable[..., Any] | None = None,
    weights: Any = None,
    offset: Any = None,
    contrasts: Mapping[str, Any] | None = None,
    method: Literal["OLS"] = "OLS",
    env: Mapping[str, Any] | None = None,
) -> InstrumentalModel:
    """Fit a regression with instrumental variables, by two-stage least squares.

    The formula is `y ~ regressors | instruments`, in which an exogenous regressor stands on both
    sides, or `y ~ exogenous | endogenous | instruments`. The other arguments are `lm`'s.

    >>> coef(ivreg("mpg ~ wt | disp", data=mtcars)).round(3)
    (Intercept)          wt
         39.005      -5.879
    """
    rows = {"subset": subset, "na_action": na_action, "weights": weights, "offset": offset}
    return fit_call(
        IVREG, Caller(ivreg, env), formula, data, **rows, contrasts=contrasts, method=method
    )


def _fit(specification: Specification, source: RowSource) -> InstrumentalModel:
    stages, names = Stages.of(source), source.recipe.design.names
    if not names:
        raise DataError("ivreg() needs a regressor.")
    solution, regressors, response = stages.second(), stages.unit(stages.places), stages.unit([-1])
    # R would drop a regressor here, which changes what the other coefficients mean.
    if solution.aliased.size and solution.rank < stages.regression(regressors, response).rank:
        raise DataError(
            f"The instruments cannot tell apart the effects of the endogenous regressors "
            f"{listing(names[one] for one in stages.endogenous)}. Each needs an instrument of its "
            "own, and an exogenous regressor must stand on both sides of the |."
        )
    estimates, projected = solution.estimates, stages.projection[:, stages.places]
    errors = response[:, 0] - regressors @ estimates
    return InstrumentalModel(specification, source, solution, estimates, stages, projected, errors)


IVREG = ModelKind(
    "ivreg",
    ("formula", "data", "subset", "na.action", "weights", "offset", "contrasts", "method"),
    _fit,
    {"method": "OLS"},
    InstrumentGrammar(),
    response=OneColumn(),
)
