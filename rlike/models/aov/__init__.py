"""Analysis of variance."""

from rlike.models.aov.fit import aov
from rlike.models.aov.manova import manova, summary_manova
from rlike.models.aov.model import summary_aov
from rlike.models.aov.tables import model_tables
from rlike.models.aov.tukey import TukeyHSD
from rlike.models.lm.multivariate import Manova

__all__ = ["Manova", "TukeyHSD", "aov", "manova", "model_tables", "summary_aov", "summary_manova"]
