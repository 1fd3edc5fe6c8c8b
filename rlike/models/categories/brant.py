"""Brant's (1990) test of proportional odds, in the layout of `poTest` in the R package car.

Each threshold gets a logistic regression of its own, of y > k. If the odds are proportional, all
have the same slopes. The test is Wald's, with the covariance between the regressions.
"""

from functools import partial
from itertools import combinations_with_replacement

import numpy as np
import scipy

from rlike.dispatch import require
from rlike.errors import ArgumentError, DataError, listing
from rlike.fits.newton import Derivatives, maximise
from rlike.models.categories.classes import check_size
from rlike.models.categories.multinomial import block_derivatives
from rlike.models.categories.polr import OrdinalModel
from rlike.models.categories.rows import Block, Estimation, Rows
from rlike.printing.coefficients import Role, coefficient_table
from rlike.results.cells import row_names
from rlike.results.tables import AnovaTable
from rlike.settings import settings
from rlike.stats.distributions.tails import chi_squared_upper


class ProportionalOddsTest(AnovaTable):
    """The result of `poTest`."""

    def _test_lines(self, names: list[str], columns: list[list[float]]) -> list[str]:
        rows, digits = row_names(self.index), settings.fewer_digits(4)
        return coefficient_table(rows, names, columns, self._roles(names), digits, missing="")


def poTest(model: OrdinalModel) -> ProportionalOddsTest:
    """Brant's test that the coefficients of a `polr` fit are the same at every threshold.

    The first row tests them all, and the others one each. The columns `b[>k]` are the
    coefficients of separate logistic regressions. A small p-value speaks against the model.

    >>> poTest(polr("Sat ~ Infl + Type + Cont", housing, weights="Freq"))["df"].iloc[0].item()
    6.0
    """
    fit = require(model, OrdinalModel, "poTest")
    if fit.method != "logistic":
        raise ArgumentError(f'poTest() needs method="logistic", not "{fit.method}".')
    rows, count = Rows(fit.source, fit.design, fit.classes), len(fit.classes) - 1
    width, basis = rows.solution.rank, rows.basis[rows.solution.kept]
    if width == 1:
        raise ArgumentError("poTest() needs a fit with at least one coefficient.")
    check_size("poTest", count * width, count + 1, width)
    splits = [_split_fit(rows, place) for place in range(count)]
    gammas = np.array([one.maximum.estimates for one in splits])
    breads = scipy.linalg.block_diag(*[one.maximum.covariance for one in splits])
    filling = rows.total(partial(_score_covariance, gammas), gammas.size).information
    # Each regression's slopes less those of the first: for Z, and then for X.
    differences = np.kron(np.eye(count)[1:] - np.eye(count)[0], np.eye(width)[1:])
    values = differences @ gammas.ravel()
    covariance = differences @ breads @ filling @ breads @ differences.T
    tested = [np.eye(len(values)), *(np.kron(np.eye(count - 1), one) for one in basis[1:, 1:])]
    statistics = np.array(
        [(one @ values) @ np.linalg.solve(one @ covariance @ one.T, one @ values) for one in tested]
    )
    df = np.array([len(one) for one in tested])
    slopes = {"b[polr]": fit.estimates[fit.aliasing.kept][: width - 1]}
    slopes |= {
        f"b[>{level}]": (basis @ gamma)[1:]
        for level, gamma in zip(fit.classes.levels, gammas, strict=False)
    }
    columns = {name: np.array([np.nan, *one]) for name, one in slopes.items()}
    columns |= {"Chisquare": statistics, "df": df, "Pr(>Chisq)": chi_squared_upper(statistics, df)}
    roles = dict.fromkeys(slopes, Role.ESTIMATE) | {"Chisquare": Role.STATISTIC}
    heading = ["", "Tests for Proportional Odds", *fit.call._lines(), ""]
    return ProportionalOddsTest.of(
        heading, ["Overall", *fit.kept_names()[: width - 1]], columns, roles
    )


def _split_derivatives(place: int, gamma: np.ndarray, block: Block) -> Derivatives:
    return block_derivatives(gamma[None], block._replace(y=block.y > place))


def _split_fit(rows: Rows, place: int) -> Estimation:
    """The logistic regression of being above the class at `place`."""
    solution = rows.solution
    maximum = maximise(
        lambda gamma: rows.total(partial(_split_derivatives, place, gamma), 3 * len(gamma) + 10),
        -solution.effects[:, 0] / rows.unit,
    )
    found = Estimation(maximum, rows.basis[solution.kept], solution, rows.cases)
    if infinite := [rows.design.names[at] for at in np.flatnonzero(found.is_infinite)]:
        raise DataError(
            f"poTest() needs a logistic regression at each threshold, but above "
            f"{rows.classes.levels[place]!r} there is no finite estimate of {listing(infinite)}. "
            "Merge sparse classes or levels."
        )
    return found


def _score_covariance(gammas: np.ndarray, block: Block) -> Derivatives:
    """The covariance of all the regressions' scores.

    It is returned as the information of a `Derivatives`, so that `Rows.total` sums it over blocks.
    """
    z, (count, width) = block.z, gammas.shape
    above = scipy.special.expit(gammas @ z + (0 if block.offset is None else block.offset))
    weighted = z if block.weights is None else z * block.weights
    covariance = np.empty((count, width, count, width))
    for low, high in combinations_with_replacement(range(count), 2):
        part = (weighted * (above[high] * (1 - above[low]))) @ z.T
        covariance[low, :, high] = covariance[high, :, low] = part
    return Derivatives(0.0, np.zeros(0), covariance.reshape(gammas.size, gammas.size))
