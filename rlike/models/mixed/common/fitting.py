"""What `lmer` and `glmer` both do with a call, before and after their own searches."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from rlike.engine.least_squares.aliasing import Aliasing
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, DataError, listing
from rlike.language.formulas.algebra import check_size
from rlike.language.formulas.grammar import Grammar
from rlike.language.values.convert import to_value
from rlike.language.values.kinds import numbers
from rlike.language.values.row_labels import matched_to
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


def read_start(
    start: Any, random: RandomDesign, fixed_names: list[str] | None = None
) -> tuple[np.ndarray | None, np.ndarray | None]:
    """Λ and β, from `theta` alone or a dict of it and `fixef`. `lmer` has no start for β."""
    if start is None:
        return None, None
    names = {"theta": random.theta_names}
    if fixed_names is not None:
        names |= {"fixef": fixed_names, "beta": fixed_names}
    is_parts = isinstance(start, Mapping) and not start.keys() <= set(random.theta_names)
    parts = start if is_parts else {"theta": start}
    if unknown := [key for key in parts if key not in names]:
        raise ArgumentError(f"start has {listing(unknown)}, but takes {listing(names)}.")
    values = {key: _in_order(f"start's {key}", parts[key], names[key]) for key in parts}
    root = random.root_of(values["theta"]) if "theta" in values else None
    return root, values.get("fixef", values.get("beta"))


def _in_order(argument: str, given: Any, names: list[str]) -> np.ndarray:
    labelled = pd.Series(given) if isinstance(given, Mapping) else given
    values = numbers(to_value(matched_to(labelled, pd.Index(names), argument), argument), argument)
    if (
        values.shape != (len(names),)
        or len(np.atleast_1d(labelled)) != len(names)
        or not np.isfinite(values).all()
    ):
        raise ArgumentError(f"{argument} needs a finite number for each of {listing(names)}.")
    return values
