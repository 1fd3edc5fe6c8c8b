"""Whether some contrasts among repeated measures are uncorrelated and equally variable."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from rlike.after.coefficients.chosen_covariance import numeric_matrix
from rlike.errors import ArgumentError, DataError, listing
from rlike.fits.extract import model_matrix
from rlike.language.formulas.terms import Formula, as_formula
from rlike.language.values.row_labels import matched_to
from rlike.models.lm.several import MultipleModel
from rlike.printing.numbers import format_numbers
from rlike.results.hypothesis import HypothesisTest
from rlike.stats.describe.data_frames import as_data_frame
from rlike.stats.distributions.tails import chi_squared_upper


class Sphericity(NamedTuple):
    # The variances along the contrasts' principal axes, up to a common factor.
    variances: np.ndarray
    df: int  # The residual degrees of freedom.

    @classmethod
    def of(cls, errors: np.ndarray, expected: np.ndarray, df: int) -> "Sphericity":
        """`errors` are the contrasts' residual cross-products.

        Under sphericity, they would be proportional to `expected`.
        """
        return cls(scipy.linalg.eigvalsh(errors, expected), df)

    @property
    def is_testable(self) -> bool:
        return 1 < len(self.variances) <= self.df and self.variances[0] > 1e-14 * self.variances[-1]

    def mauchly(self) -> tuple[float, float]:
        """W, and its p-value by Box's expansion (Anderson 2003, section 10.7.4)."""
        p, n = len(self.variances), self.df
        log_w = float(np.log(self.variances / self.variances.mean()).sum())
        shrunk = n - (2 * p**2 + p + 2) / (6 * p)
        weight = (p + 2) * (p - 1) * (p - 2) * (2 * p**3 + 6 * p**2 + 3 * p + 2)
        weight_of_next = weight / (288 * (p * shrunk) ** 2)
        df = p * (p + 1) // 2 - 1
        first, second = chi_squared_upper(-shrunk * log_w, np.array([df, df + 4]))
        return float(np.exp(log_w)), min(float(first + weight_of_next * (second - first)), 1.0)

    def epsilons(self) -> tuple[float, float]:
        """Greenhouse and Geisser's, and Huynh and Feldt's as Lecoutre (1991) corrected it."""
        p, n = len(self.variances), self.df
        effective = self.variances.sum() ** 2 / np.square(self.variances).sum()
        return effective / p, ((n + 1) * effective - 2) / (p * (n - effective))


@dataclass(frozen=True, repr=False, eq=False)
class _MauchlyTest(HypothesisTest):
    contrasts: list[str] = field(default_factory=list, kw_only=True)

    def _lines(self) -> list[str]:
        blank, title, *rest = super()._lines()
        return [blank, title, *(f"\t{line}" if line else "" for line in self.contrasts), *rest]


def mauchly_test(
    object: MultipleModel,
    Sigma: Any = None,
    T: Any = None,
    M: Any = None,
    X: Any = None,
    idata: Any = None,
) -> HypothesisTest:
    """Mauchly's test that the covariance of several responses is proportional to `Sigma`.

    It is about the contrasts that `M` spans and that are orthogonal to `X`, each a matrix or a
    formula in `idata`, which has a row for each response. `T` gives the contrasts as rows instead.
    For the sphericity of repeated measures, pass `X="~1"`.

    >>> fit = lm("cbind(pre.1, pre.2, pre.3) ~ 1", data=OBrienKaiser)
    >>> mauchly_test(fit, X="~1").p_value
    [1] 0.08940826
    """
    responses = object.response_names
    idata = {"index": np.arange(1, len(responses) + 1)} if idata is None else idata
    if T is not None and not (M is X is None):
        raise ArgumentError("T gives the contrasts itself, so leave out M and X.")
    if T is None:
        basis, lines = np.eye(len(responses)), []
        if M is not None:
            basis = scipy.linalg.orth(_by_response(M, "M", idata, responses))
            lines = ["Contrasts spanned by", *_shown(M), ""]
        if X is not None:
            outside = scipy.linalg.orth(_by_response(X, "X", idata, responses))
            # The columns of both are orthonormal, so a cosine below this is a right angle.
            _, cosines, axes = np.linalg.svd(outside.T @ basis)
            basis = basis @ axes[np.count_nonzero(cosines > 1e-8) :].T
            lines = ["Contrasts orthogonal to", *_shown(X), "", *lines]
    else:
        columns = T.T if isinstance(T, pd.DataFrame) else numeric_matrix(T, "T").T
        basis = scipy.linalg.orth(_by_response(columns, "T", idata, responses))
        lines = ["Contrast matrix", *_shown(T)]
    expected = np.eye(len(responses))
    if Sigma is not None:
        by_rows = _by_response(Sigma, "Sigma", idata, responses).T
        is_labelled = isinstance(Sigma, pd.DataFrame)
        by_columns = pd.DataFrame(by_rows, Sigma.columns) if is_labelled else by_rows
        expected = _by_response(by_columns, "Sigma", idata, responses)
        if np.linalg.eigvalsh(expected)[0] <= 0:
            raise ArgumentError("Sigma must be a covariance matrix of full rank.")
    if basis.shape[1] < 2:
        raise ArgumentError("Sphericity needs two contrasts or more, and so three measures.")
    errors = object.solution.leftover @ basis
    found = Sphericity.of(errors.T @ errors, basis.T @ expected @ basis, object.df_residual)
    if not found.is_testable:
        raise DataError("The contrasts' residuals are collinear. Are there too few rows?")
    statistic, p_value = found.mauchly()
    name = " ".join(f"SSD matrix from {line}" for line in object.call._lines())
    title = "Mauchly's test of sphericity"
    return _MauchlyTest(title, name, {"W": statistic}, p_value, contrasts=lines)


def _by_response(given: Any, argument: str, idata: Any, responses: list[str]) -> np.ndarray:
    """A matrix with a row for each response."""
    if isinstance(given, str | Formula):
        table = as_data_frame(in_order_of_responses(idata, "idata", responses))
        given = np.asarray(model_matrix(given, table, env={}))
    given = in_order_of_responses(given, argument, responses)
    matrix = numeric_matrix(given, argument)
    matrix = matrix.T if np.ndim(given) == 1 else matrix
    if len(matrix) != len(responses):
        raise ArgumentError(f"{argument} needs an entry for each of {listing(responses)}.")
    return matrix


def in_order_of_responses(table: Any, argument: str, responses: list[str]) -> Any:
    """Rows that are labelled with the responses' names are matched by name, others by position."""
    is_named = isinstance(table, pd.DataFrame | pd.Series) and table.index.isin(responses).any()
    return matched_to(table, pd.Index(responses), argument) if is_named else table


def _shown(given: Any) -> list[str]:
    if isinstance(given, str | Formula):
        return [str(as_formula(given))]
    rows = numeric_matrix(given, "A matrix")
    return [" ".join(format_numbers([one])[0] for one in row) for row in rows.tolist()]
