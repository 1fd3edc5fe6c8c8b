"""One number for a column: its centre, or its spread."""

from typing import Any

from rlike.dispatch import generic, method
from rlike.errors import DataError
from rlike.language.values.kinds import Time, numbers
from rlike.language.values.row_labels import matched_to, row_index
from rlike.numerics.statistics import MAD_TO_SD
from rlike.results.base import Statistic
from rlike.stats.describe.inputs import is_data_frame
from rlike.stats.describe.shared_functions import call_outside


def _number(name: str, x: Any, w: Any = None, **options: Any) -> Any:
    if is_data_frame(x):
        raise DataError(f"{name}() takes one column. For each column of a frame, use .apply().")
    result = call_outside(name, {"x": x, "w": matched_to(w, row_index(x), "w")}, **options)
    return result.to_pandas()[0] if isinstance(result, Time) else Statistic(numbers(result)[0])


def mean(x: Any, trim: float = 0, na_rm: bool = False) -> Statistic:
    """The mean, without the share `trim` of the values at each end. NA if a value is missing.

    >>> mean(airquality["Ozone"], na_rm=True)
    [1] 42.12931
    """
    return _number("mean", x, trim=trim, na_rm=na_rm)


@generic
def median(x: Any, na_rm: bool = False, **options: Any) -> Statistic:
    """The middle value. NA if a value is missing.

    >>> median(cars["dist"])
    [1] 36
    """


@method(median, object)
def _median(x: Any, na_rm: bool = False) -> Statistic:
    return _number("median", x, na_rm=na_rm)


def IQR(x: Any, na_rm: bool = False, type: int = 7) -> Statistic:
    """The distance between the quartiles, by any of `quantile`'s types. NA if a value is missing.

    >>> IQR(cars["dist"])
    [1] 30
    """
    return _number("IQR", x, na_rm=na_rm, type=type)


def mad(
    x: Any, center: float | None = None, constant: float = MAD_TO_SD, na_rm: bool = False
) -> Statistic:
    """The median distance from the median, scaled to estimate a normal's standard deviation.

    >>> mad(cars["dist"])
    [1] 23.7216
    """
    return _number("mad", x, center=center, constant=constant, na_rm=na_rm)


def weighted_mean(x: Any, w: Any = None, *, na_rm: bool = False) -> Statistic:
    """The mean with weights `w`. `na_rm` leaves out the rows on which `x` is missing.

    >>> weighted_mean([1, 2], [3, 1])
    [1] 1.25
    """
    return _number("weighted.mean", x, w, na_rm=na_rm)
