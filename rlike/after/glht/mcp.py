"""Comparisons among the levels of a factor, as rows of weights on the coefficients."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlike.after.coefficients.chosen_covariance import numeric_matrix
from rlike.after.hypotheses.equations import EquationReader, spelled_sum
from rlike.after.hypotheses.hypotheses import equation_texts
from rlike.after.multiplicity.named_contrasts import (
    Contrasts,
    add_up_to_zero,
    against_control,
    consecutive,
    is_one_row,
    own_weights,
    pairwise,
)
from rlike.engine.design.design import cross_columns
from rlike.engine.design.matrix import DesignMatrix
from rlike.errors import ArgumentError, FormulaError, choose, listing, warn
from rlike.fits.capabilities import Estimates, LinearPredictor
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.parse import parse
from rlike.language.formulas.syntax import names_in

_TYPES = ["Dunnett", "Tukey", "Sequen", "AVE", "Changepoint", "Williams", "Marcus", "McDermott"]
_TYPES += ["UmbrellaWilliams", "GrandMean"]


class Stated(NamedTuple):
    """Hypotheses as the user stated them."""

    names: list[str]
    weights: np.ndarray
    rhs: np.ndarray | None = None  # None if they have no right sides of their own.
    relations: frozenset[str] = frozenset()
    kinds: tuple[str, ...] = ()  # In comparisons of levels, their type for each factor,
    terms: tuple[str, ...] = ()  # and the factor of each row.


@dataclass(frozen=True)
class Comparisons:
    """The result of `mcp`."""

    factors: dict[str, Any]
    interaction_average: bool


def mcp(
    comparisons: Mapping[str, Any] | None = None,
    /,
    *,
    interaction_average: bool = False,
    **factors: Any,
) -> Comparisons:
    """Say, for `glht`, how to compare the levels of each named factor.

    "Tukey" is all pairs, "Dunnett" each against the first, and "Sequen" each against the one
    before; "AVE", "GrandMean", "Changepoint", "Williams", "Marcus", "McDermott" and
    "UmbrellaWilliams" weight levels by their sizes. Equations in the levels, and rows of weights in
    a list, dict or frame, do too. The factors that interact with it are at their reference level,
    unless `interaction_average`. A dict can name a factor such as "factor(cyl)".

    >>> coef(glht(lm("weight ~ group", data=PlantGrowth), mcp(group="Dunnett")))
    trt1 - ctrl trt2 - ctrl
         -0.371       0.494
    """
    if not (factors := {**(comparisons or {}), **factors}):
        raise ArgumentError('mcp() needs a factor and its comparisons, as in mcp(group="Tukey").')
    return Comparisons(factors, interaction_average)


def equations(given: Any, names: Sequence[str]) -> Stated | None:
    """Hypotheses from equations, or None if `given` is not text."""
    if not (texts := equation_texts(given)):
        return None
    read = EquationReader(names)
    rows, sides, relations = zip(*map(read, texts), strict=True)
    labels = []
    for text, row in zip(texts, rows, strict=True):
        left = re.sub(r"[<>=]?=[-+.\deE\s]*$", "", text)
        try:
            label = deparse(parse(left))
        except FormulaError:  # A name such as factor(cyl)6.
            label = left.strip()
        alone = read(left)
        labels.append(spelled_sum(row, names) if alone.relation or alone.rhs else label)
    stated = frozenset(filter(None, relations))
    return Stated(labels, np.array(rows), np.array(sides) if stated or any(sides) else None, stated)


class Rows(NamedTuple):
    names: list[str]
    values: list[Any]  # Each row keeps any labels on its weights.


def labelled_rows(given: Any) -> Rows:
    """The rows of a frame, a matrix or a list, or a single row."""
    if isinstance(given, pd.DataFrame):
        is_named = not isinstance(given.index, pd.RangeIndex)
        named = [(name if is_named else None, row) for name, row in given.iterrows()]
    elif isinstance(given, pd.Series | Mapping):
        named = [(getattr(given, "name", None), given)]
    elif isinstance(given, list | tuple) and not is_one_row(given):
        named = [(getattr(row, "name", None), row) for row in given]
    else:
        named = [(None, row) for row in numeric_matrix(given, "A hypothesis that is not text")]
    names = [str(place if name is None else name) for place, (name, _) in enumerate(named, 1)]
    return Rows(names, [row for _, row in named])


def _factor_label(fit: Estimates, name: str) -> str:
    """A factor by its label, or by its one variable: cyl stands for factor(cyl)."""
    factors = [block.term[0] for block in fit.design.blocks if len(block.term) == 1]
    factors = [label for label in factors if label in fit.design.factors]
    found = [one for one in factors if name in (one, one.strip("`"))] or [
        one for one in factors if name in names_in(fit.terms.variables[one])
    ]
    if len(found) != 1:
        raise ArgumentError(
            f"mcp() names {name!r}, but the factors with a main effect are "
            f"{listing(factors) or 'none'}. A numeric predictor needs factor() in the formula."
        )
    return found[0]


def comparisons_of(fit: LinearPredictor, name: str, given: Any, average: bool) -> Stated:
    design, label, kind = fit.design, _factor_label(fit, name), "User-defined"
    levels = design.factors[label].levels
    if isinstance(given, str) and "=" not in given:
        kind = choose(f"The comparisons of {label}", given, _TYPES)
        stated = Stated(*_named(kind, fit, label))
    else:
        stated = equations(given, levels) or Stated(*_rows(given, levels))
    weights, ignored = np.zeros((len(stated.names), design.width)), []
    for term, parts, span in design.blocks:
        if label not in term:
            continue
        if len(term) > 1 and not (average and design.factors.keys() >= set(term)):
            ignored.append(":".join(term))
            continue
        sides = []
        for part in parts:
            coding = np.asarray(part.coding)
            even = np.outer(coding.mean(axis=1), np.ones(len(weights)))
            sides.append(coding @ stated.weights.T if part.label == label else even)
        weights[:, span] = cross_columns(sides).T
        has_contrasts = len(term) == 1 and len(parts[0].names) < len(levels)
        if has_contrasts and not add_up_to_zero(stated.weights):
            raise ArgumentError(f"The weights on the levels of {label} must add up to 0.")
    if ignored:
        warn(
            f"These comparisons of {label} leave out {listing(ignored)}, so they hold only where "
            "those terms' columns are 0. Use emmeans(), or mcp(interaction_average=True)."
        )
    weights = weights if fit.to_columns is None else weights @ fit.to_columns
    return stated._replace(weights=weights, kinds=(kind,), terms=(label,) * len(weights))


def _rows(given: Any, levels: Sequence[str]) -> Contrasts:
    if isinstance(given, Mapping) and not is_one_row(given):
        return own_weights(given, levels)
    rows = labelled_rows(given)
    return rows.names, own_weights(rows.values, levels)[1]


def _count_levels(label: str, matrix: DesignMatrix) -> np.ndarray:
    return np.bincount(matrix.variable(label), minlength=len(matrix.design.factors[label].levels))


def _named(kind: str, fit: Estimates, label: str) -> Contrasts:
    levels = fit.design.factors[label].levels
    if kind == "Tukey":
        names = [f"{later} - {earlier}" for earlier, later in combinations(levels, 2)]
        return names, 0 - pairwise(levels)[1]
    if kind in ("Dunnett", "Sequen"):
        return against_control(levels) if kind == "Dunnett" else consecutive(levels)
    sizes, last = np.sum(fit.source.collect(partial(_count_levels, label)), axis=0), len(levels)
    cuts = range(1, last)

    def pooled(start: int, stop: int) -> np.ndarray:
        inside = np.pad(sizes[start:stop], (start, last - stop))
        return np.asarray(inside / inside.sum())

    if kind == "GrandMean":
        return list(levels), np.eye(last) - pooled(0, last)
    if kind == "AVE":
        others = (1 - np.eye(last)) * sizes
        rows = list(np.eye(last) - others / others.sum(axis=1, keepdims=True))
    else:  # Each contrast sets the levels start:stop against the levels 0:end.
        spans = {
            "Changepoint": [(cut, cut, last) for cut in cuts],
            "Williams": [(1, cut, last) for cut in cuts[::-1]],
            "Marcus": [(end, cut, last) for cut in cuts for end in cuts[:cut]],
            "McDermott": [(cut, cut, cut + 1) for cut in cuts],
            "UmbrellaWilliams": [
                (1, cut, top + 1) for top in cuts[::-1] for cut in cuts[:top][::-1]
            ],
        }[kind]
        rows = [pooled(start, stop) - pooled(0, end) for end, start, stop in spans]
    return [f"C {place + 1}" for place in range(len(rows))], np.array(rows)
