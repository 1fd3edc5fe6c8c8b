"""The table of R's functions, and what each of them knows about the place it is called from."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

from rlike.errors import ArgumentError, FormulaError, choose, listing
from rlike.language.evaluation.memory import Memory, Merge, Moments, Unsettled, merge_levels
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Call, Name, Node
from rlike.language.values.collation import collate
from rlike.language.values.convert import as_factor
from rlike.language.values.exact import WHOLE_IN_DOUBLE, integers_of
from rlike.language.values.kinds import Factor, Value, numbers
from rlike.language.values.levels import on_levels

FUNCTIONS: dict[str, Callable[..., Any]] = {}
_Function = TypeVar("_Function", bound=Callable[..., Any])
_Fact = TypeVar("_Fact")


def r_function(*names: str) -> Callable[[_Function], _Function]:
    """Make a function callable in formulas. It gets a Site, then the call's arguments."""

    def register(function: _Function) -> _Function:
        FUNCTIONS.update(dict.fromkeys(names, function))
        return function

    return register


def known_function(name: str) -> Any:
    """rlike's version of the R function of this name, or None."""
    return FUNCTIONS.get(name)


@dataclass
class Site:
    """One call, or one operator, in a formula."""

    node: Node
    operands: list[tuple[Node, Any]]  # Each argument as it was written, and its value.
    memory: Memory
    per_row: list[bool]  # Which arguments have a value for each row.
    new_rows: bool = False  # Whether the rows are new data, to predict for.
    reduces: bool = False  # Set by a function whose result describes all rows together.

    @property
    def from_rows(self) -> bool:
        return any(self.per_row)

    def is_constant(self, value: Any) -> bool:
        pairs = zip(self.operands, self.per_row, strict=True)
        return not any(per_row for (_, given), per_row in pairs if given is value)

    def written(self, value: Any) -> str:
        return deparse(next((node for node, given in self.operands if given is value), self.node))

    def numbers(self, value: Value) -> np.ndarray:
        if value is None:
            raise self.error("an argument is NULL")
        return numbers(value, repr(self.written(value)) if isinstance(value, Factor) else "")

    def number(self, value: Any) -> float:
        """An argument that must be a single number, or the default in its place."""
        values = [value] if isinstance(value, int | float) else self.numbers(value).ravel()
        if len(values) != 1 or np.isnan(values[0]):
            raise self.error(f"{self.written(value)} must be a single number")
        return float(values[0])

    def word(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        if not isinstance(value, Factor) or len(value) != 1:
            raise self.error(f"{self.written(value)} must be a single string")
        return str(value.labels()[0])

    def factor(self, value: Value) -> Factor:
        factor = as_factor(value)
        is_double = isinstance(value, np.ndarray) and integers_of(value) is None
        if is_double and factor.levels and self._may_be_rounded(factor, value):
            raise self.error(
                f"{self.written(value)} is in doubles, which round long integers such as "
                f"{factor.levels[-1]} into one another. Read IDs as text or as Int64"
            )
        return factor

    def _may_be_rounded(self, factor: Factor, value: Value) -> bool:
        """Integers become doubles by arithmetic, or when pandas reads them beside an NA."""
        if not any(WHOLE_IN_DOUBLE <= abs(float(factor.levels[end])) < 2**64 for end in (0, -1)):
            return False
        is_read = any(isinstance(node, Name) for node, given in self.operands if given is value)
        return not is_read or bool(factor.codes.min() < 0)

    def error(self, problem: str) -> FormulaError:
        return FormulaError(f"In {deparse(self.node)}: {problem}.")

    def learn(
        self, topic: object, compute: Callable[[], _Fact], merge: Merge | None, advice: str = ""
    ) -> _Fact:
        """A fact about the training data: computed at the fit, and recalled ever after."""
        key, facts = (self.node, topic), self.memory.facts
        if key not in facts:
            if self.memory.partitioned and self.from_rows:
                raise Unsettled({key: (compute(), merge)}) if merge else self.needs_all_rows(advice)
            facts[key] = compute()
        return facts[key]

    def needs_all_rows(self, advice: str = "") -> FormulaError:
        advice = advice or "Compute it first, and put the result in the formula or in a column"
        return self.error(
            f"this needs all rows at once, which data in partitions do not give. {advice}"
        )

    def moments(self, values: np.ndarray, topic: object = "moments") -> Moments:
        return self.learn(topic, lambda: Moments.of(values), Moments.merge)

    def settled(self, factor: Factor, topic: object = "levels", *, drop: bool = False) -> Factor:
        """A factor on the levels that it had in the whole training data."""
        merge = partial(merge_levels, collate, factor.numbered)
        levels = self.learn(topic, factor.used_levels if drop else lambda: factor.levels, merge)
        return on_levels(factor, levels, deparse(self.node))


@cache
def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(function).parameters.values())[1:]


def invoke(function: Callable[..., Any], site: Site, call: Call) -> Any:
    """Match arguments as R does: by name or its start, then by position."""
    parameters = _parameters(function)
    names = [
        one.name for one in parameters if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY)
    ]
    variadic = any(one.kind is one.VAR_POSITIONAL for one in parameters)
    named, unnamed = {}, []
    for keyword, (_, value) in zip(call.keywords, site.operands, strict=True):
        spelled = keyword.replace(".", "_").lower() if keyword else None
        if spelled is None or (variadic and not names):
            unnamed.append(value)
            continue
        try:
            named[choose("an argument's name", spelled, names)] = value
        except ArgumentError:
            known = listing(name.replace("_", ".") for name in names)
            raise site.error(f"there is no argument {keyword!r}, only {known}") from None
    if not variadic:
        free = [name for name in names if name not in named]
        if len(unnamed) > len(free):
            raise site.error("there are too many arguments")
        named.update(zip(free, unnamed, strict=False))
        unnamed = []
    for one in parameters:
        absent = not unnamed if one.kind is one.VAR_POSITIONAL else named.get(one.name) is None
        if absent and one.default is one.empty:
            raise site.error(f"the argument {one.name!r} is missing")
    if any(value is None for value in unnamed):
        raise site.error("an argument is NULL")
    return function(site, *unnamed, **named)
