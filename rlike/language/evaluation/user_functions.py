"""Calling a user's own function, and finding out whether it treats each row on its own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from rlike.errors import RlikeError
from rlike.language.evaluation.site import Site
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Call
from rlike.language.values.convert import to_pandas, to_value
from rlike.language.values.exact import long_integers
from rlike.language.values.kinds import (
    Factor,
    Matrix,
    Value,
    missing_rows,
    numbers,
    stored_array,
    take,
)

_SUMMARY_LENGTH = 7  # A shorter result, such as a range or quartiles, describes all rows.
_ROWS_BESIDE_OUTLIER = 1000  # Any number would do: this keeps the trial quick.


def call_users(function: Callable[..., Any], site: Site, call: Call, length: int | None) -> Value:
    if site.from_rows and length == 0:
        return np.empty(0)
    whole = _Trial(function, site, call, [value for _, value in site.operands])
    value, key = whole.run(), (call, "row by row")
    is_by_row = site.memory.facts.get(key, True)
    if is_by_row and site.from_rows and length:
        is_by_row = site.memory.facts[key] = len(value) == length and whole.is_by_row(value)
        site.reduces = length != len(value) < _SUMMARY_LENGTH
    if site.new_rows and not is_by_row:
        raise site.error(
            "its value on one row depends on the other rows, so it cannot be repeated "
            "on new data. Compute it as a column, or use scale(), mean() or sd()"
        )
    if site.memory.partitioned and not is_by_row:
        raise site.needs_all_rows()
    return value


@dataclass(frozen=True)
class _Trial:
    """The function, and arguments to call it with."""

    function: Callable[..., Any]
    site: Site
    call: Call
    arguments: list[Any]

    def run(self) -> Value:
        given = map(_for_python, self.arguments, self.site.per_row)
        named = list(zip(self.call.keywords, given, strict=True))
        try:
            result = self.function(
                *(value for keyword, value in named if not keyword),
                **{keyword.replace(".", "_"): value for keyword, value in named if keyword},
            )
        except Exception as error:
            raise self.site.error(f"{type(error).__name__}: {error}".rstrip(".")) from error
        return to_value(result, deparse(self.call))

    def _changed(self, change: Callable[[Value], Value]) -> "_Trial":
        pairs = zip(self.arguments, self.site.per_row, strict=True)
        return replace(self, arguments=[change(one) if per_row else one for one, per_row in pairs])

    def on(self, rows: np.ndarray) -> "_Trial":
        return self._changed(lambda value: take(value, rows))

    def is_by_row(self, whole: Value) -> bool:
        """Whether each row keeps its value when the function is given only some of the rows."""
        columns = list(compress(self.arguments, self.site.per_row))
        if any(len(column) != len(whole) for column in columns):
            return False
        try:
            for rows in _trial_rows(columns, whole):
                if not _agree(self.on(rows).run(), take(whole, rows)):
                    return False
        except RlikeError:
            return False
        return all(self._ignores_outlier(whole, side) for side in (1, -1))

    def _ignores_outlier(self, whole: Value, side: int) -> bool:
        """Whether adding an outlying row leaves the results row by row.

        This detects a cap that no row has reached, and the use of a constant column's mean.
        """
        rows = np.arange(min(len(whole), _ROWS_BESIDE_OUTLIER))
        longer = self.on(np.append(rows, 0))._changed(lambda value: _last_far_out(value, side))
        last = np.array([len(rows)])
        try:
            together, alone = longer.run(), longer.on(last).run()
        except RlikeError:
            return True  # The outlier is outside the function's domain.
        return (
            len(together) == len(rows) + 1
            and _agree(take(together, rows), take(whole, rows))
            and _agree(take(together, last), alone)
        )


def _for_python(value: Value | None, per_row: bool) -> Any:
    """A copy, so that the function cannot change the data."""
    if value is None:
        return None
    is_numeric = isinstance(value, Matrix | np.ndarray) and long_integers(value) is None
    column = numbers(value).T.copy() if is_numeric else to_pandas(value).copy()
    return column if per_row or len(value) > 1 else column.tolist()[0]


def _trial_rows(columns: list[Value], result: Value) -> Iterator[np.ndarray]:
    """Sets of rows to try: the high and the low ones in reverse, then each extreme row alone."""
    arrays = [np.atleast_2d(stored_array(one))[0] for one in (*columns, result)]
    finite = [np.nan_to_num(one.astype(float), posinf=0, neginf=0) for one in arrays]
    is_high = finite[0] > finite[0].mean()
    for half in (is_high, ~is_high):
        if half.any():
            yield np.flatnonzero(half)[::-1]
    telling = [*finite, finite[-1] - finite[0], *map(missing_rows, columns)]
    for row in {int(pick(one)) for one in telling for pick in (np.argmin, np.argmax)}:
        yield np.array([row])


def _last_far_out(value: Value, side: int) -> Value:
    if not isinstance(value, np.ndarray) or long_integers(value) is not None:
        return value
    values = value.astype(float)
    values[-1] = side * 10 * np.abs(values).max(where=np.isfinite(values), initial=1)
    return values


def _agree(part: Value, expected: Value) -> bool:
    if len(part) != len(expected):
        return False
    if isinstance(part, Factor) and isinstance(expected, Factor):
        same_gaps = np.array_equal(missing_rows(part), missing_rows(expected))
        return same_gaps and np.array_equal(part.recoded(expected.levels).codes, expected.codes)
    if isinstance(part, Factor) or isinstance(expected, Factor):
        return bool(missing_rows(part).all() and missing_rows(expected).all())
    first, second = stored_array(part), stored_array(expected)
    if first.shape != second.shape:
        return False
    if np.array_equal(first, second):
        return True
    rounding = 1e-14 * np.abs(second).max(where=np.isfinite(second), initial=0)
    return np.allclose(first, second, 1e-12, rounding, equal_nan=True)
