"""The public names of this folder."""

from rlike.after.influence.influence import (
    cooks_distance,
    covratio,
    dfbeta,
    dfbetas,
    dffits,
    hatvalues,
    influence,
    lm_influence,
    rstandard,
    rstudent,
)
from rlike.after.influence.influence_table import influence_measures

__all__ = [
    "cooks_distance",
    "covratio",
    "dfbeta",
    "dfbetas",
    "dffits",
    "hatvalues",
    "influence",
    "influence_measures",
    "lm_influence",
    "rstandard",
    "rstudent",
]
