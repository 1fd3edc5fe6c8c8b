"""R's functions that turn dates and times into text."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from rlike.language.evaluation.site import Site, r_function
from rlike.language.values.kinds import Factor, Time, Value, kind_of, text

# The codes that mean the same to R and to Python on every system.
_CODES = "aAbBCdDeFgGHIjmMpRSTuUVwWyYzZ%"


def _dates(site: Site, x: Value) -> Time:
    if not isinstance(x, Time) or x.kind == "duration":
        name = site.written(x)
        fix = f"Write as.Date({name})" if isinstance(x, Factor) else "For labels write factor()"
        raise site.error(f"this takes dates or times, but {name} is {kind_of(x)}. {fix}")
    return x


def _as_text(site: Site, x: Value, spell: Callable[[pd.DatetimeIndex], Iterable[str]]) -> Factor:
    """Each distinct time is spelled once. A missing time stays missing."""
    times = _dates(site, x)
    codes, distinct = pd.factorize(np.floor(times.counts))
    moments = Time(distinct, times.kind, times.zone).to_pandas()
    return text(codes, list(spell(moments if times.zone else moments.tz_localize("UTC"))))


def _formatted(site: Site, x: Value, pattern: str) -> Factor:
    return _as_text(site, x, lambda moments: moments.strftime(pattern))


@r_function("format", "strftime")
def _format(site: Site, x: Value, format: Any = None) -> Factor:
    if format is None:
        if _dates(site, x).kind != "date":  # R's choice would depend on the other rows.
            raise site.error('give the format of a time, such as "%Y-%m-%d %H:%M"')
        format = "%Y-%m-%d"
    for code in re.findall("%(.?)", site.word(format)):
        if not code or code not in _CODES:
            raise site.error(f"there is no code %{code}, only %{' %'.join(_CODES)}")
    return _formatted(site, x, site.word(format))


@r_function("quarters")
def _quarters(site: Site, x: Value) -> Factor:
    return _as_text(site, x, lambda moments: (f"Q{quarter}" for quarter in moments.quarter))


@r_function("months")
def _months(site: Site, x: Value, abbreviate: Any = False) -> Factor:
    return _formatted(site, x, "%b" if site.number(abbreviate) else "%B")


@r_function("weekdays")
def _weekdays(site: Site, x: Value, abbreviate: Any = False) -> Factor:
    return _formatted(site, x, "%a" if site.number(abbreviate) else "%A")
