"""Linear hypotheses about a fit's coefficients, and their joint Wald statistic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy

from rlike.after.coefficients.chosen_covariance import numeric_matrix
from rlike.after.coefficients.wald import refuse_shared_names
from rlike.after.hypotheses.equations import EquationReader, spelled_equation
from rlike.engine.least_squares.solve import solve
from rlike.engine.least_squares.triangle import divided, triangle
from rlike.errors import ArgumentError, DataError, listing
from rlike.fits.capabilities import Estimates

# If other estimates leave less than this share of a variance, the remainder is mostly rounding.
_LEAST_VARIANCE = 1e-13


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """`matrix @ coefficients` equals `rhs`. The matrix has a column for each coefficient."""

    matrix: np.ndarray
    rhs: np.ndarray
    names: Sequence[str]
    relations: tuple[str, ...]  # Each is "=", "<=" or ">=".

    @cached_property
    def equations(self) -> list[str]:
        pairs = zip(self.matrix, self.rhs, strict=True)
        return [spelled_equation(row, rhs, self.names) for row, rhs in pairs]

    def refuse(self, faulty: np.ndarray, problem: str) -> None:
        if faulty.size:
            quoted = listing([" ".join(self.equations[one].split()) for one in faulty], 5)
            raise ArgumentError(f"The hypothesis {quoted} {problem}")


def read_hypotheses(
    fit: Estimates, given: Any, rhs: Any = None, *, singular_ok: bool = False
) -> Hypotheses:
    """Equations as text, or the rows of a matrix. Each must be one that the fit can estimate.

    With `singular_ok`, the aliased columns count as left out of the model.
    """
    names = fit.names
    if texts := equation_texts(given):
        rows, constants, relations = zip(*map(EquationReader(names), texts), strict=True)
        if rhs is not None and any(relations):
            raise ArgumentError("The hypotheses have right sides of their own, so leave out rhs.")
        matrix, sides = np.array(rows), np.array(constants)
    else:
        matrix = _weights(fit, given)
        sides, relations = np.zeros(len(matrix)), (None,) * len(matrix)
    if rhs is not None:
        values = numeric_matrix(_in_order(rhs, given, texts), "rhs").ravel()
        if len(values) not in (1, len(matrix)) or not np.isfinite(values).all():
            raise ArgumentError(f"rhs must be a number for each of the {len(matrix)} hypotheses.")
        sides += values
    result = Hypotheses(matrix, sides, names, tuple(one or "=" for one in relations))
    result.refuse(np.flatnonzero(~matrix.any(axis=1)), "involves no coefficient.")
    if (aliased := fit.aliasing.aliased).size:
        unusable = matrix[:, aliased].any(axis=1)
        result.refuse(
            np.flatnonzero(
                unusable if singular_ok else ~fit.aliasing.estimable_combinations(matrix)
            ),
            f"cannot be estimated, since {listing(names[one] for one in aliased)} "
            f"{'is' if len(aliased) == 1 else 'are'} aliased. See alias(), and remove the "
            "redundant terms.",
        )
    return result


def _in_order(rhs: Any, given: Any, texts: list[str]) -> Any:
    """Right sides with names are matched to the equations, or to the labels of the rows."""
    if isinstance(rhs, pd.DataFrame) and rhs.shape[1] == 1:
        rhs = rhs.iloc[:, 0]
    if not isinstance(rhs, pd.Series | Mapping):
        return rhs
    sides = pd.Series(rhs)
    rows = texts or (list(given.index) if isinstance(given, pd.DataFrame) else [])
    if sides.index.is_unique and len(sides) == len(rows) and set(sides.index) == set(rows):
        return sides.loc[rows]
    is_counted = sides.index.dtype.kind in "iu" and sides.index.is_monotonic_increasing
    if len(sides) == 1 or is_counted:
        return sides
    raise ArgumentError(
        f"rhs is labelled {listing(sides.index)}, but the hypotheses are "
        f"{listing(rows) or 'not labelled'}. Give both the same labels, or pass a plain list."
    )


def equation_texts(given: Any) -> list[str]:
    """The equations in `given`, or an empty list unless all its items are text."""
    is_several = isinstance(given, list | tuple | pd.Series | pd.Index | np.ndarray)
    items = list(given) if is_several else [given]
    return items if all(isinstance(item, str) for item in items) else []


def _weights(fit: Estimates, given: Any) -> np.ndarray:
    """A matrix for all coefficients, or for the kept ones, or labelled with some of them."""
    given = pd.Series(given) if isinstance(given, Mapping) else given
    names, matrix = fit.names, numeric_matrix(given, "A hypothesis that is not text")
    if not matrix.size or not np.isfinite(matrix).all():
        raise ArgumentError("Give one hypothesis or more, with no missing or infinite weights.")
    labels = list(given.keys()) if isinstance(given, pd.Series | pd.DataFrame) else [0]
    if isinstance(labels[0], str) and labels != names:
        places = pd.Index(labels)
        if not places.isin(names).all() or places.has_duplicates:
            raise ArgumentError(
                f"The hypotheses are about {listing(labels)}, but the fit has {listing(names)}."
            )
        refuse_shared_names(names, labels, "Give the weights without labels, or rename a variable.")
        return np.asarray(pd.DataFrame(matrix, columns=places).reindex(columns=names, fill_value=0))
    if matrix.shape[1] not in (len(names), fit.rank):
        raise ArgumentError(
            f"A hypothesis has {matrix.shape[1]} weights, but needs one for each of the "
            f"{len(names)} coefficients {listing(names)}."
        )
    return matrix if matrix.shape[1] == len(names) else fit.aliasing.with_aliased(matrix.T).T


def refuse_redundant(hypotheses: Hypotheses) -> None:
    """A joint test needs each hypothesis to say something that the earlier ones do not."""
    weights = hypotheses.matrix[:, hypotheses.matrix.any(axis=0)]
    weights /= np.abs(weights).max(axis=0)  # So that the coefficients' units do not matter.
    hypotheses.refuse(
        solve(triangle(weights.T), len(weights)).aliased,
        "is redundant: it follows from those before it, or contradicts them. Leave it out.",
    )


def standardised(departures: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Each departure from a hypothesis, given those before it, in standard errors."""
    if not np.isfinite(covariance).all():
        raise DataError(
            "The covariance of the coefficients is undefined, so nothing can be tested."
        )
    if not len(departures):
        return departures
    root, failed = scipy.linalg.lapack.dpotrf(covariance.T)
    if failed or (root.diagonal() ** 2 < _LEAST_VARIANCE * covariance.diagonal()).any():
        raise DataError(
            f"The covariance of the {len(departures)} tested quantities is not positive definite, "
            "so they cannot be tested jointly. Are there too few clusters, or no residuals?"
        )
    return divided(root, departures, transposed=True)


def wald_statistic(departures: np.ndarray, covariance: np.ndarray) -> float:
    """The chi-squared statistic. Divided by the number of hypotheses, it is F."""
    return float(np.square(standardised(departures, covariance)).sum())
