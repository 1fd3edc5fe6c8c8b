"""The values that each variable behind a fit's terms takes on the reference grid."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlike.after.means.combinations import Combinations
from rlike.after.means.model_basis import ModelBasis
from rlike.engine.design.frame import OFFSET, ModelFrame
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.rows.untransformed import as_read, untransformed, variables_behind
from rlike.errors import ArgumentError, DataError, listing, suggestion
from rlike.fits.capabilities import Estimates
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Constant, Field, Index, Name, Node
from rlike.language.formulas.terms import special_kind
from rlike.language.values.convert import as_factor, labelled, to_value
from rlike.language.values.kinds import Factor, Matrix, Time, Value, is_text, kind_of, numbers, take
from rlike.language.values.levels import on_levels

Kept = int | str | Sequence[int | str] | None
EITHER_SIDE = object()  # A reducer: the mean less 1, and the mean plus 1.


class NumberSummary(NamedTuple):
    """A mergeable summary of a numeric variable."""

    rows: int
    total: Any
    low: float
    high: float
    distinct: np.ndarray  # Cut short once there are too many to keep.

    @classmethod
    def of(cls, values: np.ndarray, most: float) -> "NumberSummary":
        distinct = pd.unique(values.ravel()[:100])  # The first few usually show that it has many.
        if len(distinct) <= most:
            distinct = pd.unique(values.ravel())
        ends = values.min(initial=np.inf), values.max(initial=-np.inf)
        kept = distinct[: int(min(most, len(distinct))) + 1]
        return cls(values.shape[-1], values.sum(axis=-1), *ends, kept)

    @classmethod
    def merge(cls, parts: list["NumberSummary"]) -> "NumberSummary":
        rows, totals, lows, highs, distinct = zip(*parts, strict=True)
        return cls(sum(rows), sum(totals), min(lows), max(highs), np.unique(np.hstack(distinct)))


class GridLevels:
    """The levels of the reference grid: `levels[name]` has one entry for each."""

    def __init__(
        self,
        fit: Estimates,
        model: ModelBasis,
        at: Mapping[str, Any],
        cov_reduce: Any,
        cov_keep: Any,
        usual: Any,
    ) -> None:
        self.fit, self.model, self._source = fit, model, untransformed(fit.source)
        wanted = *fit.terms.predictors, *fit.terms.offsets, *model.further
        uses = {
            label: own for label, own in variables_behind(fit.recipe).items() if label in wanted
        }
        self.nodes = _named([node for nodes in uses.values() for node in nodes])
        names = {node: name for name, node in self.nodes.items()}
        self.needs = {label: [names[node] for node in nodes] for label, nodes in uses.items()}
        self._read = {name: as_read(node, fit.recipe) for name, node in self.nodes.items()}
        self.labels = {name: deparse(node) for name, node in self._read.items()}
        reducers = dict.fromkeys(self.nodes, usual)
        if cov_reduce is not None:
            is_named = isinstance(cov_reduce, Mapping)
            reducers |= cov_reduce if is_named else dict.fromkeys(self.nodes, cov_reduce)
        outcomes = [model.outcomes] if model.outcomes else []
        check_variables("at", at, [*self.nodes, *(one.name for one in outcomes)])
        check_variables("cov_reduce", reducers, self.nodes)
        prototypes = self._source.recipe.design.prototypes
        types = {name: prototypes[label] for name, label in self.labels.items()}
        self.factors = {name for name, one in types.items() if isinstance(one, Factor)}
        for label, names_used in self.needs.items():  # Such as cyl in factor(cyl).
            self.factors.update(names_used if is_text(fit.design.prototypes[label]) else ())
        most = self._most_levels(cov_keep, reducers)
        numeric = [name for name, one in types.items() if not isinstance(one, Factor)]
        self.summaries = self._summarise({self.labels[name]: most[name] for name in numeric})
        self.levels: dict[str, Value] = {}
        self.counted: list[str] = []  # The variables whose levels stand for groups of rows.
        for name, one in types.items():
            reducer = None if name in at else reducers[name]
            levels = self._default_levels(name, one, most[name], reducer)
            is_factor = name in self.factors
            self.levels[name] = _chosen(name, levels, at[name], is_factor) if name in at else levels
        self.counted = [name for name in self.counted if name in self.factors or name not in at]
        for name, classes, comes_first in outcomes:
            if name in self.levels:
                raise ArgumentError(f"The grid needs the name {name!r}. Rename that predictor.")
            levels = Factor(np.arange(len(classes)), tuple(classes))
            own = {name: _chosen(name, levels, at[name], True) if name in at else levels}
            self.levels = own | self.levels if comes_first else self.levels | own

    def _default_levels(self, name: str, prototype: Value, most: float, reducer: Any) -> Value:
        label = self.labels[name]
        if isinstance(prototype, Matrix):
            return replace(prototype, columns=np.reshape(self._mean(label), (-1, 1)))
        if isinstance(prototype, Factor):
            self.counted.append(name)
            kind = prototype.kind if self._read[name] is self.nodes[name] else "text"
            return replace(prototype.in_order(), codes=np.arange(len(prototype.levels)), kind=kind)
        if len(distinct := self.summaries[label].distinct) <= most:
            self.counted.append(name)
            return _in_type_of(prototype, distinct)
        return with_numbers(prototype, self._reduced(label, reducer))

    def _most_levels(self, cov_keep: Any, reducers: Mapping[str, Any]) -> dict[str, float]:
        """For each variable, the most distinct values that are kept as its levels."""
        given = [] if cov_keep is None else [str(one) for one in np.atleast_1d(cov_keep)]
        kept = [one for one in given if not one.isdigit()]
        check_variables("cov_keep", kept, self.nodes)
        kept += [name for name, reducer in reducers.items() if reducer is False]
        most = max([int(one) for one in given if one.isdigit()], default=0)
        return dict.fromkeys(self.nodes, most) | dict.fromkeys([*kept, *self.factors], np.inf)

    def _summarise(self, limits: dict[str, float]) -> dict[str, NumberSummary]:
        limits = limits | ({OFFSET: 0} if OFFSET in self.fit.design.prototypes else {})
        parts = self._source.collect(partial(_summaries, limits)) if limits else []
        return {label: NumberSummary.merge([part[label] for part in parts]) for label in limits}

    def _mean(self, label: str) -> Any:
        return self.summaries[label].total / self.summaries[label].rows

    @property
    def mean_offset(self) -> float:
        """The mean of the offset that was given as an argument, and so follows no variable."""
        return float(self._mean(OFFSET)) if OFFSET in self.summaries else 0.0

    def _reduced(self, label: str, reducer: Any) -> np.ndarray:
        if reducer is None or reducer is True:
            return np.array([self._mean(label)])
        if reducer is EITHER_SIDE:
            return np.array([-1, 1]) + self._mean(label)
        if reducer is range:  # Python's range stands for R's range().
            return np.array([self.summaries[label].low, self.summaries[label].high])
        if not callable(reducer):
            raise ArgumentError(f"cov_reduce takes functions, True or False, not {reducer!r}.")
        frame = self._source.in_memory("A function as cov_reduce").frame
        return numbers(to_value(reducer(numbers(frame.value(label)).copy()), "cov_reduce's result"))

    @cached_property
    def counts(self) -> Combinations:
        """The weight of the fitted rows in each occupied cell of the counted variables."""
        levels = {name: (self.labels[name], self.levels[name]) for name in self.counted}
        cells = self._source.reduce(partial(_counts, levels), Combinations.merge)
        return cells.take(np.flatnonzero(cells.weights > 0))


def check_variables(argument: str, names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ArgumentError(
                f"{argument} names {name!r}, which is not among the variables "
                f"({listing(known) or 'there are none'}).{suggestion(str(name), known)}"
            )


def _named(nodes: list[Node]) -> dict[str, Node]:
    """`d$x` and `d[["x"]]` are called x, unless another variable is."""
    named: dict[str, Node] = {}
    for node in dict.fromkeys(nodes):
        match node:
            case Name(name):
                named[name] = node
            case Field(_, name) | Index(_, (*_, Constant(value=str(name)))) if (
                name not in named and Name(name) not in nodes
            ):
                named[name] = node
            case _:
                named[deparse(node)] = node
    return named


def with_numbers(prototype: Value, values: np.ndarray) -> Value:
    return replace(prototype, counts=values) if isinstance(prototype, Time) else values


def _in_type_of(prototype: Value, values: np.ndarray) -> Value:
    """The values in the prototype's type, if that loses nothing.

    The type matters because factor() names a number according to it.
    """
    if not isinstance(prototype, np.ndarray):
        return with_numbers(prototype, values)
    with np.errstate(invalid="ignore"):
        typed = values.astype(np.int64 if prototype.dtype.kind in "iu" else prototype.dtype)
    rounding = 1e-7 if typed.dtype == np.float32 else 0  # Such a float has seven digits.
    return typed if np.allclose(typed, values, rounding, 0) else values


def _chosen(name: str, levels: Value, given: Any, is_factor: bool) -> Value:
    """The levels that `at` asks for, in its order."""
    value = to_value(given, f"at[{name!r}]")
    if isinstance(levels, Factor) or (is_factor and is_text(value)):  # Such as "4" for 4.
        known = labelled(levels)
        codes = on_levels(as_factor(value), tuple(known.labels()), name).codes
        picked: Value = take(levels, pd.unique(codes))
        is_valid = len(codes) > 0 and codes.min() >= 0
    elif isinstance(value, np.ndarray | Time) and kind_of(value) == kind_of(levels):
        picked = _in_type_of(levels, pd.unique(numbers(value)))
        is_valid = len(picked) > 0 and np.isfinite(numbers(picked)).all()
    else:
        raise DataError(f"at gives {name!r} as {kind_of(value)}, but it is {kind_of(levels)}.")
    if not is_valid:
        raise DataError(f"at must give {name!r} one value or more, none of them missing.")
    return picked


def _summaries(limits: dict[str, float], matrix: DesignMatrix) -> dict[str, NumberSummary]:
    value = matrix.frame.value
    return {label: NumberSummary.of(numbers(value(label)), most) for label, most in limits.items()}


def _counts(levels: dict[str, tuple[str, Value]], matrix: DesignMatrix) -> Combinations:
    frame, codes = matrix.frame, {}
    weights = _prior_weights(frame)
    for name, (label, own) in levels.items():
        value = frame.value(label)
        if isinstance(own, Factor):
            found = as_factor(value).recoded(own.labels().tolist()).codes
        else:
            found = pd.Index(numbers(own)).get_indexer(numbers(value))
        if found.min(initial=0) < 0:  # A level that `at` leaves out.
            weights, found = weights * (found >= 0), found.clip(0)
        codes[name] = found
    return Combinations(codes, weights).margin(codes)


def _prior_weights(frame: ModelFrame) -> np.ndarray:
    """The weights, times each row's total if the response is several columns of counts."""
    weights, label = (
        np.ones(len(frame)) if frame.weights is None else frame.weights,
        frame.terms.response,
    )
    if label is None or special_kind(frame.terms.variables[label]):
        return weights
    response = frame.value(label)
    is_counts = isinstance(response, Matrix) and len(response.columns) > 1
    return weights * numbers(response).sum(axis=0) if is_counts else weights
