"""The public names of this folder."""

import rlike.after.hypotheses.likelihood_terms  # noqa: F401
from rlike.after.hypotheses.delta_method import deltaMethod
from rlike.after.hypotheses.linear_hypothesis import linearHypothesis, matchCoefs
from rlike.after.hypotheses.model_tests import lrtest, waldtest
from rlike.after.hypotheses.nested import anova
from rlike.after.hypotheses.term_tests import Anova

__all__ = ["Anova", "anova", "deltaMethod", "linearHypothesis", "lrtest", "matchCoefs", "waldtest"]
