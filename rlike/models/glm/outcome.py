"""What scoring found for one design: in total, and on each row."""

import math
from dataclasses import dataclass

import numpy as np

from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix
from rlike.fits.capabilities import WorkingValues
from rlike.fits.families.distributions import Observed, Tally
from rlike.fits.families.family import Family
from rlike.fits.families.response import observe
from rlike.models.glm.passes import Point, Problem, means
from rlike.models.glm.scoring import Path
from rlike.printing.numbers import UNDEFINED


@dataclass(frozen=True, eq=False)
class Outcome:
    """It holds no rows, so that Dask can ship its functions of them."""

    family: Family
    design: Design
    tally: Tally
    path: Path

    @classmethod
    def of(cls, problem: Problem, path: Path) -> "Outcome":
        return cls(problem.family, problem.design, problem.tally, path)

    @property
    def nobs(self) -> int:
        return int(self.tally.observations)

    @property
    def rank(self) -> int:
        return self.path.solution.rank

    @property
    def deviance(self) -> float:
        return self.path.deviance

    @property
    def dispersion(self) -> float:
        if not self.family.estimates_dispersion:
            return 1.0
        df = self.nobs - self.rank
        return self.path.closing.pearson / df if df else UNDEFINED

    @property
    def log_likelihood(self) -> float:
        if not self.family.has_likelihood:
            return math.nan
        terms = self.path.closing.likelihood_terms
        return self.family.distribution.log_likelihood(self.deviance, terms, self.tally)

    def criterion(self, k: float) -> float:
        """AIC with `k` for each coefficient. The theta of `glm_nb` is not counted."""
        scale = self.family.distribution.scale_parameters
        return 2 * scale - 2 * self.log_likelihood + k * self.rank

    def _at(self, point: Point, matrix: DesignMatrix) -> tuple[Observed, np.ndarray, np.ndarray]:
        matrix = matrix.with_design(self.design)
        observed = observe(self.family, matrix)
        values = None if point is None else matrix.times(point)
        return observed, *means(self.family, observed, values)

    def y(self, matrix: DesignMatrix) -> np.ndarray:
        return observe(self.family, matrix).y.copy()

    def prior_weights(self, matrix: DesignMatrix) -> np.ndarray:
        weights = observe(self.family, matrix).weights
        return np.ones(len(matrix)) if weights is None else weights.copy()

    def weights(self, matrix: DesignMatrix) -> np.ndarray:
        """The working weights of the last step."""
        return self.family.working(*self._at(self.path.previous, matrix))[0]

    def residuals(self, type: str, matrix: DesignMatrix) -> np.ndarray:
        return self.family.residuals(type, *self._at(self.path.estimates, matrix)[:2])

    def working_values(self, matrix: DesignMatrix) -> WorkingValues:
        roots = np.sqrt(self.weights(matrix))
        return WorkingValues(roots, roots * self.residuals("working", matrix))

    def working_residuals(self, matrix: DesignMatrix) -> tuple[np.ndarray, np.ndarray]:
        """As a response to regress on more columns, with its weights."""
        return self.residuals("working", matrix)[None], self.weights(matrix)
