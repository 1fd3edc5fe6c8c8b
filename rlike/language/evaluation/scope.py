"""The variables that a line of the user's code can see.

A formula is text, so Python makes no closure for the names in it. They are sought in the
functions within which the line was written, and never in those that merely called it.
"""

import dis
import inspect
from collections.abc import Hashable, Iterator, Mapping
from itertools import pairwise
from types import CodeType, FrameType
from typing import Any, NamedTuple

from rlike.errors import FormulaError

_LOOP = "LOAD_FAST_AND_CLEAR"  # This opcode starts a comprehension that has no frame of its own.
_NOT_RUNNING = "which has returned or runs in another thread"


class _Variable(NamedTuple):
    """A variable of a function, or of a class body or a comprehension."""

    owner: FrameType | CodeType  # The owner's frame, or its code if it is not running.
    value: Any = None
    obstacle: str = ""  # Why the value cannot be read.
    loop: int | None = None  # The bytecode offset of its comprehension, if it is in one.


class Scope(Mapping[str, Any]):
    """The variables that a frame can see, by name.

    A frame's locals are read only for a name that the frame has, because reading them keeps all of
    them alive.
    """

    def __init__(self, frame: FrameType) -> None:
        self._frame = frame

    def __getitem__(self, name: str) -> Any:
        if (found := next(self._variables(name), None)) is None:
            return self._frame.f_globals[name]
        if found.obstacle:
            raise FormulaError(
                f"{name!r} is a variable of {_code(found.owner).co_name}(), {found.obstacle}. "
                f"Pass it with env=dict({name}={name})."
            )
        return found.value

    def __iter__(self) -> Iterator[str]:
        return iter({**self._frame.f_globals, **self._frame.f_locals})

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True

    def origin(self, name: str) -> Hashable:
        """A key that tells this variable from others of the same name, and keeps nothing alive."""
        module = self._frame.f_globals
        for owner, value, _, loop in self._variables(name):
            if isinstance(owner, CodeType):
                return None
            if loop is None and not _is_function(owner.f_code) and value is module.get(name):
                break
            if loop is not None or name not in owner.f_code.co_freevars:
                return id(owner), owner.f_code.co_qualname, owner.f_code.co_firstlineno, loop
        return id(module), module.get("__name__")

    def _variables(self, name: str) -> Iterator[_Variable]:
        """The variables of this name, from the innermost outwards."""
        inner = None
        for owner in _outwards(self._frame):
            code = _code(owner)
            # The type parameters of `def f[T]` are no values, and T in a formula is TRUE.
            is_sought = not _is_function(code) or name in _names(code)
            if is_sought and not code.co_name.startswith("<generic parameters"):
                yield from _variable(name, owner, code, inner)
            inner = code


def _variable(
    name: str, owner: FrameType | CodeType, code: CodeType, inner: CodeType | None
) -> Iterator[_Variable]:
    """The variable in `code` as `inner` sees it, which is a function written within `code`.

    From Python 3.12, a comprehension has no frame of its own. While it runs, its loop variable
    takes the place of the function's variable of the same name.
    """
    # Disassembling a long function is slow, so look for the opcode first.
    has_loops = _LOOP in dis.opmap and dis.opmap[_LOOP] in code.co_code[::2]
    steps = list(dis.get_instructions(code)) if has_loops and name in _names(code) else []
    loops = [one for one in steps if one.opname == _LOOP and one.argval == name]
    running = []
    if loops and isinstance(owner, FrameType):
        now = next(one for one in reversed(steps) if one.offset <= owner.f_lasti)
        running = [loop for loop in loops if loop.offset < now.offset and _is_within(now, loop)]
    made = [one for one in steps if inner and one.argval is inner]
    around = [loop for loop in loops if any(_is_within(one, loop) for one in made)]
    if not all(loop in running for loop in around):
        yield _Variable(owner, obstacle="in a comprehension that has ended")
    elif inner and loops and not around and (running or isinstance(owner, CodeType)):
        yield from _hidden(name, owner, code, loops)
    elif isinstance(owner, CodeType):
        if name in _names(code):
            yield _Variable(owner, obstacle=_NOT_RUNNING)
    elif name in owner.f_locals:
        yield _Variable(owner, owner.f_locals[name], loop=running[-1].offset if running else None)


def _hidden(
    name: str, owner: FrameType | CodeType, code: CodeType, loops: list[dis.Instruction]
) -> Iterator[_Variable]:
    """A function's variable that a comprehension's loop variable of the same name hides.

    Python does not expose its value, which can then be known only if it is a literal.
    """
    if not _is_function(code):
        return
    stores = [
        (before, store)
        for before, store in pairwise(dis.get_instructions(code))
        if "STORE_" in store.opname
        and store.opname.endswith(("_FAST", "_DEREF"))
        and name in (store.argval if isinstance(store.argval, tuple) else [store.argval])
        and not any(_is_within(store, loop) for loop in loops)
    ]
    arguments = inspect.getargs(code)
    is_given = name in (*arguments.args, arguments.varargs, arguments.varkw, *code.co_freevars)
    if not stores and not is_given:
        return
    if isinstance(owner, CodeType):
        yield _Variable(owner, obstacle=_NOT_RUNNING)
        return
    if len(stores) == 1 and not is_given:
        before, store = stores[0]
        is_plain = store.opname == "STORE_FAST" and not store.is_jump_target
        if is_plain and before.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
            yield _Variable(owner, before.argval)
            return
    yield _Variable(owner, obstacle="and a comprehension's loop variable of that name hides it")


def _is_within(step: dis.Instruction, loop: dis.Instruction) -> bool:
    """Whether a step's source lies within a comprehension's."""
    inner, outer = (tuple(part or 0 for part in one.positions or ()) for one in (step, loop))
    return outer[::2] <= inner[::2] and inner[1::2] <= outer[1::2]  # Compares (line, column) pairs.


def _code(owner: FrameType | CodeType) -> CodeType:
    return owner if isinstance(owner, CodeType) else owner.f_code


def _is_function(code: CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_OPTIMIZED)


def _names(code: CodeType) -> tuple[str, ...]:
    return code.co_varnames + code.co_cellvars + code.co_freevars


def _outwards(frame: FrameType) -> Iterator[FrameType | CodeType]:
    """The frame, then those of the enclosing functions, or their code if they are not running."""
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
        if isinstance(child, CodeType) and (path := _path(child, inner)):
            return [*path, outer]
    return []
