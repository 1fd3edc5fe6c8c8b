"""Chi-squared tests on tables of counts: Pearson's and McNemar's."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rlike.engine.design.text_checks import check_groups
from rlike.errors import ArgumentError, DataError, listing, warn
from rlike.language.evaluation.caller import Caller
from rlike.language.values.groups import grouping
from rlike.language.values.level_names import with_values
from rlike.language.values.user_table import is_table
from rlike.results import arrays
from rlike.results.arrays import Array, Counts, CrossTable
from rlike.results.bare import BareVector
from rlike.results.hypothesis import HypothesisTest
from rlike.results.tables import UnnamedVector, Vector
from rlike.stats.describe.counts import tabulated
from rlike.stats.describe.inputs import vector
from rlike.stats.distributions.tails import chi_squared_upper
from rlike.stats.htests import observations
from rlike.stats.htests.rank_tests import chi_squared_test
from rlike.stats.htests.resampling import (
    EQUAL,
    by_random_tables,
    check_replicates,
    monte_carlo_p,
    simulated_title,
)
from rlike.stats.labelled import as_column, matched, names_of

_LONGEST_NAME = 30  # R leaves a longer expression out of the headings of a table.


def counts_of(x: Any, y: Any, caller: Caller, *, used_only: bool = True) -> tuple[Array, str]:
    """A table, or that of two columns, and R's name for the data."""
    if y is None:
        is_named = isinstance(x, dict) and not any(map(np.ndim, x.values()))
        table = arrays.counts_of(as_column(x) if is_named else x, "x")
        name = observations.nested_label(caller, "x", x, "rbind" if table.values.ndim > 1 else "c")
        checked_counts(table.values, name)
        return table, name
    if is_table(x) or getattr(x, "ndim", 1) > 1:
        raise ArgumentError("x is a table already, so there is no use for y.")
    table, name = cross_table({"x": x, "y": y}, caller, used_only=used_only)
    return check_two_way(table, name), name


def cross_table(
    given: dict[str, Any], caller: Caller, *, used_only: bool = True
) -> tuple[Array, str]:
    labels = [caller.label(*one) for one in given.items()]
    columns = observations.paired_columns(list(given.items()))
    for label, column in zip(labels, columns, strict=True):
        check_groups(label, column)
    factors = list(map(grouping, columns))
    table = tabulated(factors, [one * (len(one) <= _LONGEST_NAME) for one in labels])
    if used_only:
        used = [np.unique(places) for places in table.values.nonzero()]
        pairs = zip(map(with_values, table.levels), used, strict=True)
        levels = [[one[k] for k in kept] for one, kept in pairs]
        table = Array(table.values[np.ix_(*used)], levels, table.names)
    return table, " and ".join(labels)


def checked_counts(values: np.ndarray, name: str) -> np.ndarray:
    if not ((values >= 0) & (values < np.inf)).all():
        raise DataError(f"The counts in {name} must not be negative, infinite or missing.")
    return values


def whole_counts(values: np.ndarray, name: str) -> np.ndarray:
    whole = np.rint(checked_counts(values, name))
    if np.abs(values - whole).max(initial=0) > EQUAL or whole.sum() > 2**53:
        raise DataError(f"The counts in {name} must be whole numbers.")
    return whole.astype(np.int64)


def check_two_way(table: Array, name: str) -> Array:
    if table.values.ndim != 2 or min(table.shape) < 2:
        shape = " x ".join(map(str, table.shape))
        raise DataError(f"{name} must make a table of at least 2 x 2, not {shape}.")
    return table


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PearsonTest(HypothesisTest):
    """The result of `chisq_test`, whose tables are made only when asked for."""

    _counts: Array
    _expected: np.ndarray
    _variances: np.ndarray
    _kind: type  # Counts for a table, Vector for other labels, and BareVector for none.

    def _shaped(self, values: np.ndarray, is_table: bool = True) -> Any:
        array = self._counts._replace(values=values)
        if is_table and self._kind is Counts:
            return array.as_table()
        if values.ndim > 1:
            return array.as_matrix()
        if self._kind is BareVector:
            return values.view(BareVector)
        return Vector(values, array.levels[0])

    @property
    def observed(self) -> Any:
        return self._shaped(self._counts.values.copy())

    @property
    def expected(self) -> Any:
        return self._shaped(self._expected.copy(), is_table=False)

    @property
    def residuals(self) -> Any:
        return self._shaped((self._counts.values - self._expected) / np.sqrt(self._expected))

    @property
    def stdres(self) -> Any:
        return self._shaped((self._counts.values - self._expected) / np.sqrt(self._variances))


