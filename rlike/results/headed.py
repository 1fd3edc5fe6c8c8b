"""A table of tests that has columns of text too."""

from rlike.printing import layout
from rlike.results.cells import format_column, row_names
from rlike.results.tables import AnovaTable


class HeadedFrame(AnovaTable):
    """It prints under its heading as a data frame does, but with blanks for NA."""

    def _lines(self) -> list[str]:
        columns = [
            ["" if gap else cell for cell, gap in zip(format_column(one), one.isna(), strict=True)]
            for _, one in self.items()
        ]
        rows, names = row_names(self.index), row_names(self.columns)
        return [*self.heading, *layout.matrix(rows, names, columns)]
