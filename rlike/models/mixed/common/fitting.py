"""What `lmer` and `glmer` both do with a call, before and after their own searches."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from rlike.engine.least_squares.aliasing import Aliasing
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, DataError, listing
from rlike.fits.start import read_start
from rlike.language.formulas.algebra import check_size
from rlike.language.formulas.grammar import Grammar
from rlike.models.mixed.common.bars import BAR
from rlike.models.mixed.common.control import Control
from rlike.models.mixed.common.model import MixedModel
from rlike.models.mixed.common.random_design import RandomDesign

GRAMMAR = Grammar(frozenset([BAR]))
_Fit = TypeVar("_Fit", bound=MixedModel)


def check_width(source: RowSource, function: str) -> None:
    reason = f"{function}() makes a column for each level of a fixed factor."
    check_size(source.recipe.design.width, reason)


def check_rank(aliasing: Aliasing, source: RowSource, control: Control) -> None:
    if aliasing.aliased.size and control.refuses_aliasing:
        names = [source.recipe.design.names[place] for place in aliasing.aliased]
        raise DataError(f'{listing(names)} would be aliased, and check_rankX is "stop.deficient".')


def with_fixed_contrasts(fit: _Fit, contrasts: Mapping[str, Any] | None) -> _Fit:
    fixed = {label.strip("`") for label in fit.design.factors}
    if unused := [name for name in contrasts or () if name.strip("`") not in fixed]:
        raise ArgumentError(
            f"contrasts names {listing(unused)}, but applies to fixed factors only."
        )
    return fit


def read_starts(
    start: Any, random: RandomDesign, fixed_names: list[str] | None = None
) -> tuple[np.ndarray | None, np.ndarray | None]:
    """Λ and β, from `theta` alone or a dict of `theta` and `fixef`. `lmer` takes no start for β."""
    if start is None:
        return None, None
    names = {"theta": random.theta_names}
    if fixed_names is not None:
        names |= {"fixef": fixed_names, "beta": fixed_names}
    is_parts = isinstance(start, Mapping) and not start.keys() <= set(random.theta_names)
    parts = start if is_parts else {"theta": start}
    if unknown := [key for key in parts if key not in names]:
        raise ArgumentError(f"start has {listing(unknown)}, but takes {listing(names)}.")
    values = {key: read_start(parts[key], names[key], f"start's {key}") for key in parts}
    root = None if (theta := values.get("theta")) is None else random.root_of(theta)
    return root, values.get("fixef", values.get("beta"))
