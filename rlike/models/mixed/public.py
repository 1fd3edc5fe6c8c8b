"""The public names of this folder."""

from rlike.models.mixed.common.comparisons import ranova
from rlike.models.mixed.common.effects import ranef
from rlike.models.mixed.linear.fit import glmer, lmer
from rlike.models.mixed.linear.model import REMLcrit, VarCorr, fixef, isSingular, ngrps

__all__ = [
    "REMLcrit",
    "VarCorr",
    "fixef",
    "glmer",
    "isSingular",
    "lmer",
    "ngrps",
    "ranef",
    "ranova",
]
