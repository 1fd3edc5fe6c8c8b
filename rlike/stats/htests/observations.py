"""What the classical tests share: reading their samples, and choosing a tail."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlike.engine.design.text_checks import check_groups
from rlike.engine.rows.in_memory import formula_frame
from rlike.errors import ArgumentError, DataError, choose, listing, warn
from rlike.language.evaluation.caller import Caller
from rlike.language.evaluation.site import Site, r_function
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Call
from rlike.language.formulas.terms import Formula, as_formula
from rlike.language.values.convert import as_factor, to_value
from rlike.language.values.groups import Cells
from rlike.language.values.kinds import Factor, Matrix, Value, numbers, take
from rlike.language.values.user_table import is_table
from rlike.numerics import statistics
from rlike.results.hypothesis import ALTERNATIVES
from rlike.stats.describe.inputs import check_same_length, vector
from rlike.stats.describe.shared_functions import named_columns, same_rows
from rlike.stats.labelled import paired as paired_with


def is_formula(x: Any) -> bool:
    return isinstance(x, str | Formula)


class Given(NamedTuple):
    """The call of a test, and the arguments that go with a formula."""

    caller: Caller
    formula: str | Formula | None
    data: Any
    subset: Any
    na_action: Any
    by_ranks: bool = False  # Whether the test needs only the order of the values.

    def first(self, x: Any, name: str = "x") -> Any:
        """The first argument. As in R, a formula may also come under its own name."""
        if (x is None) == (self.formula is None):
            function = self.caller.function.__name__
            raise ArgumentError(f"{function}() needs either the argument {name!r} or a formula.")
        if not (x is None or is_formula(x) or self.data is self.subset is self.na_action is None):
            raise ArgumentError(
                "data and subset go with a formula, as does na_action. Columns need none of them."
            )
        return self.formula if x is None else x

    def variables(self, formula: str | Formula, second: Any = None) -> dict[str, Value]:
        """A formula's variables, on the complete rows. As in R, the data may come second."""
        if second is not None and self.data is not None:
            raise ArgumentError("With a formula, the second argument is the data. Give it once.")
        data, scope = self.data if second is None else second, self.caller.scope
        frame = formula_frame(as_formula(formula), data, self.subset, scope, self.na_action)
        return frame.named_values()


def nested_label(caller: Caller, parameter: str, value: Any, function: str) -> str:
    """R's name for an argument, where a list of lists stands for `list(...)` or `rbind(...)`."""
    node = caller.written(parameter, value)
    if isinstance(node, Call) and node.function == "c":
        return deparse(replace(node, function=function))
    return caller.label(parameter, value)


def finite(values: np.ndarray, name: str) -> np.ndarray:
    if np.isinf(values).any():
        raise DataError(f"{name} has infinite values.")
    return values


def present(values: Any, name: str) -> np.ndarray:
    return statistics.present(vector(values, name))


def is_ordered(value: Any) -> bool:
    return isinstance(value, Factor) and value.kind == "ordered"


def measured(columns: dict[str, Any], by_ranks: bool) -> tuple[list[np.ndarray], bool]:
    """Columns on one scale, as numbers, and whether those are only the places of ordered levels."""
    values: dict[str, Any] = {name: to_value(one, name) for name, one in columns.items()}
    ordered = [name for name, one in values.items() if is_ordered(one)]
    if not ordered:
        return [vector(one, name) for name, one in columns.items()], False
    if not by_ranks:
        raise unspaced(ordered[0], "this test")
    if len(ordered) < len(values) or len({one.levels for one in values.values()}) > 1:
        raise DataError(f"{listing(values)} must all be numbers, or have the same ordered levels.")
    return [one.lookup(np.arange(len(one.levels)) + 1.0, np.nan) for one in values.values()], True


def unspaced(name: str, what: str) -> DataError:
    return DataError(
        f"{name} is an ordered factor, but {what} needs distances between its values. "
        "If the levels are evenly spaced, write as.numeric(x) in a formula, or pass "
        "x.cat.codes.where(x.notna()) + 1."
    )


