"""New responses from a fit whose errors are normal."""

from typing import Any

import numpy as np

from rlike.dispatch import method
from rlike.errors import ArgumentError
from rlike.fits.by_row import as_data_was
from rlike.fits.capabilities import NormalErrors, WorkingFit
from rlike.results.bare import as_printed
from rlike.stats.random.draws import rnorm
from rlike.stats.random.simulation import simulate, simulated


@method(simulate, NormalErrors)
def _simulate(fit: NormalErrors, nsim: int = 1, seed: float | None = None) -> Any:
    return with_normal_errors(fit, nsim, seed)


def with_normal_errors(fit: WorkingFit, nsim: int, seed: float | None) -> Any:
    """Each variance is the dispersion over the row's weight. A row of weight 0 gets NA."""
    frame = fit.source.in_memory("simulate()").frame
    if not fit.df_residual:
        raise ArgumentError("The model has no residual degrees of freedom, so sigma is unknown.")
    means = fit.fitted_values
    # As in R, a row that na_exclude put back uses up a draw, and one of weight 0 does not.
    weights = 1.0 if fit.weights is None else np.nan_to_num(np.asarray(fit.weights), nan=1)
    weights = np.where(weights == 0, np.nan, weights)

    def draw(count: int) -> np.ndarray:
        errors = rnorm(count, sd=np.sqrt(fit.dispersion / weights))
        return np.asarray(errors).reshape(nsim, -1) + means.to_numpy()

    return as_data_was(frame, simulated(draw, as_printed(means).index, nsim, seed))
