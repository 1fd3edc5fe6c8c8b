"""The line that called rlike: its variables, and its arguments as R would spell them."""

import ast
import dis
import inspect
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from types import CodeType
from typing import Any

import executing
import pandas as pd

from rlike.arguments.matching import parameters_of
from rlike.errors import ArgumentError, FormulaError, users_frame
from rlike.language.evaluation.scope import Scope
from rlike.language.formulas.deparse import deparse, quote
from rlike.language.formulas.parse import parse
from rlike.language.formulas.syntax import (
    Call,
    Chain,
    Constant,
    Field,
    Group,
    Index,
    Name,
    Node,
    Prefix,
    binding,
    call,
    parts_of,
    precedence,
)

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^", ast.Mod: "%%"}
_OPERATORS |= {ast.BitAnd: "&", ast.BitOr: "|", ast.Eq: "==", ast.NotEq: "!="}  # type: ignore[dict-item]
_OPERATORS |= {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}  # type: ignore[dict-item]
# R has dots where rlike's names have underscores, except in these.
_UNDERSCORED_IN_R = ("ref_grid", "joint_tests", "eff_size", "plot_bands")
# In the call of a model, R evaluates these in the data, so rlike takes them in quotes.
_QUOTED = ("formula", "weights", "subset", "offset", "cluster", "id")


class Caller:
    """The user's call of the public function inside which this object is made."""

    def __init__(self, function: Callable[..., Any], env: Mapping[str, Any] | None = None) -> None:
        frame = users_frame()[0]
        self.function = function
        self._variables = Scope(frame)
        self.scope = self._variables if env is None else env
        self._frame = frame

    @cached_property
    def _arguments(self) -> dict[str | int, ast.expr]:
        try:
            node = executing.Source.executing(self._frame).node
        except Exception:  # Only a label is at stake, so nothing may fail the call.
            return {}
        if not (isinstance(node, ast.Call) and self._is_called_by(node.func)):
            return {}
        return _by_parameter(node, self.function)

    @property
    def keywords(self) -> list[str]:
        """The parameters that were passed, in the order in which they were written."""
        return [key for key in self._arguments if isinstance(key, str)]

    def _is_called_by(self, callee: ast.expr) -> bool:
        if isinstance(callee, ast.Name):
            found = self._variables.get(callee.id)
            return getattr(found, "__code__", None) is not None and (
                inspect.unwrap(found) is inspect.unwrap(self.function)  # type: ignore[arg-type]
            )
        return isinstance(callee, ast.Attribute) and callee.attr == self.function.__name__

    def written(self, parameter: str | int, value: Any) -> Node:
        """An argument as the user wrote it. `parameter` is its name or its position."""
        if parameter in self._arguments:
            return self._in_r(self._arguments[parameter])
        for name in _names_before(self._frame.f_code, self._frame.f_lasti):
            if (found := self._variables.get(name)) is value:
                return self._name(name)
            is_series = isinstance(value, pd.Series)
            if (
                is_series
                and isinstance(found, pd.DataFrame)
                and value.equals(found.get(value.name))
            ):
                return Field(self._name(name), str(value.name))
        if isinstance(value, str | int | float | dict | list) and len(str(value)) < 200:
            try:
                return self._in_r(ast.parse(repr(value), mode="eval").body)
            except SyntaxError:
                pass
        if inspect.isfunction(value):
            return self._name(value.__name__)
        return Constant(f"<{type(value).__name__}>")

    def label(self, parameter: str | int, value: Any) -> str:
        node = self.written(parameter, value)
        return node.name if isinstance(node, Name) else deparse(node)

    def _name(self, name: str) -> Node:
        if name.startswith("_"):
            return Constant(name)
        return _in_rs_spelling(name) if self._public(name) else Name(name)

    def _public(self, name: str) -> Any:
        """rlike's function of this name, unless the user has taken the name."""
        ours = vars(sys.modules["rlike"]).get(name)
        if not inspect.isfunction(ours):
            return None
        with suppress(FormulaError):  # The name belongs to a function that has returned.
            if self._variables.get(name, ours) is ours:
                return ours
        return None

    def _in_r(self, node: ast.expr) -> Node:
        """Python source in R's spelling, by the rules that turn R into rlike, or else as it is."""
        try:
            return self._translate(node)
        except (LookupError, FormulaError, RecursionError):
            return Constant(ast.unparse(_without_assigned_text(node)))

    def _translate(self, node: ast.expr) -> Node:
        match node:
            case ast.Name(name):
                return self._name(name)
            case ast.Constant(str(text)):
                return Constant(quote(text))
            case ast.Constant(value):
                return parse("NA" if value is None else str(value).upper())
            case ast.Attribute(ast.Name("np" | "math"), "inf" | "nan" as name):
                return parse("Inf" if name == "inf" else "NA")
            case ast.Attribute(ast.Name("rlike" | "rl" | "datasets"), name):
                return _in_rs_spelling(name)
            case ast.Attribute(owner, name) | ast.Subscript(owner, ast.Constant(str(name))):
                if name not in ("values", "T", "loc", "iloc") and name:
                    return Field(self._translate(owner), name)
            case ast.Subscript(owner, ast.Compare() | ast.BinOp() as mask):
                target, rows = self._translate(owner), self._translate(mask)
                owners = [one.target for one in parts_of(rows) if isinstance(one, Field)]
                if target not in owners:  # A frame's own rows, as in d[d.x > 0], stay as written.
                    return Index(target, (rows,), "[")
            case ast.List(items) | ast.Tuple(items):
                return call("c", *map(self._translate, items))
            case ast.Dict(keys, values) if all(isinstance(key, ast.Constant) for key in keys):
                names = tuple(str(key.value) for key in keys)  # type: ignore[union-attr]
                return Call("list", tuple(map(self._translate, values)), names)
            case ast.UnaryOp(ast.USub(), ast.Name() | ast.Constant() as operand):
                return Prefix("-", self._translate(operand))
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                symbol = _OPERATORS[type(operator)]  # type: ignore[index]
                sides = zip(map(self._translate, (left, right)), (symbol == "^", True), strict=True)
                level = precedence(symbol)
                return Chain(
                    tuple(Group(x) if binding(x) < level + tie else x for x, tie in sides),
                    (symbol,),
                )
            case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("np" | "rlike" | "rl"), name)):
                return self._call(name, node)
        raise LookupError

    def _call(self, name: str, node: ast.Call) -> Call:
        quoted, function = [], self._public(name)
        if function and {"formula", "data"} <= {*parameters_of(function).named}:
            quoted = [one for key, one in _by_parameter(node, function).items() if key in _QUOTED]
        values = [
            parse(one.value)
            if one in quoted and isinstance(one, ast.Constant) and isinstance(one.value, str)
            else self._translate(one)
            for one in (*node.args, *(keyword.value for keyword in node.keywords))
        ]
        keywords = (*[None] * len(node.args), *(keyword.arg for keyword in node.keywords))
        if (
            function and not parameters_of(function).open
        ):  # In data_frame(a_b=1), a_b is the user's.
            keywords = tuple(key and key.rstrip("_").replace("_", ".") for key in keywords)
        return Call(
            "list" if name == "dict" else deparse(self._name(name)), tuple(values), keywords
        )


