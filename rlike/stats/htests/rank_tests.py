"""Rank tests of several groups: Kruskal and Wallis's, and Friedman's."""

from typing import Any

import numpy as np

from rlike.errors import ArgumentError, DataError
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.syntax import Chain
from rlike.language.formulas.terms import Formula, as_formula
from rlike.language.values.convert import to_value
from rlike.language.values.groups import grouping
from rlike.language.values.kinds import Value
from rlike.language.values.user_table import is_table
from rlike.numerics.ties import tied_ranks
from rlike.results.arrays import Array
from rlike.results.hypothesis import HypothesisTest
from rlike.stats.describe.shared_functions import named_columns
from rlike.stats.distributions.tails import chi_squared_upper
from rlike.stats.htests import observations


def chi_squared_test(
    title: str, name: str, label: str, statistic: float, df: int
) -> HypothesisTest:
    return HypothesisTest(
        title, name, {label: statistic}, chi_squared_upper(statistic, df), {"df": df}
    )


def score_test(
    title: str, label: str, samples: observations.Samples, scores: np.ndarray
) -> HypothesisTest:
    """Test whether scores, in the samples' order, differ by group. The variance allows for ties."""
    if scores.min() == scores.max():
        raise DataError(f"All the ranks of {samples.name} are tied, so they cannot be tested.")
    sizes, centred = np.array(list(map(len, samples.values))), scores - scores.mean()
    between = np.sum(np.add.reduceat(centred, sizes.cumsum() - sizes) ** 2 / sizes)
    statistic = (len(scores) - 1) * between / np.square(centred).sum()
    return chi_squared_test(title, samples.name, label, statistic, len(sizes) - 1)


def kruskal_test(
    x: Any = None,
    g: Any = None,
    *,
    formula: str | Formula | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
) -> HypothesisTest:
    """The Kruskal-Wallis test that groups share a location: "y ~ group", `x` by `g`, or a list.

    >>> kruskal_test("weight ~ feed", data=chickwts).p_value
    [1] 5.11283e-07
    """
    given = observations.Given(
        Caller(kruskal_test), formula, data, subset, na_action, by_ranks=True
    )
    samples = observations.several(x, g, given)
    scores = tied_ranks(np.concatenate(samples.values))
    return score_test("Kruskal-Wallis rank sum test", "Kruskal-Wallis chi-squared", samples, scores)


def friedman_test(
    y: Any = None,
    groups: Any = None,
    blocks: Any = None,
    *,
    formula: str | Formula | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
) -> HypothesisTest:
    """Friedman's test of groups that are each measured once in every block.

    Give "y ~ group | block", three columns, or a matrix with a row for each block.

    >>> friedman_test("Reaction ~ Days | Subject", data=sleepstudy).p_value
    [1] 9.904181e-15
    """
    given = observations.Given(Caller(friedman_test), formula, data, subset, na_action)
    y, caller = given.first(y, "y"), given.caller
    if observations.is_formula(y) and blocks is None:
        variables = given.variables(_without_bar(y), groups)
        if len(variables) != 3:
            raise ArgumentError(f"The formula must have three variables, not {as_formula(y)}.")
        name, matrix = " and ".join(variables), _by_block(*variables.values())
    elif groups is None and blocks is None:
        name, matrix = observations.nested_label(caller, "y", y, "rbind"), _wide(y)
    elif groups is None or blocks is None:
        raise ArgumentError("friedman_test() needs both groups and blocks, or neither.")
    else:
        columns = [("y", y), ("groups", groups), ("blocks", blocks)]
        name = "{}, {} and {}".format(*(caller.label(*one) for one in columns))
        matrix = _by_block(*observations.paired_columns(columns))
    if matrix.ndim != 2 or matrix.shape[1] < 2:
        raise DataError(f"{name} must have two groups or more, as columns of a matrix.")
    count = matrix.shape[1]
    centred = tied_ranks(matrix[~np.isnan(matrix).any(axis=1)]) - (count + 1) / 2
    if not centred.any():
        raise DataError(f"{name} has no complete block in which the values differ.")
    statistic = (count - 1) * np.square(centred.sum(axis=0)).sum() / np.square(centred).sum()
    title = "Friedman rank sum test"
    return chi_squared_test(title, name, "Friedman chi-squared", statistic, count - 1)


def _wide(y: Any) -> np.ndarray:
    """A matrix of numbers, or a frame of ordered factors."""
    columns = dict(named_columns(y, "y")) if is_table(y) else {}
    if any(observations.is_ordered(to_value(one, name)) for name, one in columns.items()):
        return np.transpose(observations.measured(columns, by_ranks=True)[0])
    return Array.of(y, "y").values


def _without_bar(y: str | Formula) -> Formula:
    match formula := as_formula(y):
        case Formula(left, Chain(operands, ("|",))) if left is not None:
            return Formula(left, Chain(operands, ("+",)))
    raise ArgumentError(f"The formula must be response ~ group | block, not {formula}.")


def _by_block(y: Value, groups: Value, blocks: Value) -> np.ndarray:
    across, down = (grouping(one).without_unused_levels() for one in (groups, blocks))
    if min(across.codes.min(initial=0), down.codes.min(initial=0)) < 0:
        raise DataError("The groups and the blocks must have no missing values.")
    shape = len(down.levels), len(across.levels)
    places = down.codes.astype(np.int64) * shape[1] + across.codes
    faulty = down.counts() != shape[1]
    if not faulty.any():
        faulty = (np.bincount(places, minlength=len(places)) != 1).reshape(shape).any(axis=1)
    if faulty.any():
        block = down.levels[faulty.argmax()]
        raise DataError(f"Each block needs one value for each group, but {block!r} has not.")
    matrix = np.empty(len(places))
    matrix[places] = observations.measured({"y": y}, by_ranks=True)[0][0]
    return matrix.reshape(shape)
