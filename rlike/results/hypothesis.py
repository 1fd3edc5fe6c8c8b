"""The result of any classical test, and its one printer."""

from dataclasses import dataclass, field
from typing import Any

from rlike.printing import layout
from rlike.printing.numbers import format_number, format_numbers, format_p_values
from rlike.results.base import OneAsNumber, Record, Statistic
from rlike.results.tables import UnnamedVector, Vector, labels
from rlike.settings import settings

ALTERNATIVES = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}


class NamedNumber(OneAsNumber, Vector):
    """A statistic or an estimate. It prints under its name, and a single one works as a number."""

    def __bool__(self) -> bool:
        return bool(self.item()) if len(self) == 1 else super().__bool__()


def _named(values: dict[str, float]) -> Vector | None:
    return NamedNumber(list(values.values()), labels(values), dtype=float) if values else None


def _named_lines(values: dict[str, float]) -> list[str]:
    return layout.named_vector(list(values), format_numbers(list(values.values())))


@dataclass(frozen=True, repr=False, eq=False)
class HypothesisTest(Record):
    """R's `htest`. A field that a test does not have is None."""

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
    def statistic(self) -> Vector | None:
        return _named(self._statistic)

    @property
    def parameter(self) -> Vector | None:
        return _named(self._parameter)

    @property
    def p_value(self) -> Statistic:
        return Statistic(self._p_value)

    @property
    def null_value(self) -> Vector | None:
        return _named(self._null_value)

    @property
    def estimate(self) -> Vector | None:
        return _named(self._estimate)

    @property
    def conf_int(self) -> UnnamedVector | None:
        if self._interval is None:
            return None
        return UnnamedVector(self._interval).with_attribute(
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
