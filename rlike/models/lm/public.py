"""The public names of this folder."""

import rlike.models.lm.anova
import rlike.models.lm.model
import rlike.models.lm.summary  # noqa: F401
from rlike.models.lm.fit import lm
from rlike.models.lm.repeated import Manova
from rlike.models.lm.several import summary_lm
from rlike.models.lm.sphericity import mauchly_test

__all__ = ["Manova", "lm", "mauchly_test", "summary_lm"]
