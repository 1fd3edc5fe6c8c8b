"""The procedures that judge general linear hypotheses together."""

from dataclasses import dataclass

import numpy as np

from rlike.after.glht.glht import LinearHypotheses
from rlike.after.multiplicity.adjustments import StatisticFamily
from rlike.after.multiplicity.p_values import P_METHODS
from rlike.errors import ArgumentError, choose

_MOST_SETS = 5000  # All pairs of 8 means make 4,139.
# Other hypotheses imply this one if they leave at most this share of its variance.
_IN_SPAN = 1e-10


@dataclass(frozen=True)
class Procedure:
    type: str


def adjusted(type: str = "single-step") -> Procedure:
    """For `summary(glht(...), test=)`: adjust the p-values for their number.

    "single-step" uses the joint distribution of the statistics, and "free" does so step by step.
    "Westfall" also uses the logical ties between the hypotheses, as "Shaffer" does for Holm's
    method. The methods of `p_adjust` apply too.

    >>> g = glht(lm("weight ~ group", data=PlantGrowth), mcp(group="Dunnett"))
    >>> summary(g, test=adjusted("holm")).test.type
    'holm'
    """
    return Procedure(
        choose("type", type, ("single-step", "Shaffer", "Westfall", "free", *P_METHODS))
    )


def univariate() -> Procedure:
    """For `summary(glht(...), test=)`: test each hypothesis on its own.

    >>> summary(glht(lm("dist ~ speed", data=cars)), test=univariate()).test.type
    'univariate'
    """
    return Procedure("univariate")


def Ftest() -> Procedure:
    """For `summary(glht(...), test=)`: one F test of all the hypotheses.

    >>> summary(glht(lm("dist ~ speed", data=cars), "speed = 4"), test=Ftest()).test.fstat
    [1] 0.02646135
    """
    return Procedure("F")


def Chisqtest() -> Procedure:
    """For `summary(glht(...), test=)`: one chi-squared test of all the hypotheses.

    >>> summary(glht(lm("dist ~ speed", data=cars), "speed = 4"), test=Chisqtest()).test.pvalue
    [1] 0.8707787
    """
    return Procedure("Chisq")


def univariate_calpha() -> Procedure:
    """For `confint(glht(...), calpha=)`: intervals that each hold on their own.

    >>> confint(glht(lm("dist ~ speed", data=cars)), calpha=univariate_calpha()).calpha
    [1] 2.010635
    """
    return Procedure("univariate")


def adjusted_calpha() -> Procedure:
    """For `confint(glht(...), calpha=)`, and its default: intervals that hold all together.

    >>> round(confint(glht(lm("dist ~ speed", data=cars)), calpha=adjusted_calpha()).calpha, 3)
    [1] 2.13
    """
    return Procedure("single-step")


def family_of(
    hypotheses: LinearHypotheses, kind: str, rows: np.ndarray | None = None
) -> StatisticFamily:
    rows = np.arange(len(hypotheses.errors)) if rows is None else rows
    method = {"single-step": "mvt", "univariate": "none"}.get(kind, kind)
    covariance = hypotheses.covariance[np.ix_(rows, rows)]
    return StatisticFamily(method, hypotheses.each_df[rows], hypotheses.side, covariance)


def p_values(hypotheses: LinearHypotheses, statistics: np.ndarray, kind: str) -> np.ndarray:
    """A stepwise method takes the hypotheses in order of significance. Each is judged within the
    sets that could be true along with it, once those before it are false."""
    if kind not in ("free", "Shaffer", "Westfall"):
        return family_of(hypotheses, kind).p_values(statistics)
    alone = family_of(hypotheses, "none").p_values(statistics)
    order, result = np.argsort(alone, kind="stable"), np.zeros(len(alone))
    if kind == "free":
        sets = [order[place:] for place in range(len(order))]
    else:
        errors = hypotheses.errors[order]
        correlations = hypotheses.covariance[np.ix_(order, order)] / np.outer(errors, errors)
        sets = [order[sorted(one)] for one in _largest_possible_sets(correlations)]
    for rows in sets:
        family = family_of(hypotheses, "bonferroni" if kind == "Shaffer" else "single-step", rows)
        result[rows[0]] = max(result[rows[0]], family.p_values(statistics[rows])[0])
    result[order] = np.maximum.accumulate(result[order])
    return result


def _largest_possible_sets(correlations: np.ndarray) -> list[frozenset[int]]:
    """The sets that imply no hypothesis beyond them, and to which no later one can be added
    without implying an earlier one (Westfall 1997)."""
    seen: set[frozenset[int]] = set()
    largest = []

    def grow(members: frozenset[int], rest: np.ndarray) -> None:
        """`rest` is the covariance that is left once the members are known."""
        is_largest = bool(members)
        for place in np.flatnonzero(rest.diagonal() > _IN_SPAN).tolist():
            variances = rest.diagonal() - rest[place] ** 2 / rest[place, place]
            implied = frozenset(np.flatnonzero(variances <= _IN_SPAN).tolist())
            if members and min(implied) < min(members):
                continue
            is_largest = False
            if implied not in seen:
                seen.add(implied)
                if len(seen) > _MOST_SETS:
                    raise ArgumentError('These hypotheses have too many subsets. Use "free".')
                grow(implied, rest - np.outer(rest[place], rest[place]) / rest[place, place])
        if is_largest:
            largest.append(members)

    grow(frozenset(), correlations)
    return largest
