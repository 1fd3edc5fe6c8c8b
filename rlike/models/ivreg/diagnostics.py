"""Tests of the instruments: are they strong, are they needed, and do they agree?"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rlike.after.coefficients.chosen_covariance import chosen_covariance
from rlike.after.hypotheses.hypotheses import wald_statistic
from rlike.models.ivreg.model import InstrumentalModel, StageFit
from rlike.results.tables import Table
from rlike.stats.distributions.tails import chi_squared_upper, f_upper


@dataclass(frozen=True, repr=False, eq=False)
class _Auxiliary(StageFit):
    """A least squares fit on the same rows, to which a robust covariance can be applied."""

    cluster_type = "HC1"  # As for `lm`.

    @classmethod
    def of(
        cls, fit: InstrumentalModel, regressors: np.ndarray, response: np.ndarray
    ) -> "_Auxiliary":
        solution = fit.stages.regression(regressors, response)
        estimates = solution.estimates
        found = solution, estimates, fit.stages, regressors, response - regressors @ estimates
        return cls(fit.specification, fit.source, *found)

    @property
    def names(self) -> list[str]:
        names = [f"column {place + 1}" for place in range(len(self.estimates))]
        return [*self.design.names[: self.design.intercept], *names[self.design.intercept :]]


def _added_test(
    fit: InstrumentalModel, base: np.ndarray, added: np.ndarray, response: np.ndarray, vcov: Any
) -> list[float]:
    """The F test of adding `added` to `base`: both degrees of freedom, F and its p-value."""
    auxiliary = _Auxiliary.of(fit, np.hstack([base, added]), response)
    tested = auxiliary.solution.kept[auxiliary.solution.kept >= base.shape[1]]
    df = len(tested), auxiliary.df_residual
    if not all(df) or not auxiliary.deviance:
        return [*df, np.nan, np.nan]
    covariance = chosen_covariance(auxiliary, vcov).among(tested)
    statistic = wald_statistic(auxiliary.estimates[tested], covariance) / df[0]
    return [*df, statistic, float(f_upper(statistic, *df))]


def _sargan(fit: InstrumentalModel) -> list[float]:
    """The number of rows, times the share of the residuals that the instruments explain."""
    if not (df := fit.stages.first.rank - fit.rank):
        return [0, np.nan, np.nan, np.nan]
    statistic = fit.nobs * float(fit.solution.rss[0]) / fit.deviance
    return [df, np.nan, statistic, float(chi_squared_upper(statistic, df))]


def diagnostic_tests(fit: InstrumentalModel, vcov: Any) -> Table | None:
    """`vcov` is a function for a robust covariance, or None. Sargan's test does not use it."""
    stages = fit.stages
    if not (endogenous := np.intersect1d(stages.endogenous, fit.solution.kept)).size:
        return None
    regressors = stages.unit(stages.places)
    exogenous = np.delete(regressors, stages.endogenous, axis=1)
    instruments = stages.unit(np.arange(stages.columns.instruments.width))
    rows = {}
    for place in endogenous:
        label = "Weak instruments" + f" ({fit.names[place]})" * (len(endogenous) > 1)
        rows[label] = _added_test(fit, exogenous, instruments, regressors[:, place], vcov)
    explained, response = fit.orthogonal[:, endogenous], stages.unit([-1])[:, 0]
    rows["Wu-Hausman"] = _added_test(fit, regressors, explained, response, vcov)
    rows["Sargan"] = _sargan(fit)
    return Table(np.array([*rows.values()]), list(rows), ["df1", "df2", "statistic", "p-value"])
