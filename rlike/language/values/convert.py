"""From the columns that users bring to values, and back to pandas."""

import datetime
import sys
from dataclasses import replace
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import DataError
from rlike.language.values.exact import WHOLE_IN_DOUBLE, Exact, distinct, long_integers, with_gaps
from rlike.language.values.factor_array import FactorArray
from rlike.language.values.kinds import (
    Factor,
    Matrix,
    Time,
    Value,
    is_text,
    logical,
    stored_array,
    text,
)
from rlike.language.values.level_names import (
    LOGICAL_LEVELS,
    Level,
    level_values,
    name_of,
    number_names,
    time_levels,
    value_of,
)
from rlike.printing.numbers import number_label

_PANDAS_COLUMNS = (pd.Series, pd.Index, pd.api.extensions.ExtensionArray)
_NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal"}
_NOT_CATEGORIES = {pd.Period: "periods", datetime.time: "times of day"}


def is_dask(data: object) -> bool:
    return "dask.dataframe" in sys.modules and hasattr(data, "map_partitions")


def has_named_columns(data: object) -> bool:
    """Whether this is one of rlike's matrices without row labels, whose columns have names."""
    return isinstance(data, np.ndarray) and any(getattr(data, "columns", ()))


def from_narwhals(data: object, *, column: bool = False) -> Any:
    """A table, or a column, of Polars, Arrow and their like; None for anything else."""
    if type(data).__module__.partition(".")[0] in ("builtins", "numpy", "pandas", "rlike"):
        return None
    import narwhals as nw  # Slow to load, and most users never need it.

    if column:
        return (
            nw.from_native(data, series_only=True) if nw.dependencies.is_into_series(data) else None
        )
    return (
        nw.from_native(data, eager_only=True) if nw.dependencies.is_into_dataframe(data) else None
    )


def to_value(column: Any, name: str = "the value") -> Value:
    """Read anything that can stand for a column. The result may share the user's memory."""
    if isinstance(column, _PANDAS_COLUMNS):
        return _from_pandas(column, name)
    if isinstance(column, Factor | Matrix | Time):
        return column
    if type(column) is float or (type(column) is int and abs(column) < WHOLE_IN_DOUBLE):
        return np.array([column])
    if isinstance(column, pd.DataFrame) or has_named_columns(column):
        names = tuple(map(str, column.columns))
        return Matrix(_from_array(column.to_numpy(), name).columns, names)  # type: ignore[union-attr]
    if isinstance(column, np.ma.MaskedArray):
        column = column.tolist()
    if isinstance(column, np.ndarray | np.generic):
        return _from_array(np.atleast_1d(np.asarray(column)), name)
    if isinstance(column, list | tuple | range):
        return _from_array(np.array(column, dtype=object), name)
    if pd.api.types.is_scalar(column):
        return to_value([column], name)
    if is_dask(column):
        raise DataError(f"{name} is held by Dask, but this needs all its rows. Call .compute().")
    if (series := from_narwhals(column, column=True)) is not None:
        return _from_narwhals(series, name)
    if hasattr(column, "__array__"):
        return _from_array(np.atleast_1d(np.asarray(column)), name)
    raise DataError(f"{name} is a {type(column).__name__}, not a column of values.")


def _from_pandas(column: Any, name: str) -> Value:
    dtype = column.dtype
    if isinstance(dtype, np.dtype):
        return _from_array(column.to_numpy(), name)
    if isinstance(dtype, pd.CategoricalDtype):
        return _from_categorical(getattr(column, "array", column))
    if isinstance(dtype, pd.ArrowDtype):
        arrow = pd.Series(column).array.__arrow_array__()
        return to_value(arrow.to_pandas(date_as_object=False) if _is_native(arrow) else arrow, name)
    if isinstance(dtype, pd.DatetimeTZDtype):
        moments = pd.DatetimeIndex(column).tz_convert(None).to_numpy()
        return replace(_from_moments(moments), zone=dtype.tz)
    if dtype.kind in "iuf":
        if dtype.kind == "f":
            return np.asarray(column.to_numpy(float, na_value=np.nan))
        integers = np.asarray(column.to_numpy(f"{dtype.kind}8", na_value=0))
        return with_gaps(integers, np.asarray(pd.isna(column)))
    if dtype.kind == "b":
        return logical(column.to_numpy(bool, na_value=False), np.asarray(pd.isna(column)))
    if isinstance(array := getattr(column, "array", column), pd.arrays.ArrowStringArray) and len(
        array
    ):
        encoded = array.__arrow_array__().dictionary_encode().combine_chunks()
        codes = encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices
        return text(codes.to_numpy(), encoded.dictionary.to_pylist())
    return _from_labels(column, name)


def _is_native(arrow: Any) -> bool:
    return str(arrow.type).startswith(("dictionary", "timestamp", "null"))


