"""The public names of this folder."""

import rlike.models.lm.anova
import rlike.models.lm.model
import rlike.models.lm.summary  # noqa: F401
from rlike.models.lm.fit import lm
from rlike.models.lm.multivariate import Manova
from rlike.models.lm.several import summary_lm

__all__ = ["Manova", "lm", "summary_lm"]
