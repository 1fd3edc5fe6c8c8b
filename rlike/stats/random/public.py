"""The public names of this folder."""

from rlike.stats.random.draws import (
    rbeta,
    rbinom,
    rchisq,
    rexp,
    rf,
    rgamma,
    rgeom,
    rhyper,
    rlnorm,
    rlogis,
    rnbinom,
    rnorm,
    rpois,
    rt,
    runif,
    rweibull,
)
from rlike.stats.random.multivariate import mvrnorm
from rlike.stats.random.sampling import sample, sample_int
from rlike.stats.random.simulation import simulate
from rlike.stats.random.stream import set_seed

__all__ = [
    "mvrnorm",
    "rbeta",
    "rbinom",
    "rchisq",
    "rexp",
    "rf",
    "rgamma",
    "rgeom",
    "rhyper",
    "rlnorm",
    "rlogis",
    "rnbinom",
    "rnorm",
    "rpois",
    "rt",
    "runif",
    "rweibull",
    "sample",
    "sample_int",
    "set_seed",
    "simulate",
]
