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
_DOTTED = (
    *("na_", "contr_", "glm_", "as_data_frame", "data_frame", "model_frame", "cooks_distance"),
    *("inverse_gaussian", "prop_table", "complete_cases"),
)


class Caller:
    """Made inside a public function, it describes the call of that function."""

    def __init__(self, function: Callable[..., Any], env: Mapping[str, Any] | None = None) -> None:
        frame = users_frame()[0]
        self.function = function
        self._variables = Scope(frame)
        self.scope = self._variables if env is None else env
        self._frame = frame

    @cached_property
    def _arguments(self) -> dict[str | int, Node]:
        import executing  # Only some calls show their arguments.

        try:
            node = executing.Source.executing(self._frame).node
        except Exception:  # Only a label is at stake, so nothing may fail the call.
            return {}
        is_ours = isinstance(node, ast.Call) and self._is_called_by(node.func)
        return _written_arguments(node, self.function) if is_ours else {}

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
        """An argument as the user wrote it. A number is a place among the positional ones."""
        if parameter in self._arguments:
            return self._arguments[parameter]
        for name in _names_before(self._frame.f_code, self._frame.f_lasti):
            if (found := self._variables.get(name)) is value:
                return _name(name)
            is_series = isinstance(value, pd.Series)
            if (
                is_series
                and isinstance(found, pd.DataFrame)
                and value.equals(found.get(value.name))
            ):
                return Field(_name(name), str(value.name))
        if isinstance(value, str | int | float | dict | list) and len(str(value)) < 200:
            try:
                return _in_r(ast.parse(repr(value), mode="eval").body)
            except SyntaxError:
                pass
        if inspect.isfunction(value):
            return _name(value.__name__)
        return Constant(f"<{type(value).__name__}>")

    def label(self, parameter: str | int, value: Any) -> str:
        node = self.written(parameter, value)
        return node.name if isinstance(node, Name) else deparse(node)


@lru_cache(maxsize=64)
def _names_before(code: CodeType, offset: int) -> list[str]:
    """With no source, as at the plain prompt: the variables loaded last before the call."""
    loads = ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FAST", "LOAD_DEREF")
    steps = [one for one in dis.get_instructions(code) if one.offset <= offset]
    loaded = [one.argval for one in steps if one.opname.startswith(loads)]
    return [name for one in loaded for name in (one if isinstance(one, tuple) else [one])][::-1]


@lru_cache(maxsize=256)
def _written_arguments(node: ast.Call, function: Callable[..., Any]) -> dict[str | int, Node]:
    written: dict[str | int, Node] = {}
    takes = parameters_of(function)
    parameters = list(takes.by_name)
    for place, argument in enumerate(node.args):
        if isinstance(argument, ast.Starred):
            break
        written[place] = written[parameters[min(place, len(parameters) - 1)]] = _in_r(argument)
    for one in node.keywords:
        if one.arg:
            with suppress(ArgumentError):  # A generic's method may know more names.
                written[takes.name_of(one.arg)] = _in_r(one.value)
    return written


def _name(name: str) -> Node:
    is_ours = name.startswith(_DOTTED) and hasattr(sys.modules["rlike"], name)
    return (
        Constant(name)
        if name.startswith("_")
        else Name(name.replace("_", ".") if is_ours else name)
    )


def _in_r(node: ast.expr) -> Node:
    """Python source in R's spelling, by the rules that turn R into rlike. The rest stays as is."""
    try:
        return _translate(node)
    except (LookupError, FormulaError, RecursionError):
        return Constant(ast.unparse(_without_assigned_text(node)))


def _without_assigned_text(node: ast.expr) -> ast.expr:
    """In d.assign(note="..."), the text is a column's content, which a fit must not keep."""
    node = ast.parse(ast.unparse(node), mode="eval").body  # A copy: the source's tree is shared.
    for part in ast.walk(node):
        if isinstance(part, ast.Call) and getattr(part.func, "attr", "") == "assign":
            for keyword in part.keywords:
                if isinstance(keyword.value, ast.Constant) and isinstance(keyword.value.value, str):
                    keyword.value = ast.Constant(...)
    return node


def _translate(node: ast.expr) -> Node:
    match node:
        case ast.Name(name):
            return _name(name)
        case ast.Constant(str(text)):
            return Constant(quote(text))
        case ast.Constant(value):
            return parse("NA" if value is None else str(value).upper())
        case ast.Attribute(ast.Name("np" | "math"), "inf" | "nan" as name):
            return parse("Inf" if name == "inf" else "NA")
        case ast.Attribute(ast.Name("rlike" | "rl" | "datasets"), name):
            return _name(name)
        case ast.Attribute(owner, name) | ast.Subscript(owner, ast.Constant(str(name))):
            if name not in ("values", "T", "loc", "iloc") and name:
                return Field(_translate(owner), name)
        case ast.Subscript(owner, ast.Compare() | ast.BinOp() as mask):
            target, rows = _translate(owner), _translate(mask)
            owners = [one.target for one in parts_of(rows) if isinstance(one, Field)]
            if target not in owners:  # A frame's own rows, as in d[d.x > 0], stay as written.
                return Index(target, (rows,), "[")
        case ast.List(items) | ast.Tuple(items):
            return call("c", *map(_translate, items))
        case ast.Dict(keys, values) if all(isinstance(key, ast.Constant) for key in keys):
            names = tuple(str(key.value) for key in keys)  # type: ignore[union-attr]
            return Call("list", tuple(map(_translate, values)), names)
        case ast.UnaryOp(ast.USub(), ast.Name() | ast.Constant() as operand):
            return Prefix("-", _translate(operand))
        case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
            symbol = _OPERATORS[type(operator)]  # type: ignore[index]
            sides = zip(map(_translate, (left, right)), (symbol == "^", True), strict=True)
            level = precedence(symbol)
            return Chain(
                tuple(Group(x) if binding(x) < level + tie else x for x, tie in sides), (symbol,)
            )
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("np" | "rlike" | "rl"), name)):
            return _translate_call(name, node)
    raise LookupError


def _translate_call(name: str, node: ast.Call) -> Call:
    arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
    keywords = (*[None] * len(node.args), *(keyword.arg for keyword in node.keywords))
    values = list(map(_translate, arguments))
    if name in ("lm", "aov", "glm", "glm_nb", "lmer", "manova", "xtabs"):
        for place, (keyword, argument) in enumerate(zip(keywords, arguments, strict=True)):
            is_r = not place or keyword in ("weights", "subset", "offset")
            if is_r and isinstance(argument, ast.Constant):
                values[place] = parse(str(argument.value))
    return Call("list" if name == "dict" else deparse(_name(name)), tuple(values), keywords)
