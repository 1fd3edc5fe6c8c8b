"""Satterthwaite's degrees of freedom (Kuznetsova, Brockhoff and Christensen 2017).

The degrees of freedom of a variance v are 2 / Var(log v). That has one part from the residual
variance, given Σ, and one from Σ, which the profiled criterion's Hessian gives.
"""

from typing import NamedTuple

import numpy as np

from rlike.models.mixed.linear.optimise import LocalQuadratic


class Satterthwaite(NamedTuple):
    """Contrasts L come whitened, as columns of R'⁻¹ L', so a variance is a squared length."""

    # The derivatives of the whitened log covariance, along directions in which the errors of Σ are
    # independent.
    slopes: np.ndarray
    df: int

    @classmethod
    def at(cls, optimum: LocalQuadratic) -> "Satterthwaite":
        tangents = optimum.error_root().T @ optimum.point.tangents.transpose(1, 0, 2)
        of_residual = tangents[-1, :, -1, None, None] * np.eye(len(tangents) - 1)
        slopes = tangents[:-1, :, :-1].transpose(1, 0, 2) - of_residual
        return cls(slopes, optimum.point.objective.df)

    def each(self, whitened: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):  # A contrast of zeros has no degrees of freedom.
            unit = whitened / np.abs(whitened).max(axis=0, initial=0)
            changes = (self.slopes @ unit * unit).sum(axis=1) / (unit**2).sum(axis=0)
        return np.asarray(1 / (1 / self.df + (changes**2).sum(axis=0)))

    def joint(self, principal: np.ndarray) -> float:
        """Match the mean of F to that of the squared t statistics of its `principal_contrasts`."""
        df = self.each(principal)
        if np.ptp(df) < 1e-8 * df[0]:
            return float(df.mean())
        return 2.0 if df.min() <= 2 else float(2 + len(df) / (1 / (df - 2)).sum())


def principal_contrasts(whitened: np.ndarray) -> np.ndarray:
    """Uncorrelated contrasts of variance 1, as many as are independent, whatever their units."""
    lengths = np.linalg.norm(whitened, axis=0)
    if not lengths.any():
        return whitened[:, :0]
    rank = np.linalg.matrix_rank(whitened[:, lengths > 0] / lengths[lengths > 0], tol=1e-9)
    return np.asarray(np.linalg.svd(whitened, full_matrices=False)[0][:, :rank])
