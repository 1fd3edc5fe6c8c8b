"""What all results share: one text for `print`, the prompt and a notebook."""

import html
import sys
from collections.abc import Callable, Collection
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, ClassVar, SupportsIndex

import numpy as np

from rlike.errors import DataError, listing, suggestion
from rlike.language.formulas.deparse import spell_name
from rlike.printing.layout import escape
from rlike.printing.numbers import format_number
from rlike.results.brief import brief

# What users of statsmodels reach for, and R's way to it.
_HABITS = {
    "params": "coef(m)",
    "bse": 'coef(summary(m))["Std. Error"]',
    "tvalues": "coef(summary(m))",
    "pvalues": "coef(summary(m))",
    "conf_int": "confint(m)",
    "cov_params": "vcov(m)",
    "fittedvalues": "fitted(m)",
    "rsquared": "summary(m).r_squared",
    "rsquared_adj": "summary(m).adj_r_squared",
    "r_squared": "summary(m).r_squared",
    "fvalue": "summary(m).fstatistic",
    "aic": "AIC(m)",
    "bic": "BIC(m)",
    "llf": "logLik(m)",
    "ssr": "deviance(m)",
    "df_resid": "df_residual(m)",
    "get_prediction": 'predict(m, newdata, interval="confidence")',
    "get_influence": "influence_measures(m)",
    "get_robustcov_results": "coeftest(m, vcov=vcovHC)",
}


class Printed:
    def _lines(self) -> list[str]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def __str__(self) -> str:
        return repr(self)

    def _repr_html_(self) -> str:
        # No colours of its own, so it follows the theme.
        style = "font-family: Menlo, Consolas, monospace; white-space: pre; overflow-x: auto"
        return f'<pre style="{style}">{html.escape(brief(self))}</pre>'

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": brief(self)}

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """IPython calls this on a subclass of dict, whatever `_repr_mimebundle_` gives."""
        printer.text(self._repr_mimebundle_()["text/plain"])


class OneAsNumber:
    """R has no scalars, so a vector of one value, such as rnorm(1), serves as a number."""

    def __float__(self: Any) -> float:
        return float(self.item())

    def __int__(self: Any) -> int:
        return int(self.item())

    def __format__(self: Any, specification: str) -> str:
        return format(self.item() if self.size == 1 else repr(self), specification)


def _only_match(name: str, names: Collection[str]) -> str | None:
    """As with R's `$`, the start of a name is enough: `m.coef`."""
    matches = [name] if name in names else [one for one in names if one.startswith(name)]
    return matches[0] if len(matches) == 1 else None


class Record(Printed):
    """A result with fields. `x.r_squared` and `x["r.squared"]` both give R's `x$r.squared`."""

    # The names of R's fields, for a class that has other attributes too.
    _fields: ClassVar[tuple[str, ...]] = ()

    def _field(self, name: str) -> str | None:
        names = self._fields or [
            one
            for one in dir(self)
            if not (one.startswith("_") or callable(getattr(type(self), one, None)))
        ]
        return _only_match(name, names)

    def __getitem__(self, name: str) -> Any:
        if (field := self._field(str(name).replace(".", "_"))) is None:
            raise KeyError(f"There is no field {name!r}.{suggestion(str(name), dir(self))}")
        return getattr(self, field)

    if not TYPE_CHECKING:  # Checkers should still catch misspelt fields.

        def __getattr__(self, name: str) -> Any:
            if (field := self._field(name)) is None and (way := self._way_to(name)):
                raise AttributeError(f"There is no field {name!r}. As in R, write {way}.")
            return object.__getattribute__(self, field or name)

    def _way_to(self, name: str) -> str | None:
        if hasattr(type(self), name) or not hasattr(type(self), "description"):
            return None
        return _HABITS.get(name, f"{name}(m)" if name in sys.modules["rlike"].__all__ else None)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        reduced: Any = super().__reduce_ex__(protocol)
        make, arguments, *rest = reduced
        return _rebuilt, (_Version(), make, arguments), *rest

    __iter__ = None  # Without this, Python would iterate through __getitem__(0).


class _Version:
    """Checks rlike's version. It comes first in a pickle, before any class is looked up."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _check_version, (sys.modules["rlike"].__version__,)


def _check_version(pickled: str) -> None:
    if pickled != (running := sys.modules["rlike"].__version__):
        raise DataError(
            f"This pickle is from rlike version {pickled}, but this is version {running}. "
            f"Fit the model again, or install rlike {pickled}."
        )


def _rebuilt(version: None, make: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return make(*arguments)


class Fields(Printed, dict[str, Any]):
    """R's list: a dict under R's names, whose entries are attributes too."""

    def __getattr__(self, name: str) -> Any:
        keys = {key.replace(".", "_"): key for key in self}
        if not name.startswith("_") and (field := _only_match(name, keys)):
            return self[keys[field]]
        raise AttributeError(f"There is no field {name!r}, only {listing(self)}.")

    def __dir__(self) -> list[str]:
        return [*(key.replace(".", "_") for key in self), *super().__dir__()]

    def _lines(self) -> list[str]:
        lines = []
        for key, value in self.items():
            lines += [f"${spell_name(key)}", _shown(value), ""]
        return lines


def _shown(value: Any) -> str:
    """An entry of a list. Python's single values print as R's vectors of one."""
    if isinstance(value, Printed):
        return repr(value)
    if isinstance(value, bool | np.bool_):
        return f"[1] {str(value).upper()}"
    if isinstance(value, Real):
        return f"[1] {value if isinstance(value, Integral) else format_number(float(value))}"
    if isinstance(value, str):
        return f'[1] "{escape([value])[0]}"'
    return "NULL" if value is None else repr(value)


class Statistic(Printed, float):
    """A float that prints as R prints one number. In any other use it is a plain float."""

    def _lines(self) -> list[str]:
        return [f"[1] {format_number(self)}"]

    def __format__(self, specification: str) -> str:
        return format(float(self), specification)

    def __round__(self, digits: SupportsIndex | None = None) -> Any:
        return round(float(self)) if digits is None else Statistic(round(float(self), digits))
