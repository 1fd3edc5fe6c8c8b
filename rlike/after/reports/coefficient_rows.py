"""Which rows a table of several fits has for their coefficients, and in what order."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

from rlike.after.reports.model_report import model_report
from rlike.engine.design.design import INTERCEPT, Design
from rlike.errors import ArgumentError, listing
from rlike.fits.capabilities import Estimates

# A variable and its column, for each variable of a term. So a:b is b:a, while level 2 of Q1 is
# not the variable Q12.
Key: TypeAlias = frozenset[tuple[str, str]]
Choice: TypeAlias = Sequence[str | int] | None  # Regular expressions, or positions from 1.
_CONSTANT: Key = frozenset()


class Parameter(NamedTuple):
    place: int  # Among the fit's kept parameters.
    name: str
    is_coefficient: bool  # Otherwise it is a threshold or a scale, for which 0 is no hypothesis.


def columns_of(fit: Estimates) -> dict[str, dict[Key, Parameter]]:
    """The kept parameters of each of a fit's equations, by its title: "" if there is only one."""
    keys, titles = _keys(fit.design), model_report(fit).equations
    kept = {at: place for place, at in enumerate(fit.aliasing.kept.tolist())}
    columns: dict[str, dict[Key, Parameter]] = {title: {} for title in titles or [""]}
    names = fit.design.names * len(titles) or fit.names
    has_columns = not set(names).isdisjoint(fit.design.names)
    unused: dict[str, list[Key]] = {}
    for name, key in list(zip(fit.design.names, keys, strict=True))[::-1] * len(columns):
        unused.setdefault(name, []).append(key)
    for at, name in enumerate(names):
        is_column = bool(unused.get(name))
        key = unused[name].pop() if is_column else frozenset([(name, name)])
        if at in kept:
            column = columns[titles[at // len(keys)] if titles else ""]
            column[key] = Parameter(kept[at], name, is_column or not has_columns)
    return columns


def _keys(design: Design) -> list[Key]:
    return [
        frozenset(pairs)
        for block in design.blocks
        for pairs in product(
            *([(one.label, name) for name in one.names] for one in block.parts[::-1])
        )
    ]


def coefficient_rows(
    columns: Sequence[Mapping[Key, Parameter]],
    order: Choice,
    keep: Choice,
    omit: Choice,
    labels: Sequence[str] | Mapping[str, str],
) -> dict[Key, str]:
    """The label of each row that is shown."""
    names = _names(columns)
    last = {key: 2 for one in columns for key, own in one.items() if not own.is_coefficient}
    last[_CONSTANT] = 1

    def shown(keys: Iterable[Key]) -> list[Key]:
        rows = sorted(keys, key=lambda key: last.get(key, 0))
        rows = list(dict.fromkeys([*_chosen("order", order, rows, names), *rows]))
        kept = set(_chosen("keep", keep, rows, names) if keep else rows)
        kept -= set(_chosen("omit", omit, rows, names))
        return [key for key in rows if key in kept]

    rows = shown(_interleaved(columns))
    usual = [names[key][0] for key in rows]
    if isinstance(labels, Mapping):
        spelled = {name: key for key in rows for name in names[key]}
        if unknown := [name for name in labels if name not in spelled]:
            raise ArgumentError(
                f"covariate_labels names {listing(unknown)}, but the rows are {listing(usual)}."
            )
        given = {spelled[name]: label for name, label in labels.items()}
    elif len(labels) > len(rows):
        raise ArgumentError(f"covariate_labels has {len(labels)} labels, for {listing(usual)}.")
    elif rows[: len(labels)] != shown(names)[: len(labels)]:
        raise ArgumentError(
            "The fits list their coefficients in different orders, so covariate_labels must say "
            f"which is which. R would read it as {dict(zip(usual, labels, strict=False))}: pass "
            "that dict if it is what you mean."
        )
    else:
        given = dict(zip(rows, labels, strict=False))
    return dict(zip(rows, usual, strict=True)) | given


def _names(columns: Sequence[Mapping[Key, Parameter]]) -> dict[Key, list[str]]:
    """The spellings of each row, in the order of first use. The first one is shown."""
    names: dict[Key, list[str]] = {}
    for column in columns:
        for key, parameter in column.items():
            names.setdefault(key, ["Constant"] * (parameter.name == INTERCEPT))
            names[key].append(parameter.name)
    counts = Counter(own[0] for own in names.values())
    for key, own in names.items():
        variables = ":".join(sorted(label for label, name in key if label != name))
        if counts[own[0]] > 1 and variables:
            own.insert(0, f"{own[0]} (of {variables})")
    return names


def _interleaved(columns: Sequence[Mapping[Key, Parameter]]) -> list[Key]:
    """As in R, a new row goes before the next one of its fit that the table has already."""
    rows: list[Key] = []
    for column in columns:
        known, before = set(rows) - {_CONSTANT}, {}
        new: list[Key] = []
        for key in column:
            if key in known:
                before[key], new = new, []
            else:
                new.append(key)
        rows = list(
            dict.fromkeys([*(one for key in rows for one in (*before.get(key, ()), key)), *new])
        )
    return rows


def _chosen(
    argument: str, given: Choice, rows: list[Key], names: Mapping[Key, list[str]]
) -> list[Key]:
    found = []
    for one in given or ():
        if isinstance(one, str):
            try:
                pattern = re.compile(one)
            except re.error as error:
                raise ArgumentError(f"{argument} takes regular expressions: {error}.") from None
            spelled = ((key, name) for key in rows for name in names[key] if name != INTERCEPT)
            found += [key for key, name in spelled if pattern.search(name)]
        elif 1 <= one <= len(rows):
            found.append(rows[one - 1])
        else:
            raise ArgumentError(f"{argument} has {one}, but positions run from 1 to {len(rows)}.")
    return found
