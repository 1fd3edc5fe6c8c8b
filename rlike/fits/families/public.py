"""The public names of this folder."""

from rlike.fits.families.family import (
    Gamma,
    binomial,
    gaussian,
    inverse_gaussian,
    poisson,
    quasibinomial,
    quasipoisson,
)

__all__ = [
    "Gamma",
    "binomial",
    "gaussian",
    "inverse_gaussian",
    "poisson",
    "quasibinomial",
    "quasipoisson",
]
