"""Tukey's honest significant differences."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from rlike.design.matrix import DesignMatrix
from rlike.dispatch import require
from rlike.distributions import studentized_range
from rlike.errors import ArgumentError, check_level, listing
from rlike.formulas.terms import Term
from rlike.models.lm.model import LinearModel
from rlike.results.intervals import TukeyIntervals
from rlike.results.tables import Table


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
    fit = require(x, LinearModel, "TukeyHSD")
    check_level("conf_level", conf_level)
    matrix, factors = fit.source.in_memory("TukeyHSD()"), fit.design.factors
    estimable = fit.term_effects()
    terms = {":".join(term): term for term in fit.terms.terms if factors.keys() >= set(term)}
    terms = {label: term for label, term in terms.items() if label in estimable}
    chosen = list(terms) if which is None else [which] if isinstance(which, str) else list(which)
    if not terms or not terms.keys() >= set(chosen):
        raise ArgumentError(
            f"TukeyHSD() compares the levels of factors; the model has {listing(terms) or 'none'}"
            f"{f', not {listing(chosen)}' if chosen else ''}. For numbered groups, write factor(x)."
        )
    if not fit.df_residual:
        raise ArgumentError(
            "The model has no residual degrees of freedom, so there are no intervals."
        )
    result = TukeyIntervals(
        (label, _compare(fit, matrix, terms[label], ordered, conf_level)) for label in chosen
    )
    result.call, result.conf_level, result.ordered = fit.call, conf_level, ordered
    return result


def _means(fit: LinearModel, matrix: DesignMatrix, term: Term) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's mean of the sequential effects of a term and its margins, and its size."""
    solution, effects = fit.solution, np.zeros(fit.design.width)
    every_effect = solution.with_aliased(solution.effects[:, 0])
    for block in fit.design.blocks:
        if set(block.term) <= set(term):
            effects[block.span] = every_effect[block.span]
    projection = matrix.times(solution.with_aliased(solution.divide(effects[solution.kept])))
    cells, weights = matrix.cells(term[::-1], matrix.positions(slice(None))), matrix.frame.weights
    count = int(np.prod([len(fit.design.factors[label].levels) for label in term]))
    sizes = np.bincount(cells, weights, count).astype(float)
    sizes[sizes == 0] = np.nan
    return np.bincount(
        cells, projection if weights is None else projection * weights, count
    ) / sizes, sizes


def _compare(
    fit: LinearModel, matrix: DesignMatrix, term: Term, ordered: bool, level: float
) -> Table:
    means, sizes = _means(fit, matrix, term)
    levels = product(*(fit.design.factors[label].levels for label in reversed(term)))
    names = [":".join(reversed(cell)) for cell in levels]
    order = np.argsort(means, kind="stable") if ordered else np.arange(len(means))
    first, second = order[np.array(np.triu_indices(len(means), 1))]
    differences = means[second] - means[first]
    errors = np.sqrt(fit.dispersion / 2 * (1 / sizes[first] + 1 / sizes[second]))
    margins = studentized_range.quantile(level, len(means), fit.df_residual) * errors
    with np.errstate(all="ignore"):
        p_values = studentized_range.upper_tail(
            np.abs(differences) / errors, len(means), fit.df_residual
        )
    columns = {
        "diff": differences,
        "lwr": differences - margins,
        "upr": differences + margins,
        "p adj": p_values,
    }
    pairs = zip(first.tolist(), second.tolist(), strict=True)
    return Table(columns, [f"{names[b]}-{names[a]}" for a, b in pairs])
