"""What the two regressions give to `emmeans` and `stargazer`."""

from dataclasses import replace

from rlike.after.means.model_basis import ModelBasis, linear_basis, model_basis
from rlike.after.reports.model_report import ModelReport, model_report
from rlike.dispatch import method
from rlike.models.survival.cox.model import CoxModel
from rlike.models.survival.grammar import strata_labels
from rlike.models.survival.parametric.model import ParametricModel


@method(model_basis, CoxModel, ParametricModel)
def _basis(fit: CoxModel | ParametricModel) -> ModelBasis:
    """As in R, the reference grid includes the variables of the strata."""
    return replace(linear_basis(fit), further=tuple(strata_labels(fit.terms)))


@method(model_report, CoxModel)
def _cox_report(fit: CoxModel) -> ModelReport:
    return ModelReport(fit.specification.kind.name, {"Observations": fit.n, "Events": fit.nevent})


@method(model_report, ParametricModel)
def _parametric_report(fit: ParametricModel) -> ModelReport:
    return ModelReport(f"survreg ({fit.dist})", {"Events": fit.search.events})
