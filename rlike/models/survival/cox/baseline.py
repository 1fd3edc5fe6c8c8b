"""The cumulative hazard that a Cox model predicts for given covariates, and its error."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rlike.after.prediction.predictor import blank_inestimable
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.models.survival.columns import columns_of
from rlike.models.survival.cox.likelihood import RiskLayout
from rlike.models.survival.cox.model import CoxModel


def covariates(matrix: DesignMatrix, aliasing: Aliasing | None) -> np.ndarray:
    """The columns and then the offset. Given the `aliasing`, NA where a row cannot be estimated."""
    offset = np.zeros(len(matrix)) if matrix.frame.offset is None else matrix.frame.offset
    found = np.vstack([columns_of(matrix, matrix.design), offset])
    if aliasing is not None and len(aliasing.aliased):
        blank_inestimable(aliasing, 1, matrix, found[-1])
    return found


def aliasing_to_check(fit: CoxModel) -> Aliasing | None:
    """None if there are strata, since aliasing with them harms no prediction within one."""
    return fit.column_aliasing if len(fit.layout.strata) == 1 else None


@dataclass(frozen=True, eq=False)
class Baseline:
    """Running sums over the slots, for a row at the means of its stratum. It holds no rows."""

    layout: RiskLayout
    estimates: np.ndarray
    covariance: np.ndarray
    hazard: np.ndarray
    variance: np.ndarray  # The variance that the hazard would have if the coefficients were known.
    drift: np.ndarray  # [column, slot]: how the hazard falls as each coefficient rises.

    @classmethod
    def of(cls, fit: CoxModel) -> Self:
        hazard, sums = fit.hazard, fit.layout.slots.runs.sums
        found = map(sums, (hazard.steps, hazard.step_variances, hazard.mean_steps()[0]))
        return cls(fit.layout, fit.estimates, fit.in_full(fit.covariance.matrix()), *found)

    def between(
        self, values: np.ndarray, enter: np.ndarray | None, leave: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The hazard accumulated between two slots for some `covariates`, and its error."""
        hazard, variance, drift = (
            one[..., leave] - (0 if enter is None else one[..., enter])
            for one in (self.hazard, self.variance, self.drift)
        )
        centred = values - self.layout.centres[:, self.layout.slots.strata[leave]]
        slopes = hazard * centred[:-1] - drift
        variance = variance + np.einsum("ij,ij->j", slopes, self.covariance @ slopes)
        with np.errstate(all="ignore"):  # A hazard of 0 must stay 0, even if the risk overflows.
            logs = np.log([hazard, np.sqrt(variance)]) + self.estimates @ centred[:-1] + centred[-1]
            cumhaz, errors = np.exp(logs)
        return cumhaz, errors
