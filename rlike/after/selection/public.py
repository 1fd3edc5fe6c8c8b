"""The public names of this folder."""

from rlike.after.selection.likelihood import AIC, BIC, extractAIC, logLik
from rlike.after.selection.single_terms import add1, drop1
from rlike.after.selection.stepwise import step, stepAIC

__all__ = ["AIC", "BIC", "add1", "drop1", "extractAIC", "logLik", "step", "stepAIC"]
