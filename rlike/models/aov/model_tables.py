"""`model_tables`: the means or effects of each term, at each of its levels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rlike.errors import ArgumentError, choose, inapplicable, listing, warn
from rlike.models.aov.cell_means import cell_means, factor_terms
from rlike.models.aov.combined import SingleStrata
from rlike.models.aov.model import as_stratum
from rlike.models.lm.model import LinearModel
from rlike.printing import layout
from rlike.printing.numbers import format_numbers, zap_small
from rlike.results.arrays import Array, dimension, text_lines
from rlike.results.base import Fields, Record, Statistic
from rlike.results.tables import Vector

_DIGITS = 4  # R prints these tables with 4 digits, whatever the `digits` option says.
_GRAND_MEAN = "Grand mean"


class _TermTable(NamedTuple):
    array: Array
    counts: np.ndarray

    def lines(self, with_counts: bool) -> list[str]:
        values, levels, names = self.array
        if with_counts:
            if values.ndim == 1:
                pairs = zip(values.tolist(), self.counts.tolist(), strict=True)
                columns = [format_numbers(pair, _DIGITS) for pair in pairs]
                return layout.matrix(["", "rep"], levels[0], columns)
            values = np.stack([values, self.counts], axis=1).reshape(-1, *values.shape[1:])
            levels = [[label for level in levels[0] for label in (level, "rep")], *levels[1:]]
        cells = np.array(format_numbers(zap_small(values.ravel().tolist(), _DIGITS)), dtype=object)
        cells[np.isnan(values.ravel())] = ""
        return text_lines(Array(cells.reshape(values.shape), levels, names), right=False)


def _replicates(tables: dict[str, _TermTable]) -> list[int]:
    """The number of rows in a cell of each term, or [] if any term has unequal cells."""
    counts = [table.counts for table in tables.values()]
    return [] if any(map(np.ptp, counts)) else [int(one.flat[0]) for one in counts]


@dataclass(frozen=True, repr=False, eq=False)
class ModelTables(Record):
    """The result of `model_tables`. `n` has the replicates, and `se` the standard errors."""

    type: str
    _grand_mean: float | None
    _terms: dict[str, _TermTable]
    se: Vector | None

    @property
    def tables(self) -> Fields:
        first = {} if self._grand_mean is None else {_GRAND_MEAN: Statistic(self._grand_mean)}
        return Fields(first | {term: one.array.as_table() for term, one in self._terms.items()})

    @property
    def n(self) -> Vector | Fields:
        if counts := _replicates(self._terms):
            return Vector(counts, list(self._terms))
        return Fields(
            (term, one.array._replace(values=one.counts).as_table())
            for term, one in self._terms.items()
        )

    def _lines(self) -> list[str]:
        lines, counts = [f"Tables of {self.type}"], _replicates(self._terms)
        if self._grand_mean is not None:
            lines += [_GRAND_MEAN, *layout.named_vector([""], format_numbers([self._grand_mean]))]
        for term, table in self._terms.items():
            lines += ["", f" {term} ", *table.lines(with_counts=not counts)]
        if self.se is None:
            return lines
        what = "of effects" if self.type == "effects" else "for differences of means"
        cells = format_numbers(self.se.to_numpy(), _DIGITS)
        columns = zip(cells, layout.pad([*map(str, counts)]), strict=True)
        errors = layout.matrix(["", "replic."], list(self._terms), columns)
        return [*lines, "", f"Standard errors {what}", *errors]


def model_tables(
    x: Any, type: str = "effects", se: bool = False, cterms: str | Sequence[str] | None = None
) -> ModelTables:
    """The "effects" or "means" of the terms of an `aov` fit that are made of factors.

    Each term is adjusted for those before it. `cterms` chooses the terms. `se` adds the standard
    errors of the effects, or of differences between means, if all cells have as many rows.

    >>> model_tables(aov("weight ~ group", data=PlantGrowth), "means").tables["group"]
    group
     ctrl  trt1  trt2
    5.032 4.661 5.526
    """
    if not isinstance(x, LinearModel | SingleStrata):
        raise inapplicable("model_tables", x)
    kind, matrix = choose("type", type, ("effects", "means")), x.source.in_memory("model_tables()")
    solution = x.solution if isinstance(x, LinearModel) else x.ordinary
    variances = _error_variances(x)
    terms = factor_terms(x.design, variances, cterms, "model_tables")
    tables = {}
    for label, term in terms.items():
        levels = [dimension(x.design.factors[factor]) for factor in term]
        means, _, counts = cell_means(solution, matrix, term, with_margins=kind == "means")
        means, counts = (one.reshape(list(map(len, levels)), order="F") for one in (means, counts))
        tables[label] = _TermTable(Array(means, levels, term), counts)
    mean = None
    if kind == "means" and x.design.intercept:
        mean = float(np.average(matrix.targets[0], weights=matrix.frame.weights))
    errors = _standard_errors(x, kind, tables, variances) if se else None
    return ModelTables(kind, mean, tables, errors)


def _error_variances(fit: LinearModel | SingleStrata) -> dict[str, float]:
    """For each term that has any effect, the residual variance of its stratum."""
    strata = [as_stratum(fit)] if isinstance(fit, LinearModel) else fit.error_strata.values()
    found = [(label, float(one.dispersions[0])) for one in strata for label in one.term_sums()]
    if divided := [label for label, times in Counter(n for n, _ in found).items() if times > 1]:
        raise ArgumentError(
            f"model_tables() needs each term to lie in one stratum, but {listing(divided)} is in "
            "several, so the design is unbalanced. Use emmeans(), or lmer()."
        )
    return dict(found)


def _standard_errors(
    fit: Any, kind: str, tables: dict[str, _TermTable], variances: dict[str, float]
) -> Vector | None:
    counts = _replicates(tables)
    if not counts or fit.is_weighted or (kind == "means" and isinstance(fit, SingleStrata)):
        warn(
            "There are no standard errors, since they differ between comparisons when a design is "
            "unbalanced or weighted, or has strata. emmeans() gives each of them."
        )
        return None
    scaled = np.array([variances[label] for label in tables]) / counts
    return Vector(np.sqrt(scaled * (2 if kind == "means" else 1)), list(tables))
