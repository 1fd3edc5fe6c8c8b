"""The generics that take fits, tests and data alike. Each kind of object brings its methods."""

from typing import Any

import pandas as pd

from rlike.dispatch import generic


@generic
def summary(
    object: Any, *, correlation: bool | None = None, maxsum: int | None = None, **options: Any
) -> Any:
    """Summarise a fit, a data frame or a column.

    For a fit, `correlation=True` also prints the correlation of the coefficients. For data,
    `maxsum` is the most levels of a factor to list. Further `options` are R's: `dispersion` for
    `glm`, `ddf` for `lmer`, `split` for `aov`, `test` for `manova` and `glht`, and `infer`,
    `level`, `adjust`, `by` and `type` for marginal means.

    >>> summary(lm("dist ~ speed", data=cars)).r_squared
    [1] 0.6510794
    >>> summary(cars["speed"])
       Min. 1st Qu.  Median    Mean 3rd Qu.    Max.
        4.0    12.0    15.0    15.4    19.0    25.0
    """


@generic
def tidy(
    x: Any,
    conf_int: bool = False,
    conf_level: float = 0.95,
    exponentiate: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """One row for each coefficient, term or comparison, or one row for a test.

    >>> tidy(lm("dist ~ speed", data=cars)).columns.tolist()
    ['term', 'estimate', 'std.error', 'statistic', 'p.value']
    """


@generic
def glance(x: Any) -> pd.DataFrame:
    """One row that describes a whole fit, a comparison of fits, or a test.

    >>> glance(lm("dist ~ speed", data=cars))["nobs"].item()
    50
    """
