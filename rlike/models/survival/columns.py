"""The columns of X for `coxph` and `survreg`: centred, and with the aliased ones found."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.engine.least_squares.solve import solve
from rlike.engine.least_squares.triangle import triangle
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, DataError, listing, warn
from rlike.models.survival.risk.groups import Groups
from rlike.numerics.totals import totals
from rlike.printing import layout
from rlike.settings import settings
from rlike.stats.describe.inputs import vector

# R's `toler.chol` applies to sums of squares. This is its square root, which applies to norms.
_TOLERANCE = float(np.finfo(float).eps) ** 0.375


def columns_of(matrix: DesignMatrix, design: Design) -> np.ndarray:
    """A new array, in which `x[j]` is a column. The intercept is left out."""
    return matrix.with_design(design).whole().T[design.intercept :]


class Means(NamedTuple):
    """Weighted sums by stratum. The sums of separate partitions add up."""

    weights: np.ndarray
    sums: np.ndarray  # [column, stratum], with the offset last.
    not_dummies: np.ndarray  # Positive for a column that has values other than -1, 0 and 1.

    @classmethod
    def on_rows(
        cls, source: RowSource, design: Design, strata: Groups, weighted: bool = True
    ) -> Self:
        return source.reduce(partial(cls._in, design, strata, weighted), cls._merge)

    @classmethod
    def _in(cls, design: Design, strata: Groups, weighted: bool, matrix: DesignMatrix) -> Self:
        frame, x = matrix.frame, columns_of(matrix, design)
        weights = np.ones(len(frame)) if frame.weights is None or not weighted else frame.weights
        offset = np.zeros(len(frame)) if (given := frame.offset) is None else given
        if len(strata) == 1:
            sums = np.concatenate([[weights.sum()], x @ weights, [offset @ weights]])[:, None]
        else:
            codes, columns = strata.of_rows(frame), (1, *x, offset)
            sums = totals(codes, len(strata), (weights * one for one in columns))
        # The first 50 rows usually show that a column is no dummy.
        others = (x[:, :50] != np.sign(x[:, :50])).any(axis=1)
        for place in (~others).nonzero()[0] if len(frame) > 50 else ():
            others[place] = (x[place] != np.sign(x[place])).any()
        return cls(sums[0], sums[1:], others + 0)

    @classmethod
    def _merge(cls, parts: list[Self]) -> Self:
        return cls(*(np.sum(one, axis=0) for one in zip(*parts, strict=True)))

    @property
    def by_stratum(self) -> np.ndarray:
        return np.asarray(self.sums / self.weights)

    @property
    def overall(self) -> np.ndarray:
        return np.asarray(self.sums.sum(axis=1) / self.weights.sum())


def aliasing_of(products: np.ndarray, norms: np.ndarray, means: np.ndarray | None) -> Aliasing:
    """The aliasing of some columns, from their cross-products.

    If the columns are centred, give their `means`, and an intercept is put first.
    """
    norms = np.where(norms > 0, norms, 1)
    values, axes = np.linalg.eigh(products / np.outer(norms, norms))
    root = np.sqrt(values.clip(0))[:, None] * axes.T * norms
    if means is not None:
        root, rest, norms = np.ones((len(root) + 1,) * 2), root, np.append(1, norms)
        root[0, 1:], root[1:, 0], root[1:, 1:] = means, 0, rest
    return solve(triangle(root), len(root), _TOLERANCE, norms)


def convergence_note(names: list[str], infinite: np.ndarray, converged: bool, limit: str) -> str:
    """What is wrong with a fit, for its warning and its printout. Empty if nothing is."""
    if infinite.any():
        found = [name for name, one in zip(names, infinite, strict=True) if one]
        subject = "estimate of {} is" if len(found) == 1 else "estimates of {} are"
        return (
            f"The {subject.format(listing(found, 6))} infinite, as when a group has no events. The "
            "values, errors and Wald tests shown there mean nothing; likelihood ratio tests hold."
        )
    return (
        ""
        if converged
        else f"The fit did not converge, so an estimate may be infinite. Raise {limit}."
    )


def warn_of(note: str) -> None:
    if note:
        warn(note)


def note_lines(note: str) -> list[str]:
    return ["", *layout.paragraph(f"Note: {note}", settings.width)] if note else []


def check_weights(source: RowSource) -> None:
    if source.census.lightest == 0:
        raise DataError(
            f"{source.census.rows - source.census.observations:,} weights are zero, but they must "
            'be above zero. Leave those rows out, as with subset="w > 0".'
        )


def starting_values(init: Any, names: list[str]) -> np.ndarray:
    """`init` by its labels if it has any, and otherwise in order."""
    if init is None:
        return np.zeros(len(names))
    if isinstance(init, Mapping) or (isinstance(init, pd.Series) and init.index.dtype.kind != "i"):
        if sorted(map(str, init.keys())) != sorted(names):
            raise ArgumentError(f"init has {listing(init.keys())}, but needs {listing(names)}.")
        init = [init[name] for name in names]
    values = np.array(vector(init, "init"), dtype=float)
    if len(values) != len(names) or np.isinf(values).any():
        raise ArgumentError(f"init needs one finite number for each of {listing(names)}.")
    return np.nan_to_num(values)  # An earlier fit has NA for an aliased coefficient.
