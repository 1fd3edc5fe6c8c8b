"""Labelled linear functions of the coefficients, and how they are to be shown."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rlike.after.means.basis import Basis
from rlike.after.means.combinations import Combinations
from rlike.after.means.grid_levels import check_variables
from rlike.after.means.nesting import Nesting
from rlike.after.means.scales import Scale
from rlike.after.multiplicity.adjustments import ADJUSTMENTS
from rlike.after.multiplicity.labelled import by_labels
from rlike.after.multiplicity.p_values import P_METHODS
from rlike.errors import ArgumentError, check_level, choose
from rlike.language.values.convert import labelled
from rlike.language.values.kinds import Factor, Value, is_text, take

Infer = bool | Sequence[bool] | None
UNCHANGED: Any = ...  # The default of `by`, since None asks for no groups.
_TYPES = ("link", "lp", "linear.predictor", "response", "mu", "unlink")
_SIDES = dict.fromkeys(("-1", "-", "<", "left", "nonsuperiority"), -1)
_SIDES |= dict.fromkeys(("1", "+", ">", "right", "noninferiority"), 1)
_SIDES |= dict.fromkeys(("0", "2", "!=", "=", "two-sided", "both", "equivalence"), 0)


@dataclass(frozen=True)
class View:
    """The arguments of `summary`."""

    by: tuple[str, ...] = ()
    intervals: bool = False
    tests: bool = False
    level: float = 0.95
    adjust: str = "none"
    cross_adjust: str = "none"
    type: str = "link"  # Or "response", or "mu", which undoes only the link.
    df: float | None = None
    side: int = 0
    delta: float = 0.0


@dataclass(frozen=True, eq=False)
class Functions:
    basis: Basis
    rows: np.ndarray = field(default_factory=lambda: np.empty(0))
    levels: dict[str, Value] = field(default_factory=dict)
    # The levels that label each row, and the weight of its data or NaN.
    cells: Combinations = field(default_factory=lambda: Combinations.cross([]))
    heading: str = "prediction"  # The heading of the column of estimates.
    view: View = field(default_factory=View)
    scale: Scale | None = None
    left_on: str | None = None  # The scale of contrasts that cannot be back-transformed.
    averaged: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    df_method: str | None = None
    inherits_df: bool = False  # Whether its df come from the functions that it was made from.
    caveat: str | None = None  # A remark that is not shown under contrasts.
    nesting: Nesting = field(default_factory=Nesting.none)
    terms: tuple[frozenset[str], ...] = ()  # The variables in each of the model's terms.
    compared: tuple[str, ...] = ()  # In contrasts, the variables whose levels are compared.
    uneven: bool = False  # Whether the groups had different levels to compare.
    # If the rows are all the pairs within some sets of means, the set of each row.
    pairs: np.ndarray | None = None
    nulls: np.ndarray | None = None  # What each row is tested against, unless that is 0.

    def __len__(self) -> int:
        return len(self.rows)

    def column(self, name: str) -> Value:
        return take(self.levels[name], self.cells.codes[name])

    def shown_labels(self) -> dict[str, Value]:
        """Each variable's column. Differences that are shown as ratios are named so."""
        levels = {
            name: _as_factor(own) if isinstance(own, Factor) and is_text(own) else own
            for name, own in self.levels.items()
        }
        if self.compared and self.scale and self.view.type != "link":
            for name in self.primary:
                names = level_names(levels[name])
                levels[name] = named_levels(one.replace(" - ", " / ") for one in names)
        return {name: take(own, self.cells.codes[name]) for name, own in levels.items()}

    def groups(self) -> list[np.ndarray]:
        return self.cells.groups(self.view.by).members()

    @property
    def primary(self) -> list[str]:
        return [name for name in self.levels if name not in self.view.by]

    def row_labels(self, names: Iterable[str] | None = None) -> list[str]:
        columns = (
            np.array(level_names(self.levels[name]), object)[self.cells.codes[name]]
            for name in (self.levels if names is None else names)
        )
        return list(map(" ".join, zip(*columns, strict=True))) or ["overall"] * len(self)

    def take(self, places: np.ndarray) -> Self:
        pairs = None
        if self.pairs is not None:
            pairs, sizes = self.pairs[places], np.bincount(self.pairs)
            pairs = pairs if (np.bincount(pairs)[pairs] == sizes[pairs]).all() else None
        rows, cells = self.rows[places], self.cells.take(places)
        return replace(self, rows=rows, cells=cells, pairs=pairs, nulls=self.null_values[places])

    @property
    def null_values(self) -> np.ndarray:
        return np.zeros(len(self)) if self.nulls is None else self.nulls

    def read_nulls(self, null: Any, index: pd.Index | None = None) -> np.ndarray:
        """Each row's null value, from one number, one per row, or one per row of a group."""
        namings = self.row_labels(self.primary), self.row_labels()
        given, nulls = by_labels(null, "null", *namings, index=index), np.zeros(len(self))
        for rows in [np.arange(len(self))] if len(given) in (1, len(self)) else self.groups():
            if len(given) not in (1, len(rows)) or not np.isfinite(given).all():
                raise ArgumentError(f"null must be one number, or {len(rows)}: one for each test.")
            nulls[rows] = given
        return nulls

    def without_unused_levels(self) -> Self:
        levels, codes = {}, {}
        for name, own in self.levels.items():
            used, codes[name] = np.unique(self.cells.codes[name], return_inverse=True)
            levels[name] = take(own, used)
        return replace(self, levels=levels, cells=Combinations(codes, self.cells.weights))

    def transformed(self, values: np.ndarray, slopes: np.ndarray, shared: float = 0) -> Self:
        """New estimates, by the delta method. `shared` is the variance of a common multiplier."""
        basis, rows = self.basis, self.rows * slopes[:, None]
        if isinstance(basis.df, float | int) and not shared:
            rows[:, -1] += values - rows @ basis.coefficients
            return replace(self, rows=rows)
        # As in R, these keep their own degrees of freedom, and hand them on to their contrasts.
        known = basis.estimable(rows)
        covariance = basis.covariance(rows[known]) + shared * np.outer(*[values[known]] * 2)
        basis = Basis.of_estimates(values[known], covariance, basis.contrast_df(self.rows[known]))
        rows = np.full((len(self), len(basis.coefficients)), np.nan)
        rows[known] = np.eye(len(covariance), len(basis.coefficients))
        return replace(self, basis=basis, rows=rows, inherits_df=True)

    def overall(self) -> Self:
        """Label the one mean of everything."""
        cells = Combinations({"1": np.zeros(1, dtype=int)}, self.cells.weights)
        return replace(self, levels={"1": named_levels(["overall"])}, cells=cells)

    def viewed(
        self,
        *,
        by: Any = UNCHANGED,
        infer: Infer = None,
        level: float | None = None,
        adjust: str | None = None,
        cross_adjust: str | None = None,
        type: str | None = None,
        df: float | None = None,
        null: Any = None,
        side: Any = None,
        delta: float | None = None,
    ) -> Self:
        """Change those options of the view that are given."""
        changes: dict[str, Any] = {"level": level, "df": df, "delta": delta}
        if by is not UNCHANGED:
            changes["by"] = tuple(variable_names("by", by, self.levels))
        if infer is not None:
            if np.size(infer) not in (1, 2):
                raise ArgumentError("infer is True or False, or two: for intervals and for tests.")
            changes["intervals"], changes["tests"] = np.resize(infer, 2).astype(bool).tolist()
        if level is not None:
            check_level("level", level)
        if adjust is not None:
            spelling = {one.lower(): one for one in ADJUSTMENTS}.get(adjust.lower(), adjust.lower())
            changes["adjust"] = choose("adjust", spelling, ADJUSTMENTS)
        if cross_adjust is not None:
            changes["cross_adjust"] = choose("cross_adjust", cross_adjust, ("sidak", *P_METHODS))
        if type is not None:
            kinds = {"response": "response", "mu": "mu", "unlink": "mu"}
            changes["type"] = kinds.get(choose("type", type, _TYPES), "link")
        if not (df is None or df > 0) or not (delta is None or 0 <= delta < math.inf):
            raise ArgumentError("df must be above 0, and delta must be 0 or more.")
        if side is not None:
            changes["side"] = _SIDES[choose("side", str(side), _SIDES)]
        given = {name: value for name, value in changes.items() if value is not None}
        result = replace(self, view=replace(self.view, **given))
        return result if null is None else replace(result, nulls=result.read_nulls(null))


def variable_names(argument: str, given: Any, known: Iterable[str]) -> list[str]:
    names = [] if given is None else np.ravel(np.array(given, object)).tolist()
    check_variables(argument, names, list(known))
    return list(dict.fromkeys(names))


def level_names(levels: Value) -> list[str]:
    factor = labelled(levels)
    return [factor.levels[code] for code in factor.codes.tolist()]


def named_levels(names: Iterable[str]) -> Factor:
    """Levels with these names, which may repeat."""
    places: dict[str, int] = {}
    codes = [places.setdefault(name, len(places)) for name in names]
    return Factor(np.array(codes, dtype=int), tuple(places))


def _as_factor(levels: Factor) -> Factor:
    """A plain factor whose levels are those on the grid, in the grid's order."""
    return replace(named_levels(level_names(levels)), numbered=levels.numbered)
