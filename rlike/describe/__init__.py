"""Making and describing data, before any model."""

from rlike.describe import summaries as summaries  # For its methods.
from rlike.describe.by_group import aggregate, tapply
from rlike.describe.columns import complete_cases, cov2cor, scale
from rlike.describe.correlation import cor, cov, cov_wt, sd, var
from rlike.describe.counts import table, xtabs
from rlike.describe.factors import (
    as_factor,
    contr_helmert,
    contr_poly,
    contr_SAS,
    contr_sum,
    contr_treatment,
    contrasts,
    cut,
    factor,
    levels,
    ordered,
    relevel,
)
from rlike.describe.formula_parts import reformulate, terms
from rlike.describe.frames import (
    as_data_frame,
    data_frame,
    head,
    na_exclude,
    na_fail,
    na_omit,
    tail,
)
from rlike.describe.grids import expand_grid, seq
from rlike.describe.margins import addmargins, prop_table
from rlike.describe.quantile import quantile
from rlike.describe.reading import read_csv, read_csv2, read_delim, read_table
from rlike.describe.single_numbers import IQR, mad, mean, median, weighted_mean
from rlike.describe.structure import str_

__all__ = [
    "IQR",
    "addmargins",
    "aggregate",
    "as_data_frame",
    "as_factor",
    "complete_cases",
    "contr_SAS",
    "contr_helmert",
    "contr_poly",
    "contr_sum",
    "contr_treatment",
    "contrasts",
    "cor",
    "cov",
    "cov2cor",
    "cov_wt",
    "cut",
    "data_frame",
    "expand_grid",
    "factor",
    "head",
    "levels",
    "mad",
    "mean",
    "median",
    "na_exclude",
    "na_fail",
    "na_omit",
    "ordered",
    "prop_table",
    "quantile",
    "read_csv",
    "read_csv2",
    "read_delim",
    "read_table",
    "reformulate",
    "relevel",
    "scale",
    "sd",
    "seq",
    "str_",
    "table",
    "tail",
    "tapply",
    "terms",
    "var",
    "weighted_mean",
    "xtabs",
]
