"""The public names of this folder."""

import rlike.models.mixed.common.predict
import rlike.models.mixed.common.simulate
import rlike.models.mixed.common.summary
import rlike.models.mixed.common.tidy  # noqa: F401
import rlike.models.mixed.linear.profile
import rlike.models.mixed.linear.term_tests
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
