"""The name of a level. It depends on the value alone, and tells it from every other."""

import numpy as np
import pandas as pd

from rlike.language.values.kinds import Time
from rlike.printing.numbers import number_label
from rlike.settings import settings

_NANOSECONDS = 10**9


def number_names(values: np.ndarray) -> list[str]:
    """As in R, doubles that agree to 15 digits share a name. Whole numbers never do."""
    if values.dtype.kind != "f":
        return list(map(str, values.tolist()))
    if values.dtype == np.float32:  # Its own shortest digits: 0.1, not 0.100000001490116.
        values = values.astype(str).astype(float)
    return list(map(_double_name, values.tolist()))


def _double_name(value: float) -> str:
    name = f"{value:.15g}"
    if 1e-3 <= abs(value) < 1e14 and not name.endswith("00000") and settings.scipen >= 0:
        return name  # Scientific notation cannot be narrower.
    name = number_label(value)
    is_rounded = abs(value) >= 1e15 and float(name) != value
    return repr(value).removesuffix(".0") if is_rounded else name


def time_names(time: Time) -> list[str]:
    """Names for distinct `counts`, which are nanoseconds if they are integers."""
    is_exact = time.counts.dtype.kind == "i"
    if time.kind == "duration":
        if not is_exact:
            return number_names(time.counts)
        return [
            f"{'-' * (count < 0)}{abs(count) // _NANOSECONDS}{_fraction(abs(count))}"
            for count in time.counts.tolist()
        ]
    if time.kind == "date":
        return list(time.to_pandas().strftime("%Y-%m-%d"))
    moments = pd.DatetimeIndex(time.counts.astype("M8[ns]")) if is_exact else time.to_pandas()
    if is_exact and time.zone:
        moments = moments.tz_localize("UTC").tz_convert(time.zone)
    fractions = (moments.microsecond * 1000 + moments.nanosecond).tolist()
    seconds = np.datetime_as_string(moments.tz_localize(None).to_numpy(), "s").tolist()
    names = [
        (second + _fraction(fraction)).removesuffix("T00:00:00").replace("T", " ")
        for second, fraction in zip(seconds, fractions, strict=True)
    ]
    if time.zone:  # When clocks go back, an hour comes twice.
        repeated = moments.tz_localize(None).tz_localize(time.zone, ambiguous="NaT").isna()
        for place in np.flatnonzero(repeated):
            names[place] += moments[place].strftime(" %z")
    return names


def _fraction(nanoseconds: int) -> str:
    return f".{nanoseconds % _NANOSECONDS:09}".rstrip("0").rstrip(".")
