"""The summary of `influence_measures`: only the rows that pass a cut-off."""

from typing import ClassVar

import numpy as np

from rlike.after.influence.influence_table import InfluenceMeasures
from rlike.dispatch import method
from rlike.fits.specification import ModelCall
from rlike.generics import summary
from rlike.printing import layout
from rlike.printing.numbers import format_numbers, round_decimals
from rlike.results.bare import as_printed
from rlike.results.cells import row_names
from rlike.results.tables import Table
from rlike.settings import settings


class InfluentialRows(Table):
    """It prints with `_*` beside each measure that passes its cut-off."""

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
