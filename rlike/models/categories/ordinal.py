"""The likelihood of an ordered response (McCullagh 1980).

    P(y <= k) = F(zeta[k] - eta),    eta = x'beta + offset

The parameters are beta, without an intercept, and then the thresholds zeta. The log-likelihood is
concave for every F but Cauchy's.
"""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy

from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.fits.by_row import linear_predictor
from rlike.fits.newton import Derivatives, maximise
from rlike.models.categories.classes import Classes
from rlike.models.categories.latent import LATENTS, Interval, Latent
from rlike.models.categories.rows import SETTLED, Block, Estimation, Rows

_VECTORS = 16  # Roughly how many working vectors a block needs besides its columns.
# The Cauchy likelihood can have several peaks, so its search also starts from these multiples of
# the logistic estimates.
_STRETCHES = (1, 3, 10)


def _cuts(zeta: np.ndarray) -> np.ndarray:
    return np.concatenate([[-np.inf], zeta, [np.inf]])


def _by_threshold(
    count: int, codes: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> np.ndarray:
    """[threshold, row]: each row's two values, at the thresholds below and above its class."""
    spread = np.zeros((len(codes), count + 2))
    places = np.arange(0, spread.size, count + 2) + codes
    spread.ravel()[places], spread.ravel()[places + 1] = lower, upper
    return spread.T[1:-1]


def block_derivatives(latent: Latent, parameters: np.ndarray, block: Block) -> Derivatives:
    z, codes = block.z[1:], block.y
    beta, zeta = parameters[: len(z)], parameters[len(z) :]
    eta = beta @ z if block.offset is None else beta @ z + block.offset
    rows = latent.interval(_cuts(zeta), codes, eta)
    if block.weights is not None:
        rows = Interval(*np.where(block.weights > 0, block.weights * np.array(rows), 0))

    def by_class(values: np.ndarray) -> np.ndarray:
        return np.bincount(codes, values, len(zeta) + 1)

    # A threshold is the upper bound of one class and the lower bound of the next. A rise in eta
    # lowers both bounds of a row.
    by_zeta = by_class(rows.by_upper)[:-1] + by_class(rows.by_lower)[1:]
    score = np.concatenate([-z.dot(rows.by_lower + rows.by_upper), by_zeta])
    lower_eta, upper_eta = rows.lower_lower + rows.lower_upper, rows.upper_upper + rows.lower_upper
    information, width = np.zeros((len(score), len(score))), len(z)
    information[:width, :width] = (z * (lower_eta + upper_eta)).dot(z.T)
    information[width:, :width] = -_by_threshold(len(zeta), codes, lower_eta, upper_eta).dot(z.T)
    information[:width, width:] = information[width:, :width].T
    at = np.arange(width, len(score))
    information[at, at] = by_class(rows.upper_upper)[:-1] + by_class(rows.lower_lower)[1:]
    information[at[1:], at[:-1]] = information[at[:-1], at[1:]] = by_class(rows.lower_upper)[1:-1]
    return Derivatives(float(rows.log_probability.sum()), score, information)


def derivatives(rows: Rows, latent: Latent, parameters: np.ndarray) -> Derivatives:
    """The log-likelihood and its derivatives, by the parameters for the orthonormal columns Z."""
    size = len(parameters)
    if not (np.diff(parameters[rows.solution.rank - 1 :]) > 0).all():
        return Derivatives(-math.inf, np.zeros(size), np.zeros((size, size)))
    return rows.total(partial(block_derivatives, latent, parameters), 2 * size + _VECTORS)


def to_parameters(rows: Rows, thresholds: int) -> np.ndarray:
    """The matrix that maps the parameters for Z to those for X.

    Z's columns are centred, so the thresholds absorb the means.
    """
    basis = rows.basis[rows.solution.kept]
    moves = scipy.linalg.block_diag(basis[1:, 1:], np.eye(thresholds))
    moves[len(basis) - 1 :, : len(basis) - 1] = -basis[0, 1:]
    return np.asarray(moves)


def first_guess(rows: Rows, latent: Latent, shares: np.ndarray) -> np.ndarray:
    """A start that gives each row the cumulative `shares`, if beta can cancel the offset."""
    effects = rows.solution.effects[:, 0] / rows.unit
    return np.concatenate(
        [-effects[1:], latent.link.function(shares) + effects[0] * rows.basis[0, 0]]
    )


def fit_ordinal(
    rows: Rows, latent: Latent, start: np.ndarray | None = None
) -> tuple[Estimation, np.ndarray]:
    """The fit, and which of its estimates are infinite."""
    totals, count = rows.classes.totals, len(rows.classes) - 1
    moves = to_parameters(rows, count)
    aliasing = rows.solution.without_first().then(Aliasing.none(np.full(count, rows.unit)))
    starts = [first_guess(rows, latent, totals.cumsum()[:-1] / totals.sum())]
    if start is not None:
        starts.insert(0, np.linalg.solve(moves, start[aliasing.kept]))
    likelihood = partial(derivatives, rows, latent)
    if latent.name != "cauchit":
        # There is only one peak, so if the user's start fails, try the default one.
        for one in starts:
            if (maximum := maximise(likelihood, one, settled=SETTLED)).converged:
                break
        found = Estimation(maximum, moves, aliasing, rows.cases)
        return found, found.is_infinite
    # Whether estimates are infinite does not depend on F. Cauchy's tails decay too slowly to show
    # it, so the logistic fit decides.
    logistic, is_infinite = fit_ordinal(rows, LATENTS["logistic"])
    starts += [stretch * logistic.maximum.estimates for stretch in _STRETCHES]
    peaks = [maximise(likelihood, one) for one in (starts if start is None else starts[:1])]
    return replace(logistic, maximum=max(peaks, key=lambda one: one.last.value)), is_infinite


class OrdinalRule(NamedTuple):
    """Computes a fit's values on any rows. It holds no rows, so that Dask can ship it."""

    latent: Latent
    beta: np.ndarray  # For all columns of X, with 0 for the intercept.
    zeta: np.ndarray

    def eta(self, matrix: DesignMatrix) -> np.ndarray:
        return linear_predictor(self.beta, matrix)

    @np.errstate(all="ignore")
    def probabilities(self, matrix: DesignMatrix) -> np.ndarray:
        """[row, class]."""
        bounds = _cuts(self.zeta) - self.eta(matrix)[:, None]
        return np.exp(self.latent.log_probability(bounds[:, :-1], bounds[:, 1:]))

    def bounds(self, matrix: DesignMatrix) -> tuple[np.ndarray, np.ndarray]:
        """zeta - eta as [row, threshold], and its gradients as [row, threshold, parameter]."""
        x, count = matrix.whole()[:, 1:], len(self.zeta)
        by_beta = np.broadcast_to(-x[:, None], (len(x), count, x.shape[1]))
        by_zeta = np.broadcast_to(np.eye(count), (len(x), count, count))
        return self.zeta - self.eta(matrix)[:, None], np.concatenate([by_beta, by_zeta], axis=2)

    @np.errstate(all="ignore")
    def cumulative(self, matrix: DesignMatrix) -> tuple[np.ndarray, np.ndarray]:
        """P(y <= k) and its gradients."""
        bounds, gradients = self.bounds(matrix)
        slopes = self.latent.density(bounds)
        return np.exp(self.latent.log_cdf(bounds)), gradients * slopes[..., None]

    def with_gradients(self, matrix: DesignMatrix) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities, and their gradients as [row, class, parameter]."""
        gradients = np.diff(self.cumulative(matrix)[1], axis=1, prepend=0, append=0)
        return self.probabilities(matrix), gradients

    @np.errstate(all="ignore")
    def scores(self, classes: Classes, matrix: DesignMatrix) -> np.ndarray:
        """[parameter, row], before the weights."""
        codes = classes.codes(matrix.frame)
        rows = self.latent.interval(_cuts(self.zeta), codes, self.eta(matrix))
        by_beta = -matrix.whole().T[1:] * (rows.by_lower + rows.by_upper)
        by_zeta = _by_threshold(len(self.zeta), codes, rows.by_lower, rows.by_upper)
        return np.vstack([by_beta, by_zeta])