def chisq_test(
    x: Any,
    y: Any = None,
    correct: bool = True,
    p: Any = None,
    rescale_p: bool = False,
    simulate_p_value: bool = False,
    B: int = 2000,
) -> PearsonTest:
    """Pearson's test of independence in a table or of two columns, or of counts against `p`.

    `correct` is Yates' correction for 2 x 2. `p` is equal shares unless given, and must sum to 1
    unless `rescale_p`. The result also has `observed`, `expected`, `residuals` and `stdres`.

    >>> chisq_test(birthwt["race"], birthwt["low"]).p_value
    [1] 0.0818877
    """
    check_replicates(simulate_p_value, B)
    table, name = counts_of(x, y, Caller(chisq_test))
    kind: type = Counts if y is not None or isinstance(x, Counts | CrossTable) else Vector
    names = names_of(x)
    if table.values.ndim == 2 and 1 in table.shape:
        if table.shape[0] == 1:
            names = x.columns if isinstance(x, pd.DataFrame) else None
        elif isinstance(x, dict):
            names = None
        table, kind = Array.of(table.values.ravel()), BareVector
    elif kind is Vector and (names is None or isinstance(x, UnnamedVector)):
        kind = BareVector
    counts, correction = table.values, 0.0
    if not (total := float(counts.sum())):
        raise DataError(f"All the counts in {name} are 0.")
    if counts.ndim == 1:
        shares = _shares(matched(names, p, "p"), len(counts), rescale_p)
        title, df = "Chi-squared test for given probabilities", len(counts) - 1
        expected = total * shares
        variances = expected * (1 - shares)
    elif p is not None or rescale_p:
        raise ArgumentError("p is for one row of counts. Write chisq_test(table(x), p=...).")
    else:
        rows, columns = _margins(check_two_way(table, name), name)
        title, df = "Pearson's Chi-squared test", (len(rows) - 1) * (len(columns) - 1)
        expected = np.outer(rows, columns) / total
        variances = expected * np.outer(1 - rows / total, 1 - columns / total)
        if correct and df == 1 and not simulate_p_value:
            correction = min(0.5, np.abs(counts - expected).min())
            title += " with Yates' continuity correction" * bool(correction)
    statistic = np.sum((np.abs(counts - expected) - correction) ** 2 / expected)
    if simulate_p_value:
        title += simulated_title(B)
        p_value = _simulated(whole_counts(counts, name), expected, statistic, B)
    else:
        warn_if_few(expected, "Try simulate_p_value=True.")
        p_value = chi_squared_upper(statistic, df)
    return PearsonTest(
        title,
        name,
        {"X-squared": statistic},
        p_value,
        {"df": np.nan if simulate_p_value else df},
        _counts=table,
        _expected=expected,
        _variances=variances,
        _kind=kind,
    )


def warn_if_few(expected: np.ndarray, advice: str) -> None:
    if expected.min() < 5:  # Cochran's rule.
        warn(f"Some expected counts are below 5, so the p-value may be poor. {advice}")


def _shares(p: Any, count: int, rescale: bool) -> np.ndarray:
    if count < 2:
        raise DataError("x must have two counts or more.")
    shares = np.full(count, 1 / count) if p is None else vector(p, "p")
    if len(shares) != count or not ((shares > 0) & (shares < np.inf)).all():
        raise DataError(f"p must have a positive share for each of the {count} counts.")
    if not rescale and abs(shares.sum() - 1) > np.finfo(float).eps ** 0.5:
        raise DataError(f"p must sum to 1, not {shares.sum():.8g}. Or pass rescale_p=True.")
    return shares / shares.sum() if rescale else shares


def _margins(table: Array, name: str) -> list[np.ndarray]:
    margins = [table.values.sum(axis=axis, dtype=float) for axis in (1, 0)]
    for levels, totals in zip(table.levels, margins, strict=True):
        if empty := [levels[place] for place in np.flatnonzero(totals == 0).tolist()]:
            raise DataError(
                f"{name} has no counts for {listing(empty)}. factor() drops unused levels."
            )
    return margins


def _simulated(counts: np.ndarray, expected: np.ndarray, statistic: float, B: int) -> float:
    def score(cells: Any, *place: Any) -> Any:
        return (cells - expected[place]) ** 2 / expected[place]

    def as_extreme(generator: np.random.Generator, count: int) -> np.ndarray:
        drawn = generator.multinomial(counts.sum(), expected / expected.sum(), count)
        return np.asarray(score(drawn).sum(axis=1) >= statistic - EQUAL)

    return by_random_tables(counts, score, B) if counts.ndim > 1 else monte_carlo_p(as_extreme, B)


def mcnemar_test(x: Any, y: Any = None, correct: bool = True) -> HypothesisTest:
    """McNemar's test that a square table, or that of two paired columns, is symmetric.

    >>> mcnemar_test([[794, 150], [86, 570]]).p_value
    [1] 4.114562e-05
    """
    table, name = counts_of(x, y, Caller(mcnemar_test), used_only=False)
    (rows, columns), counts = check_two_way(table, name).levels, table.values.astype(float)
    if len(rows) != len(columns):
        raise DataError(f"{name} must make a square table, not {len(rows)} x {len(columns)}.")
    if set(rows) == set(columns):  # The same levels, in whatever order, make the diagonal.
        places = {label: place for place, label in enumerate(columns)}
        counts = counts[:, [places[label] for label in rows]]
    above = np.less.outer(range(len(rows)), range(len(rows))).nonzero()
    differences, sums = np.abs(counts - counts.T)[above], (counts + counts.T)[above]
    if not sums.all():
        pair = [rows[axis[sums.argmin()]] for axis in above]
        raise DataError(f"In {name} nothing changes between {listing(pair)}, so there is no test.")
    corrected = bool(correct and len(rows) == 2 and differences.any())
    return chi_squared_test(
        "McNemar's Chi-squared test" + " with continuity correction" * corrected,
        name,
        "McNemar's chi-squared",
        np.sum((differences - corrected) ** 2 / sums),
        len(sums),
    )
