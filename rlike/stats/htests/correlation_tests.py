"""Tests of correlation: Pearson's, Spearman's and Kendall's."""

import math
from functools import cache
from itertools import permutations
from typing import Any

import numpy as np
import scipy

from rlike.errors import ArgumentError, DataError, check_level, choose, warn
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula, as_formula
from rlike.numerics.ties import is_constant, tied_ranks
from rlike.results.hypothesis import HypothesisTest
from rlike.stats.describe.correlation import METHODS, concordances, cor
from rlike.stats.htests import observations

_MOST_SPEARMAN = 1290  # See ?cor.test.
# The work grows as the cube of the rows, and takes about a second at this size.
_MOST_KENDALL = 800


def cor_test(
    x: Any = None,
    y: Any = None,
    alternative: str = "two.sided",
    method: str = "pearson",
    exact: bool | None = None,
    conf_level: float = 0.95,
    continuity: bool = False,
    *,
    formula: str | Formula | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
) -> HypothesisTest:
    """Test whether two variables are correlated. `x` may be a formula, "~ a + b", with `data`.

    With no ties, Kendall's p-value is exact below 50 rows, and Spearman's is exact below 10 and
    from algorithm AS 89 below 1,290. `exact=False` asks for the large-sample p-value.

    >>> cor_test(cars["speed"], cars["dist"]).p_value
    [1] 1.489836e-12
    """
    given = observations.Given(Caller(cor_test), formula, data, subset, na_action)
    x, caller, alternative = given.first(x), given.caller, observations.side(alternative)
    method = choose("method", method, METHODS)
    check_level("conf_level", conf_level)
    if observations.is_formula(x):
        variables = given.variables(x, y)
        if as_formula(x).left is not None or len(variables) != 2:
            raise ArgumentError(f"The formula must be ~ a + b, not {as_formula(x)}.")
        names = list(variables)
        x, y = (
            observations.measured({repr(label): value}, method != "pearson")[0][0]
            for label, value in variables.items()
        )
    elif y is None:
        raise ArgumentError('cor_test() needs x and y, or a formula such as "~ a + b".')
    else:
        names = [caller.label("x", x), caller.label("y", y)]
    pair = observations.complete_pairs(x, y, by_ranks=method != "pearson")
    for label, values in zip(names, pair, strict=True):
        if len(values) < 3 or is_constant(values):
            raise DataError(f"{label} must have three complete values or more, and must vary.")
    name = " and ".join(names)
    if method == "pearson":
        pair = observations.finite(pair[0], names[0]), observations.finite(pair[1], names[1])
        return _pearson(*pair, name, alternative, conf_level)
    test = _spearman if method == "spearman" else _kendall
    title, statistic, tails, estimate = test(
        tied_ranks(pair[0]), tied_ranks(pair[1]), exact, continuity
    )
    p_value = observations.tail(alternative, *tails)
    return HypothesisTest(
        title, name, statistic, p_value, {}, alternative, dict.fromkeys(estimate, 0), estimate
    )


def _t_statistic(r: float, size: int) -> tuple[float, Any]:
    statistic = r * (math.sqrt((size - 2) / (1 - r * r)) if abs(r) < 1 else math.inf)
    return statistic, scipy.special.stdtr(size - 2, [statistic, -statistic])


def _pearson(
    x: np.ndarray, y: np.ndarray, name: str, alternative: str, level: float
) -> HypothesisTest:
    r, size, bounds = float(cor(x, y)), len(x), None
    statistic, tails = _t_statistic(r, size)
    if size > 3:
        centre = math.atanh(r) if abs(r) < 1 else statistic
        fisher = observations.interval(
            alternative, level, centre, (size - 3) ** -0.5, scipy.special.ndtri
        )
        bounds = [math.tanh(bound) for bound in fisher]
    return HypothesisTest(
        "Pearson's product-moment correlation",
        name,
        {"t": statistic},
        observations.tail(alternative, *tails),
        {"df": size - 2},
        alternative,
        {"correlation": 0},
        {"cor": r},
        bounds,
        level,
    )