def complete_pairs(x: Any, y: Any, by_ranks: bool = False) -> tuple[np.ndarray, np.ndarray]:
    columns = {"x": x, "y": paired_with(x, y, "y")}
    first, second = (measured({name: one}, by_ranks)[0][0] for name, one in columns.items())
    check_same_length({"x": len(first), "y": len(second)})
    missing = np.isnan(first) | np.isnan(second)
    return (first[~missing], second[~missing]) if missing.any() else (first, second)


def paired_columns(columns: Sequence[tuple[str, Any]]) -> list[Value]:
    """Named columns that describe the same rows."""
    first = next((one for _, one in columns if isinstance(one, pd.Series)), None)
    return same_rows([(name, paired_with(first, one, name)) for name, one in columns])


class Samples(NamedTuple):
    name: str  # As R prints it.
    values: list[np.ndarray]  # Without NA. Pairs are one sample, of differences.
    levels: list[str] | None = None  # The names of the groups, if the samples came from groups.
    pairs: tuple[np.ndarray, ...] = ()  # For pairs, the two columns that were subtracted.
    is_ordinal: bool = False  # Whether the values are only the places of ordered levels.

    def labelled(self) -> dict[str, np.ndarray]:
        return dict(zip(self.levels or "xy", self.values, strict=False))


def by_groups(variables: dict[str, Value], name: str, by_ranks: bool = False) -> Samples:
    """The values of the first variable, in each cell of the others that has any."""
    (label, response), *groupings = variables.items()
    (values,), is_ordinal = measured({repr(label): response}, by_ranks)
    for key, groups in groupings:
        check_groups(key, groups)
    factors = [as_factor(groups) for _, groups in groupings]
    if (missing := np.isnan(values)).any():
        values, factors = values[~missing], [take(one, ~missing) for one in factors]
    pieces = Cells.of_used(factors).split(values)
    combinations = [f"combination {place + 1}" for place in pieces]
    levels = combinations if len(factors) > 1 else list(factors[0].used_levels())
    return Samples(name, list(pieces.values()), levels, is_ordinal=is_ordinal)


def _separate(name: str, columns: dict[str, Any], by_ranks: bool) -> Samples:
    values, is_ordinal = measured(columns, by_ranks)
    return Samples(name, list(map(statistics.present, values)), is_ordinal=is_ordinal)


def _response_by_group(x: str | Formula, variables: dict[str, Value], by_ranks: bool) -> Samples:
    if as_formula(x).left is None or len(variables) != 2:
        raise ArgumentError(f"The formula must be response ~ group, not {as_formula(x)}.")
    return by_groups(variables, " by ".join(variables), by_ranks)


def one_or_two(x: Any, y: Any, paired: bool, given: Given) -> Samples:
    """From columns, or from `y ~ group`, `y ~ 1` or `Pair(a, b) ~ 1`."""
    x, caller = given.first(x), given.caller
    if is_formula(x):
        samples = _from_formula(x, given.variables(x, y), given.by_ranks)
        if paired and not samples.pairs:
            raise ArgumentError(
                "A formula does not say which rows pair up. Pass x and y with paired=True, "
                'or write "Pair(a, b) ~ 1".'
            )
        return samples
    name = caller.label("x", x)
    if y is None:
        if paired:
            raise ArgumentError("A paired test needs y.")
        return _separate(name, {"x": x}, False)
    name += f" and {caller.label('y', y)}"
    if paired:
        return _differences(name, *complete_pairs(x, y))
    return _separate(name, {"x": x, "y": y}, given.by_ranks)


@r_function("Pair")
def _pair(site: Site, x: Value, y: Value) -> Value:
    first, second = site.numbers(x), site.numbers(y)
    if first.ndim > 1 or first.shape != second.shape:
        raise site.error("this takes two columns of the same length")
    return Matrix(np.array([first, second]), ("x", "y"))


def _differences(name: str, first: np.ndarray, second: np.ndarray) -> Samples:
    with np.errstate(invalid="ignore"):
        differences = first - second
    if np.isnan(differences).any():
        raise DataError(f"{name} has a pair of infinite values, whose difference is unknown.")
    return Samples(name, [differences], pairs=(first, second))


