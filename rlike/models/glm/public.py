"""The public names of this folder."""

import rlike.models.glm.anova
import rlike.models.glm.profile
import rlike.models.glm.simulate
import rlike.models.glm.summary  # noqa: F401
from rlike.models.glm.extract import family, weights
from rlike.models.glm.fit import glm, glm_control
from rlike.models.glm.negative_binomial import glm_nb, negative_binomial

__all__ = [
    "family",
    "glm",
    "glm_control",
    "glm_nb",
    "negative_binomial",
    "weights",
]
