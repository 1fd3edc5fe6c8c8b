"""The result of any classical test, and its one printer."""

from dataclasses import dataclass, field
from typing import Any, SupportsIndex, cast

import numpy as np

from rlike.printing import layout
from rlike.printing.numbers import format_number, format_numbers, format_p_values
from rlike.results.bare import BareVector, unlabelled
from rlike.results.base import Record, Statistic
from rlike.results.tables import Vector, labels
from rlike.settings import settings

ALTERNATIVES = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}


class NamedNumber(Statistic):
    """A statistic or an estimate: a float that prints under its name."""

    name: str

    @classmethod
    def of(cls, name: str, value: float) -> "NamedNumber":
        number = cls(value)
        number.name = name
        return number

    def _lines(self) -> list[str]:
        return _named_lines({self.name: float(self)})

    def __round__(self, digits: SupportsIndex | None = None) -> Any:
        rounded = super().__round__(digits)
        return rounded if digits is None else self.of(self.name, rounded)

    def __getitem__(self, name: str) -> "NamedNumber":
        """R's `test$statistic["t"]`."""
        if name != self.name:
            raise KeyError(f"This is one number, named {self.name!r}. Use it as it is.")
        return self

    __iter__ = None  # Without this, Python would iterate through __getitem__(0).


def named_numbers(values: dict[str, float]) -> Any:
    """One number is a float, several are a Series, and none is None."""
    if len(values) == 1:
        return NamedNumber.of(*next(iter(values.items())))
    return Vector(list(values.values()), labels(values), dtype=float) if values else None


def _named_lines(values: dict[str, float]) -> list[str]:
    return layout.named_vector(list(values), format_numbers(list(values.values())))


@dataclass(frozen=True, repr=False, eq=False)
class HypothesisTest(Record):
    """R's `htest`. A field that a test does not have is None, and one of several numbers is a
    Series. The annotations give the usual type, so that checkers accept ordinary code.
    """

    method: str
    data_name: str
    _statistic: dict[str, float]
    _p_value: Any
    _parameter: dict[str, float] = field(default_factory=dict)
    alternative: str | None = None
    _null_value: dict[str, float] = field(default_factory=dict)
    _estimate: dict[str, float] = field(default_factory=dict)
    _interval: list[float] | None = None
    conf_level: float | None = None
    stderr: Statistic | None = None

    @property
    def statistic(self) -> NamedNumber:
        return named_numbers(self._statistic)

    @property
    def parameter(self) -> NamedNumber:
        return named_numbers(self._parameter)

    @property
    def p_value(self) -> Statistic:
        return Statistic(self._p_value)

    @property
    def null_value(self) -> NamedNumber:
        return named_numbers(self._null_value)

    @property
    def estimate(self) -> NamedNumber:
        return named_numbers(self._estimate)

    @property
    def conf_int(self) -> BareVector:
        if self._interval is None:
            return cast(BareVector, None)
        return unlabelled(np.array(self._interval, dtype=float)).with_attribute(
            "conf.level", Statistic(self.conf_level or 0)
        )

    def _lines(self) -> list[str]:
        width = 0.9 * settings.width
        results = [
            f"{name} = {cell}"
            for named in (self._statistic, self._parameter)
            for name, cell in zip(
                named,
                format_numbers(list(named.values()), max(1, settings.digits - 2)),
                strict=True,
            )
        ]
        (p_value,) = format_p_values([float(self._p_value)], max(1, settings.digits - 3))
        results.append(f"p-value {p_value}" if p_value.startswith("<") else f"p-value = {p_value}")
        lines = [
            "",
            *layout.paragraph(self.method, width, prefix="\t"),
            "",
            f"data:  {self.data_name}",
        ]
        lines += layout.paragraph(", ".join(results), width)
        if self.alternative:
            claims = [
                f"true {name} is {ALTERNATIVES[self.alternative]} {format_number(value)}"
                for name, value in self._null_value.items()
            ]
            claim = claims[0] if len(claims) == 1 else self.alternative
            lines.append(f"alternative hypothesis: {claim}")
            if len(claims) > 1:
                lines += ["null values:", *_named_lines(self._null_value)]
        if self._interval and self.conf_level:
            lines.append(f"{format_number(100 * self.conf_level)} percent confidence interval:")
            lines.append(" " + " ".join(format_numbers(self._interval)))
        if self._estimate:
            lines += ["sample estimates:", *_named_lines(self._estimate)]
        return [*lines, ""]
