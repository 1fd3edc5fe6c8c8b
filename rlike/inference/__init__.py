"""What follows a fit, written once on its capabilities."""

from rlike.inference import simulation as simulation
from rlike.inference.clustered import vcovCL
from rlike.inference.coeftest import coefci, coeftest
from rlike.inference.collinearity import alias, vif
from rlike.inference.diagonal import diag
from rlike.inference.influence import (
    cooks_distance,
    covratio,
    dfbeta,
    dfbetas,
    dffits,
    hatvalues,
    influence_measures,
    lm_influence,
    rstandard,
    rstudent,
)
from rlike.inference.likelihood import AIC, BIC, extractAIC, logLik
from rlike.inference.linear_hypothesis import linearHypothesis, matchCoefs
from rlike.inference.model_tests import lrtest, waldtest
from rlike.inference.nested import anova
from rlike.inference.newey_west import NeweyWest, bwNeweyWest
from rlike.inference.predict import predict
from rlike.inference.robust import hccm, sandwich, vcovHC
from rlike.inference.single_terms import add1, drop1
from rlike.inference.stepwise import step, stepAIC
from rlike.inference.term_tests import Anova
from rlike.inference.wald import confint

__all__ = [
    "AIC",
    "Anova",
    "BIC",
    "NeweyWest",
    "add1",
    "alias",
    "anova",
    "bwNeweyWest",
    "coefci",
    "coeftest",
    "confint",
    "cooks_distance",
    "covratio",
    "dfbeta",
    "dfbetas",
    "dffits",
    "diag",
    "drop1",
    "extractAIC",
    "hatvalues",
    "hccm",
    "influence_measures",
    "linearHypothesis",
    "lm_influence",
    "logLik",
    "lrtest",
    "matchCoefs",
    "predict",
    "rstandard",
    "rstudent",
    "sandwich",
    "step",
    "stepAIC",
    "vcovCL",
    "vcovHC",
    "vif",
    "waldtest",
]
