"""The public names of this folder."""

import rlike.models.aov.strata
import rlike.models.aov.stratum  # noqa: F401
from rlike.models.aov.fit import aov
from rlike.models.aov.manova import manova, summary_manova
from rlike.models.aov.model import summary_aov
from rlike.models.aov.model_tables import model_tables
from rlike.models.aov.tukey import TukeyHSD

__all__ = ["TukeyHSD", "aov", "manova", "model_tables", "summary_aov", "summary_manova"]
