"""What an annotation lets a user pass, in R's spirit: 3.0 is a whole number, "a" a list of one."""

import math
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import partial
from numbers import Real
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

import numpy as np
import pandas as pd

from rlike.errors import listing

_ARRAYS = (np.ndarray, pd.Series, pd.Index, pd.api.extensions.ExtensionArray)


class Unsuitable(Exception):
    """A value is not what its annotation asks for."""


class Expectation(NamedTuple):
    wording: str
    read: Callable[[Any], Any]  # Gives the value in the annotated type, or raises Unsuitable.
    as_is: frozenset[type] = frozenset()  # Types that need no reading.


def expectation(annotation: Any) -> Expectation | None:
    """What an annotation expects of a value, or None if any value will do."""
    origin, inner = get_origin(annotation) or annotation, get_args(annotation)
    if origin in (Union, UnionType):
        return _any_of([expectation(one) for one in inner])
    if origin is Literal:
        return Expectation(f"one of {listing(inner)}", partial(_among, inner))
    if origin in (Any, object) or not isinstance(origin, type):
        return None
    if origin in _SCALARS:
        return _SCALARS[origin]
    if origin is Callable:
        return Expectation("a function", partial(_instance, origin))
    if origin.__module__ in ("builtins", "collections.abc") and issubclass(origin, Iterable):
        return _container(origin, inner or (Any, Any))
    wording = "a fit" if hasattr(origin, "description") else f"a {origin.__name__}"
    return Expectation(wording, partial(_instance, origin), frozenset([origin]))


def _any_of(choices: list[Any]) -> Expectation | None:
    if None in choices:
        return None
    # Floats are tried before whole numbers and flags, so that 1 stays a number and 2.0 a float
    # where the annotation allows it.
    readers = sorted((one.read for one in choices), key=lambda read: _TURNS.get(read, 2))
    lists_first = sorted(readers, key=_TURNS.__contains__)

    def read(value: Any) -> Any:
        for reader in lists_first if isinstance(value, (list, tuple, *_ARRAYS)) else readers:
            try:
                return reader(value)
            except Unsuitable:
                pass
        raise Unsuitable

    *first, last = dict.fromkeys(one.wording for one in choices)
    as_is = frozenset().union(*(one.as_is for one in choices))
    return Expectation(f"{', '.join(first)} or {last}" if first else last, read, as_is)


def _container(origin: type, inner: tuple[Any, ...]) -> Expectation:
    is_mapping = issubclass(origin, Mapping)
    item = expectation(inner[is_mapping])
    each = f" (each {item.wording})" if item else ""
    if is_mapping:
        return Expectation(f"a dict{each}", partial(_mapping, item))
    length = len(inner) if origin is tuple and inner[-1] not in (..., Any) else None
    wording = f"a list of {length}{each}" if length else f"a list{each}"
    return Expectation(wording, partial(_sequence, item, length))


def _read(item: Expectation, value: Any) -> Any:
    return value if type(value) in item.as_is else item.read(value)


def _mapping(item: Expectation | None, value: Any) -> Any:
    if not isinstance(value, Mapping):
        raise Unsuitable
    return {key: _read(item, one) for key, one in value.items()} if item else value


def _sequence(item: Expectation | None, length: int | None, value: Any) -> Any:
    if isinstance(value, _ARRAYS) and value.ndim == 1:
        value = value.tolist()
    elif isinstance(value, str | Real) and item:
        value = [value]
    if not isinstance(value, list | tuple | range) or length not in (None, len(value)):
        raise Unsuitable
    if item is None:
        return value
    items = [_read(item, one) for one in value]
    return tuple(items) if isinstance(value, tuple) else items


def _instance(kind: Any, value: Any) -> Any:
    if not isinstance(value, kind):
        raise Unsuitable
    return value


def _among(choices: tuple[Any, ...], value: Any) -> Any:
    if _instance(str | int, value := _single(value)) not in choices:
        raise Unsuitable
    return value


def _single(value: Any) -> Any:
    """Python's own scalar, for NumPy's and for a list or an array of one value."""
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    if isinstance(value, _ARRAYS) and value.size == 1:
        value = np.asarray(value).ravel()[0]
    return value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value


def _text(value: Any) -> str:
    return str(_instance(str, _single(value)))


def _number(value: Any) -> float:
    if type(value) is not float:
        value = _instance(Real | Decimal, _single(value))
        if isinstance(value, bool):
            raise Unsuitable
        value = value if isinstance(value, int) else float(value)
    if value != value:
        raise Unsuitable
    return value


def _whole_number(value: Any) -> int:
    if math.isinf(number := _number(value)) or number != int(number):
        raise Unsuitable
    return int(number)


def _flag(value: Any) -> bool:
    if _instance(Real, value := _single(value)) not in (0, 1):
        raise Unsuitable
    return bool(value)


_TURNS: dict[Any, int] = {_text: 0, _number: 0, _whole_number: 1, _flag: 1}
_SCALARS: dict[type, Expectation] = {
    NoneType: Expectation("None", partial(_instance, NoneType), frozenset([NoneType])),
    bool: Expectation("True or False", _flag, frozenset([bool])),
    int: Expectation("a whole number", _whole_number, frozenset([int])),
    float: Expectation("a number", _number, frozenset([int])),
    str: Expectation("text", _text, frozenset([str])),
}
