"""Simultaneous intervals for differences between means."""

from typing import Any

from rlike.printing.numbers import format_number, round_decimals
from rlike.results.base import Fields
from rlike.settings import settings


class TukeyIntervals(Fields):
    """One table for each term, under its label."""

    call: Any
    conf_level: float
    ordered: bool

    def _lines(self) -> list[str]:
        shown = Fields(
            (label, table.assign(**{"p adj": round_decimals(table["p adj"], settings.digits)}))
            for label, table in self.items()
        )
        return [
            "  Tukey multiple comparisons of means",
            f"    {format_number(100 * self.conf_level, 2)}% family-wise confidence level",
            *(["    factor levels have been ordered"] if self.ordered else []),
            "",
            f"Fit: {self.call.one_line()}",
            "",
            *shown._lines(),
        ]