@lru_cache(maxsize=64)
def _names_before(code: CodeType, offset: int) -> list[str]:
    """The variables loaded before the call, latest first, for when there is no source to read.

    That is the case at Python's plain prompt.
    """
    loads = ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FAST", "LOAD_DEREF")
    steps = [one for one in dis.get_instructions(code) if one.offset <= offset]
    loaded = [one.argval for one in steps if one.opname.startswith(loads)]
    names = [name for one in loaded for name in (one if isinstance(one, tuple) else [one])]
    # pytest adds names such as @py_assert1, which are not the user's.
    return list(filter(str.isidentifier, reversed(names)))


def _by_parameter(node: ast.Call, function: Callable[..., Any]) -> dict[str | int, ast.expr]:
    """A call's arguments under their parameters' names, and the positional ones by place too."""
    written: dict[str | int, ast.expr] = {}
    takes = parameters_of(function)
    parameters = list(takes.by_name)
    for place, argument in enumerate(node.args if parameters else ()):
        if isinstance(argument, ast.Starred):
            break
        written[place] = written[parameters[min(place, len(parameters) - 1)]] = argument
    for one in node.keywords:
        if one.arg:
            with suppress(ArgumentError):  # A generic's method may know more names.
                written[takes.name_of(one.arg)] = one.value
    return written


def _in_rs_spelling(name: str) -> Name:
    return Name(name if name in _UNDERSCORED_IN_R else name.rstrip("_").replace("_", "."))


def _without_assigned_text(node: ast.expr) -> ast.expr:
    """In d.assign(note="..."), the text is a column's content, which a fit must not keep."""
    node = ast.parse(ast.unparse(node), mode="eval").body  # A copy: the source's tree is shared.
    for part in ast.walk(node):
        if isinstance(part, ast.Call) and getattr(part.func, "attr", "") == "assign":
            for keyword in part.keywords:
                if isinstance(keyword.value, ast.Constant) and isinstance(keyword.value.value, str):
                    keyword.value = ast.Constant(...)
    return node
