"""The public names of this folder."""

import rlike.models.glm.anova
import rlike.models.glm.extract
import rlike.models.glm.profile
import rlike.models.glm.summary  # noqa: F401
from rlike.models.glm.dose import dose_p
from rlike.models.glm.fit import glm, glm_control
from rlike.models.glm.negative_binomial import glm_nb

__all__ = [
    "dose_p",
    "glm",
    "glm_control",
    "glm_nb",
]
