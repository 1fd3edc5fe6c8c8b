"""The likelihood of an unordered response.

    log(P(y = k) / P(y = first)) = x'beta[k]

The parameters are the coefficients of the second class, then those of the third, and so on.
"""

from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.fits.by_row import linear_predictor
from rlike.fits.newton import Derivatives, maximise
from rlike.models.categories.classes import Classes
from rlike.models.categories.rows import SETTLED, Block, Estimation, Rows


def _softmax(eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All classes' probabilities and their logarithms, from log odds against the first class."""
    logs = np.concatenate([np.zeros_like(eta[:1]), eta])
    logs -= logs.max(axis=0)
    probabilities = np.exp(logs)
    totals = probabilities.sum(axis=0)
    probabilities /= totals
    logs -= np.log(totals)
    return probabilities, logs


def block_derivatives(beta: np.ndarray, block: Block) -> Derivatives:
    z, counts, (others, width) = block.z, block.y, beta.shape
    if counts.ndim == 1:
        counts = (counts == np.arange(others + 1)[:, None]).astype(float)
    if block.weights is not None:
        counts = counts * block.weights
    cases = counts.sum(axis=0)
    probabilities, logs = _softmax(beta @ z if block.offset is None else beta @ z + block.offset)
    score = (counts[1:] - cases * probabilities[1:]).dot(z.T)
    # The information of classes j and k is Z' diag(cases * (p[j] * (j == k) - p[j] * p[k])) Z.
    weighted = z * np.sqrt(cases)
    products = (probabilities[1:, None] * weighted).reshape(beta.size, len(cases))
    information = -products.dot(products.T)
    own = np.arange(others)
    by_class = information.reshape(others, width, others, width)
    by_class[own, :, own] += products.dot(weighted.T).reshape(others, width, width)
    return Derivatives(float(np.vdot(counts, logs)), score.ravel(), information)


def fit_multinomial(rows: Rows, most_steps: int = 100) -> Estimation:
    totals, solution = rows.classes.totals, rows.solution
    others, basis = len(totals) - 1, rows.basis[solution.kept]

    def derivatives(parameters: np.ndarray) -> Derivatives:
        beta = parameters.reshape(others, solution.rank)
        return rows.total(partial(block_derivatives, beta), beta.size + 5 * len(totals))

    # Start where every row has the classes' overall shares, with the coefficients cancelling as
    # much of any offset as they can.
    start = np.tile(-solution.effects[:, 0] / rows.unit, (others, 1))
    if rows.design.intercept:
        start[:, 0] += np.log(totals[1:] / totals[0]) / basis[0, 0]
    aliasing = reduce(Aliasing.then, list[Aliasing]([solution] * others))
    maximum = maximise(derivatives, start.ravel(), most_steps=most_steps, settled=SETTLED)
    return Estimation(maximum, np.kron(np.eye(others), basis), aliasing, rows.cases)


class MultinomialRule(NamedTuple):
    """Computes a fit's values on any rows. It holds no rows, so that Dask can ship it."""

    beta: np.ndarray  # [class after the first, column of X].

    def _eta(self, matrix: DesignMatrix) -> np.ndarray:
        return np.array([linear_predictor(one, matrix) for one in self.beta])

    def probabilities(self, matrix: DesignMatrix) -> np.ndarray:
        """[row, class]."""
        return _softmax(self._eta(matrix))[0].T

    def _gradients(self, by_eta: np.ndarray, matrix: DesignMatrix) -> np.ndarray:
        """From [row, class, class whose eta changes] to [row, class, parameter]."""
        gradients = by_eta[..., 1:, None] * matrix.whole()[:, None, None]
        return np.asarray(gradients.reshape(*gradients.shape[:2], self.beta.size))

    def with_gradients(self, matrix: DesignMatrix) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities, and their gradients as [row, class, parameter]."""
        p = self.probabilities(matrix)
        return p, self._gradients(p[:, :, None] * (np.eye(p.shape[1]) - p[:, None]), matrix)

    def centred_logs(self, matrix: DesignMatrix) -> tuple[np.ndarray, np.ndarray]:
        """The log probabilities less their mean over the classes, and their gradients."""
        count = len(self.beta) + 1
        centring = np.eye(count) - 1 / count
        return self._eta(matrix).T @ centring[1:], self._gradients(centring[None], matrix)

    def scores(self, classes: Classes, matrix: DesignMatrix) -> np.ndarray:
        """[parameter, row], before the weights."""
        counts = classes.counts(matrix.frame)
        residuals = counts - counts.sum(axis=0) * self.probabilities(matrix).T
        return (residuals[1:, None] * matrix.whole().T).reshape(self.beta.size, len(matrix))
