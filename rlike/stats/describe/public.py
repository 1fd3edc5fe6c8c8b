"""The public names of this folder."""

from rlike.stats.describe.binding import cbind
from rlike.stats.describe.by_group import aggregate, tapply
from rlike.stats.describe.choices import ifelse
from rlike.stats.describe.columns import complete_cases, cov2cor, scale
from rlike.stats.describe.combinations import choose
from rlike.stats.describe.correlation import cor, cov, cov_wt, sd, var
from rlike.stats.describe.counts import table, xtabs
from rlike.stats.describe.data_frames import (
    as_data_frame,
    data_frame,
    head,
    na_exclude,
    na_fail,
    na_omit,
    tail,
)
from rlike.stats.describe.empirical import ecdf
from rlike.stats.describe.factors import (
    as_factor,
    contr_helmert,
    contr_poly,
    contr_SAS,
    contr_sum,
    contr_treatment,
    contrasts,
    cut,
    factor,
    interaction,
    levels,
    ordered,
    relevel,
)
from rlike.stats.describe.flat_tables import ftable
from rlike.stats.describe.formula_parts import reformulate, terms
from rlike.stats.describe.margins import addmargins, prop_table, proportions
from rlike.stats.describe.sequences import expand_grid, seq
from rlike.stats.describe.single_numbers import IQR, mad, mean, median, weighted_mean
from rlike.stats.describe.structure import str_
from rlike.stats.describe.summaries import fivenum, quantile

__all__ = [
    "IQR",
    "addmargins",
    "aggregate",
    "as_data_frame",
    "as_factor",
    "cbind",
    "choose",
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
    "ecdf",
    "expand_grid",
    "factor",
    "fivenum",
    "ftable",
    "head",
    "ifelse",
    "interaction",
    "levels",
    "mad",
    "mean",
    "median",
    "na_exclude",
    "na_fail",
    "na_omit",
    "ordered",
    "prop_table",
    "proportions",
    "quantile",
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
