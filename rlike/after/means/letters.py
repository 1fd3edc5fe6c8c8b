"""Compact letter displays: two means share a letter unless they differ significantly."""

import string
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rlike.after.means.contrasts import contrasted
from rlike.after.means.inference import Inference
from rlike.after.means.linear_functions import UNCHANGED
from rlike.after.means.means_table import MeansList, MeansTable
from rlike.after.means.shown import Shown
from rlike.dispatch import generic, method
from rlike.errors import ArgumentError, check_level
from rlike.results.base import Fields
from rlike.results.by_name import LevelsByName
from rlike.results.tables import Vector

_SYMBOLS = "1234567890" + string.ascii_uppercase + string.ascii_lowercase
_MOST_SETS = 1000  # The sets can double with each pair, and far fewer letters are readable.
_WARNING = (
    "NOTE: If two or more means share the same grouping symbol,\n"
    "      then we cannot show them to be different.\n"
    "      But we also did not show them to be the same."
)


class LevelLetters(LevelsByName, Vector):
    """The letters of each level of a factor."""

    @property
    def mcletters(self) -> Fields:
        """The letters, under the field in which R's result keeps them."""
        return Fields(Letters=self.copy())


@generic
def cld(object: Any, **options: Any) -> Any:
    """Give means letters, so that those which share none differ significantly.

    For `emmeans`, it takes `alpha`, `adjust`, `by`, `Letters` (such as "abcdef"), `sort`,
    `reversed` (or `decreasing`), and `details` for the tests too. For all pairs from `glht`, or
    their summary or intervals, it takes `level` and `decreasing`.

    >>> e = emmeans(lm("weight ~ group", data=PlantGrowth), "~ group")
    >>> cld(e, Letters="abc")[".group"]
    [1] " a " " ab" "  b"
    """


def alike_sets(members: Iterable[int], differing: Iterable[tuple[int, int]]) -> list[set[int]]:
    """The largest sets that hold no differing pair, by Piepho's (2004) insertion and absorption."""
    sets = [set(members)]
    for first, second in differing:
        split = [one for one in sets if first in one and second in one]
        whole = [one for one in sets if first not in one or second not in one]
        sets = [one - {second} if first in one else one for one in sets]
        sets += [one - {first} for one in split]
        sets = [one for one in sets if not (split and any(one < other for other in whole))]
        if len(sets) > _MOST_SETS:
            raise ArgumentError("These comparisons are too tangled for letters. Use pairs().")
    return sets


def lettered(
    count: int, sets: list[set[int]], letters: str | Sequence[str], blank: str
) -> list[str]:
    """For each of `count` members, the letter of each set that has it, and else `blank`."""
    found = "".join(letters)[: len(sets)]
    if len(set(found)) < len(sets):
        raise ArgumentError(
            f"These means need {len(sets)} different letters. Pass more as Letters=."
        )
    named = list(zip(found, sets, strict=True))
    return ["".join(one if place in has else blank for one, has in named) for place in range(count)]


@method(cld, MeansTable, MeansList)
def _letters_of_means(
    object: MeansTable | MeansList,
    *,
    details: bool = False,
    sort: bool = True,
    by: Any = UNCHANGED,
    alpha: float = 0.05,
    Letters: str | Sequence[str] = _SYMBOLS,
    reversed: bool = False,
    decreasing: bool = False,
    adjust: str | None = None,
    level: float | None = None,
    type: str | None = None,
) -> MeansTable:
    check_level("alpha", alpha)
    shown, falling = Shown.by(object, "cld").viewed(by=by, type=type), reversed or decreasing
    means = shown.functions
    estimates, groups = means.basis.estimates(means.rows), means.groups()
    if sort:
        step = -1 if falling else 1
        groups = [rows[np.argsort(estimates[rows], kind="stable")[::step]] for rows in groups]
    shown = shown.take(np.concatenate(groups))
    compared = replace(contrasted(shown.functions, "revpairwise"), uneven=False)
    tests = Inference(compared.viewed(adjust=adjust))
    marks, significant = [], iter((tests.tests()[1] < alpha).tolist())
    for rows in groups:
        pairs = zip(*(one.tolist() for one in np.tril_indices(len(rows), -1)), strict=True)
        known = np.flatnonzero(~np.isnan(estimates[rows])).tolist()
        sets = sorted(alike_sets(known, [pair for pair in pairs if next(significant)]), key=sorted)
        sets = sets[::-1] if falling and not sort else sets
        marks += [f" {word}" for word in lettered(len(rows), sets, Letters, blank=" ")]
    table = shown.viewed(adjust=adjust, level=level).table(is_summary=True)
    table[".group"] = marks
    notes = [*dict.fromkeys([*table._layout.notes, *tests.notes()])]
    notes += [f"significance level used: alpha = {alpha:g}", _WARNING]
    table._legend = replace(table._layout, notes=tuple(notes))
    if details:  # The annotation gives editors only the usual return type.
        return MeansList(emmeans=table, comparisons=tests.table(is_summary=True))  # type: ignore
    return table
