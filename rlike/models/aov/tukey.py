"""Tukey's honest significant differences."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from rlike.engine.design.matrix import DesignMatrix
from rlike.errors import ArgumentError, check_level
from rlike.language.formulas.terms import Term
from rlike.models.aov.cell_means import cell_means, factor_terms
from rlike.models.lm.model import LinearModel
from rlike.results.intervals import TukeyIntervals
from rlike.results.tables import Table
from rlike.stats.distributions import studentized_range

_MOST_MEANS = 5000  # This many means make 12 million pairs, which take about 2 GB.


def TukeyHSD(
    x: LinearModel,
    which: str | Sequence[str] | None = None,
    ordered: bool = False,
    conf_level: float = 0.95,
) -> TukeyIntervals:
    """Simultaneous intervals for all differences between the means of a factor's levels.

    `which` names the terms, by default all that are made of factors. `ordered=True` sorts the
    levels by their means, so that all differences are positive.

    >>> TukeyHSD(aov("weight ~ group", data=PlantGrowth)).group["p adj"].round(3)
    trt1-ctrl trt2-ctrl trt2-trt1
        0.391     0.198     0.012
    """
    check_level("conf_level", conf_level)
    matrix = x.source.in_memory("TukeyHSD()")
    terms = factor_terms(x.design, x.term_sums(), which, "TukeyHSD")
    if not x.df_residual:
        raise ArgumentError(
            "The model has no residual degrees of freedom, so there are no intervals."
        )
    result = TukeyIntervals(
        (label, _compare(x, matrix, term, ordered, conf_level)) for label, term in terms.items()
    )
    result.call, result.conf_level, result.ordered = x.call, conf_level, ordered
    return result


def _compare(
    fit: LinearModel, matrix: DesignMatrix, term: Term, ordered: bool, level: float
) -> Table:
    count = math.prod(len(fit.design.factors[label].levels) for label in term)
    if count > _MOST_MEANS:
        raise ArgumentError(
            f"{':'.join(term)} has {count:,} means, which make {math.comb(count, 2):,} pairs. "
            f"TukeyHSD() takes up to {_MOST_MEANS:,} means; choose other terms with which=."
        )
    means, sizes, _ = cell_means(fit.solution, matrix, term, with_margins=True)
    levels = product(*(fit.design.factors[label].levels for label in reversed(term)))
    names = [":".join(reversed(cell)) for cell in levels]
    order = np.argsort(means, kind="stable") if ordered else np.arange(count)
    first, second = order[np.array(np.triu_indices(count, 1))]
    differences = means[second] - means[first]
    errors = np.sqrt(fit.dispersion / 2 * (1 / sizes[first] + 1 / sizes[second]))
    margins = studentized_range.quantile(level, count, fit.df_residual) * errors
    with np.errstate(all="ignore"):
        p_values = studentized_range.upper_tail(abs(differences) / errors, count, fit.df_residual)
    lower, upper = differences - margins, differences + margins
    columns = {"diff": differences, "lwr": lower, "upr": upper, "p adj": p_values}
    pairs = zip(first.tolist(), second.tolist(), strict=True)
    return Table(columns, [f"{names[b]}-{names[a]}" for a, b in pairs])
