"""One set of coefficients from all the strata, so that marginal means apply as in emmeans.

With contrasts that sum to zero, each coefficient comes from the last stratum that can estimate it.
The strata are independent, so a contrast's variance is a sum over them, which gives its degrees of
freedom by Satterthwaite's rule.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rlike.after.hypotheses.wald_terms import averaged_term
from rlike.engine.design.design import INTERCEPT
from rlike.engine.least_squares.solve import Solution, solve
from rlike.engine.least_squares.triangle import merge
from rlike.errors import ArgumentError
from rlike.fits.capabilities import TriangleEstimates
from rlike.fits.families.links import IDENTITY
from rlike.models.aov.strata import StrataModel, solve_strata


@dataclass(frozen=True, eq=False)
class _CombinedSolution(Solution):
    """The aliasing of least squares, with a covariance that is `root` times its transpose."""

    root: np.ndarray

    @property
    def inverse(self) -> np.ndarray:  # type: ignore[override]
        return self.root


class _Combined(NamedTuple):
    solution: Solution
    estimates: np.ndarray
    stratum_of: np.ndarray  # For each column of the covariance's root, the number of its stratum.
    df: np.ndarray  # The residual degrees of freedom of each stratum.


class SingleStrata(StrataModel, TriangleEstimates):
    """The result of `aov` with `Error()` and one response."""

    means_caveat = "Warning: EMMs are biased unless design is perfectly balanced"
    dispersion = 1.0  # Each stratum's variance is already in the solution's covariance.
    link = IDENTITY
    has_exact_tests = True

    @cached_property
    def ordinary(self) -> Solution:
        """Least squares on all strata together."""
        return solve(merge(self.triangles.values()), self.design.width)

    @cached_property
    def _combined(self) -> _Combined:
        if not (self.design.intercept and self.error_strata):
            raise ArgumentError("To combine the strata's estimates, keep the model's intercept.")
        averaging = np.vstack([averaged_term(self.design, block) for block in self.design.blocks])
        recoding = np.linalg.pinv(averaging)
        recoding[np.abs(recoding) < 1e-12] = 0  # Rounding must not move a column between strata.
        estimates, root, stratum_of, df = self._by_last_stratum(recoding)
        # Move the effects of the aliased columns onto the kept columns that they depend on.
        ordinary, both = self.ordinary, recoding @ np.column_stack([estimates, root])
        both = both[ordinary.kept] + ordinary.dependencies @ both[ordinary.aliased]
        shared = {one.name: getattr(ordinary, one.name) for one in fields(ordinary)}
        solution = _CombinedSolution(**shared, root=both[:, 1:])
        return _Combined(solution, ordinary.with_aliased(both[:, 0]), stratum_of, df)

    def _by_last_stratum(self, recoding: np.ndarray) -> tuple[np.ndarray, ...]:
        """The recoded estimates and the root of their covariance, with `stratum_of` and `df`."""
        width, design = self.design.width, self.design
        triangles = {
            name: np.hstack([rows[:, :width] @ recoding, rows[:, width:]])
            for name, rows in self.triangles.items()
        }
        sizes = {name: one.rank + one.df_residual for name, one in self.strata.items()}
        _, *strata = solve_strata(design, triangles, sizes).values()
        estimates, found, roots = np.zeros(width), np.zeros(width, dtype=bool), []
        for stratum in reversed(strata):
            solution, columns = stratum.solution, stratum.columns[stratum.solution.kept]
            new = ~found[columns]
            estimates[columns[new]] = solution.estimates[solution.kept][new]
            roots.append(root := np.zeros((width, solution.rank + 1)))
            root[columns[new], 1:] = solution.inverse[new]
            root[0, 0] = self.nobs**-0.5 * (stratum is strata[0])
            root[root != 0] *= stratum.dispersions[0] ** 0.5
            found[columns] = True
        if found.sum() < self.ordinary.rank - 1:
            raise ArgumentError("Some effects cannot be estimated in any one stratum. Use lmer().")
        root, means = np.hstack(roots), triangles[INTERCEPT][0] / triangles[INTERCEPT][0, 0]
        # The grand mean is the response at the covariates' means, not at zero.
        is_factorial = [design.factors.keys() >= set(block.term) for block in design.blocks]
        centres = np.where(np.array(is_factorial)[design.assign], 0, means[:width])
        estimates[0] = means[width] - centres @ estimates
        root[0] -= centres[centres != 0] @ root[centres != 0]
        stratum_of = np.repeat(np.arange(len(roots)), [one.shape[1] for one in roots])
        return estimates, root, stratum_of, np.array([one.df_residual for one in reversed(strata)])

    @property
    def solution(self) -> Solution:  # type: ignore[override]
        return self._combined.solution

    @property
    def estimates(self) -> np.ndarray:  # type: ignore[override]
        return self._combined.estimates

    @property
    def test_df(self) -> np.ndarray:
        return self.contrast_df(np.eye(self.rank))

    def contrast_df(self, contrasts: np.ndarray) -> np.ndarray:
        solution, _, stratum_of, df = self._combined
        shares = np.square(contrasts @ solution.inverse) @ np.eye(len(df))[stratum_of]
        with np.errstate(all="ignore"):
            shares /= shares.sum(axis=1, keepdims=True)
            return np.asarray(1 / (shares[:, df > 0] ** 2 / df[df > 0]).sum(axis=1))
