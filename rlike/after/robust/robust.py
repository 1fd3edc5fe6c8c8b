"""Covariances that allow unequal variances, as in the R package sandwich."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import chain
from typing import Any

import numpy as np

from rlike.after.coefficients.chosen_covariance import unit_rows
from rlike.after.influence.working_rows import FULL_LEVERAGE, leverages
from rlike.after.robust.scores import (
    Robust,
    RowScores,
    ScoreBlock,
    WorkingScores,
    check_type,
    counted_rows,
    per_residual_df,
)
from rlike.dispatch import require
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.triangle import cross_products
from rlike.errors import choose, listing, warn
from rlike.fits.capabilities import WorkingFit
from rlike.numerics.threads import blas_for
from rlike.results.tables import Table

_TYPES = ("HC0", "HC1", "HC2", "HC3", "HC4", "HC4m", "HC5", "const")
_CAR_TYPES = ("hc0", "hc1", "hc2", "hc3", "hc4")

# A squared residual is divided by a power of 1 - leverage. These functions give that power, from
# the leverages divided by their mean.
_OfLeverages = Callable[[np.ndarray], Any]
_POWERS: dict[str, _OfLeverages] = {
    "HC2": lambda _: 1,
    "HC3": lambda _: 2,
    "HC4": lambda ratios: np.minimum(ratios, 4),  # Cribari-Neto (2004).
    # Cribari-Neto and da Silva (2011).
    "HC4m": lambda ratios: np.minimum(ratios, 1) + np.minimum(ratios, 1.5),
}


def vcovHC(x: Robust, type: str | None = None, *, complete: bool = False) -> Table:
    """The covariance of the coefficients under unequal variances.

    `type` is "HC0" to "HC5", "HC4m", or "const" for the usual covariance. The default is "HC3",
    or "HC0" for a model without leverages. Beyond 2,000 coefficients, those of a large factor are
    left out unless `complete`.

    >>> vcovHC(lm("dist ~ speed", data=cars), type="HC1")
                (Intercept)      speed
    (Intercept)   31.992028 -2.1599931
    speed         -2.159993  0.1655692
    """
    has_leverages = isinstance(x, WorkingFit) or x.row_leverages() is not None
    usual = "HC3" if has_leverages else "HC0"
    kind = choose("type", "HC0" if type == "HC" else type or usual, _TYPES)
    check_type(x, kind, has_leverages)
    scoring = RowScores.of(x, complete)
    if kind == "const":
        names = [x.names[place] for place in scoring.columns]
        return Table(x.covariance.of(unit_rows(scoring.columns, len(x.names))), names, names)
    scale = per_residual_df(x, counted_rows(x)) if kind == "HC1" else 1
    return scoring.covariance(x, scale * row_products(x, scoring, kind))


def sandwich(x: Robust, *, adjust: bool = False, complete: bool = False) -> Table:
    """White's covariance, HC0. With `adjust` it is scaled by n / (n - k), which is HC1.

    >>> sandwich(lm("dist ~ speed", data=cars)).round(2)
                (Intercept) speed
    (Intercept)       30.71 -2.07
    speed             -2.07  0.16
    """
    return vcovHC(x, "HC1" if adjust else "HC0", complete=complete)


def hccm(model: WorkingFit, type: str = "hc3") -> Table:
    """`vcovHC` under the names of the R package car: "hc0" to "hc4".

    >>> hccm(lm("dist ~ speed", data=cars), "hc0").round(2)
                (Intercept) speed
    (Intercept)       30.71 -2.07
    speed             -2.07  0.16
    """
    # `white_adjust` calls this with any fit.
    return vcovHC(require(model, WorkingFit, "hccm"), choose("type", type, _CAR_TYPES).upper())


def white_covariance(white_adjust: bool | str) -> Callable[[WorkingFit], Table] | None:
    """The covariance that car's `white.adjust` asks for."""
    if not isinstance(white_adjust, str):
        return hccm if white_adjust else None
    return partial(hccm, type=choose("white_adjust", white_adjust.lower(), _CAR_TYPES))


def row_products(fit: Robust, scoring: RowScores, kind: str) -> np.ndarray:
    """The cross-products of the rows' scores, each made larger for its leverage as `kind` says."""
    source, mean = fit.source, max(fit.rank, 1) / counted_rows(fit)
    power = _POWERS.get(kind)
    if kind == "HC5":
        highest = max(source.collect(lambda matrix: scoring.leverages(matrix).max(initial=0)))
        power = partial(_hc5_power, max(4, 0.7 * highest / mean))
    inflation = power and partial(_inflation, power, mean)
    if isinstance(scoring, WorkingScores) and scoring.bread is not None:
        # Weighted by the squared residuals, X has a triangle that stands in for all its scores.
        weighted = source.triangle(partial(_squared_residuals, scoring, inflation))
        with blas_for(len(scoring.columns)):
            meat = cross_products(weighted.times(scoring.bread))
    else:
        meat = source.reduce(partial(_products, scoring, inflation), partial(reduce, np.add))
    if power and np.isnan(meat).any():
        exact = source.collect(
            lambda matrix: matrix.frame.labels[scoring.leverages(matrix) > FULL_LEVERAGE].tolist()
        )
        labels = listing(chain(*exact), 5)
        warn(f'{kind} is undefined, since the rows {labels} have leverage 1. Try type="HC1".')
    return meat


def _hc5_power(cap: float, ratios: np.ndarray) -> np.ndarray:
    """From Cribari-Neto, Souza and Vasconcellos (2007), as are the 4 and the 0.7 in the cap."""
    return np.asarray(np.minimum(ratios, cap) / 2)


def _inflation(power: _OfLeverages, mean: float, hat: np.ndarray) -> np.ndarray:
    slack = np.where(hat > FULL_LEVERAGE, np.nan, 1 - hat)
    return np.asarray(slack ** (-power(hat / mean) / 2))


def _products(
    scoring: RowScores, inflation: _OfLeverages | None, matrix: DesignMatrix
) -> np.ndarray:
    def products(block: ScoreBlock) -> np.ndarray:
        scores, scale = block.basis, block.residuals
        if inflation:
            is_in_q = isinstance(scoring, WorkingScores)
            scale = scale * inflation(leverages(scores) if is_in_q else scoring.leverages(matrix))
        scores *= scale
        return np.asarray(scores @ scores.T)

    return sum(scoring.map(products, matrix), np.zeros((len(scoring.columns),) * 2))


def _squared_residuals(
    scoring: WorkingScores, inflation: _OfLeverages | None, matrix: DesignMatrix
) -> tuple[np.ndarray, np.ndarray]:
    roots, scale = scoring.working(matrix)
    scale = scale if roots is None else scale * roots
    scale = scale * inflation(scoring.leverages(matrix)) if inflation else scale
    return np.zeros((1, len(matrix))), scale**2
