"""Noticing that a variable which was passed to a fit has since been given another value.

R's `update` evaluates the old call again, so it sees `d = d[...]`. A user who fitted each group in
a loop over `d` wants the old value. Python cannot tell the two apart.
"""

import re
from collections.abc import Hashable, Sized
from contextlib import suppress
from typing import Any, NamedTuple

from rlike.errors import FormulaError, users_frame
from rlike.language.evaluation.scope import Scope
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Field, Name, Node
from rlike.language.values.convert import is_dask

# A name that is no field, no function, no keyword and not within quotes.
_VARIABLE = re.compile(r"""'[^']*'|"[^"]*"|(?<![\w.$])([A-Za-z_]\w*)\b(?!\(|\s*=[^=])""")


class _Binding(NamedTuple):
    """Identifies a variable's value without keeping that value alive."""

    owner: Hashable
    address: int
    length: int | None  # A new value may get the address of one that has been freed.

    @classmethod
    def of(cls, name: str, value: Any) -> "_Binding | None":
        if not isinstance(value, Sized) or isinstance(value, str):
            return None
        with suppress(TypeError):  # An array of no dimensions has no length.
            return cls(_owner(name), id(value), None if is_dask(value) else len(value))
        return None


def _owner(name: str) -> Hashable:
    """The call or module that owns a variable. Reading the locals would keep them all alive."""
    frame = users_frame()[0]
    code = frame.f_code
    if name.partition(".")[0] in (*code.co_varnames, *code.co_cellvars, *code.co_freevars):
        return id(frame), code.co_qualname, code.co_firstlineno
    return id(frame.f_globals)


def users_variable(name: str) -> Any:
    """A variable's value at the user's line, or None. "a.b" is an entry or an attribute of a."""
    name, _, field = name.partition(".")
    with suppress(KeyError, FormulaError):
        value = Scope(users_frame()[0])[name]
        if field:  # What a property gives, or a frame's column, is new each time and tells nothing.
            return (value if isinstance(value, dict) else getattr(value, "__dict__", {}))[field]
        return value


class Passed(dict[str, dict[str, _Binding]]):
    """For each argument, the variables that hold its tables and columns."""

    def note(self, argument: str, written: Node, value: Any) -> None:
        if isinstance(written, Name):
            values = {written.name: value}
        else:
            names = list(filter(None, _VARIABLE.findall(deparse(written))))
            if isinstance(written, Field) and isinstance(written.target, Name):
                names.append(f"{written.target.name}.{written.name}")
            values = {name: users_variable(name) for name in names}
        self[argument] = {name: one for name in values if (one := _Binding.of(name, values[name]))}

    def changed(self) -> dict[str, str]:
        """Each argument one of whose variables has changed, and that variable."""
        return {
            argument: name
            for argument, bindings in self.items()
            for name, then in bindings.items()
            if _owner(name) == then.owner
            and _Binding.of(name, users_variable(name)) not in (None, then)
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return Passed, ()  # Addresses mean nothing in another process.
