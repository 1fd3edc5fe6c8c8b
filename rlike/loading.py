"""Loading modules on first use, so that `from rlike import *` costs the same as rlike grows."""

import ast
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from types import FrameType, FunctionType
from typing import Any

from rlike import errors
from rlike.arguments.matching import checked

_FOLDER = Path(__file__).parent
_LONGEST_WAIT = 10  # Seconds. The import may in turn be waiting for the thread that forks.


class PublicFunction:
    """A function that checks its arguments, and whose module loads when it is first needed.

    To `help`, `inspect` and `pickle` it is that function, under the name `rlike.name`.
    """

    def __init__(self, module: str, name: str) -> None:
        self._module, self.__module__ = module, "rlike"
        self.__name__ = self.__qualname__ = name

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self.__wrapped__(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        if name != "__wrapped__":
            return getattr(self.__wrapped__, name)
        function = getattr(import_module(self._module), self.__name__)
        # A generic checks its own, against the method that it chooses.
        self.__wrapped__: Callable[..., Any] = (
            function if hasattr(function, "methods") else checked(function)
        )
        return self.__wrapped__

    def __reduce__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        return f"<function rlike.{self.__name__}>"

    __class__ = property(lambda _: FunctionType)  # type: ignore[assignment]


PublicFunction.__doc__ = property(lambda self: self.__wrapped__.__doc__)  # type: ignore[assignment]


def public_names() -> dict[str, Any]:
    """What __init__.pyi lists."""
    names: dict[str, Any] = {}
    for line in ast.parse((_FOLDER / "__init__.pyi").read_text("utf-8")).body:
        if isinstance(line, ast.ImportFrom) and line.module not in (None, "rlike"):
            for name in (alias.name for alias in line.names):
                is_error = line.module == errors.__name__
                names[name] = (
                    getattr(errors, name) if is_error else PublicFunction(line.module, name)
                )
    return names


@cache
def load_package(package: str) -> None:
    """Import all its modules, and so register their methods and their functions of formulas.

    A module that cannot load without an extra has a name that starts with _, and is left out.
    """
    for path in sorted(_FOLDER.parent.joinpath(*package.split(".")).rglob("[!_]*.py")):
        import_module(".".join(path.relative_to(_FOLDER.parent).with_suffix("").parts))


def _is_loading(innermost: FrameType) -> bool:
    """Whether a thread is in an import that rlike began."""
    names = [str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_stack(innermost)]
    importer = "importlib._bootstrap"
    return importer in names and any(
        one.startswith("rlike") for one in names[names.index(importer) :]
    )


def _await_imports() -> None:
    """A child would wait for ever on a module that another thread was loading at the fork."""
    end, own = time.monotonic() + _LONGEST_WAIT, threading.get_ident()
    while time.monotonic() < end and any(
        _is_loading(frame) for thread, frame in sys._current_frames().items() if thread != own
    ):
        time.sleep(0.005)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_await_imports)
