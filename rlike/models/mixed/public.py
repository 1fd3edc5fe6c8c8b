"""The public names of this folder."""

import rlike.models.mixed.predict
import rlike.models.mixed.profile
import rlike.models.mixed.simulate
import rlike.models.mixed.summary
import rlike.models.mixed.term_tests
import rlike.models.mixed.tidy  # noqa: F401
from rlike.models.mixed.comparisons import ranova
from rlike.models.mixed.effects import ranef
from rlike.models.mixed.fit import glmer, lmer
from rlike.models.mixed.model import REMLcrit, VarCorr, fixef, isSingular, ngrps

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
