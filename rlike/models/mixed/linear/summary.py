"""The summary of a linear mixed model, with lmerTest's tests."""

from rlike.after.coefficients.wald import wald_tests
from rlike.dispatch import method
from rlike.generics import summary
from rlike.models.mixed.common import printout
from rlike.models.mixed.common.summary import MixedSummary
from rlike.models.mixed.linear.model import LinearMixedModel


class LinearMixedSummary(MixedSummary):
    fit: LinearMixedModel

    def _title_lines(self) -> list[str]:
        if "df" not in self._columns:
            return [f"{self.fit.title} ['lmerMod']"]
        title = f"{self.fit.title}. t-tests use {self.fit.method_name}"
        return printout.wrapped_title(title, "lmerModLmerTest")


@method(summary, LinearMixedModel)
def _summarise(
    fit: LinearMixedModel, ddf: str = "Satterthwaite", correlation: bool | None = None
) -> LinearMixedSummary:
    tested = fit.with_ddf(ddf)
    fit = tested or fit
    tests = wald_tests(fit.estimates[fit.solution.kept], fit.standard_errors, fit.test_df).T
    columns = {"Estimate": tests[0], "Std. Error": tests[1], "df": fit.test_df.copy()}
    columns |= {"t value": tests[2], "Pr(>|t|)": tests[3]}
    if not tested:
        del columns["df"], columns["Pr(>|t|)"]
    return LinearMixedSummary(fit, columns, correlation)
