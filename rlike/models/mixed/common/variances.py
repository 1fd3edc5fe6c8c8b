"""The variances and correlations of the random effects, as `VarCorr` gives and prints them."""

import copy
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlike.engine.least_squares.triangle import triangle
from rlike.errors import choose
from rlike.models.mixed.common.random_design import RandomDesign
from rlike.printing import layout
from rlike.printing.numbers import format_numbers, nan_as_undefined, round_number
from rlike.results.base import Fields, Statistic
from rlike.results.tables import Table, Vector, labels
from rlike.settings import settings
from rlike.stats.describe.data_frames import data_frame


class TermVariance(NamedTuple):
    group: str  # The factor's name, with a suffix to tell apart several terms of one factor.
    effects: list[str]
    covariance: np.ndarray

    @property
    def deviations(self) -> np.ndarray:
        return np.asarray(np.sqrt(self.covariance.diagonal()))

    @property
    def correlation(self) -> np.ndarray:
        with np.errstate(all="ignore"):
            ratios = self.covariance / self.deviations / self.deviations[:, None]
        np.fill_diagonal(ratios, 1)
        return nan_as_undefined(ratios.clip(-1, 1))


def triangular_root(root: np.ndarray) -> np.ndarray:
    """The lower triangular root of the same covariance, with no negative entry on its diagonal."""
    upper = triangle(root.T)
    return np.asarray(upper.T * np.copysign(1, upper.diagonal()) + 0.0)


def term_variances(random: RandomDesign, roots: Sequence[np.ndarray]) -> list[TermVariance]:
    names = [factor.groups.name for factor, _ in random.terms]
    if len(set(names)) < len(names):
        seen = Counter[str]()
        for place, name in enumerate(re.sub(r"[^\w.]", ".", name) for name in list(names)):
            names[place] = f"{name}.{seen[name]}" if seen[name] else name
            seen[name] += 1
    return [
        TermVariance(name, term.design.names, root @ root.T)
        for name, (_, term), root in zip(names, random.terms, roots, strict=True)
    ]


def variance_lines(
    terms: Sequence[TermVariance], residual: float | None, digits: int, shown: Collection[str]
) -> list[str]:
    """`shown` has "Variance", "Std.Dev." or both."""
    groups = [name for one in terms for name in [one.group, *[""] * (len(one.effects) - 1)]]
    effects = [name for one in terms for name in one.effects]
    deviations = [value for one in terms for value in one.deviations.tolist()]
    rows = [row for one in terms for row in _correlation_cells(one, digits)]
    if residual is not None:
        groups, effects = [*groups, "Residual"], [*effects, ""]
        deviations, rows = [*deviations, residual], [*rows, []]
    columns = {"Groups": layout.escape(groups), "Name": layout.escape(effects)}
    if "Variance" in shown:
        columns["Variance"] = format_numbers([value**2 for value in deviations], digits)
    if "Std.Dev." in shown:
        columns["Std.Dev."] = format_numbers(deviations, digits)
    names, cells = list(columns), list(columns.values())
    if (widest := max(len(one.effects) for one in terms)) > 1:
        cells += [[row[n] if n < len(row) else "" for row in rows] for n in range(widest)]
        names += ["Corr", *[""] * (widest - 1)]
    return layout.matrix([""] * len(deviations), names, cells, right=False)


def _correlation_cells(term: TermVariance, digits: int) -> list[list[str]]:
    size, decimals = len(term.effects), max(2, digits - 2)
    if size == 1:
        return [[]]
    values = [round_number(value, decimals) for value in term.correlation.ravel().tolist()]
    cells = format_numbers(values, min_decimals=decimals)
    return [cells[row * size : row * size + row] for row in range(size)]


class Variances(Fields):
    """Each term's covariance, which has the attributes `stddev` and `correlation`."""

    sc: Statistic
    _terms: list[TermVariance]
    _residual: float | None  # Sigma, if it has a row in the table.
    _shown: tuple[str, ...] = ("Std.Dev.",)

    @classmethod
    def of(cls, terms: list[TermVariance], sigma: float, residual: float | None) -> "Variances":
        result = cls()
        for term in terms:
            names = term.effects
            result[term.group] = table = Table(term.covariance, labels(names), labels(names))
            correlation = Table(term.correlation, labels(names), labels(names), copy=False)
            deviations = Vector(term.deviations, labels(names), copy=False)
            for name, value in {"stddev": deviations, "correlation": correlation}.items():
                object.__setattr__(table.with_attribute(name, value), name, value)
        result._terms, result.sc, result._residual = terms, Statistic(sigma), residual
        return result

    def to_frame(self) -> pd.DataFrame:
        """One row for each variance and each covariance."""
        rows: list[tuple[Any, ...]] = []
        for term in self._terms:
            group, names, covariance = term
            for name, deviation in zip(names, term.deviations, strict=True):
                rows.append((group, name, None, deviation**2, deviation))
            for a, b in combinations(range(len(names)), 2):
                rows.append((group, names[a], names[b], covariance[a, b], term.correlation[a, b]))
        if self._residual is not None:
            rows.append(("Residual", None, None, self._residual**2, self._residual))
        columns = map(list, zip(*rows, strict=True))
        return data_frame(dict(zip(("grp", "var1", "var2", "vcov", "sdcor"), columns, strict=True)))

    def _with_comp(self, comp: str | Sequence[str]) -> "Variances":
        """For `print_`: a copy that shows the columns named in `comp`."""
        result, asked = copy.copy(self), [comp] if isinstance(comp, str) else comp or [""]
        result._shown = tuple(choose("comp", one, ("Variance", "Std.Dev.")) for one in asked)
        return result

    def _lines(self) -> list[str]:
        return variance_lines(self._terms, self._residual, settings.fewer_digits(2), self._shown)
