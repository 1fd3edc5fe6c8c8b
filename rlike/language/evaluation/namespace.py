"""Where the names in a formula lead: the data, then the caller's scope. Never to builtins."""

import builtins
import inspect
import sys
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from rlike.errors import DataError, FormulaError, suggestion
from rlike.language.evaluation.not_built import lacked_in_formulas
from rlike.language.evaluation.scope import Scope
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import EMPTY, Call, Constant, Field, Index, Name, Node
from rlike.language.values.convert import to_value
from rlike.language.values.kinds import SECONDS_PER_DAY, Time, Value, changed_type, kind_of, numbers
from rlike.language.values.ownership import protected
from rlike.language.values.user_table import UserTable, is_table

# Functions of another fit, and the field that each one reads.
FIT_FIELDS = {"resid": "residuals", "residuals": "residuals", "predict": "fitted_values"}
FIT_FIELDS |= {"fitted": "fitted_values", "fitted.values": "fitted_values"}
_R_CONSTANTS = {"pi": np.pi, "T": True, "F": False}
ABSENT = object()


@dataclass
class Captured:
    """What a fit keeps of the caller's scope: only what its formula named."""

    objects: dict[Node, Any] = field(default_factory=dict)
    functions: dict[str, Callable[..., Any]] = field(default_factory=dict)
    origins: dict[str, Hashable] = field(default_factory=dict)  # Where each name was found.

    def copy(self) -> "Captured":
        return Captured(dict(self.objects), dict(self.functions), dict(self.origins))

    def names(self) -> set[str]:
        return {*map(_root, self.objects), *self.functions}

    def without(self, names: Collection[str]) -> "Captured":
        return Captured(
            {node: one for node, one in self.objects.items() if _root(node) not in names},
            {name: one for name, one in self.functions.items() if name not in names},
            {name: one for name, one in self.origins.items() if name not in names},
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # Plain pickle cannot carry a lambda, or a function of a script or notebook.
        return _restore, (self.objects, cloudpickle.dumps(self.functions))


def _restore(objects: dict[Node, Any], functions: bytes) -> Captured:
    return Captured(objects, cloudpickle.loads(functions))


def _root(node: Node) -> str:
    """The variable that a reference starts from: the d of d$x, and the m of resid(m)."""
    if isinstance(node, Field | Index):
        return _root(node.target)
    return _root(node.arguments[0]) if isinstance(node, Call) else getattr(node, "name", "")


def lookup(scope: Mapping[str, Any], name: str) -> Any:
    """The user's own variable or function of a name, which may have _ for R's dots."""
    if not name.startswith("__"):
        for spelling in (name, name.replace(".", "_")):
            found = scope.get(spelling, ABSENT)
            if found is not ABSENT and not _is_exported(spelling, found):
                return found
    return ABSENT


def origin(scope: Mapping[str, Any], name: str) -> Hashable:
    return scope.origin(name.replace(".", "_")) if isinstance(scope, Scope) else None


def _is_exported(name: str, value: Any) -> bool:
    is_ours = callable(value) and str(getattr(value, "__module__", "")).startswith("rlike")
    return is_ours and vars(sys.modules["rlike"]).get(name) is value


class Namespace:
    reorders = False  # Whether a Series in another order is matched by label, or refused.

    def __init__(self, columns: UserTable, scope: Mapping[str, Any], captured: Captured) -> None:
        self.columns = columns
        self.scope = scope
        self.captured = captured

    def is_reference(self, node: Node) -> bool:
        """Whether a node points at an object, as `x`, `d$x`, `d[, 2]` and `resid(m)` do."""
        if isinstance(node, Call) and node.function == "nrow" and len(node.arguments) == 1:
            return node in self.captured.objects or self.is_reference(
                Index(node.arguments[0], (), "[")
            )
        if isinstance(node, Index):
            is_column = isinstance(node.target, Name) and node.target.name in self.columns
            return node in self.captured.objects or (
                isinstance(node.target, Name)
                and not is_column
                and is_table(self._find(node.target))
            )
        return isinstance(node, Name | Field) or (
            isinstance(node, Call) and node.function in FIT_FIELDS
        )

    def value(self, node: Node) -> Value:
        objects = self.captured.objects
        if isinstance(node, Name) and node.name in self.columns:
            return self.columns[node.name]
        label = deparse(node)
        if node not in objects:
            objects[node] = protected(self._follow(node))
        from_fit = isinstance(node, Call) or (isinstance(node, Field) and node.name in FIT_FIELDS)
        reorder = self.reorders or from_fit
        column = self.columns.aligned(objects[node], label, partial=from_fit, reorder=reorder)
        return to_value(column, repr(label))

    def _find(self, node: Name) -> Any:
        found = lookup(self.scope, node.name)
        if found is not ABSENT:
            self.captured.origins.setdefault(node.name, origin(self.scope, node.name))
        return found

    def _follow(self, node: Node) -> Any:
        match node:
            case Name(name):
                found = self._find(node)
                if found is not ABSENT and not (callable(found) or isinstance(found, ModuleType)):
                    return found
                if name in _R_CONSTANTS:
                    return _R_CONSTANTS[name]
                raise self._unknown(name)
            case Field(target, name):
                return self._member(self._follow(target), name, target)
            case Call("nrow", (table,)):
                return len(self._follow(table))
            case Call(function, (fit,)):
                return self._member(self._follow(fit), FIT_FIELDS[function], fit)
            case Index(target, (*rows, Constant(value=key))) if rows in ([], [EMPTY]):
                table = self._follow(target)
                names = dict(enumerate(UserTable(table).names, start=1))
                return self._member(table, str(names.get(key, key)), target)
        raise FormulaError(
            f"{deparse(node)} cannot be evaluated in a formula. Compute it first and pass it "
            "as a column, or write it as d$x or resid(m)."
        )

    @staticmethod
    def _member(owner: Any, name: str, owner_node: Node) -> Any:
        if is_table(owner):
            return UserTable(owner, deparse(owner_node)).original(name)
        attribute = name.replace(".", "_")
        is_ours = type(owner).__module__.startswith("rlike.") and not attribute.startswith("_")
        found = getattr(owner, attribute, None) if is_ours else None
        if not isinstance(found, pd.Series | pd.DataFrame | float | int):
            raise FormulaError(f"{deparse(owner_node)} is not a frame or a fit that has {name!r}.")
        return found

    def _unknown(self, name: str) -> FormulaError:
        if name in ("True", "False", "None"):
            spelling = "NA" if name == "None" else name.upper()
            return FormulaError(f"Inside a formula it is R: write {spelling}, not {name}.")
        if name in ("Sum", "Poly", "Helmert", "Treatment"):
            return FormulaError(f"{name!r} is not in the data. {lacked_in_formulas(name)}")
        if self.columns.names or self.columns.name != "data":
            place = f"{self.columns.name} or in the caller's scope.{self.columns.hints(name)}"
        else:
            place = f"the caller's scope.{suggestion(name, self.scope)} Pass its frame as data=."
        return FormulaError(f"{name!r} is not in {place}")

    def function(self, name: str, known: Mapping[str, object]) -> Callable[..., Any]:
        """A function of the user's own."""
        functions = self.captured.functions
        if name not in functions:
            found = self._find(Name(name))
            if not callable(found) or _is_builtin(found):
                raise FormulaError(_no_function(name, known))
            functions[name] = found
        return functions[name]


def _no_function(name: str, known: Collection[str]) -> str:
    short = name.removeprefix("np.").removeprefix("numpy.").removeprefix("math.")
    short = short.replace("arc", "a") if short.startswith("arc") else short
    if short in known:
        return f"A formula is R: write {short}(x), not {name}(x)."
    if lacked := lacked_in_formulas(name):
        return lacked
    if name.replace(".", "_") in sys.modules["rlike"].__all__:
        return f"{name}() cannot be used inside a formula. Compute it as a column first."
    return (
        f"There is no function {name}() among rlike's formula functions or in the caller's scope."
        f"{suggestion(name, known)} If R has it, compute the column first, or define the function."
    )


def _is_builtin(function: Callable[..., Any]) -> bool:
    original = inspect.unwrap(function)
    return any(original is builtin for builtin in vars(builtins).values())


class NewData(Namespace):
    """Names for prediction: whatever had one value per row must come from the new data."""

    def __init__(self, columns: UserTable, captured: Captured, per_row: Mapping[Node, str]) -> None:
        super().__init__(columns, {}, captured)
        self.per_row = per_row

    def is_reference(self, node: Node) -> bool:
        return node in self.per_row or super().is_reference(node)

    def value(self, node: Node) -> Value:
        if node not in self.per_row:
            return to_value(self.captured.objects[node])
        if isinstance(node, Name):
            value = self.columns[node.name]
            kinds = {self.per_row[node], kind_of(value)}
            if len(kinds) > 1 and kinds & {"date", "timestamp", "duration"}:
                return _same_time_kind(value, self.per_row[node], node.name)
            return value
        raise DataError(
            f"The model uses {deparse(node)}, which newdata cannot replace. Fit it with plain "
            "column names and data=, then predict again."
        )


def _same_time_kind(value: Value, fitted: str, name: str) -> Value:
    if isinstance(value, Time) and {value.kind, fitted} == {"date", "timestamp"}:
        if fitted == "date":
            clock = value.to_pandas().tz_localize(None) if value.zone else value
            return Time(numbers(to_value(clock)) / SECONDS_PER_DAY, "date")
        return Time(value.seconds(), "timestamp")
    raise changed_type(name, fitted, value)