_RankTest = tuple[str, dict[str, float], Any, dict[str, float]]


def _spearman(x: np.ndarray, y: np.ndarray, exact: bool | None, continuity: bool) -> _RankTest:
    size, ranked = len(x), (x, y)
    rho, centre = float(cor(*ranked)), size * (size**2 - 1) / 6
    distance = centre * (1 - rho)
    wanted = exact is not False and size <= _MOST_SPEARMAN
    if exact and not wanted:
        warn(f"There is no exact test of {size:,} rows, so this is the test of exact=False.")
    if observations.can_be_exact(wanted, wanted and any(map(observations.has_ties, ranked))):
        whole = round(distance)
        tails = [_distance_at_least(whole, size), _distance_at_least(2 * centre - whole, size)]
    else:
        tails = _t_statistic(1 - distance / (centre + continuity), size)[1]
    return "Spearman's rank correlation rho", {"S": distance}, tails, {"rho": rho}


@cache
def _all_distances(size: int) -> np.ndarray:
    """How many orderings have each sum of squared differences in rank."""
    orders = np.array(list(permutations(range(size))), dtype=np.int16)
    return np.bincount(((orders - np.arange(size, dtype=np.int16)) ** 2).sum(axis=1))


def _distance_at_least(distance: float, size: int) -> float:
    """The upper tail of Spearman's S, by counting for up to nine rows.

    For more, it is the Edgeworth series of Best and Roberts (1975), algorithm AS 89.
    """
    if distance <= 0:
        return 1.0
    if size <= 9:
        return float(_all_distances(size)[int(distance) :].sum() / math.factorial(size))
    z = (6 * (distance - 1) / (size * (size**2 - 1)) - 1) * math.sqrt(size - 1)
    # Row i has the coefficients of z^(2i), by rising powers of 1 / size.
    series = [
        [0.2274, 0.2531, 0.1745],
        [-0.0758, 0.1033, 0.3932],
        [0, -0.0879, -0.0151],
        [0, 0.0072, -0.0831],
        [0, 0, 0.0131],
        [0, 0, -0.00046],
    ]
    correction = z / size * np.polynomial.polynomial.polyval2d(z * z, 1 / size, series)
    return float(np.clip(scipy.special.ndtr(-z) + correction * math.exp(-z * z / 2), 0, 1))


def _kendall(x: np.ndarray, y: np.ndarray, exact: bool | None, continuity: bool) -> _RankTest:
    size, title = len(x), "Kendall's rank correlation tau"
    (untied_x, score), (_, untied_y) = concordances([x, y]) / 2
    pairs, estimate = size * (size - 1) / 2, {"tau": score / math.sqrt(untied_x * untied_y)}
    wanted = size < 50 if exact is None else exact  # See ?cor.test.
    if observations.can_be_exact(wanted, min(untied_x, untied_y) < pairs):
        if size > _MOST_KENDALL:
            raise observations.too_large(f"{size:,} rows")
        tails = [
            scipy.stats.kendalltau(x, y, method="exact", alternative=one)[1]
            for one in ("less", "greater")
        ]
        return title, {"T": (pairs + score) / 2}, tails, estimate
    # The variance of the score, with Kendall's correction for ties.
    ties = [np.unique(one, return_counts=True)[1].astype(float) for one in (x, y)]
    twos, threes = [t @ (t - 1) for t in ties], [t @ ((t - 1) * (t - 2)) for t in ties]
    all_twos, all_threes = 2 * pairs, 2 * pairs * (size - 2)
    variance = (all_threes - threes[0]) * (all_threes - threes[1]) / (9 * all_threes)
    variance += (all_twos - twos[0]) * (all_twos - twos[1]) / (2 * all_twos)
    z = (score - np.sign(score) * continuity) / math.sqrt(variance)
    return title, {"z": z}, scipy.special.ndtr([z, -z]), estimate
