"""The variables that a line of the user's code can see.

A formula is text, so Python makes no closure for the names in it. They are sought in the
functions within which the line was written, and never in those that merely called it.
"""

import inspect
from collections.abc import Hashable, Iterator, Mapping
from types import CodeType, FrameType
from typing import Any

from rlike.errors import FormulaError


class Scope(Mapping[str, Any]):
    """A frame's locals are read only for a name that it has: reading keeps all of them alive."""

    def __init__(self, frame: FrameType) -> None:
        self._frame = frame

    def __getitem__(self, name: str) -> Any:
        for owner in self._owners(name):
            if isinstance(owner, CodeType):
                raise FormulaError(
                    f"{name!r} is a variable of {owner.co_name}(), which has returned or runs in "
                    f"another thread. Pass it with env=dict({name}={name})."
                )
            return owner.f_locals[name]
        return self._frame.f_globals[name]

    def __iter__(self) -> Iterator[str]:
        return iter({**self._frame.f_globals, **self._frame.f_locals})

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True

    def origin(self, name: str) -> Hashable:
        """What tells this variable from others of its name. It keeps nothing alive."""
        module = self._frame.f_globals
        for owner in self._owners(name):
            if isinstance(owner, CodeType):
                return None
            if not _is_function(owner.f_code) and owner.f_locals[name] is module.get(name):
                break
            if name not in owner.f_code.co_freevars:
                return id(owner), owner.f_code.co_qualname, owner.f_code.co_firstlineno
        return id(module), module.get("__name__")

    def _owners(self, name: str) -> Iterator[FrameType | CodeType]:
        for one in _outwards(self._frame):
            if isinstance(one, CodeType):
                if name in _variables(one):
                    yield one
            elif (not _is_function(one.f_code) or name in _variables(one.f_code)) and (
                name in one.f_locals
            ):
                yield one


def _is_function(code: CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_OPTIMIZED)


def _variables(code: CodeType) -> tuple[str, ...]:
    return code.co_varnames + code.co_cellvars + code.co_freevars


def _outwards(frame: FrameType) -> Iterator[FrameType | CodeType]:
    """The frame and those of the functions around it; their code, if they are not running."""
    yield frame
    code, caller = frame.f_code, frame.f_back
    while caller and _is_function(code) and "<" in code.co_qualname:
        if caller.f_globals is frame.f_globals and (path := _path(caller.f_code, code)):
            yield from path[:-1]
            yield caller
            code = caller.f_code
        caller = caller.f_back
    outermost, nested, _ = code.co_qualname.partition(".<locals>")
    if nested:
        first, *attributes = outermost.split(".")
        found: Any = frame.f_globals.get(first)
        for attribute in attributes:
            found = inspect.getattr_static(found, attribute, None)
        if inspect.isfunction(found):
            yield from _path(inspect.unwrap(found).__code__, code)


def _path(outer: CodeType, inner: CodeType) -> list[CodeType]:
    """The code around `inner`, from the nearest to `outer`. Empty if it is not within it."""
    for child in outer.co_consts:
        if child is inner:
            return [outer]
        may_hold = isinstance(child, CodeType) and inner.co_qualname.startswith(child.co_qualname)
        if may_hold and (path := _path(child, inner)):
            return [*path, outer]
    return []
