"""Kenward and Roger's (1997) adjusted covariance of the fixed effects, and their F tests.

V is linear in its parameters, and any basis of them gives the same result. Here they are V's
overall scale and the entries of Σ. The fixed effects are whitened, so that their unadjusted
covariance is the identity. The paper's P and Q are then the first two derivatives of X'V⁻¹X,
which the fit can give without any matrix as large as V.
"""

from typing import NamedTuple

import numpy as np

from rlike.engine.least_squares.solve import Solution
from rlike.models.mixed.linear.derivatives import Point

_FLAT = 1e-8  # Information below this share of the largest belongs to an aliased parameter.
# F counts as exact if the ratio of its two moments is this near to that of a balanced design.
_BALANCED = 1e-7


class KenwardRoger(NamedTuple):
    # P, along directions in which the parameters' errors are independent and of size 1.
    slopes: np.ndarray
    inflation: np.ndarray  # The adjusted covariance of the whitened effects.
    root: np.ndarray  # The matrix that takes whitened effects to the user's.

    @classmethod
    def at(cls, point: Point, solution: Solution, dispersion: float) -> "KenwardRoger":
        with point.objective.threads():
            traces, q = point.overlaps(2, np.eye(solution.rank + 1, solution.rank))
        p = point.tangents[:, :-1, :-1]
        information = np.empty((len(p) + 1,) * 2)  # Twice REML's expected information.
        information[0, 0] = point.objective.df
        information[0, 1:] = information[1:, 0] = point.traces - p.trace(0, 1, 2)
        information[1:, 1:] = traces - 2 * q.trace(0, 2, 3) + np.tensordot(p, p, ([1, 2], [1, 2]))
        scales = np.maximum(information.diagonal(), 1) ** -0.5
        values, vectors = np.linalg.eigh(information * scales * scales[:, None])
        known = values > _FLAT * values[-1]
        errors = (vectors[:, known] * np.sqrt(2 / values[known])).T * scales
        slopes = np.tensordot(errors[:, 1:], p, 1)
        bias = np.tensordot(errors[:, 1:].T @ errors[:, 1:], q) - (slopes @ slopes).sum(axis=0)
        identity = np.eye(solution.rank)
        slopes += errors[:, :1, None] * identity
        return cls(slopes, identity + 2 * bias, solution.inverse * dispersion**0.5)

    @property
    def covariance(self) -> np.ndarray:
        return np.asarray(self.root @ self.inflation @ self.root.T)

    def each(self, whitened: np.ndarray, root: np.ndarray) -> np.ndarray:
        """The degrees of freedom of each column, which is a contrast times some `root`.

        `root` is `self.root`, unless the estimates are by ML and only the adjustment is by REML.
        """
        with np.errstate(all="ignore"):  # A contrast of zeros has no degrees of freedom.
            unit = whitened / np.abs(whitened).max(axis=0, initial=0)
            moved = np.linalg.solve(self.root, root) @ unit
            changes = (self.slopes @ moved * moved).sum(axis=1) / (unit**2).sum(axis=0)
            return np.asarray(2 / (changes**2).sum(axis=0))

    def joint(self, contrasts: np.ndarray, effects: np.ndarray) -> tuple[float, float]:
        """The scaled F of some orthonormal contrasts, and its denominator degrees of freedom."""
        count, slopes = len(effects), contrasts.T @ self.slopes @ contrasts
        wald = effects @ np.linalg.solve(contrasts.T @ self.inflation @ contrasts, effects) / count
        a1, a2 = (slopes.trace(0, 1, 2) ** 2).sum(), (slopes**2).sum()
        if count * a2 - a1 < _BALANCED * a1:  # The formulas below would be 0 / 0 at 2 or 4 df.
            return wald, 2 * count / a2
        b = (a1 + 6 * a2) / (2 * count)
        g = ((count + 1) * a1 - (count + 4) * a2) / ((count + 2) * a2)
        c1, c2, c3 = np.array([g, count - g, count + 2 - g]) / (3 * count + 2 * (1 - g))
        mean = 1 / (1 - a2 / count)
        variance = 2 / count * (1 + c1 * b) / ((1 - c2 * b) ** 2 * (1 - c3 * b))
        df = 4 + (count + 2) / (count * variance / (2 * mean**2) - 1)
        return wald * df / (mean * (df - 2)), df
