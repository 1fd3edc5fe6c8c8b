"""Analysis of variance."""

from rlike.models.aov.fit import aov
from rlike.models.aov.tukey import TukeyHSD

__all__ = ["TukeyHSD", "aov"]
