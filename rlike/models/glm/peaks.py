"""Other peaks of the likelihood, which the cauchit link can have.

Its tails are so heavy that a fit can give up some rows as outliers, and each choice of them can
make a peak. So many searches run side by side, each from a start that favours a few rows.
"""

from dataclasses import dataclass, replace

import numpy as np

from rlike.engine.least_squares.triangle import divided
from rlike.fits.families.distributions import Observed
from rlike.fits.families.family import Family
from rlike.models.glm.irls_fit import IrlsFit
from rlike.models.glm.problem import Partition, Problem, eta_and_mu
from rlike.numerics.threads import serial_blas

_STARTS, _STEPS = 48, 30  # In tests/models/glm/test_peaks.py, these match a search of a whole grid.
_MOST_PRODUCTS = 100_000  # Rows times squared columns. A search then takes about 0.2 s.
# This share of the largest weight is added to each, to keep the normal equations solvable.
_RIDGE = 1e-12


@dataclass(frozen=True)
class PeakSearch:
    family: Family
    observed: Observed
    columns: np.ndarray  # All of X.
    free: np.ndarray  # The places of the coefficients that may move.

    @classmethod
    def of(cls, problem: Problem, fit: IrlsFit, rise: float) -> "PeakSearch | None":
        """None if one peak is all there is within a `rise` of the deviance, or X is too large."""
        products = problem.source.census.rows * problem.design.width**2
        if problem.family.link != "cauchit" or not 0 < products <= _MOST_PRODUCTS:
            return None
        rows = problem.reduce(_whole_rows, np.hstack)
        observed, columns = Observed(rows[0], rows[1], None, rows[2], False), rows[3:]
        # A row's curvature changes sign within about sqrt(1 + eta^2) of its eta. If no row's
        # confidence interval is so wide, the likelihood is concave as far as it matters.
        eta = eta_and_mu(problem.family, observed, fit.estimates @ columns)[0]
        if (rise * fit.solution.unit_variances(columns) < 1 + eta**2).all():
            return None
        return cls(problem.family, observed, columns, fit.solution.kept)

    def holding(self, place: int) -> "PeakSearch":
        return replace(self, free=self.free[self.free != place])

    def highest(self, beta: np.ndarray) -> tuple[np.ndarray, float]:
        """The best of the peaks, and its deviance."""
        betas, deviances = self.peaks(beta)
        return betas[deviances.argmin()], float(deviances.min())

    @np.errstate(all="ignore")
    @serial_blas()
    def peaks(self, beta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each search ends, and its deviance. `beta` has the held coefficients."""
        family, observed, betas = self.family, self.observed, np.tile(beta, (_STARTS, 1))
        prior = np.asarray(observed.weights)
        basis, upper = np.linalg.qr(self.columns[self.free].T)

        def steps(weights: np.ndarray, residuals: np.ndarray) -> np.ndarray:
            weights = weights + _RIDGE * weights.max(axis=1, keepdims=True)
            weighted, moves = basis.T * weights[:, None], np.zeros_like(betas)
            effects = np.linalg.solve(weighted @ basis, weighted @ residuals[..., None])
            moves[:, self.free] = divided(upper, effects[..., 0].T).T
            return moves

        def at(betas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return eta_and_mu(family, observed, betas @ self.columns)

        def deviances(betas: np.ndarray) -> np.ndarray:
            return family.distribution.deviances(observed.y, at(betas)[1]) @ prior

        random = np.random.default_rng(0)  # The same starts each time, and not the user's stream.
        # Each start is a regression on X of a multiple of the starting eta, from 1 to 30 times,
        # with random weights that are so unequal that a few rows decide it.
        start_weights = random.lognormal(0, 4, (_STARTS, len(basis))) * prior
        targets = np.geomspace(1, 30, _STARTS)[:, None] * eta_and_mu(family, observed, None)[0]
        betas += steps(start_weights, targets - at(betas)[0])
        least, lengths = deviances(betas), np.ones((_STARTS, 1))
        for _ in range(_STEPS):
            trials = betas + lengths * steps(*family.working(observed, *at(betas)))
            is_lower = (found := deviances(trials)) < least
            betas[is_lower], least[is_lower] = trials[is_lower], found[is_lower]
            lengths *= np.where(is_lower, 1.5, 0.25)[:, None]
        return betas, least


def _whole_rows(partition: Partition) -> np.ndarray:
    """The response, the weights, the offset and the columns of X."""
    y, weights, offset = (getattr(partition.observed, one) for one in ("y", "weights", "offset"))
    weights = np.ones_like(y) if weights is None else weights
    offset = np.zeros_like(y) if offset is None else offset
    return np.vstack([y, weights, offset, partition.matrix.whole().T])