def _from_formula(x: str | Formula, variables: dict[str, Value], by_ranks: bool) -> Samples:
    left = as_formula(x).left
    if left is not None and len(variables) == 1:
        ((name, value),) = variables.items()
        if isinstance(left, Call) and left.function.rpartition("::")[2] == "Pair":
            return _differences(name, *numbers(value))
        return _separate(name, {repr(name): value}, False)
    samples = _response_by_group(x, variables, by_ranks)
    if len(samples.values) != 2:
        raise DataError(
            f"{samples.name} must have exactly two groups, not {listing(samples.labelled())}."
        )
    return samples


def several(x: Any, g: Any, given: Given) -> Samples:
    """Two samples or more: from `y ~ group`, from `x` by `g`, or from a list, dict or frame."""
    x, caller = given.first(x), given.caller
    if is_formula(x):
        return two_or_more(_response_by_group(x, given.variables(x, g), given.by_ranks))
    if g is not None:
        values, groups = paired_columns([("x", x), ("g", g)])
        name = f"{caller.label('x', x)} and {caller.label('g', g)}"
        return two_or_more(by_groups({"x": values, "g": groups}, name, given.by_ranks))
    if isinstance(x, list | tuple) and all(map(np.ndim, x)):
        listed: dict[Any, Any] = dict(enumerate(x, start=1))
    elif isinstance(x, dict):
        listed = x
    elif is_table(x):
        listed = dict(named_columns(x, "x"))
    else:
        raise ArgumentError('Give the groups in g, a list of samples, or a formula "y ~ group".')
    columns = {f"Sample {key!r}": one for key, one in listed.items()}
    samples = _separate(nested_label(caller, "x", x, "list"), columns, given.by_ranks)
    return at_least(1, two_or_more(samples._replace(levels=list(map(str, listed)))))


def two_or_more(samples: Samples) -> Samples:
    if len(samples.values) < 2:
        raise DataError(f"{samples.name} has only one group, so there is nothing to compare.")
    return samples


def at_least(size: int, samples: Samples) -> Samples:
    """Refuse a sample with fewer than `size` values. `size` is 1 or 2."""
    for label, values in samples.labelled().items():
        if len(values) < size:
            count = "only one value" if len(values) else "no values"
            raise DataError(f"There are too few values in {samples.name}: {label!r} has {count}.")
    return samples


def constant(name: str) -> DataError:
    return DataError(f"The values of {name} are constant, so they cannot be tested.")


def can_be_exact(wanted: bool, has_ties: bool) -> bool:
    if wanted and has_ties:
        warn("There are ties, so the p-value is approximate. Pass exact=False to accept that.")
    return wanted and not has_ties


def has_ties(values: np.ndarray) -> bool:
    return len(np.unique(values)) < len(values)


def too_large(what: str, alternative: str = "exact=False") -> ArgumentError:
    return ArgumentError(f"An exact test of {what} would be too large. Pass {alternative}.")


def warn_if_unused(reason: str, **is_given: bool) -> None:
    """Warn of options that have no effect. R accepts these, and ignoring them cannot mislead."""
    for name, given in is_given.items():
        if given:
            warn(f"{name} has no effect {reason}.")


def side(alternative: str) -> str:
    return choose("alternative", str(alternative).replace("_", ".").replace("-", "."), ALTERNATIVES)


def tail(alternative: str, below: float, above: float) -> float:
    """The p-value, from the chances of a statistic that is as low, and as high."""
    return {"less": below, "greater": above}.get(alternative, min(2 * min(below, above), 1.0))


def outside(alternative: str, level: float) -> float:
    """The chance that a confidence interval leaves beyond each end that it has."""
    return (1 - level) / 2 if alternative == "two.sided" else 1 - level


def opened(
    alternative: str, low: float, high: float, limits: tuple[float, float] = (-np.inf, np.inf)
) -> list[float]:
    """An interval clipped to `limits`. A one-sided interval runs to the limit on its open side."""
    return [
        limits[0] if alternative == "less" else max(float(low), limits[0]),
        limits[1] if alternative == "greater" else min(float(high), limits[1]),
    ]


def interval(
    alternative: str, level: float, centre: float, error: float, quantile: Any
) -> list[float]:
    margin = -error * float(quantile(outside(alternative, level)))
    return opened(alternative, centre - margin, centre + margin)
