"""Evaluating an expression on the data."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from rlike.errors import FormulaError, RlikeError
from rlike.language.evaluation.memory import Memory, settle_all
from rlike.language.evaluation.namespace import Captured, Namespace, NewData
from rlike.language.evaluation.site import FUNCTIONS, Site, invoke, known_function
from rlike.language.evaluation.user_functions import call_users
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import (
    Call,
    Chain,
    Constant,
    Group,
    Index,
    Name,
    Node,
    Prefix,
    children_of,
)
from rlike.language.functions import groups as group_functions
from rlike.language.functions import operators
from rlike.language.values.convert import in_zone, to_value
from rlike.language.values.kinds import Time, Value, is_text, kind_of
from rlike.language.values.user_table import UserTable
from rlike.settings import CONTRAST_NAMES

_CONTRAST_WORDS = {*CONTRAST_NAMES, *(name.removeprefix("contr.") for name in CONTRAST_NAMES)}


class Evaluator:
    def __init__(self, namespace: Namespace, memory: Memory, length: int | None) -> None:
        self.namespace = namespace
        self.memory = memory
        self.length = length  # The number of rows, once it is known.
        self.per_row: dict[Node, str] = {}  # The references with a value per row, and their kind.
        self._row_reads = 0

    @classmethod
    def on(
        cls, table: UserTable, scope: Mapping[str, Any], captured: Captured | None = None
    ) -> "Evaluator":
        """A new evaluator, which has learned nothing from the data yet."""
        return cls(Namespace(table, scope, captured or Captured()), Memory(), None)

    def __call__(self, node: Node) -> Value:
        if isinstance(node, Name):
            return self._reference(node)
        reads = self._row_reads
        with np.errstate(all="ignore"):
            value = self._evaluate(node)
        if value is None:
            raise FormulaError(f"{deparse(node)} has no value.")
        if isinstance(self.namespace, NewData) and self._row_reads == reads and len(value) > 1:
            raise FormulaError(
                f"{deparse(node)} numbers the rows of the fit, so newdata cannot replace it. "
                "Make it a column, and fit the model to that."
            )
        return value

    def by_label(self, node: Node) -> Value:
        """The value of an argument such as weights, where a Series is matched to rows by label."""
        self.namespace.reorders = True
        try:
            return self(node)
        finally:
            self.namespace.reorders = False

    def _evaluate(self, node: Node) -> Value | None:
        if isinstance(node, Constant):
            if type(node.value) in (float, int) and node.spelling != "NA":
                return np.array([node.value])
            return None if node.value is None else to_value(node.value)
        if isinstance(node, Group):
            return self._evaluate(node.inner)
        if self.namespace.is_reference(node):
            return self._reference(node)
        if node in self.memory.facts:
            return self.memory.facts[node]
        if isinstance(node, Call) and not known_function(name := _function_name(node)):
            # Look the function up first: an unknown function explains more than an unknown argument
            # does.
            self.namespace.function(name, FUNCTIONS)
        reads = self._row_reads
        children = children_of(node)
        found = settle_all(partial(self._operand, node, child) for child in children)
        operands = [(child, value) for child, (value, _) in zip(children, found, strict=True)]
        site = Site(node, operands, self.memory, [per_row for _, per_row in found])
        site.new_rows = isinstance(self.namespace, NewData)
        try:
            value = self._apply(site)
        except RlikeError:
            raise
        except (ValueError, IndexError, OverflowError) as error:  # Shapes that do not fit.
            raise site.error(f"the arguments do not suit it ({error})") from error
        if site.reduces or (site.from_rows and len(value) == 1 != self.length):
            # One number for all rows, such as a mean: new data must not change it.
            self.memory.facts[node], self._row_reads = value, reads
        return value

    def _operand(self, parent: Node, node: Node) -> tuple[Value | None, bool]:
        """An operand's value, and whether it has one entry per row."""
        names_contrast = (
            isinstance(parent, Call) and parent.function == "C" and node is not parent.arguments[0]
        )
        if names_contrast and isinstance(node, Name) and node.name in _CONTRAST_WORDS:
            return to_value(node.name), False
        if isinstance(node, Name) and group_functions.is_function_argument(parent, node):
            return to_value(node.name), False
        reads = self._row_reads
        return self._evaluate(node), self._row_reads > reads

    def _reference(self, node: Node) -> Value:
        value, namespace = self.namespace.value(node), self.namespace
        in_data = isinstance(node, Name) and node.name in namespace.columns
        if self.length is None and (in_data or len(value) > 1):
            self.length = len(value)
        if isinstance(value, Time) and value.kind == "timestamp":
            if isinstance(namespace, NewData) and node in namespace.per_row:
                value = in_zone(value, self.memory.facts.get((node, "zone")), deparse(node))
            elif value.zone:
                self.memory.facts[node, "zone"] = value.zone
        if isinstance(namespace, NewData):
            self._row_reads += node in namespace.per_row
        elif in_data or (len(value) == self.length != 1 and not self.memory.partitioned):
            self.per_row[node] = kind_of(value)
            self._row_reads += 1
        return value

    def _apply(self, site: Site) -> Value:
        node, values = site.node, [value for _, value in site.operands]
        if isinstance(node, Call):
            name = _function_name(node)
            if function := known_function(name):
                return invoke(function, site, node)
            return call_users(self.namespace.function(name, FUNCTIONS), site, node, self.length)
        if values[0] is None or (
            any(one is None for one in values) and not isinstance(node, Index)
        ):
            raise site.error("NULL cannot be used here")
        if isinstance(node, Index):
            if len(values) == 2 and is_text(values[1]) and site.is_constant(values[0]):
                given = self.namespace.captured.objects.get(node.target)
                return operators.by_level(site, values[0], values[1], given)
            return operators.index(site, *values)
        if isinstance(node, Prefix):
            return operators.prefix(site, node.operator, values[0])
        assert isinstance(node, Chain)
        result = values[0]
        for operator, right in zip(node.operators, values[1:], strict=True):
            result = operators.infix(site, operator, result, right)
        return result


def _function_name(node: Call) -> str:
    """The name without its package: the ns of splines::ns."""
    return node.function.rpartition("::")[2]
