"""What follows a fit, written once on its capabilities."""

from rlike.inference.coeftest import coeftest
from rlike.inference.collinearity import alias, vif
from rlike.inference.influence import (
    cooks_distance,
    covratio,
    dfbeta,
    dfbetas,
    dffits,
    hatvalues,
    influence_measures,
    rstandard,
    rstudent,
)
from rlike.inference.likelihood import AIC, BIC, extractAIC, logLik
from rlike.inference.nested import anova
from rlike.inference.predict import predict
from rlike.inference.robust import vcovCL, vcovHC
from rlike.inference.single_terms import add1, drop1
from rlike.inference.stepwise import step
from rlike.inference.term_tests import Anova
from rlike.inference.wald import confint

__all__ = [
    "AIC",
    "Anova",
    "BIC",
    "add1",
    "alias",
    "anova",
    "coeftest",
    "confint",
    "cooks_distance",
    "covratio",
    "dfbeta",
    "dfbetas",
    "dffits",
    "drop1",
    "extractAIC",
    "hatvalues",
    "influence_measures",
    "logLik",
    "predict",
    "rstandard",
    "rstudent",
    "step",
    "vcovCL",
    "vcovHC",
    "vif",
]
