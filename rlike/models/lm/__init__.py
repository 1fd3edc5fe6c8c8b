"""Linear models."""

from rlike.models.lm import multivariate as multivariate  # For its methods.
from rlike.models.lm.fit import lm
from rlike.models.lm.several import summary_lm

__all__ = ["lm", "summary_lm"]
