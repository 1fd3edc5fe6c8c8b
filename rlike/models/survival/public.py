"""Survival analysis: Kaplan-Meier curves, the log-rank test, and Cox and parametric regression."""

from rlike.models.survival import plots, reports  # noqa: F401
from rlike.models.survival.concordance import concordance
from rlike.models.survival.cox import anova, predict, residuals, summary  # noqa: F401
from rlike.models.survival.cox.curves import basehaz
from rlike.models.survival.cox.fit import clogit, coxph
from rlike.models.survival.cox.zph import cox_zph
from rlike.models.survival.curves import summary as curves_summary  # noqa: F401
from rlike.models.survival.curves.log_rank import survdiff
from rlike.models.survival.parametric import by_row  # noqa: F401
from rlike.models.survival.parametric import summary as parametric_summary  # noqa: F401
from rlike.models.survival.parametric.fit import survreg
from rlike.models.survival.surv import Surv
from rlike.models.survival.survfit import survfit

__all__ = [
    "Surv",
    "basehaz",
    "clogit",
    "concordance",
    "cox_zph",
    "coxph",
    "survdiff",
    "survfit",
    "survreg",
]
