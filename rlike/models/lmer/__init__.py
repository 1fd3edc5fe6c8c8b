"""Linear mixed models, fitted in four stages: random_design, objective, optimise and model."""

from rlike.models.lmer import predict, profile, simulate, tidy  # noqa: F401  # For their methods.
from rlike.models.lmer.comparisons import ranova
from rlike.models.lmer.effects import ranef
from rlike.models.lmer.fit import glmer, lmer
from rlike.models.lmer.model import REMLcrit, VarCorr, fixef, isSingular, ngrps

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
