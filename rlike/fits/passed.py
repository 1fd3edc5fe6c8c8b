"""Noticing that a variable which was passed to a fit has since been given another value.

R's `update` evaluates the old call again, so it sees `d = d[...]`. A user who fitted each group in
a loop over `d` wants the old value. Python cannot tell the two apart.
"""

import re
from collections.abc import Hashable, Mapping, Sized
from contextlib import suppress
from typing import Any, NamedTuple

from rlike.errors import FormulaError
from rlike.language.evaluation.namespace import origin
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Node
from rlike.language.values.convert import is_dask

# A name that is no field, no function, no keyword and not within quotes.
_VARIABLE = re.compile(r"""'[^']*'|"[^"]*"|(?<![\w.$])([A-Za-z_]\w*)\b(?!\(|\s*=[^=])""")


class _Binding(NamedTuple):
    """It keeps no data alive."""

    origin: Hashable
    address: int
    length: int | None  # A new value may get the address of one that has been freed.

    @classmethod
    def of(cls, name: str, scope: Mapping[str, Any]) -> "_Binding | None":
        with suppress(KeyError, TypeError, FormulaError):
            value = scope[name]
            if isinstance(value, Sized) and not isinstance(value, str):
                return cls(origin(scope, name), id(value), None if is_dask(value) else len(value))
        return None


class Passed(dict[str, dict[str, _Binding]]):
    """For each argument, the variables that hold its tables and columns."""

    def note(self, argument: str, written: Node, scope: Mapping[str, Any]) -> None:
        names = filter(None, _VARIABLE.findall(deparse(written)))
        self[argument] = {name: one for name in names if (one := _Binding.of(name, scope))}

    def changed(self, scope: Mapping[str, Any]) -> dict[str, str]:
        """Each argument one of whose variables has changed, and that variable."""
        return {
            argument: name
            for argument, bindings in self.items()
            for name, then in bindings.items()
            if (now := _Binding.of(name, scope)) and now.origin == then.origin and now != then
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return Passed, ()  # Addresses mean nothing in another process.
