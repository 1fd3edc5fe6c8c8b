"""Functions that do different things for different objects, as R's generics do."""

import inspect
from collections.abc import Callable
from functools import singledispatch, wraps
from typing import Any, TypeVar

from rlike.errors import ArgumentError, listing

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Kind = TypeVar("_Kind")
_METHODS: dict[str, Any] = {}


def inapplicable(function: str, object: Any) -> ArgumentError:
    if hasattr(type(object), "description"):
        return ArgumentError(f"{function}() does not apply to {object.description}.")
    what = type(object).__name__
    return ArgumentError(f"{function}() takes a fit or a result that suits it, not a {what}.")


def require(object: Any, capability: Callable[..., _Kind], function: str) -> _Kind:
    """The object, if it offers what a function is written on."""
    if not isinstance(object, capability):  # type: ignore[arg-type]
        raise inapplicable(function, object)
    return object  # type: ignore[no-any-return]


def generic(declaration: _Function) -> _Function:
    """Make a signature and a docstring into a function that calls its first argument's method.

    The method gets, by name, only the options that were given. One that it lacks is refused.
    """
    name, parameters = declaration.__name__, inspect.signature(declaration).parameters
    positional = [key for key, one in parameters.items() if one.kind is one.POSITIONAL_OR_KEYWORD]
    defaults = {key: one.default for key, one in parameters.items()}
    _METHODS[name] = methods = singledispatch(declaration)

    @wraps(declaration)
    def call(*arguments: Any, **keywords: Any) -> Any:
        given = dict(zip(positional, arguments, strict=False), **keywords)
        subject = given.pop(positional[0], None)
        chosen: Any = methods.dispatch(type(subject))
        if chosen is declaration:
            raise inapplicable(name, subject)
        given = {key: one for key, one in given.items() if one is not defaults.get(key, call)}
        if unused := given.keys() - (chosen.accepted or given.keys()):
            raise ArgumentError(f"{name}() has no use for {listing(unused)} with this object.")
        return chosen(subject, *arguments[len(positional) :], **given)

    return call  # type: ignore[return-value]


def method(function: Callable[..., Any], *kinds: type) -> Callable[[_Function], _Function]:
    """Make a function the method of a generic for some kinds of object."""

    def register(implementation: Any) -> Any:
        code = implementation.__code__
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        implementation.accepted = None if code.co_flags & inspect.CO_VARKEYWORDS else set(names)
        for kind in kinds:
            _METHODS[function.__name__].register(kind, implementation)
        return implementation

    return register
