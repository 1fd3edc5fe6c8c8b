"""Analysis of variance."""

from rlike.models.aov.fit import aov
from rlike.models.aov.manova import manova
from rlike.models.aov.model import summary_aov
from rlike.models.aov.tables import model_tables
from rlike.models.aov.tukey import TukeyHSD

__all__ = ["TukeyHSD", "aov", "manova", "model_tables", "summary_aov"]
