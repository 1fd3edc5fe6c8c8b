"""Functions that do different things for different objects, as R's generics do."""

import inspect
from collections.abc import Callable
from functools import cache, singledispatch, wraps
from typing import Any, TypeVar

from rlike.arguments.matching import Parameters, full_name, no_such_argument, parameters_of
from rlike.errors import ArgumentError, inapplicable, listing, with_short_traceback

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Kind = TypeVar("_Kind")


def require(object: Any, capability: Callable[..., _Kind], function: str) -> _Kind:
    """The object, if it offers what a function is written on."""
    if not isinstance(object, capability):  # type: ignore[arg-type]
        raise inapplicable(function, object)
    return object  # type: ignore[no-any-return]


def generic(declaration: _Function) -> _Function:
    """Make a signature and a docstring into a function that calls its first argument's method.

    The method gets, by name, only the options that were given. One that it lacks is refused.
    """
    name, methods = declaration.__name__, singledispatch(declaration)

    @with_short_traceback
    @wraps(declaration)
    def call(*arguments: Any, **keywords: Any) -> Any:
        declared = parameters_of(declaration)
        if not arguments:
            keywords = {declared.name_of(key): value for key, value in keywords.items()}
            if (first := declared.positional[0]) not in keywords:
                raise ArgumentError(f"{name}() needs the argument {first!r}.")
            arguments = (keywords.pop(first),)
        chosen = methods.dispatch(arguments[0].__class__)
        if chosen is declaration:
            raise inapplicable(name, arguments[0])
        own, both = parameters_of(chosen), _combined(declaration, chosen)
        keywords = _in_full(keywords, own, both)
        (subject, *values), given = both.matched(arguments, keywords)
        given.update(zip(both.positional[1:], values, strict=False))
        for key in given.keys() & declared.named.keys():
            if given[key] is declared.by_name[key].default:
                del given[key]
        if not own.open and (unused := given.keys() - own.named.keys()):
            raise ArgumentError(f"{name}() has no use for {listing(unused)} with this object.")
        for key in own.required[1:]:
            if key not in given and not own.further:
                raise ArgumentError(f"{name}() needs the argument {key!r} with this object.")
        return chosen(subject, *values[len(both.positional) - 1 :], **given)

    call.methods = methods  # type: ignore[attr-defined]
    return call  # type: ignore[return-value]


def _in_full(keywords: dict[str, Any], own: Parameters, both: Parameters) -> dict[str, Any]:
    """As in R, a shortened name is first sought among the method's own arguments."""
    if keywords.keys() <= both.named.keys():
        return keywords
    names = list(own.named)[1:]
    full = {
        key if key in both.named else full_name(key, names, both.function) or key: value
        for key, value in keywords.items()
    }
    for key in () if own.open or both.open else full:
        if full_name(key, both.named, both.function) is None:  # The method's names are the advice.
            raise no_such_argument(both.function, key, names)
    return full if len(full) == len(keywords) else keywords


@cache
def _combined(declaration: Callable[..., Any], chosen: Callable[..., Any]) -> Parameters:
    """The generic's arguments and the method's. The method knows best what types it takes."""
    subject, *declared = parameters_of(declaration).by_name.values()
    merged = {one.name: one for one in declared if one.kind is not one.VAR_KEYWORD}
    for one in list(parameters_of(chosen).by_name.values())[1:]:
        if one.name not in merged and one.kind is not one.VAR_POSITIONAL:
            kind = max(one.kind, inspect.Parameter.KEYWORD_ONLY)
            merged[one.name] = one.replace(kind=kind)
        elif one.name in merged and one.annotation not in (Any, one.empty):
            merged[one.name] = merged[one.name].replace(annotation=one.annotation)
    return Parameters(declaration.__name__, [subject.replace(annotation=Any), *merged.values()])


def method(function: Any, *kinds: type) -> Callable[[_Function], _Function]:
    """Make a function the method of a generic for some kinds of object."""

    def register(implementation: _Function) -> _Function:
        for kind in kinds:
            function.methods.register(kind, implementation)
        return implementation

    return register
