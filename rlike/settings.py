"""R's global options."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from rlike.errors import ArgumentError, choose

CONTRAST_NAMES = ("contr.treatment", "contr.poly", "contr.sum", "contr.helmert", "contr.SAS")
# The values that R's `options` takes.
_RANGES = {"digits": (1, 22), "width": (10, 10000), "scipen": (-9, 9999), "max_print": (1, 2**31)}


_PRINTING_DIGITS: ContextVar[int | None] = ContextVar("digits", default=None)


@contextmanager
def printing_digits(digits: int) -> Iterator[None]:
    """Print with these digits, as R's `print(x, digits)` does. Other threads see no change."""
    token = _PRINTING_DIGITS.set(digits)
    try:
        yield
    finally:
        _PRINTING_DIGITS.reset(token)


@dataclass
class Settings:
    """The values that `options` reads and sets."""

    width: int = 80
    scipen: int = 0
    show_signif_stars: bool = True
    max_print: int = 99999
    contrasts: tuple[str, ...] = CONTRAST_NAMES[:2]

    def __post_init__(self) -> None:
        vars(self)["digits"] = 7

    @property
    def digits(self) -> int:
        return _PRINTING_DIGITS.get() or int(vars(self)["digits"])

    def fewer_digits(self, by: int) -> int:
        """The digits of R's model tables: fewer than the option, but at least three."""
        return _PRINTING_DIGITS.get() or max(3, self.digits - by)


settings = Settings()


class PreviousOptions(dict[str, Any]):
    """The values that `options` replaced. Leaving a `with` block puts them back."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        vars(settings).update(self)

    def __repr__(self) -> str:
        return ""  # R's options() is silent at the prompt.


def options(
    *,
    digits: int | None = None,
    width: int | None = None,
    scipen: int | None = None,
    show_signif_stars: bool | None = None,
    max_print: int | None = None,
    contrasts: Sequence[str] | None = None,
) -> PreviousOptions:
    """Set R's options: from now on, or for the length of a `with` block.

    `contrasts` names two codings, for unordered and for ordered factors.

    >>> with options(digits=3):
    ...     print(sd(cars["dist"]))
    [1] 25.8
    """
    given = {"digits": digits, "width": width, "scipen": scipen, "max_print": max_print}
    given["show_signif_stars"] = show_signif_stars
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    for name in changes.keys() & _RANGES.keys():
        value, (low, high) = changes[name], _RANGES[name]
        if not isinstance(value, Integral) or not low <= int(value) <= high:
            raise ArgumentError(f"{name} must be a whole number in {low}..{high}, not {value!r}.")
    if contrasts is not None:
        if len(contrasts) != 2:
            raise ArgumentError('contrasts takes two names, such as ["contr.sum", "contr.poly"].')
        changes["contrasts"] = tuple(choose("contrasts", one, CONTRAST_NAMES) for one in contrasts)
    previous = PreviousOptions({name: getattr(settings, name) for name in changes})
    vars(settings).update(changes)
    return previous
