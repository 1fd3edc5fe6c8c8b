"""Generalised linear models."""

from rlike.models.glm import simulation as simulation  # For its method.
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
from rlike.models.glm.negative_binomial import glm_nb
from rlike.models.glm.profile import confint_default

__all__ = [
    "Gamma",
    "binomial",
    "confint_default",
    "family",
    "gaussian",
    "glm",
    "glm_control",
    "glm_nb",
    "inverse_gaussian",
    "poisson",
    "quasibinomial",
    "quasipoisson",
    "weights",
]
