"""The public names of this folder."""

from rlike.models.glm import anova, extract, profile, summary  # noqa: F401
from rlike.models.glm.dose import dose_p
from rlike.models.glm.fit import glm, glm_control
from rlike.models.glm.negative_binomial import glm_nb

__all__ = [
    "dose_p",
    "glm",
    "glm_control",
    "glm_nb",
]
