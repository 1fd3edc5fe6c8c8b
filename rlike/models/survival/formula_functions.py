"""`Surv`, `strata` and the other functions that survival models take in a formula."""

from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

import numpy as np

from rlike.engine.design.text_checks import check_groups
from rlike.errors import DataError, FormulaError, listing, warn
from rlike.language.evaluation.site import FUNCTIONS, Site, r_function
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Call
from rlike.language.functions.operators import check_lengths
from rlike.language.values.groups import with_missing_level
from rlike.language.values.kinds import (
    SECONDS_PER_DAY,
    Factor,
    Matrix,
    Time,
    Value,
    is_text,
    kind_of,
    missing_rows,
    numbers,
)
from rlike.models.survival.risk.groups import Combinations
from rlike.models.survival.risk.lifetimes import RIGHT_CENSORED, START_STOP
from rlike.printing.numbers import number_label

_NO_COMPETING_RISKS = "Competing risks and multi-state models are not supported."
_SAME_TIME = 1e-11  # A start and a stop within this relative distance differ only by rounding.
_MOST_CODES = 6  # The most status codes that a message lists.


@r_function("Surv")
def survival_times(
    site: Site,
    time: Value,
    time2: Value | None = None,
    event: Value | None = None,
    type: Any = None,
    origin: Any = 0,
) -> Matrix:
    if event is None:
        time2, event = None, time2
    _check_type(site, "" if type is None else site.word(type), time2 is not None)
    given = [one for one in (time, time2, event) if one is not None]
    length = check_lengths(site, *given)
    columns = np.empty((2 if time2 is None else 3, length))
    for column, one in zip(columns[:-1], given, strict=False):
        np.subtract(_days(site, one), site.number(origin), out=column)
    columns[-1] = 1 if event is None else _status(site, event)
    if time2 is None:
        return Matrix(columns, RIGHT_CENSORED)
    empty = np.isclose(columns[0], columns[1], rtol=_SAME_TIME, atol=0)
    if empty.any() and not site.new_rows:
        warn(
            f"{site.written(time2)!r} equals {site.written(time)!r} on some rows. They are never "
            "at risk, so they count as missing, and so do their events."
        )
        columns[0, empty] = np.nan
    return Matrix(columns, START_STOP)


def _check_type(site: Site, type: str, has_start: bool) -> None:
    if "counting".startswith(type) if has_start else "right".startswith(type):
        return
    if type.startswith("m"):
        raise FormulaError(f"In {deparse(site.node)}: {_NO_COMPETING_RISKS}")
    if type.startswith(("i", "l")):
        raise site.error("interval censoring and left censoring are not supported")
    raise site.error('type is "right" for a time and a status, or "counting" for two times')


def _days(site: Site, time: Value) -> np.ndarray:
    name = repr(site.written(time))
    if not isinstance(time, Time):
        if (values := numbers(time, f"The time {name}")).ndim > 1:
            raise site.error(f"{name} must be one column")
        return values
    if time.kind != "duration":
        raise DataError(
            f"{name} holds dates, but Surv() takes lengths of time. Subtract the date of entry, "
            "as in Surv(exit - entry, status)."
        )
    return time.counts / SECONDS_PER_DAY


def _status(site: Site, event: Value) -> np.ndarray:
    """1 for an event. As in R, the codes are those of the whole column, before any subset."""
    name = site.written(event)
    if isinstance(event, Factor) and is_text(event):
        levels = site.learn("status", event.used_levels, _union)
        raise DataError(
            f"The status {name!r} is text or a factor, with the values {listing(levels, 6)}. Say "
            f'which is the event: write {name} == "..." in Surv(), with that value in the quotes. '
            + _NO_COMPETING_RISKS
        )
    if (values := numbers(event)).ndim > 1:
        raise site.error(f"{name} must be one column")
    if isinstance(event, Factor):
        return values
    codes = site.learn("codes", partial(_codes, values), _union)
    if site.new_rows and not set(own := _codes(values)) <= ({1, 2} if 2 in codes else {0, 1}):
        codes = own  # New rows that do not follow the fit's coding are read by their own codes.
    if set(codes) <= {0, 1}:
        return values
    if set(codes) <= {1, 2}:
        return values - 1
    shown, last = ", ".join(map(number_label, codes[:_MOST_CODES])), number_label(codes[-1])
    if len(codes) > _MOST_CODES:
        raise DataError(
            f"The status {name!r} has many values ({shown} and more). It comes last, as in "
            "Surv(time, status) or Surv(start, stop, status), and is 1 for an event."
        )
    raise DataError(
        f"The status {name!r} has the codes {shown}, but must be 0 and 1, 1 and 2, or logical. Say "
        f"which is the event: if it is {last}, write {name} == {last} in Surv(). "
        + _NO_COMPETING_RISKS
    )


def _codes(values: np.ndarray) -> tuple[float, ...]:
    counts = {code: np.count_nonzero(values == code) for code in (0.0, 1.0, 2.0)}
    if sum(counts.values()) + np.count_nonzero(np.isnan(values)) == len(values):
        return tuple(code for code, count in counts.items() if count)
    return tuple(np.unique(values[~np.isnan(values)])[: _MOST_CODES + 1].tolist())


def _union(parts: list[tuple[Any, ...]]) -> tuple[Any, ...]:
    return tuple(sorted(set().union(*parts)))


@r_function("strata")
def _strata(
    site: Site, *x: Value, na_group: Any = False, shortlabel: Any = None, sep: Any = ", "
) -> Factor:
    assert isinstance(site.node, Call)
    check_lengths(site, *x)
    names = [site.written(one).strip("`") for one in x]
    is_short = all(map(is_text, x)) if shortlabel is None else site.number(shortlabel)
    factors = [site.factor(one) for one in x]
    if site.number(na_group):
        factors = [
            with_missing_level(one, "NA") if missing_rows(one).any() else one for one in factors
        ]
    found = site.learn("levels", lambda: Combinations.of(names, factors), Combinations.merge)
    for name, given, own in zip(names, x, found.factors, strict=True):
        if kind_of(given) == "text":
            check_groups(name, replace(own, kind="text"))
    prefixes = ["" if is_short else f"{name}=" for name in names]
    labels = site.learn("labels", lambda: tuple(found.labels(prefixes, site.word(sep))), _first)
    if len(set(labels)) < len(labels):
        raise site.error('two strata get the same label. Give another separator, as in sep = "|"')
    return Factor(found.codes(factors), labels).known_to_use_all_levels()


def _first(parts: list[Any]) -> Any:
    return parts[0]


def _unsupported(reason: str, site: Site, *x: Value) -> NoReturn:
    raise site.error(reason)


_REFUSED = {
    "tt": "time transforms are not supported. Split each row at the times of change, and fit "
    "Surv(start, stop, status) with the changing value as a column",
    "pspline": "penalised terms are not supported. For a smooth effect, write ns(x, 4)",
    "ridge": "penalised terms are not supported",
    "cluster": "a cluster is added with + alone, in coxph(), survreg() or survfit()",
    **dict.fromkeys(
        ("frailty", "frailty.gamma", "frailty.gaussian", "frailty.t"),
        "frailty terms are not supported. For grouped rows, use strata() or cluster=",
    ),
}
FUNCTIONS.update({name: partial(_unsupported, reason) for name, reason in _REFUSED.items()})
