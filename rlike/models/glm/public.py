"""The public names of this folder."""

import rlike.models.glm.anova
import rlike.models.glm.profile
import rlike.models.glm.simulate
import rlike.models.glm.summary  # noqa: F401
from rlike.models.glm.extract import family, weights
from rlike.models.glm.families import (
    Gamma,
    binomial,
    gaussian,
    inverse_gaussian,
    poisson,
    quasibinomial,
    quasipoisson,
)
from rlike.models.glm.fit import glm, glm_control
from rlike.models.glm.negative_binomial import glm_nb, negative_binomial

__all__ = [
    "Gamma",
    "binomial",
    "family",
    "gaussian",
    "glm",
    "glm_control",
    "glm_nb",
    "inverse_gaussian",
    "negative_binomial",
    "poisson",
    "quasibinomial",
    "quasipoisson",
    "weights",
]
