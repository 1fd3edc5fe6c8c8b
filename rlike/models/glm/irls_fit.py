"""What IRLS found for one design: in total, and on each row."""

import math
from dataclasses import dataclass

import numpy as np

from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.solve import Solution
from rlike.fits.capabilities import WorkingValues
from rlike.fits.families.distributions import Observed, ResponseSums
from rlike.fits.families.family import Family
from rlike.fits.families.response import observe
from rlike.models.glm.problem import Coefficients, FinalSums, eta_and_mu
from rlike.printing.numbers import UNDEFINED


@dataclass(frozen=True, eq=False)
class IrlsFit:
    """The result of IRLS. It holds no rows, so that Dask can send its methods to workers."""

    family: Family
    design: Design
    response_sums: ResponseSums
    estimates: np.ndarray
    previous: Coefficients  # Where the last iteration began.
    solution: Solution  # From that iteration. As in R, the covariance uses its weights.
    sums: FinalSums
    deviances: list[float]  # After each iteration.
    converged: bool = True
    boundary: bool = False  # Whether the last step was halved to keep the means in range.
    overshot: bool = False  # Whether the deviance fell by under half of what was expected of it.

    @property
    def nobs(self) -> int:
        return int(self.response_sums.observations)

    @property
    def rank(self) -> int:
        return self.solution.rank

    @property
    def deviance(self) -> float:
        return self.sums.deviance

    @property
    def dispersion(self) -> float:
        if not self.family.estimates_dispersion:
            return 1.0
        df = self.nobs - self.rank
        return self.sums.pearson / df if df else UNDEFINED

    @property
    def log_likelihood(self) -> float:
        if not self.family.has_likelihood:
            return math.nan
        terms = self.sums.likelihood_terms
        return self.family.distribution.log_likelihood(self.deviance, terms, self.response_sums)

    def criterion(self, k: float) -> float:
        """AIC with `k` for each coefficient. The theta of `glm_nb` is not counted."""
        scale = self.family.distribution.scale_parameters
        return 2 * scale - 2 * self.log_likelihood + k * self.rank

    def _at(
        self, beta: Coefficients, matrix: DesignMatrix
    ) -> tuple[Observed, np.ndarray, np.ndarray]:
        matrix = matrix.with_design(self.design)
        observed = observe(self.family, matrix)
        xb = None if beta is None else matrix.times(beta)
        return observed, *eta_and_mu(self.family, observed, xb)

    def y(self, matrix: DesignMatrix) -> np.ndarray:
        return observe(self.family, matrix).y.copy()

    def prior_weights(self, matrix: DesignMatrix) -> np.ndarray:
        weights = observe(self.family, matrix).weights
        return np.ones(len(matrix)) if weights is None else weights.copy()

    def weights(self, matrix: DesignMatrix) -> np.ndarray:
        """The working weights of the last iteration."""
        return self.family.working(*self._at(self.previous, matrix))[0]

    def residuals(self, type: str, matrix: DesignMatrix) -> np.ndarray:
        observed, eta, _ = self._at(self.estimates, matrix)
        return self.family.residuals(type, observed, eta)

    def working_values(self, matrix: DesignMatrix) -> WorkingValues:
        roots = np.sqrt(self.weights(matrix))
        return WorkingValues(roots, roots * self.residuals("working", matrix))

    def working_residuals(self, matrix: DesignMatrix) -> tuple[np.ndarray, np.ndarray]:
        """The working residuals, as a response to regress on more columns, and their weights."""
        return self.residuals("working", matrix)[None], self.weights(matrix)
