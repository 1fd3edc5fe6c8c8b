"""Making and describing data, before any model."""

from rlike.describe import summaries as summaries  # For its methods.
from rlike.describe.correlation import cor, cov, cov_wt, sd, var
from rlike.describe.counts import table, xtabs
from rlike.describe.factors import (
    as_factor,
    contr_helmert,
    contr_poly,
    contr_SAS,
    contr_sum,
    contr_treatment,
    factor,
    levels,
    ordered,
    relevel,
)
from rlike.describe.frames import (
    as_data_frame,
    data_frame,
    head,
    na_exclude,
    na_fail,
    na_omit,
    tail,
)
from rlike.describe.margins import addmargins, prop_table
from rlike.describe.quantile import quantile

__all__ = [
    "addmargins",
    "as_data_frame",
    "as_factor",
    "contr_SAS",
    "contr_helmert",
    "contr_poly",
    "contr_sum",
    "contr_treatment",
    "cor",
    "cov",
    "cov_wt",
    "data_frame",
    "factor",
    "head",
    "levels",
    "na_exclude",
    "na_fail",
    "na_omit",
    "ordered",
    "prop_table",
    "quantile",
    "relevel",
    "sd",
    "table",
    "tail",
    "var",
    "xtabs",
]
