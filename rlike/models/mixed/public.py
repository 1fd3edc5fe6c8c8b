"""The public names of this folder."""

from rlike.models.mixed.common import intervals, predict, simulate, tidy  # noqa: F401
from rlike.models.mixed.common.control import glmerControl, lmerControl
from rlike.models.mixed.common.effects import ranef
from rlike.models.mixed.common.model import VarCorr, fixef, isSingular, ngrps
from rlike.models.mixed.common.parts import getME, rePCA
from rlike.models.mixed.common.refit import refit
from rlike.models.mixed.generalised import profile as generalised_profile  # noqa: F401
from rlike.models.mixed.generalised import tables  # noqa: F401
from rlike.models.mixed.generalised.fit import glmer, glmer_nb
from rlike.models.mixed.linear import means, profile, summary, term_tests  # noqa: F401
from rlike.models.mixed.linear.fit import lmer
from rlike.models.mixed.linear.model import REMLcrit
from rlike.models.mixed.linear.ranova import ranova

__all__ = [
    "REMLcrit",
    "VarCorr",
    "fixef",
    "getME",
    "glmer",
    "glmerControl",
    "glmer_nb",
    "isSingular",
    "lmer",
    "lmerControl",
    "ngrps",
    "ranef",
    "ranova",
    "rePCA",
    "refit",
]
