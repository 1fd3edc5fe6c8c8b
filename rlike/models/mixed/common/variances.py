"""The variances and correlations of the random effects, as `VarCorr` gives and prints them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlike.models.mixed.common.random_design import RandomDesign
from rlike.printing import layout
from rlike.printing.numbers import format_numbers, nan_as_undefined, round_number
from rlike.results.base import Fields, Statistic
from rlike.results.tables import Table, Vector, labels
from rlike.settings import settings
from rlike.stats.describe.data_frames import data_frame


class TermVariance(NamedTuple):
    group: str  # Told apart from the same factor's other terms.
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
    terms: Sequence[TermVariance], sigma: float, digits: int, with_variances: bool = False
) -> list[str]:
    groups = [name for one in terms for name in [one.group, *[""] * (len(one.effects) - 1)]]
    deviations = [*(value for one in terms for value in one.deviations.tolist()), sigma]
    columns = {
        "Groups": layout.escape([*groups, "Residual"]),
        "Name": layout.escape([*(name for one in terms for name in one.effects), ""]),
    }
    if with_variances:
        columns["Variance"] = format_numbers([value**2 for value in deviations], digits)
    columns["Std.Dev."] = format_numbers(deviations, digits)
    names, cells = list(columns), list(columns.values())
    if (widest := max(len(one.effects) for one in terms)) > 1:
        rows = [*(row for one in terms for row in _correlation_cells(one, digits)), []]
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

    @classmethod
    def of(cls, terms: list[TermVariance], sigma: float) -> "Variances":
        result = cls()
        for term in terms:
            names = term.effects
            result[term.group] = table = Table(term.covariance, labels(names), labels(names))
            correlation = Table(term.correlation, labels(names), labels(names), copy=False)
            deviations = Vector(term.deviations, labels(names), copy=False)
            for name, value in {"stddev": deviations, "correlation": correlation}.items():
                object.__setattr__(table.with_attribute(name, value), name, value)
        result._terms, result.sc = terms, Statistic(sigma)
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
        rows.append(("Residual", None, None, self.sc**2, float(self.sc)))
        columns = map(list, zip(*rows, strict=True))
        return data_frame(dict(zip(("grp", "var1", "var2", "vcov", "sdcor"), columns, strict=True)))

    def _lines(self) -> list[str]:
        return variance_lines(self._terms, self.sc, settings.fewer_digits(2))
