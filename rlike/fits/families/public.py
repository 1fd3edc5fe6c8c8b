"""The public names of this folder."""

from rlike.fits.families.extract import family, weights
from rlike.fits.families.family import (
    Gamma,
    binomial,
    gaussian,
    inverse_gaussian,
    negative_binomial,
    poisson,
    quasibinomial,
    quasipoisson,
)

__all__ = [
    "Gamma",
    "binomial",
    "family",
    "gaussian",
    "inverse_gaussian",
    "negative_binomial",
    "poisson",
    "quasibinomial",
    "quasipoisson",
    "weights",
]
