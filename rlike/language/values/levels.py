"""Choosing, naming and ordering levels, for formulas and for users alike."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from rlike.errors import ArgumentError, DataError, listing
from rlike.language.values.convert import as_factor
from rlike.language.values.kinds import Factor, Value, take

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:e[-+][0-9]{1,3})?")


def _words(value: Value) -> list[str]:
    return [label for label in as_factor(value).labels() if label is not None]


def level_value(level: str) -> Decimal | str:
    """The number that a level names, exactly; or its text."""
    return Decimal(level) if _NUMBER.fullmatch(level) else level


def spelled_as(factor: Factor, levels: Sequence[str]) -> Factor:
    """Let 100000 find the level 1e+05: a number's name depends on its type and on scipen."""
    if not factor.numbered or levels is factor.levels:
        return factor
    if not (unknown := set(factor.levels).difference(levels)):
        return factor
    names = {level_value(level): level for level in levels}
    spellings = {level: names.get(level_value(level), level) for level in unknown}
    return factor.renamed([spellings.get(level, level) for level in factor.levels])


def _logicals_as(factor: Factor, levels: Sequence[str]) -> Factor:
    """Let FALSE and TRUE find the levels 0 and 1, and the other way round."""
    for own, other in (("FALSE", "TRUE"), ("0", "1")), (("0", "1"), ("FALSE", "TRUE")):
        if set(factor.levels) <= set(own) and not set(own) & set(levels):
            renamed = factor.renamed([other[own.index(level)] for level in factor.levels])
            return replace(renamed, numbered=other[0] == "0")
    return factor


def make_factor(
    factor: Factor,
    levels: Value | None,
    labels: Value | None,
    exclude: Value | None,
    ordered: bool,
    name: str,
) -> Factor:
    """Put a factor on the given levels, and name them."""
    chosen: Sequence[str] = factor.levels if levels is None else _words(levels)
    if exclude is not None:
        left_out = set(_words(spelled_as(as_factor(exclude), chosen)))
        chosen = [level for level in chosen if level not in left_out]
    if levels is not None and len(set(chosen)) < len(chosen):
        raise ArgumentError(f"The levels of {name} repeat: {listing(chosen)}.")
    factor = _logicals_as(spelled_as(factor, chosen), chosen).recoded(chosen)
    if labels is not None:
        names = _words(labels)
        if len(names) == 1 < len(chosen):
            names = [f"{names[0]}{place + 1}" for place in range(len(chosen))]
        if len(names) != len(chosen):
            raise ArgumentError(
                f"{name} has {len(chosen)} levels ({listing(chosen)}), but {len(names)} labels."
            )
        factor = replace(factor.renamed(names), numbered=as_factor(labels).numbered)
    kind: Any = "ordered" if ordered else "factor"
    is_done = factor.kind == kind and factor.contrast is None
    return factor if is_done else replace(factor, kind=kind, contrast=None, stands_for="")


def on_levels(
    factor: Factor, levels: tuple[str, ...], label: str, rows: np.ndarray | None = None
) -> Factor:
    """Recode a factor to known levels, and refuse any other that occurs on `rows`."""
    factor = spelled_as(factor, levels)
    recoded = factor.recoded(levels)
    if recoded is not factor and not set(levels).issuperset(factor.levels):
        lost = replace(factor, codes=np.where(recoded.codes < 0, factor.codes, -1))
        if new := take(lost, rows).used_levels():
            raise DataError(
                f"{label!r} has the new level {listing(new)}; the fit knows {listing(levels)}. "
                "Correct the spelling, or leave those rows out."
            )
    return recoded


def with_first_level(factor: Factor, first: str | int, name: str) -> Factor:
    """Move one level to the front. A number is its position, counted from 1 as in R."""
    if factor.kind == "ordered":
        raise ArgumentError(f"{name} is ordered. Write factor(..., ordered = FALSE) first.")
    level = dict(enumerate(factor.levels, start=1)).get(first) if isinstance(first, int) else first
    if level is None or level not in factor.levels:
        raise ArgumentError(
            f"ref={first!r} is not a level of {name}, which has {listing(factor.levels)}. "
            "Give the level as text, or its position from 1."
        )
    return factor.recoded([level, *(other for other in factor.levels if other != level)])
