"""Matching a call to a signature, as R does, and refusing what does not fit."""

import inspect
import reprlib
from collections.abc import Callable, Collection, Iterable
from functools import cache, wraps
from inspect import Parameter
from typing import Any

from rlike.arguments.expectations import Expectation, Unsuitable, expectation
from rlike.errors import ArgumentError, inapplicable, listing, suggestion, with_short_traceback

_NAMED = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)


def full_name(keyword: str, names: Collection[str], function: str) -> str | None:
    """The name that a keyword spells or starts, if there is one."""
    spelled = keyword.replace(".", "_")
    for exact in (spelled, spelled + "_"):
        if exact in names:
            return exact
    matches = [name for name in names if name.startswith(spelled)]
    if len(matches) > 1:
        raise ArgumentError(f"In {function}(), {keyword}= could be any of {listing(matches)}.")
    return matches[0] if matches else None


def no_such_argument(function: str, keyword: str, names: Collection[str]) -> ArgumentError:
    return ArgumentError(
        f"{function}() has no argument {keyword!r}: if R has it, rlike lacks it."
        f"{suggestion(keyword, names)} The arguments are {listing(names, 40) or 'none'}."
    )


class Parameters:
    """What a function takes."""

    def __init__(self, function: str, parameters: Iterable[Parameter]) -> None:
        self.function = function
        self.by_name = {one.name: one for one in parameters}
        every = self.by_name.values()
        self.named = {one.name: _expected(one) for one in every if one.kind in _NAMED}
        self.positional = [one.name for one in every if one.kind < one.VAR_POSITIONAL]
        self.required = [
            one.name for one in every if one.default is one.empty and one.kind in _NAMED
        ]
        self.further = next((one.name for one in every if one.kind is one.VAR_POSITIONAL), None)
        self.open = next((one.name for one in every if one.kind is one.VAR_KEYWORD), None)
        self._expected = {one.name: _expected(one) for one in every}
        # Where keywords are the user's own names, as in data_frame(r=...), R's rule holds:
        # only an argument before the dots may be shortened.
        self._shortened = self.named if self.open in (None, "options") else self.positional

    def name_of(self, keyword: str) -> str:
        if keyword in self.named:
            return keyword
        if name := full_name(keyword, self._shortened, self.function):
            return name
        if self.open is None:
            raise no_such_argument(self.function, keyword, self.named)
        return keyword

    def matched(
        self, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> tuple[list[Any], dict[str, Any]]:
        """The arguments under their full names, and in the types that the function expects."""
        places = self.positional[: len(arguments)]
        values = list(map(self.read, places, arguments))
        if len(arguments) > len(places):
            if self.further is None:
                raise ArgumentError(
                    f"{self.function}() takes {listing(places) or 'nothing'} by position, but got "
                    f"{len(arguments)} values. Give the others by name."
                )
            values += [self.read(self.further, one) for one in arguments[len(places) :]]
        named = {}
        for keyword, value in keywords.items():
            name = self.name_of(keyword)
            if name in named or (name in places and name in self.named):
                raise ArgumentError(f"{self.function}() got {name!r} twice.")
            named[name] = self.read(name, value) if name in self.named else value
        for name in self.required:
            if name not in named and name not in places:
                raise ArgumentError(f"{self.function}() needs the argument {name!r}.")
        return values, named

    def read(self, name: str, value: Any) -> Any:
        expected = self._expected[name]
        if expected is None or type(value) in expected.as_is:
            return value
        if value is self.by_name[name].default:
            return value
        try:
            return expected.read(value)
        except Unsuitable:
            pass
        is_first, is_fit = name in self.positional[:1], hasattr(type(value), "description")
        if "a fit" in expected.wording and (is_fit or (is_first and expected.wording == "a fit")):
            raise inapplicable(self.function, value)
        message = f"In {self.function}(), {name} must be {expected.wording}, not {_shown(value)}."
        if is_first and name == "formula" and hasattr(type(value), "columns"):
            message += f' The formula comes first: {self.function}("y ~ x", data).'
        raise ArgumentError(message)


def _expected(parameter: Parameter) -> Expectation | None:
    return None if parameter.annotation is parameter.empty else expectation(parameter.annotation)


def _shown(value: Any) -> str:
    if isinstance(value, str | int | float | list | tuple | None):
        return " ".join(reprlib.repr(value).split())
    return f"a {type(value).__name__}"


@cache
def parameters_of(function: Callable[..., Any]) -> Parameters:
    return Parameters(function.__name__, inspect.signature(function).parameters.values())


def checked(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that checks its arguments first."""

    @with_short_traceback
    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        values, named = parameters_of(function).matched(arguments, keywords)
        return function(*values, **named)

    return call
