"""Likelihood ratio tests between fits, in the layout of the R packages MASS and nnet."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from rlike.after.hypotheses.nested import nested_test, response_lines
from rlike.fits.capabilities import Likelihood
from rlike.language.formulas.deparse import deparse
from rlike.results.headed import HeadedFrame

_Fit = TypeVar("_Fit", bound=Likelihood)


def ratio_table(
    title: str,
    fits: Sequence[_Fit],
    columns: Mapping[str, Callable[[_Fit], Any]],
    df_title: str = "   Df",
) -> HeadedFrame:
    """A row for each fit, from the smallest. `columns` says what is shown of each."""
    fits = sorted(fits, key=lambda one: one.rank)
    df = np.diff([one.rank for one in fits], prepend=np.nan)
    ratios = 2 * np.diff([one.log_likelihood for one in fits], prepend=np.nan)
    cells = {
        "Model": [deparse(one.terms.formula.right) for one in fits],
        **{name: [float(read(one)) for one in fits] for name, read in columns.items()},
        "Test": ["", *(f"{place} vs {place + 1}" for place in range(1, len(fits)))],
        df_title: df,
        "LR stat.": ratios,
        "Pr(Chi)": nested_test(ratios, df)[1],
    }
    table = HeadedFrame(cells, range(1, len(fits) + 1))
    table.heading = f"Likelihood ratio tests of {title}", "", *response_lines(fits[0])
    return table
