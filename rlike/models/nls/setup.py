"""From a formula and its rows to the least squares problem that the search solves."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.triangle import column_norms
from rlike.engine.rows.source import RowSource
from rlike.errors import DataError, FormulaError
from rlike.language.derivatives import Expression
from rlike.language.evaluation.namespace import Captured
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import ZERO, Call, Name, Node, join, names_in
from rlike.language.formulas.terms import Formula
from rlike.models.nls.curve import Curve, Rows, merged
from rlike.models.nls.grammar import CurveGrammar, indexes_in, self_started
from rlike.models.nls.parameters import Parameters, count_of
from rlike.models.nls.search import Problem
from rlike.models.nls.self_starts import self_start_of, substituted, written_out

# The estimates from a sample of this size are near enough for two or three steps to finish the
# search.
_SAMPLE_ROWS = 8000
_MANY_ROWS = 4 * _SAMPLE_ROWS


@dataclass(frozen=True, eq=False)
class Setup:
    curve: Curve
    parameters: Parameters
    source: RowSource
    rows: Rows  # All the rows, or a sample if Dask holds many.
    # The inputs of a self-starting model. They come last in `rows.inputs`.
    start_inputs: tuple[Node, ...] = ()
    coefficients: tuple[str, ...] = ()  # The linear coefficients that "plinear" adds.

    @classmethod
    def of(
        cls, formula: Formula, grammar: CurveGrammar, source: RowSource, is_plinear: bool
    ) -> "Setup":
        # A variable such as d$x becomes a name, under which its rows in the frame are found.
        names = {
            one: one if isinstance(one, Name) else Name(deparse(one)) for one in grammar.per_row
        }
        left, right = formula.left or ZERO, formula.right
        if renamed := {old: new for old, new in names.items() if old is not new}:
            left, right = (substituted(one, dict(renamed)) for one in (left, right))
        coefficients, node = _with_coefficients(right) if is_plinear else ((), right)
        captured, node = source.recipe.captured, written_out(node)
        constants = {
            one: value
            for one, value in captured.objects.items()
            if one not in source.recipe.per_row
        }
        indexes = {
            name: one for name, one in indexes_in(node).items() if name in grammar.parameters
        }
        several = indexes.keys() | {
            name for name, one in grammar.start.items() if count_of(one) > 1
        }
        all_names = (*grammar.parameters, *coefficients)
        compiled = _compiled.__wrapped__ if captured.functions else _compiled
        expression = compiled(node, all_names, frozenset(several), *captured.functions.items())
        curve = Curve(
            expression,
            left,
            {new.name: deparse(old) for old, new in names.items()},
            Captured(constants, dict(captured.functions)),
        )
        curve.learn(source)
        start_inputs = _start_inputs(right, grammar)
        rows = _rows(curve, source, start_inputs)
        levels, sizes = {}, {}
        for name, nodes in indexes.items():
            values = dict(zip(curve.expression.inputs, rows.inputs, strict=False))
            picks = [
                value for one, value in values.items() if one.use == "index" and one.node in nodes
            ]
            sizes[name] = max((int(np.max(one)) + 1 for one in picks), default=1)
            if len(nodes) == 1 and (found := curve.levels(*nodes)) is not None:
                levels[name], sizes[name] = found, len(found)
        parameters = Parameters.of(all_names, grammar.start, sizes, levels)
        curve = replace(curve, expression=curve.expression.with_places(parameters.places))
        return cls(curve, parameters, source, rows, start_inputs, coefficients)

    @classmethod
    def again(cls, curve: Curve, parameters: Parameters, source: RowSource) -> "Setup":
        return cls(curve, parameters, source, _rows(curve, source, ()))

    @property
    def linear_start(self) -> np.ndarray:
        return np.isin(self.parameters.names, self.coefficients)

    def _linear(self) -> np.ndarray:
        names = self.curve.expression.linear_parameters()
        return self.parameters.vector(dict.fromkeys(names, 1.0), "start", 0.0) > 0

    def problems(
        self, lower: np.ndarray, upper: np.ndarray, scale_offset: float
    ) -> tuple[Problem, Problem | None]:
        """The problem on all rows and, if the rows are many, the problem on a sample."""
        rows, count = self.rows, self.source.census.rows

        def problem(triangle: Callable[[np.ndarray], np.ndarray], size: int) -> Problem:
            response = rows.response if rows.roots is None else rows.response * rows.roots
            norm = column_norms(response[:, None])[0] * math.sqrt(size / len(response))
            offset = scale_offset * math.sqrt(max(size - len(lower), 0))
            return Problem(triangle, lower, upper, self._linear, float(norm), offset)

        on_all = self._triangle_on_dask
        if len(rows.response) == count:
            on_all = partial(self.curve.triangle, rows)
        if (sample := self.sample) is None:
            return problem(on_all, count), None
        on_sample = partial(self.curve.triangle, sample)
        return problem(on_all, count), problem(on_sample, len(sample.response))

    @cached_property
    def sample(self) -> Rows | None:
        """None if the rows are few, or if a function with no derivative rule may need them all."""
        if len(self.rows.response) < (count := self.source.census.rows):
            return self.rows
        if count <= _MANY_ROWS or self.curve.expression.numerical:
            return None
        return self.rows.at(_sampled(count, _SAMPLE_ROWS / count))

    def _triangle_on_dask(self, point: np.ndarray) -> np.ndarray:
        return self.source.reduce(partial(self.curve.triangle_on, point), merged)

    def check_functions(self, point: np.ndarray) -> None:
        """Check the functions that have no rule for their derivative.

        They must give a value for each row and, on Dask, compute it from that row alone.
        """
        if not self.curve.expression.numerical:
            return
        whole, half = self.curve.values(point, self.rows), slice(len(self.rows.response) // 2, None)
        if not self.source.is_lazy:
            return
        part = self.curve.values(point, self.rows.at(half))
        if not np.allclose(whole[half], part, 1e-6, 1e-9 * np.abs(whole).max(), equal_nan=True):
            raise DataError(
                "The curve on one row depends on the other rows, which data in partitions do not "
                "give. Fit it in memory, with data.compute()."
            )


@lru_cache(maxsize=64)
def _compiled(
    node: Node, names: tuple[str, ...], several: frozenset[str], *functions: tuple[str, Any]
) -> Expression:
    """Sizes are not yet known, so the places only mark which parameters have several values."""
    places: dict[str, int | slice] = {name: slice(0) if name in several else 0 for name in names}
    return Expression(node, places, dict(functions).__getitem__)


def _with_coefficients(right: Node) -> tuple[tuple[str, ...], Node]:
    """For "plinear": the sum of the columns, each times a coefficient with R's name for it."""
    columns, names = [right], [".lin"]
    if isinstance(right, Call) and right.function == "cbind" and len(right.arguments) > 1:
        columns = list(right.arguments)
        pairs = zip(right.keywords, columns, strict=True)
        own = [keyword or (one.name if isinstance(one, Name) else "") for keyword, one in pairs]
        names = [f".lin.{one}" if one else f".lin{n}" for n, one in enumerate(own, start=1)]
    terms = [join("*", [Name(name), one]) for name, one in zip(names, columns, strict=True)]
    return tuple(names), join("+", terms)


