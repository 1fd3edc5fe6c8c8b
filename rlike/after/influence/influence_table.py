"""All the measures of influence in one table, with the rows that pass their cut-offs."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy

from rlike.after.influence.influence import Influence, or_nan
from rlike.dispatch import method
from rlike.fits.by_row import on_labels
from rlike.fits.capabilities import WorkingFit
from rlike.fits.specification import ModelCall
from rlike.generics import summary
from rlike.printing import layout
from rlike.printing.abbreviate import abbreviate
from rlike.printing.numbers import format_numbers, round_decimals
from rlike.results.bare import as_printed
from rlike.results.base import Record
from rlike.results.cells import row_names
from rlike.results.tables import PrintedFrame, Table
from rlike.settings import printing_digits, settings


@dataclass(frozen=True, repr=False, eq=False)
class InfluenceMeasures(Record):
    """The measures in `infmat`, and in `is_inf` whether each passes its usual cut-off."""

    infmat: Table
    is_inf: Table
    call: ModelCall

    def _lines(self) -> list[str]:
        first, *rest = self.call._lines()
        table = PrintedFrame(as_printed(self.infmat))
        table["inf"] = np.where(np.asarray(self.is_inf).any(axis=1), "*", " ")
        table.columns = [name if name == "inf" else _syntactic(name) for name in table.columns]
        with printing_digits(settings.fewer_digits(4)):
            return [
                "Influence measures of",
                " ".join(["\t", first, *rest, ":"]),
                "",
                *table._lines(),
            ]


def _syntactic(name: str) -> str:
    return "".join(char if char.isalnum() or char == "_" else "." for char in name)


def influence_measures(model: WorkingFit) -> InfluenceMeasures:
    """dfbetas, dffits, covratio, Cook's distance and leverage in one table, with * on extremes.

    >>> flagged = influence_measures(lm("dist ~ speed", data=cars)).is_inf.any(axis=1)
    >>> flagged.index[flagged].tolist()
    [1, 2, 23, 49, 50]
    """
    rows = Influence(model, "influence_measures")
    rank, df = model.rank, or_nan(model.df_residual)
    measures = rows.changes(scaled=True, spare=4)
    measures[rank:] = rows.dffits, rows.covratio, rows.cooks, rows.hat
    values, labels = rows.by_row(measures.T, np.array([0] * rank + [np.nan, 1, np.nan, 0]))
    highs = [3 * np.sqrt(rank / df), 1 + 3 * rank / df, scipy.special.fdtri(rank, df, 0.5)]
    highs = [1] * rank + highs + [3 * rank / (rank + df)]
    lows = [-1] * rank + [-highs[rank], 1 - 3 * rank / df, -1, -1]
    short = abbreviate([name.replace("(Intercept)", "1_") for name in model.kept_names()])
    names = [*(f"dfb.{name}" for name in short), "dffit", "cov.r", "cook.d", "hat"]
    infmat = on_labels(rows.frame, values, labels, names)
    is_inf = on_labels(rows.frame, (values > highs) | (values < lows), labels, names)
    return InfluenceMeasures(infmat, is_inf, model.call)


class InfluentialRows(Table):
    """The summary of `influence_measures`: the rows that pass a cut-off, marked with `_*`."""

    _metadata: ClassVar[list[str]] = ["call", "marks", "decimals"]
    call: ModelCall
    marks: np.ndarray
    decimals: int

    @property
    def _constructor(self) -> type[Table]:
        return Table

    def _lines(self) -> list[str]:
        if self.shape != self.marks.shape:
            return super()._lines()
        call = " ".join(["\t", *self.call._lines(), ":"])
        heading = ["Potentially influential observations of", call]
        if self.empty:
            return [*heading, "NONE", "numeric(0)"]
        rows, width = self._shown()[0], self.shape[1]
        values = round_decimals(self.to_numpy(), self.decimals).ravel()
        cells = np.array(format_numbers(values, first=rows * width), dtype=object).reshape(
            -1, width
        )
        cells[self.marks[:rows]] += "_*"
        names = row_names(self.index[:rows]), row_names(self.columns)
        lines = layout.matrix(*names, cells.T.tolist(), right=False)
        omitted = [layout.omitted(layout.count(len(self) - rows, "row"))] * (rows < len(self))
        return [*heading, "", *lines, *omitted]


@method(summary, InfluenceMeasures)
def _influential_rows(measures: InfluenceMeasures, digits: int | None = None) -> InfluentialRows:
    marks, table = np.asarray(measures.is_inf), as_printed(measures.infmat)
    rows = np.flatnonzero(marks.any(axis=1))
    result = InfluentialRows(table.to_numpy()[rows], table.index[rows], table.columns, copy=False)
    result.call, result.marks = measures.call, marks[rows]
    result.decimals = max(2, settings.digits - 5) if digits is None else digits
    return result
