"""The exceptions and the warning that rlike raises."""

import difflib
import os
import sys
import warnings
from collections.abc import Callable, Collection, Iterable
from functools import wraps
from types import FrameType, NoneType, TracebackType
from typing import Any


class RlikeError(Exception):
    """The root of every error that rlike raises."""


class FormulaError(RlikeError, ValueError):
    """A formula, or another quoted R expression, cannot be read or evaluated."""


class DataError(RlikeError, ValueError):
    """The data cannot be used as they are."""


class ArgumentError(RlikeError, ValueError):
    """An argument is wrong, or a function does not apply to the object it was given."""


class MissingExtraError(RlikeError, ImportError):
    """A feature needs an optional package that is not installed."""


class RlikeWarning(UserWarning):
    """The result is valid, but may not be what was meant."""


def inapplicable(function: str, object: Any) -> ArgumentError:
    if hasattr(type(object), "description"):
        return ArgumentError(f"{function}() does not apply to {object.description}.")
    what = type(object).__name__
    return ArgumentError(f"{function}() takes a fit or a result that suits it, not a {what}.")


def _is_ours(frame: FrameType) -> bool:
    return bool(frame.f_globals.get("__name__", "").startswith("rlike."))


def with_short_traceback(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function whose RlikeErrors end at the user's line, unless RLIKE_TRACEBACK is `full`.

    Any other exception is a fault of rlike's, and keeps its whole traceback.
    """

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except RlikeError as error:
            if os.environ.get("RLIKE_TRACEBACK") != "full":
                error.__suppress_context__ = True
                for one in filter(None, (error, error.__cause__)):
                    one.__traceback__ = _after_our_frames(one.__traceback__)
            raise  # Unlike `raise error`, this adds no frame.

    return call


def _after_our_frames(traceback: TracebackType | None) -> TracebackType | None:
    """What follows rlike's last frame: nothing, or a function that the user passed in."""
    rest = traceback
    while traceback:
        if _is_ours(traceback.tb_frame):
            rest = traceback.tb_next
        traceback = traceback.tb_next
    return rest


def users_frame() -> tuple[FrameType, int]:
    """The nearest frame outside rlike, and how many calls up it is."""
    frame, level = sys._getframe(), 0
    while frame.f_back and _is_ours(frame):
        frame, level = frame.f_back, level + 1
    return frame, level


def warn(message: str) -> None:
    """Warn at the user's own line."""
    warnings.warn(message, RlikeWarning, stacklevel=users_frame()[1])


def call_given(argument: str, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """Call a function that the user passed. If it fails, the error names the argument."""
    try:
        return function(*arguments, **keywords)
    except RlikeError:
        raise
    except Exception as error:
        raise ArgumentError(f"{argument} failed: {type(error).__name__}: {error}") from error


def listing(items: Iterable[object], limit: int = 12) -> str:
    """Quote the first few items for a message."""
    quoted = [repr(item) for item in items]
    more = f" and {len(quoted) - limit:,} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + more


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known names, or nothing."""
    folded = {item.strip().casefold(): item for item in known}
    near = difflib.get_close_matches(name.casefold(), folded)
    return f" Did you mean {' or '.join(repr(folded[item]) for item in near)}?" if near else ""


def choose(argument: str, value: object, choices: Collection[str]) -> str:
    """Match an argument to one of its choices. As in R, a unique prefix is enough."""
    if isinstance(value, (str, int, NoneType)) and value in tuple(choices):
        return str(value)
    matches = [choice for choice in choices if isinstance(value, str) and choice.startswith(value)]
    if len(matches) != 1:
        raise ArgumentError(f"{argument} must be one of {listing(choices)}, not {value!r}.")
    return matches[0]


def check_level(argument: str, level: float) -> None:
    """Refuse a confidence level that is not a probability."""
    if isinstance(level, str) or not 0 < level < 1:
        raise ArgumentError(f"{argument} must lie between 0 and 1, such as 0.95, not {level!r}.")