def _from_array(array: np.ndarray, name: str) -> Value:
    kind = array.dtype.kind
    if array.ndim > 1:
        flat = _from_array(array.T.ravel(), name)
        if array.ndim > 2 or not isinstance(flat, np.ndarray):
            raise DataError(f"{name} must be one column, or a matrix of numbers.")
        return Matrix(flat.reshape(array.T.shape))
    if kind in "iuf":
        return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder())
    if kind == "b":
        return logical(array)
    if kind in "Mm":
        return _from_moments(array)
    if kind == "O":
        return _from_objects(array, name)
    if kind in "UST":
        return _from_labels(array.astype(str) if kind == "S" else array.astype(object), name)
    raise DataError(f"{name} holds {array.dtype} values. Convert them to real numbers or text.")


def _from_moments(moments: np.ndarray) -> Time:
    unit, is_duration = np.datetime_data(moments.dtype)[0], moments.dtype.kind == "m"
    if unit in ("D", "W", "M", "Y") and not is_duration:
        return Time((moments - np.datetime64(0, "D")) / np.timedelta64(1, "D"), "date")
    seconds = (moments if is_duration else moments - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    if unit == "ns" and (moments.view(np.int64) % 1000).any(where=~np.isnan(seconds)):
        seconds = Exact.of(seconds, moments.astype(np.int64))
    return Time(seconds, "duration" if is_duration else "timestamp")


def _from_objects(objects: np.ndarray, name: str) -> Value:
    if len(objects) and isinstance(objects[0], str):
        return _from_labels(objects, name)
    missing = pd.isna(objects)
    present = objects[~missing]
    kind = pd.api.types.infer_dtype(present)
    if kind.startswith("mixed") and all(isinstance(one, Real | Decimal) for one in present):
        kind = "floating"
    if kind in _NUMBER_KINDS:
        return _from_number_objects(objects, missing, whole=kind == "integer")
    if kind == "complex":
        return _from_array(present.astype(complex), name)
    if kind in ("boolean", "empty"):
        return logical(np.where(missing, False, objects).astype(bool), missing)
    if kind.startswith("date"):
        return _from_time_objects(objects, present, name)
    if kind.startswith("timedelta"):
        return _from_moments(pd.to_timedelta(objects).to_numpy())
    return _from_labels(objects, name)


def _from_number_objects(objects: np.ndarray, missing: np.ndarray, *, whole: bool) -> np.ndarray:
    doubles = np.where(missing, np.nan, objects).astype(float)
    largest = np.abs(doubles).max(where=~missing, initial=0)
    if not whole and WHOLE_IN_DOUBLE <= largest < np.inf:  # Databases give IDs as Decimals.
        whole = all(
            isinstance(one, Integral | Decimal) and one == int(one) for one in objects[~missing]
        )
    if not whole:
        return doubles
    integers = np.where(missing, 0, objects)
    if largest >= 2**63:
        return with_gaps(np.array(list(map(int, integers)), dtype=object), missing)
    return with_gaps(integers.astype(np.int64), missing)


def _from_time_objects(objects: np.ndarray, present: np.ndarray, name: str) -> Time:
    if all(
        not issubclass(kind, datetime.datetime | np.datetime64) for kind in {*map(type, present)}
    ):
        return _from_moments(pd.to_datetime(objects).to_numpy().astype("M8[D]"))
    zones = [getattr(one, "tzinfo", None) for one in present]
    if None in zones and any(zones):
        raise DataError(f"{name} mixes times with and without a time zone. Give all of them one.")
    moments = pd.to_datetime(objects, utc=True).tz_convert(None).to_numpy()
    return replace(_from_moments(moments), zone=zones[0])


def _from_labels(column: Any, name: str) -> Factor:
    try:
        codes, found = pd.factorize(column)
    except TypeError as error:
        raise DataError(f"{name} holds values that are not numbers or text ({error}).") from None
    labels = found.tolist()
    factor = text(codes.astype(np.int32), _named(labels))
    stands_for = _NOT_CATEGORIES.get(type(labels[0])) if labels else None
    return replace(factor, stands_for=stands_for) if stands_for else factor


def _named(labels: list[Any]) -> list[str]:
    if set(map(type, labels)) <= {str}:
        return labels
    return [str(one) if isinstance(one, str) else Level.of(name_of(one), one) for one in labels]


def _from_categorical(column: pd.Categorical) -> Factor:
    categories = column.categories
    numbered = categories.dtype.kind in "iufb"
    if numbered or categories.dtype.kind == "M":
        labels = as_factor(to_value(categories)).labels().tolist()
    else:
        labels = _named(categories.tolist())
    kind = "ordered" if column.ordered else "factor"
    return Factor(column.codes, tuple(labels), kind, numbered=numbered).merged()  # type: ignore[arg-type]


def _from_narwhals(column: Any, name: str) -> Value:
    import narwhals as nw

    native, dtype = column.to_native(), column.dtype
    if column.implementation.is_pyarrow() and _is_native(native):
        return _from_pandas(native.to_pandas(), name)
    if dtype in (nw.String, nw.Categorical, nw.Enum):
        strings = column.cast(nw.String)
        levels = dtype.categories if dtype == nw.Enum else strings.unique().drop_nulls().to_list()
        codes = strings.replace_strict(
            list(levels), list(range(len(levels))), return_dtype=nw.Int32
        )
        codes = codes.fill_null(-1).to_numpy() if levels else np.full(len(column), -1)
        if dtype == nw.Enum:
            return Factor(codes, tuple(levels))
        return text(codes, levels) if dtype == nw.String else as_factor(text(codes, levels))
    if dtype.is_integer() and column.null_count():
        return with_gaps(column.fill_null(0).to_numpy(), column.is_null().to_numpy())
    value = _from_array(column.to_numpy(), name)
    if isinstance(value, Time) and (zone := getattr(dtype, "time_zone", None)):
        return replace(value, zone=pd.DatetimeTZDtype(tz=zone).tz)
    return value


def as_factor(value: Value) -> Factor:
    """R's `as.factor`: the distinct values, in order, become the levels."""
    if isinstance(value, Factor):
        if value.kind == "logical":
            named = tuple(LOGICAL_LEVELS[level == "TRUE"] for level in value.levels)
            return replace(value, levels=named, kind="factor")
        is_factor = value.kind in ("factor", "ordered")
        return value if is_factor else replace(value.in_order(), kind="factor", stands_for="")
    if isinstance(value, Matrix) and len(value.columns) > 1:
        raise DataError("A matrix of several columns cannot be a factor.")
    codes, found = distinct(stored_array(value))
    if isinstance(value, Time):
        names = time_levels(replace(value, counts=found))
        factor = Factor(codes, (), numbered=value.kind == "duration").renamed(names)
    elif found.dtype.kind == "f":
        factor = Factor(codes, (), numbered=True).renamed(number_names(found))
    else:
        factor = Factor(codes, tuple(number_names(found)), numbered=True)
    return factor.known_to_use_all_levels()


def in_zone(time: Time, zone: datetime.tzinfo | None, name: str) -> Time:
    """New times in the fit's time zone. Times with no zone are read as local times there."""
    if time.zone and not zone:
        raise DataError(
            f"{name!r} has a time zone in newdata, but had none in the fit. "
            "Remove it with .dt.tz_localize(None), after .dt.tz_convert() if need be."
        )
    if time.zone or not zone:
        return replace(time, zone=zone)
    clock = time.to_pandas()
    moments = clock.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
    if (unclear := moments.isna() & clock.notna()).any():
        raise DataError(f"{name!r} has {clock[unclear][0]}, which is not one moment in {zone}.")
    return _from_pandas(moments, name)  # type: ignore[return-value]


def labelled(value: Value) -> Factor:
    """A value as labels, for uses where the order of the levels does not matter."""
    return value if isinstance(value, Factor) else as_factor(value)


def time_labels(time: Time) -> list[str]:
    """Dates and times as R writes them: the clock shows only if some value is not midnight."""
    if time.kind == "duration":
        return [number_label(seconds) for seconds in time.counts.tolist()]
    moments = time.to_pandas().floor("D") if time.kind == "date" else time.to_pandas()
    known = moments.dropna().tz_localize(None)
    clock = "" if (known == known.normalize()).all() else " %H:%M:%S"
    return list(moments.strftime("%Y-%m-%d" + clock).fillna("<NA>"))


def level_index(factor: Factor) -> pd.Index:
    """A factor's levels as labels that match the column that it was made from."""
    return level_values(factor.levels, numbered=factor.numbered)


def to_pandas(value: Value) -> Any:
    """One column as something that a pandas frame can hold."""
    if isinstance(value, Time):
        moments = value.to_pandas()
        return moments.date if value.kind == "date" else moments
    if isinstance(value, Exact) and (integers := long_integers(value)) is not None:
        missing = np.isnan(value)
        if integers.dtype == np.dtype(object):
            return np.where(missing, None, integers)  # type: ignore[call-overload]
        return pd.arrays.IntegerArray(integers, missing)
    if not isinstance(value, Factor):
        return np.asarray(stored_array(value)).ravel()
    if value.kind == "text":
        return value.lookup(np.fromiter(map(value_of, value.levels), object), None)
    if is_text(value):
        dtype = pd.CategoricalDtype(level_index(value), ordered=value.kind == "ordered")
        return FactorArray.from_codes(value.codes, dtype=dtype, validate=False)
    missing = value.codes < 0
    return pd.arrays.BooleanArray(value.codes > 0, missing) if missing.any() else value.codes > 0
