"""The named families of contrasts among some levels."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlike.after.coefficients.chosen_covariance import numeric_matrix
from rlike.after.multiplicity.labelled import by_labels
from rlike.errors import ArgumentError, choose, listing
from rlike.language.values.codings import named_coding

Contrasts = tuple[list[str], np.ndarray]  # Their names, and a row of weights for each.
MOST_WEIGHTS = 50_000_000  # 400 MB.
_DEGREES = ("linear", "quadratic", "cubic", "quartic")


def _differences(levels: Sequence[str], plus: Any, minus: Any, reverse: bool) -> Contrasts:
    plus, minus = (minus, plus) if reverse else (plus, minus)
    weights, rows = np.zeros((len(plus), len(levels))), np.arange(len(plus))
    weights[rows, plus], weights[rows, minus] = 1, -1
    names = [f"{levels[one]} - {levels[other]}" for one, other in zip(plus, minus, strict=True)]
    return names, weights


def pairwise(levels: Sequence[str], reverse: bool = False) -> Contrasts:
    if (count := len(levels)) ** 3 > 2 * MOST_WEIGHTS:
        raise ArgumentError(
            f"{count:,} means have {math.comb(count, 2):,} pairs, which is too many. "
            'Compare within groups (by=), or with a control ("trt.vs.ctrl").'
        )
    pairs = np.tril_indices(count, -1) if reverse else np.triu_indices(count, 1)
    return _differences(levels, pairs[0], pairs[1], False)


def _reversed_pairwise(levels: Sequence[str]) -> Contrasts:
    return pairwise(levels, True)


def consecutive(levels: Sequence[str], reverse: bool = False) -> Contrasts:
    return _differences(levels, range(1, len(levels)), range(len(levels) - 1), reverse)


def against_control(levels: Sequence[str], ref: Any = (0,), reverse: bool = False) -> Contrasts:
    """Here `ref` counts from 0."""
    control = levels[ref[0]] if len(ref) == 1 else f"avg({','.join(levels[one] for one in ref)})"
    others = [place for place in range(len(levels)) if place not in ref]
    names, weights = _differences([*levels, control], others, [-1] * len(others), reverse)
    weights[:, list(ref)] = weights[:, -1:] / len(ref)
    return names, weights[:, :-1]


def _against_last(levels: Sequence[str], ref: Any = None, reverse: bool = False) -> Contrasts:
    return against_control(levels, ref or [len(levels) - 1], reverse)


def _effects(levels: Sequence[str]) -> Contrasts:
    return [f"{level} effect" for level in levels], np.eye(len(levels)) - 1 / len(levels)


def _deleted_effects(levels: Sequence[str]) -> Contrasts:
    names, weights = _effects(levels)
    return names, weights * len(levels) / (len(levels) - 1)


def _mean_changes(levels: Sequence[str], reverse: bool = False) -> Contrasts:
    before = np.tri(len(levels) - 1, len(levels))
    later, earlier = (one / one.sum(axis=1, keepdims=True) for one in (1 - before, before))
    names = [f"{levels[place]}|{level}" for place, level in enumerate(levels[1:])]
    return names, earlier - later if reverse else later - earlier


def _helmert(levels: Sequence[str]) -> Contrasts:
    weights = (np.diag(np.arange(len(levels))) - np.tri(len(levels), k=-1))[1:]
    return [f"{level} vs earlier" for level in levels[1:]], weights


def _identity(levels: Sequence[str]) -> Contrasts:
    return list(levels), np.eye(len(levels))


def _unit_polynomials(levels: Sequence[str], max_degree: int = 6) -> Contrasts:
    weights = named_coding("contr.poly", levels).columns[:max_degree]
    names = [*_DEGREES, *(f"degree {degree}" for degree in range(5, len(weights) + 1))]
    return names[: len(weights)], weights


def _whole_polynomials(levels: Sequence[str], max_degree: int = 6) -> Contrasts:
    """The smallest whole numbers, from the three-term recurrence in exact arithmetic."""
    names, _ = _unit_polynomials(levels, max_degree)
    scores = np.array(range(1 - len(levels), len(levels), 2), dtype=object)
    rows = [scores**0, scores // math.gcd(*scores)]
    while len(rows) <= len(names):
        raised, older = scores * rows[-1], rows[-2]
        row = raised * (older @ older) - older * (raised @ older)
        rows.append(row // math.gcd(*row))
    return names, np.array(rows[1:], dtype=float)


class ContrastFamily(NamedTuple):
    make: Callable[..., Contrasts]
    title: str
    adjust: str = "none"


_CONTROL = "differences from control", "dunnettx"
_FAMILIES = {
    "pairwise": ContrastFamily(pairwise, "pairwise differences", "tukey"),
    "tukey": ContrastFamily(pairwise, "pairwise differences", "tukey"),
    "revpairwise": ContrastFamily(_reversed_pairwise, "pairwise differences", "tukey"),
    "trt.vs.ctrl": ContrastFamily(against_control, *_CONTROL),
    "trt.vs.ctrl1": ContrastFamily(against_control, *_CONTROL),
    "trt.vs.ctrlk": ContrastFamily(_against_last, *_CONTROL),
    "dunnett": ContrastFamily(against_control, *_CONTROL),
    "consec": ContrastFamily(consecutive, "changes between consecutive levels", "mvt"),
    "mean_chg": ContrastFamily(_mean_changes, "mean after minus mean before", "mvt"),
    "eff": ContrastFamily(_effects, "differences from grand mean", "fdr"),
    "del.eff": ContrastFamily(_deleted_effects, "differences from mean of others", "fdr"),
    "poly": ContrastFamily(_whole_polynomials, "polynomial contrasts"),
    "opoly": ContrastFamily(_unit_polynomials, "orthonormal polynomial contrasts"),
    "helmert": ContrastFamily(_helmert, "Helmert contrasts"),
    "identity": ContrastFamily(_identity, "Identity"),
}


def family_named(name: str) -> ContrastFamily:
    spelling = name if name in _FAMILIES else name.replace("_", ".")
    return _FAMILIES[choose("method", spelling, _FAMILIES)]


def family_weights(
    method: Any,
    levels: Sequence[str],
    plain: Sequence[str],
    options: Mapping[str, Any],
    index: pd.Index | None = None,
) -> Contrasts:
    """The contrasts that `method` names or gives. `plain` is the levels without decoration."""
    options = {name: value for name, value in options.items() if value is not None}

    def places(argument: str) -> list[int]:
        """Levels by name, or by position from 1."""
        known: dict[Any, int] = {}
        for spellings in (range(1, len(levels) + 1), plain, levels):
            known |= {spelling: place for place, spelling in enumerate(spellings)}
        given = np.ravel(np.array(options.pop(argument), dtype=object)).tolist()
        if unknown := [one for one in given if one not in known]:
            raise ArgumentError(
                f"{argument} has {listing(unknown)}, but takes positions from 1 or the levels "
                f"{listing(levels)}."
            )
        return list(dict.fromkeys(known[one] for one in given))

    if not isinstance(method, str):
        if options:
            raise ArgumentError(f"{listing(options)} has no use with contrasts of your own.")
        return own_weights(
            method(list(levels)) if callable(method) else method, levels, plain, index=index
        )
    make, used = family_named(method).make, list(range(len(levels)))
    if "include" in options:
        used = sorted(places("include"))
    elif "exclude" in options:
        used = sorted(set(used) - set(places("exclude")))
    if unused := options.keys() - inspect.signature(make).parameters.keys() if options else None:
        raise ArgumentError(f"{listing(sorted(unused))} has no use with {method!r} contrasts here.")
    if "ref" in options:
        if not (controls := places("ref")) or not set(used) >= set(controls):
            raise ArgumentError("ref must be among the levels that are compared.")
        options["ref"] = [used.index(place) for place in controls]
    if options.get("max_degree", 1) < 1:
        raise ArgumentError("max_degree must be 1 or more.")
    if len(used) < 2 and make is not _identity:
        return [], np.zeros((0, len(levels)))
    names, weights = make([levels[place] for place in used], **options)
    full = np.zeros((len(names), len(levels)))
    full[:, used] = weights
    return names, full


def add_up_to_zero(weights: np.ndarray) -> bool:
    """Whether each row is a true contrast, to the six digits that weights may be typed with."""
    return bool((np.abs(weights.sum(axis=1)) <= 1e-6 * np.abs(weights).sum(axis=1)).all())


def own_weights(
    given: Any, levels: Sequence[str], *spellings: Sequence[str], index: pd.Index | None = None
) -> Contrasts:
    """A dict or frame with a column of weights for each contrast, or a list of such columns."""
    columns: list[tuple[Any, Any]]
    if isinstance(given, pd.Series) or (isinstance(given, Mapping) and is_one_row(given)):
        columns = [(getattr(given, "name", None), given)]
    elif isinstance(given, Mapping | pd.DataFrame):
        columns = list(given.items())
    elif isinstance(given, list | tuple) and not is_one_row(given):
        columns = [(getattr(one, "name", None), one) for one in given]
    else:
        columns = [(None, row) for row in numeric_matrix(given, "method")]
    names, rows = [], []
    for name, column in columns:
        argument = "The contrast" if name is None else f"The contrast {name!r}"
        row = by_labels(column, argument, levels, *spellings, fill=0, index=index)
        name = f"c({', '.join(f'{one:g}' for one in row)})" if name is None else name
        if len(row) != len(levels) or not np.isfinite(row).all():
            raise ArgumentError(
                f"The contrast {name!r} needs a number for each of the {len(levels)} levels "
                f"{listing(levels)}, but has {len(row)} values."
            )
        names.append(str(name))
        rows.append(row)
    if not rows:
        raise ArgumentError("Give one contrast or more.")
    return names, np.array(rows)


def is_one_row(given: Mapping[Any, Any] | Sequence[Any]) -> bool:
    """Whether it holds single numbers, and not a row of them for each contrast."""
    return len(given) > 0 and all(
        isinstance(one, Real) for one in (given.values() if isinstance(given, Mapping) else given)
    )
