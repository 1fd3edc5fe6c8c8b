"""F tests of several functions at once, and of each term of a model."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from rlike.after.hypotheses.hypotheses import wald_statistic
from rlike.after.hypotheses.nested import nested_test
from rlike.after.means.basis import Basis, cancelled
from rlike.after.means.grid_levels import EITHER_SIDE, Kept
from rlike.after.means.linear_functions import Functions, named_levels, variable_names
from rlike.after.means.means_table import MeansTable
from rlike.after.means.nesting import Nests
from rlike.after.means.reference_grid import MOST_ROWS, GridOptions, ReferenceGrid
from rlike.errors import ArgumentError
from rlike.language.values.kinds import Value, take


class Joint(NamedTuple):
    rows: np.ndarray  # Independent and estimable.
    df1: int
    df2: float
    chi_squared: float
    # These two say whether some of the given rows were left out, and why.
    lost_dependent: bool = False
    lost_inestimable: bool = False

    @classmethod
    def of(cls, basis: Basis, given: np.ndarray, df: float | None) -> "Joint":
        known = given[~np.isnan(given).any(axis=1)]
        independent = basis.independent(known)
        rows = basis.estimable_part(independent)
        is_lacking = len(rows) < len(independent) or len(known) < len(given)
        statistic = wald_statistic(rows @ basis.coefficients, basis.covariance(rows))
        df2 = (df or basis.joint_df(rows)) if len(rows) else np.nan
        return cls(rows, len(rows), df2, statistic, len(independent) < len(known), is_lacking)


def joint_table(
    labels: Mapping[str, Value], tests: Sequence[Joint], by: tuple[str, ...]
) -> MeansTable:
    df1, df2, chi_squared = np.array([(one.df1, one.df2, one.chi_squared) for one in tests]).T
    ratios, p_values = nested_test(chi_squared, df1, 1, df2)
    columns = {"df1": df1, "df2": df2, "F.ratio": ratios}
    if np.isinf(df2).any():
        columns["Chisq"] = chi_squared
    columns["p.value"] = p_values
    dependent, inestimable = np.array(
        [(one.lost_dependent, one.lost_inestimable) for one in tests]
    ).T
    reasons = ["d: df1 reduced due to linear dependence"] if dependent.any() else []
    reasons += ["e: df1 reduced due to non-estimability"] if inestimable.any() else []
    if reasons:
        marks = np.array(["", " d", "   e", " d e"], dtype=object)
        columns["note"] = marks[dependent + 2 * inestimable]
    return MeansTable.of(labels, columns, by, reasons)


def joint_test(functions: Functions) -> MeansTable:
    """Whether all the functions in a group equal their null values."""
    view, basis, groups = functions.view, functions.basis, functions.groups()
    tests = []
    for group in groups:
        rows = functions.rows[group]
        rows[:, -1] -= functions.null_values[group]
        tests.append(Joint.of(basis, rows, view.df))
        if tests[-1].lost_dependent and functions.null_values[group].any():
            raise ArgumentError("Some rows follow from the others, so null must be 0.")
    firsts = np.array([group[0] for group in groups])
    return joint_table({name: take(functions.column(name), firsts) for name in view.by}, tests, ())


def joint_tests(
    object: Any,
    by: Any = None,
    *,
    at: Mapping[str, Any] | None = None,
    weights: Any = "equal",
    cov_reduce: Any = None,
    cov_keep: Kept = 2,
    nesting: Nests = "auto",
    vcov: Any = None,
    vcov_: Any = None,
    df: float | None = None,
    rg_limit: int = MOST_ROWS,
    **options: Any,
) -> MeansTable:
    """Test each term by the contrasts among its marginal means, in each group of `by`.

    These are type III tests, whatever the contrasts of the fit. A covariate is tested between its
    mean less 1 and its mean plus 1. Where cells are empty, "(confounded)" tests the differences
    that belong to no one term. The other arguments are as in `emmeans`.

    >>> joint_tests(lm("breaks ~ wool * tension", data=warpbreaks))["df1"]
    [1] 1 2 2
    """
    asked = GridOptions(at, cov_reduce, cov_keep, nesting, vcov, vcov_, options)
    reference = ReferenceGrid.of(object, joint_tests, asked, rg_limit, usual_reducer=EITHER_SIDE)
    by = variable_names("by", by, reference.grid.levels)
    template = reference.template.viewed(df=df)
    groups = reference.means(by)
    found: dict[str, list[np.ndarray | Joint]] = {}
    for term in _terms(reference, by):
        if test := _test_of_coefficients(reference, term, weights, at or {}, df):
            found[term[0]] = [test] * len(groups)
            continue
        means = reference.means([*term, *by], weights)
        owners = groups.cells.places(means.cells.codes, len(means))
        found[":".join(term)] = [
            _contrasts(means.take(np.flatnonzero(owners == group)), term)
            for group in range(len(groups))
        ]
    results = [
        (name, group, test)
        for group in range(len(groups))
        for name, test in _group_tests(
            template, {name: rows[group] for name, rows in found.items()}
        )
    ]
    if not results:
        raise ArgumentError("There is no term with contrasts that can be tested.")
    names, places, tests = zip(*results, strict=True)
    labels = {name: take(groups.column(name), np.array(places)) for name in by}
    return joint_table({"model term": named_levels(names), **labels}, tests, tuple(by))


def _terms(reference: ReferenceGrid, by: list[str]) -> list[tuple[str, ...]]:
    """The sets of variables that some piece of the grid has together, the smaller ones first."""
    grid, nesting = reference.grid, reference.template.nesting
    names = [name for name, levels in grid.levels.items() if len(levels) > 1 and name not in by]
    found: set[tuple[int, ...]] = set()
    for piece in grid.pieces:
        own = [names.index(name) for name in nesting.with_parents(piece.needs) if name in names]
        for size in range(len(own)):
            found.update(combinations(sorted(own), size + 1))
    terms = [tuple(names[place] for place in one) for one in sorted(sorted(found), key=len)]
    return [term for term in terms if {*term, *by}.issuperset(nesting.with_parents(term))]


def _test_of_coefficients(
    reference: ReferenceGrid,
    term: tuple[str, ...],
    weights: Any,
    at: Mapping[str, Any],
    df: float | None,
) -> Joint | None:
    """The means of a factor that interacts with nothing are equal if its coefficients are 0.

    For one of thousands of levels, the covariance can test that without a row for each mean.
    """
    grid, basis, name = reference.grid, reference.template.basis, term[0]
    piece, *others = [one for one in grid.pieces if name in one.needs]
    columns = range(piece.columns.start, piece.columns.stop)
    is_alone = not others and piece.is_sparse and piece.needs == [name]
    has_all_levels = name not in at and len(grid.levels[name]) == len(columns) + 1
    is_even = isinstance(weights, str) and weights in ("equal", "proportional", "outer")
    is_plain = not (reference.template.nesting.parents or callable(basis.df))
    if not (is_alone and has_all_levels and is_even and is_plain):
        return None
    if (statistic := basis.of_coefficients.quick_wald(columns)) is None:
        return None
    rows = np.zeros((1, len(basis.coefficients)))
    return Joint(rows[:0], len(columns), df or basis.joint_df(rows), statistic)


def _contrasts(means: Functions, term: tuple[str, ...]) -> np.ndarray:
    """Differences of consecutive levels, for each factor in turn in which no other is nested."""
    cells, rows = means.cells, means.rows
    outer = {parent for name in term for parent in means.nesting.with_parents([name])[1:]}
    for name in reversed([name for name in term if name not in outer]):
        others = cells.groups(other for other in cells.codes if other != name).of_row
        order = np.lexsort((cells.codes[name], others))
        follows = others[order[1:]] == others[order[:-1]]
        later, earlier = order[1:][follows], order[:-1][follows]
        sizes = np.abs(rows[later]) + np.abs(rows[earlier])
        cells, rows = cells.take(later), cancelled(rows[later] - rows[earlier], sizes)
    return rows


def _group_tests(template: Functions, terms: dict[str, Any]) -> list[tuple[str, Joint]]:
    basis, df = template.basis, template.view.df
    tests = [
        (name, rows if isinstance(rows, Joint) else Joint.of(basis, rows, df))
        for name, rows in terms.items()
    ]
    if any(test.lost_inestimable for _, test in tests):
        # What all contrasts test together, beyond what the terms above test together.
        whole = Joint.of(basis, np.vstack(list(terms.values())), df)
        part = Joint.of(basis, np.vstack([test.rows for _, test in tests]), df)
        rest = whole.df1 - part.df1, whole.df2, whole.chi_squared - part.chi_squared
        tests.append(("(confounded)", Joint(whole.rows, *rest)))
    return [(name, test._replace(lost_dependent=False)) for name, test in tests if test.df1]