def _start_inputs(right: Node, grammar: CurveGrammar) -> tuple[Node, ...]:
    model, lacking = self_start_of(right), set(grammar.parameters) - grammar.start.keys()
    if model is None or not lacking & self_started(right).keys():
        return ()
    assert isinstance(right, Call)
    inputs = tuple(model.arguments(right)[name] for name in model.inputs)
    if any(name in grammar.parameters for one in inputs for name in names_in(one)):
        raise FormulaError(
            f"The input of {deparse(right)} holds a parameter, so it cannot start itself. Give a "
            "start for every parameter."
        )
    return inputs


def _rows(curve: Curve, source: RowSource, further: tuple[Node, ...]) -> Rows:
    share = 1.0
    if source.is_lazy and source.census.rows > _MANY_ROWS:
        share = _SAMPLE_ROWS / source.census.rows
    return source.reduce(partial(_rows_of, curve, further, share), Rows.merge)


def _rows_of(curve: Curve, further: tuple[Node, ...], share: float, matrix: DesignMatrix) -> Rows:
    rows = curve.rows(matrix.frame, further=further)
    return rows if share == 1 else rows.at(_sampled(len(matrix), share))


def _sampled(count: int, share: float) -> np.ndarray:
    """Random positions, since even steps could coincide with the period of a design."""
    return np.sort(np.random.default_rng(count).integers(count or 1, size=math.ceil(count * share)))
