"""The parts into which `summary(split=)` cuts the terms."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np

from rlike.engine.design.design import Design, TermColumns
from rlike.errors import ArgumentError, listing

Parts = dict[str, np.ndarray]  # The positions of each part's columns within its term, from 0.


def split_terms(design: Design, split: Mapping[str, Any], expand: bool) -> dict[str, Parts]:
    """With `expand`, the parts of a factor also cut the interactions that it is in."""
    blocks = {":".join(block.term): block for block in design.term_blocks}
    if unknown := [label for label in split if label not in blocks]:
        raise ArgumentError(f"split names {listing(unknown)}, but the terms are {listing(blocks)}.")
    given = {label: _parts(label, parts, blocks[label]) for label, parts in split.items()}
    mains = {
        blocks[label].parts[0]: given[label] for label in given if len(blocks[label].term) == 1
    }
    inherited = {
        label: _crossed(block, [mains.get(part) for part in block.parts])
        for label, block in blocks.items()
        if expand and mains.keys() & block.parts
    }
    return inherited | given


def _parts(label: str, given: Any, block: TermColumns) -> Parts:
    if isinstance(given, list | tuple):
        given = {f"C{number}": one for number, one in enumerate(given, start=1)}
    if not isinstance(given, Mapping):
        raise ArgumentError(
            f"split takes a dict for {label!r}, such as dict(linear=1, rest=[2, 3])."
        )
    width, parts = len(block.columns), {}
    for name, numbers in given.items():
        places = list(numbers) if np.iterable(numbers) else [numbers]
        if not places or any(one not in range(1, width + 1) for one in places):
            raise ArgumentError(
                f"In split, {name!r} is {numbers!r}, but the contrasts of {label} count from 1 "
                f"to {width}."
            )
        parts[str(name)] = np.unique(np.array(places, dtype=int)) - 1
    return parts


def _crossed(block: TermColumns, splits: list[Parts | None]) -> Parts:
    """Every combination of the factors' parts, with the first factor varying fastest."""
    widths = [len(part.names) for part in block.parts]
    places = np.arange(len(block.columns)).reshape(widths, order="F")
    choices = [one or {"": np.arange(width)} for one, width in zip(splits, widths, strict=True)]
    parts = {}
    for backwards in product(*(one.items() for one in reversed(choices))):
        names, chosen = zip(*reversed(backwards), strict=True)
        parts[".".join(filter(None, names))] = places[np.ix_(*chosen)].ravel()
    return parts
